"""Deciding whether control can fall off the end of a function. Spec: "Terminating statements"."""

from ..syntax import nodes
from ..types.info import Info
from ..types.model import Builtin


def get_last_statement(stmts: list[nodes.Stmt]) -> nodes.Stmt | None:
    """Return the last of `stmts` that is not empty."""
    return next((stmt for stmt in reversed(stmts) if not isinstance(stmt, nodes.Empty)), None)


def ends_in_terminator(stmts: list[nodes.Stmt], info: Info) -> bool:
    return _is_terminating(get_last_statement(stmts), info)


def _is_terminating(stmt: nodes.Stmt | None, info: Info, label: str | None = None) -> bool:
    """Return whether control cannot pass from `stmt`, which has this `label`, to the next statement."""
    match stmt:
        case nodes.Return():
            return True
        case nodes.Branch():
            return stmt.keyword in ("goto", "fallthrough")
        case nodes.ExprStmt():
            return _is_panic(nodes.strip_parentheses(stmt.x), info)
        case nodes.Block():
            return ends_in_terminator(stmt.stmts, info)
        case nodes.Labeled():
            return _is_terminating(stmt.stmt, info, stmt.label.name)
        case nodes.If():
            return _is_terminating(stmt.then, info) and _is_terminating(stmt.otherwise, info)
        case nodes.For():
            return stmt.cond is None and not _contains_break(stmt.body.stmts, label)
        case nodes.Switch() | nodes.TypeSwitch() if all(case.values for case in stmt.cases):
            return False  # it has no default
        case nodes.Switch() | nodes.TypeSwitch() | nodes.Select():
            return all(
                ends_in_terminator(body, info) and not _contains_break(body, label)
                for body in nodes.get_nested_blocks(stmt)
            )
    return False


def _is_panic(expr: nodes.Expr, info: Info) -> bool:
    if isinstance(expr, nodes.Call) and isinstance(name := nodes.strip_parentheses(expr.func), nodes.Name):
        return name.name == "panic" and isinstance(info.uses.get(name), Builtin)
    return False


def _contains_break(stmts: list[nodes.Stmt], label: str | None, innermost: bool = True) -> bool:
    """Return whether a break in `stmts` refers to the enclosing statement that has this `label`.

    A break without a label does so only if that statement is the `innermost` breakable one.
    """
    for stmt in stmts:
        if isinstance(stmt, nodes.Branch):
            if stmt.keyword == "break" and (stmt.label.name == label if stmt.label else innermost):
                return True
            continue
        still_innermost = innermost and not isinstance(stmt, nodes.BREAKABLE)
        for block in nodes.get_nested_blocks(stmt) if label or still_innermost else ():
            if _contains_break(block, label, still_innermost):
                return True
    return False
