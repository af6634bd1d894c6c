"""Examines a notebook without changing its declarations: for views, completion and the stepper."""

from dataclasses import replace

from ...check.cell import CheckedCell
from ...driver.artifacts import Artifacts
from ...support.errors import GocellError
from ...syntax.nodes import File
from ...types.model import Var
from ...worker.streams import Streams
from ..executor import attach_streams
from ..options import DEFAULT_OPTIONS, CellOptions, CompileMode
from ..request import CompileRequest, make_edit_request
from ..results import CellResult
from ..semantic.declarations import Declaration, DeclarationEdit, DeclarationTable
from ..transaction import CellTransaction
from ..workspace import STANDARD_STREAMS, Workspace, lock_workspace
from .listing import DeclarationSummary, select_declarations, summarize_declaration
lazy from ...interp.traces import Trace


def list_declarations(workspace: Workspace) -> list[DeclarationSummary]:
    return list(map(summarize_declaration, workspace.state.declarations.list_visible()))


@lock_workspace
def inspect_declarations(
    workspace: Workspace, name: str | None = None, options: CellOptions = DEFAULT_OPTIONS
) -> Artifacts:
    """Compile the declaration `name` again, or all usable ones if it is None, and return the artifacts."""
    state = workspace.state
    attach_streams(state)
    selected = _find_declarations(state.declarations, name)
    edit = DeclarationEdit(forced=[old.key for old in selected if old.kind == "func"])
    with CellTransaction(state, make_edit_request(edit, CompileMode.INSPECT, options)) as transaction:
        transaction.compile_cell()
    artifacts = transaction.artifacts
    assert artifacts and artifacts.linked
    select_declarations(artifacts, selected)
    if name and isinstance(variable := selected[0].obj, Var):
        artifacts.linked.variables.append(variable)
    return artifacts


def _find_declarations(declarations: DeclarationTable, name: str | None) -> list[Declaration]:
    """Return the declaration `name`, or all usable ones. Raise GocellError if `name` has no views."""
    if not name:
        return [old for old in declarations.list_visible() if not old.error]
    declaration = declarations.resolve_name(name)
    if declaration.kind == "import":
        raise GocellError(f"{name} is an import: name one of its functions, as in {name}.NAME")
    if declaration.error:
        raise GocellError(f"cannot show {name}: {declaration.error.format_reason(name)}")
    return [declaration]


@lock_workspace
def check_incomplete_cell(workspace: Workspace, file: File) -> CheckedCell:
    """Type-check `file`, which may be unfinished, for completion and help."""
    with CellTransaction(workspace.state, CompileRequest(file.source, CompileMode.INSPECT)) as transaction:
        return transaction.check_incomplete_file(file)


@lock_workspace
def trace_cell(
    workspace: Workspace,
    code: str,
    options: CellOptions = DEFAULT_OPTIONS,
    streams: Streams = STANDARD_STREAMS,
) -> tuple[CellResult, Trace]:
    """Run `code` as a transient cell in the interpreter, and record each instruction that it executes."""
    interpreter, options = workspace.state.registry.interpreter, replace(options, engine="interp")
    interpreter.trace = trace = Trace()
    try:
        return workspace.run_cell(code, options, streams, mode=CompileMode.TRANSIENT), trace
    finally:
        interpreter.trace = None
