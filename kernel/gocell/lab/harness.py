"""Wraps the measured code in calls of package gocell/lab, so that the optimizer cannot fold or delete it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.parser import parse_cell
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Builtin, PackageName, Tuple, Type, Var
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.tools.benchmark_builds import compile_benchmark
from gocell_compiler.workspace.workspace import Workspace

SOURCE_NAME = "lab"
_IMPORT = 'import _lab "gocell/lab"\n'


@dataclass(frozen=True, slots=True)
class Harness:
    body: str  # of a func(_run *_lab.Run)
    has_setup: bool
    imports: dict[str, str]  # the paths of the packages that the body names
    global_names: list[str]  # of the notebook's variables that the measured code names

    def format_call(self, request_path: Path) -> str:
        """Return the Go statement that serves the request in `request_path`."""
        arguments = f"{json.dumps(str(request_path), ensure_ascii=False)}, {str(self.has_setup).lower()}"
        return f"_lab.Serve({arguments}, func(_run *_lab.Run) {{\n{self.body}\n}})\n"

    def format_cell(self, request_path: Path) -> str:
        return _IMPORT + self.format_call(request_path)


def make_harness(workspace: Workspace, code: str, setup: str) -> Harness:
    """Return the harness for `code`, an expression or statements. `setup` runs untimed before each call.

    Raises CompileError.
    """
    for text in (setup, code):
        parsed, errors = parse_cell(SourceFile(SOURCE_NAME, text))
        if errors:
            raise CompileError(errors)
    has_value = len(parsed.stmts) == 1 and isinstance(parsed.stmts[0], nodes.ExprStmt)
    try:
        checked = _CheckedCode(workspace, code, setup, has_value)
    except CompileError as error:
        if not has_value or not all("(no value)" in each.message for each in error.diagnostics):
            raise
        checked = _CheckedCode(workspace, code, setup, has_value=False)

    results = [f"_r{index}" for index in range(checked.result_count)]
    lines = [
        f"{', '.join(results)} :=" if results else "{",
        checked.hide_arguments(),
        "" if results else "}",
    ]
    lines += (f"_lab.Keep({result})" for result in results)
    if setup:
        lines = [setup, "_run.Start()", *lines, "_run.Stop()"]
    variables = checked.find_free_variables()
    reports = [f"_run.Result({', '.join(results)})"]
    reports += (f'_run.AddVariable("{var.name}", {var.name})' for var in variables)
    lines.append(f"if _run.WantsResult {{ {'; '.join(reports)} }}")
    global_names = [var.name for var in variables if var.is_global]
    return Harness("\n".join(lines), bool(setup), checked.get_imports(), global_names)


class _CheckedCode:
    """The measured code, type-checked inside a minimal harness."""

    def __init__(self, workspace: Workspace, code: str, setup: str, has_value: bool) -> None:
        before = f'{_IMPORT}_lab.Serve("", false, func(*_lab.Run) {{\n{setup}\n' + (
            "_lab.Values(\n" if has_value else "{\n"
        )
        code = code.strip().removesuffix(";")
        text = before + code + (",\n)})" if has_value else "\n}})")
        artifacts = compile_benchmark(workspace, text, CellOptions(level=0)).artifacts
        assert artifacts.checked and artifacts.checked.script
        self.code, self.start = code, len(before)
        self.package = artifacts.checked.package
        self.info: Info = artifacts.checked.script.info
        end = self.start + len(code)
        self.nodes = [
            node for node in nodes.walk_tree(artifacts.files[0]) if self.start <= node.pos and node.end <= end
        ]
        self.result_count = 0
        if has_value:
            whole = next(node for node in self.nodes if isinstance(node, nodes.Expr))
            t = self.info.types[whole]
            self.result_count = len(t.types) if isinstance(t, Tuple) else 1

    def hide_arguments(self) -> str:
        """Return the code with each argument that the optimizer could fold wrapped in `_lab.Hide`."""
        insertions = []
        for argument in self._find_constant_arguments():
            named = (
                f"[{self._format_type(self.info.types[argument])}]" if argument in self.info.values else ""
            )
            insertions += [(argument.pos, f"_lab.Hide{named}("), (argument.end, ")")]
        text = self.code
        for pos, inserted in sorted(insertions, reverse=True):
            text = text[: pos - self.start] + inserted + text[pos - self.start :]
        return text

    def find_free_variables(self) -> list[Var]:
        """Return the variables that the code uses and does not declare. They count as results."""
        declared = {self.info.defs.get(node) for node in self.nodes if isinstance(node, nodes.Name)}
        used = (self.info.uses.get(node) for node in self.nodes if isinstance(node, nodes.Name))
        return list(
            dict.fromkeys(
                var
                for var in used
                if isinstance(var, Var)
                and var not in declared
                and (not var.package or var.package.path == "main")
            )
        )

    def get_imports(self) -> dict[str, str]:
        """Return the import path of each package that the code names, by local name."""
        named = (obj for obj in self.info.uses.values() if isinstance(obj, PackageName))
        return {obj.name: obj.imported.path for obj in named if obj.imported}

    def _find_constant_arguments(self) -> Iterator[nodes.Expr]:
        """Yield the call arguments that the optimizer could fold: constants, literals and local variables."""
        info = self.info
        in_literals = {
            inner for node in self.nodes if isinstance(node, nodes.FuncLit) for inner in nodes.walk_tree(node)
        }
        for call in self.nodes:
            if (
                not isinstance(call, nodes.Call)
                or call in info.conversions
                or call in info.values
                or call in in_literals
            ):
                continue
            name = call.func.name if isinstance(call.func, nodes.Selector) else call.func
            if isinstance(name, nodes.Name) and isinstance(info.uses.get(name), Builtin):
                continue
            for argument in call.args:
                var = info.uses.get(argument) if isinstance(argument, nodes.Name) else None
                is_local = isinstance(var, Var) and not var.is_global
                if is_local or argument in info.values or isinstance(argument, nodes.CompositeLit):
                    yield argument

    def _format_type(self, t: Type) -> str:
        return format_type(t, self.package)
