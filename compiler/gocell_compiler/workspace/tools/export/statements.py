"""Translates a cell's statements into the body of a function of the exported program."""

import re
from collections.abc import Iterator

from ....syntax import nodes
from ....types.model import Object, PackageName
from ....worker.protocol import Outcome
from ...execution.history import HistoryEntry
from ...semantic.cells import format_source_text
from ...semantic.environment import RESULT_PACKAGE
from .errors import create_export_error
from .namespace import ProgramNamespace
from .result_helpers import ResultHelpers


class CellTranslator:
    """Translates the code that one cell ran into a function body. Its variables are declared elsewhere."""

    def __init__(self, entry: HistoryEntry, namespace: ProgramNamespace, helpers: ResultHelpers) -> None:
        self._entry, self._namespace, self._helpers = entry, namespace, helpers
        self._cell = entry.cell

    def format_body(self) -> str:
        """Return the indented body, or "" if the cell ran nothing. It recovers if the cell panicked."""
        name, result = self._cell.source.name, self._entry.job_result
        self._namespace.record_uses(self._find_unqualified_objects(), name)
        lines = [*self._translate_initialization(), *self._translate_script()]
        if lines and not (result and result.outcome is Outcome.RETURNED):
            if not (result and result.outcome is Outcome.PANIC) or "\ncreated by " in result.report:
                raise create_export_error(name, "it was cut short in a way that a program cannot repeat")
            if "recover" in self._namespace.names:
                raise create_export_error("recover", f"the panic of {name} needs the built-in of that name")
            lines.insert(0, "defer func() { recover() }() // the notebook went on after this cell's panic")
        return "\n".join(map(_indent_statement, lines))

    def _translate_initialization(self) -> Iterator[str]:
        """Yield statements that zero and initialize the cell's variables, then run its init functions."""
        decls = self._cell.file.decls
        for decl in decls:
            if isinstance(decl, nodes.VarDecl) and not decl.values:
                yield from self._translate_var_decl(decl)
        for targets, value in self._entry.initializers:
            if [target.name for target in targets] == ["_"]:
                decl = next(d for d in decls if isinstance(d, nodes.VarDecl) and value in d.values)
                type_text = self._get_text(decl.type) if decl.type else ""
                yield f"var _ {type_text} = {self._get_text(value)}"
            else:
                yield f"{', '.join(target.name for target in targets)} = {self._get_text(value)}"
        for decl in decls:
            match decl:
                case nodes.FuncDecl(name=nodes.Name(name="init"), receiver=None, body=body) if body:
                    yield f"func() {self._get_text(body)}()"

    def _translate_script(self) -> Iterator[str]:
        """Yield the cell's statements, followed by the body of its main function if it has one."""
        used = self._entry.used
        show = next((obj for obj in used if obj.package and obj.package.path == RESULT_PACKAGE), None)
        script = [line for stmt in self._cell.file.stmts for line in self._translate_statement(stmt, show)]
        main = self._cell.decls.get("main")
        if isinstance(main, nodes.FuncDecl) and main.body:
            self._namespace.record_uses(self._entry.declared["main"].pinned.values(), self._cell.source.name)
            if script:  # its deferred calls run before main does
                yield from ("func() {", *script, "}()")
            yield f"func() {self._get_text(main.body)}()"
        else:
            yield from script

    def _translate_statement(self, stmt: nodes.Stmt, show: Object | None) -> Iterator[str]:
        """Yield `stmt` with declarations turned into assignments. `show` displayed the cell's result."""
        text = self._get_text(stmt)
        if show and stmt is self._cell.file.stmts[-1]:
            if "gocell/display" in self._entry.imported:
                cause = "its result is an image, which a program cannot show"
                raise create_export_error(self._cell.source.name, cause)
            yield f"{self._helpers.get_name(show.name.replace('Show', 'showResult'))}({text})"
        elif isinstance(stmt, nodes.Labeled):
            yield f"{stmt.label.name}:"
            yield from self._translate_statement(stmt.stmt, None)
        elif isinstance(stmt, nodes.DeclStmt):
            yield from (line for decl in stmt.decls for line in self._translate_var_decl(decl))
        elif isinstance(stmt, nodes.Assign) and stmt.op == ":=":
            yield text[: stmt.op_pos - stmt.pos] + text[stmt.op_pos - stmt.pos + 1 :]
        elif isinstance(stmt, nodes.Results):
            yield f"{', '.join('_' * len(stmt.values))} = {text}"
        elif stmt in self._entry.discarded:
            yield f"_ = {text}"
        elif not isinstance(stmt, nodes.Empty):
            yield text

    def _translate_var_decl(self, decl: nodes.Decl) -> Iterator[str]:
        """Yield the assignments that give the variables of `decl` their initial or zero values."""
        assert isinstance(decl, nodes.VarDecl)
        names = [name.name for name in decl.names]
        values = [self._get_text(value) for value in decl.values]
        if values and decl.type and names == ["_"]:
            yield f"var _ {self._get_text(decl.type)} = {values[0]}"
        elif values:
            yield f"{', '.join(names)} = {', '.join(values)}"
        else:
            for var in (self._entry.declared[name].obj for name in names if name != "_"):
                type_text = self._namespace.format_variable_type(var)
                zero = f"[1]{type_text}{{}}[0]" if "new" in self._namespace.names else f"*new({type_text})"
                yield f"{var.name} = {zero}"

    def _find_unqualified_objects(self) -> Iterator[Object]:
        """Yield the package names, built-ins and dot-imported objects that the cell's statements use."""
        syntax = list(nodes.walk_tree(self._cell.file))
        selected = {node.name for node in syntax if isinstance(node, nodes.Selector)}
        unqualified = {node.name for node in syntax if isinstance(node, nodes.Name) and node not in selected}
        return (
            obj
            for obj in self._entry.used
            if obj.name in unqualified
            if isinstance(obj, PackageName) or obj.package is None or obj in self._namespace.dot_imported
        )

    def _get_text(self, node: nodes.Node) -> str:
        return format_source_text(node, self._cell.source)


def _indent_statement(text: str) -> str:
    """Indent `text` by one tab. If it may hold a raw string, only its first line is indented."""
    return "\t" + (text if "`" in text else re.sub(r"\n(?=.)", "\n\t", text))
