"""Runs a notebook's own test functions in its worker."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...load.embedding import format_string_literal
from ...load.registrations import format_registration, get_test_kind, list_runner_imports
from ...syntax.nodes import FuncDecl
from ...syntax.parser import parse_cell
from ...types.model import Func
from ...worker.streams import Streams
from ..options import CompileMode
from ..results import CellError
from ..workspace import Workspace


def run_notebook_tests(workspace: Workspace, flags: Sequence[str], streams: Streams) -> CellError | None:
    """Run the notebook's tests, benchmarks and examples in declaration order, with the -test.* `flags`."""
    words = ", ".join(format_string_literal(flag.encode()) for flag in flags)
    arguments = ", ".join([f"[]string{{{words}}}", *_list_registrations(workspace)])
    code = f"import ({'; '.join(list_runner_imports(Path()))})\ntestrun.InNotebook({arguments})"
    return workspace.run_cell(code, streams=streams, mode=CompileMode.TRANSIENT).error


def _list_registrations(workspace: Workspace) -> Iterator[str]:
    """Yield the Go expression that registers each of the notebook's test functions with the runner."""
    for func in map(workspace.lookup_object, filter(get_test_kind, workspace.list_names())):
        if isinstance(func, Func) and func.file and func.package and func.package.path == "main":
            for decl in parse_cell(func.file)[0].decls:
                if isinstance(decl, FuncDecl) and decl.name.pos == func.pos:
                    yield from filter(None, [format_registration(func.file, decl, "")])
