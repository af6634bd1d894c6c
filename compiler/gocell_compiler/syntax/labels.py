"""Validation of labels, and of the goto, break and continue statements that name them.

Labels have their own scope and need no types, so each function is checked as soon as it is parsed.
"""

from dataclasses import field

from ..support.records import record
from . import nodes
from .parser_state import Parser


@record
class _Label:
    """A label's definition, and the block that directly contains it."""

    stmt: nodes.Labeled
    block: list[nodes.Stmt]
    block_pos: int
    preceding_variable: nodes.Name | None  # the last one that its block declares before it
    is_used: bool = False


@record
class _LabelTable:
    """The labels of one function by name, and each branch statement with the label that it names."""

    labels: dict[str, _Label] = field(default_factory=dict)
    branches: list[tuple[nodes.Branch, nodes.Name]] = field(default_factory=list)


def check_labels(p: Parser, body: list[nodes.Stmt]) -> None:
    """Report each misuse of a label in the function body `body` as a soft error."""
    table = _LabelTable()
    _collect_labels(p, table, body, 0)
    for branch, name in table.branches:
        label = table.labels.get(name.name)
        if branch.keyword == "goto":
            _check_goto(p, name, label)
        else:
            _check_break_or_continue(p, branch.keyword, name, label)
    for text, label in table.labels.items():
        if not label.is_used:
            p.report_soft_error(label.stmt.pos, f"label {text} defined and not used")


def _collect_labels(p: Parser, table: _LabelTable, block: list[nodes.Stmt], block_pos: int) -> None:
    """Add the labels and labeled branches in `block` and its nested blocks to `table`."""
    variable = None
    for stmt in block:
        while isinstance(stmt, nodes.Labeled):
            name = stmt.label.name
            if other := table.labels.get(name):
                p.report_soft_error(
                    stmt.pos, f"label {name} already defined at {p.source.get_position(other.stmt.pos)}"
                )
            elif name != "_":
                table.labels[name] = _Label(stmt, block, block_pos, variable)
            stmt = stmt.stmt
        if isinstance(stmt, nodes.Branch) and stmt.label:
            table.branches.append((stmt, stmt.label))
        variable = _get_declared_variable(stmt) or variable
        if isinstance(stmt, nodes.Switch | nodes.TypeSwitch | nodes.Select):
            for case in stmt.cases:
                _collect_labels(p, table, case.body, case.pos)
        else:
            for inner in nodes.get_nested_blocks(stmt):
                _collect_labels(p, table, inner, stmt.pos)


def _get_declared_variable(stmt: nodes.Stmt) -> nodes.Name | None:
    """Return the first variable that `stmt` declares, if it declares any."""
    if isinstance(stmt, nodes.DeclStmt):
        return next((decl.names[0] for decl in stmt.decls if isinstance(decl, nodes.VarDecl)), None)
    if isinstance(stmt, nodes.Assign) and stmt.op == ":=" and isinstance(stmt.targets[0], nodes.Name):
        return stmt.targets[0]
    return None


def _check_goto(p: Parser, name: nodes.Name, label: _Label | None) -> None:
    """Check that `goto name` neither enters a block nor skips a declaration (spec: Goto statements)."""
    if label is None:
        p.report_soft_error(name.pos, f"label {name.name} not defined")
        return
    label.is_used = True
    if not label.block[0].pos <= name.pos <= label.block[-1].end:
        p.report_soft_error(
            name.pos,
            f"goto {name.name} jumps into block starting at {p.source.get_position(label.block_pos)}",
        )
    elif (variable := label.preceding_variable) and name.pos < variable.pos:
        where = p.source.get_position(variable.pos)
        p.report_soft_error(
            name.pos, f"goto {name.name} jumps over declaration of {variable.name} at {where}"
        )


def _check_break_or_continue(p: Parser, keyword: str, name: nodes.Name, label: _Label | None) -> None:
    """Check that `name` labels an enclosing statement that `keyword` may leave (spec: Break statements)."""
    if label is None or name.pos < label.stmt.pos:
        p.report_soft_error(name.pos, f"{keyword} label not defined: {name.name}")
        return
    label.is_used = True
    suitable = nodes.BREAKABLE if keyword == "break" else (nodes.For, nodes.Range)
    if name.pos >= label.stmt.end or not isinstance(label.stmt.stmt, suitable):
        p.report_soft_error(name.pos, f"invalid {keyword} label {name.name}")
