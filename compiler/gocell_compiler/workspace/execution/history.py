"""The record of what each cell did, from which a notebook is exported."""

from dataclasses import dataclass, field

from ...ssagen.interfaces import InterfaceKey, collect_interface_keys
from ...syntax import nodes
from ...types.model import Object, Tuple, Var
from ...worker.client import JobResult
from ..codegen.incremental import CellCode
from ..semantic.cells import Cell
from ..semantic.changes import ChangeSet
from ..semantic.declarations import Declaration
from .callees import Callees, collect_callees


@dataclass(slots=True, eq=False)
class HistoryEntry:
    """What one committed cell did."""

    cell: Cell
    declared: dict[str, Declaration]
    removed: list[str]
    used: list[Object]  # by its statements, initializers and init functions
    imported: list[str]  # the paths of the packages that it initialized or used
    initializers: list[tuple[list[Var], nodes.Expr]]  # in the order that they ran
    discarded: list[nodes.Stmt]  # the final expression, if it has one value
    asserted_interfaces: set[InterfaceKey]  # its code may test any value for these
    converted_interfaces: set[InterfaceKey]  # its code converts values to these, or constrains types by them
    cells_with_changed_closures: list[str]  # earlier Go+ cells, whose closures it translated differently
    callees: dict[str, Callees]  # see `collect_callees`
    is_hidden: bool
    job_result: JobResult | None = None  # None if the worker died
    # The transient cells that ran between this cell and the next, by their text.
    transient_entries: dict[str, HistoryEntry] = field(default_factory=dict)


def record_history_entry(
    history: list[HistoryEntry], changes: ChangeSet, code: CellCode | None, is_hidden: bool
) -> None:
    """Add `changes` to `history`. `code` is None if the code of an identical cell is reused."""
    types = changes.checked.script.info.types if changes.checked.script else {}
    discarded: list[nodes.Stmt] = [
        stmt
        for stmt in changes.cell.file.stmts[-1:]
        if isinstance(stmt, nodes.ExprStmt) and not isinstance(types.get(stmt.x, Tuple([])), Tuple)
    ]
    entry = HistoryEntry(
        changes.cell,
        changes.kept | changes.declared,
        changes.removed,
        list(dict.fromkeys(changes.list_run_once_uses())),
        list(changes.imported),
        [(each.targets, each.value) for each in changes.checked.initializers],
        discarded,
        collect_interface_keys(code.asserted_interfaces if code else ()),
        collect_interface_keys(code.converted_interfaces if code else ()),
        changes.cells_with_changed_closures,
        collect_callees(changes.checked),
        is_hidden,
    )
    if not changes.is_transient:
        history.append(entry)
    elif history:
        history[-1].transient_entries[changes.cell.source.text] = entry
