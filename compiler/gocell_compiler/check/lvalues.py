"""Lvalues: the left side of an assignment, and which local variable a store or an address refers to."""

from ..syntax import nodes
from ..types.model import Array, Map, Var
from ..types.typesets import get_core_type, get_underlying_types
from ..types.universe import INVALID
from . import expressions
from .context import Checker
from .operands import Operand, create_invalid_operand


def check_lvalue(c: Checker, expr: nodes.Expr) -> Operand:
    """Check `expr` as the left side of `=`. Spec: "Assignment statements".

    An identifier here is written and not read, so it bypasses `resolve_name` and does not count as used.
    """
    name = nodes.strip_parentheses(expr)
    if type(name) is nodes.Name:
        if name.name == "_":
            return Operand("blank", expr, INVALID)
        if type(variable := c.scope.lookup_name(name.name)) is Var:
            return _check_written_variable(c, expr, name, variable)
    return require_lvalue(c, expressions.check_value(c, expr))


def _check_written_variable(c: Checker, expr: nodes.Expr, name: nodes.Name, variable: Var) -> Operand:
    """Record a store to `variable` through `expr`, which is `name` in any number of parentheses."""
    x = expressions.create_object_operand(c, expr, variable)
    c.info.uses[name] = variable
    c.info.types[name] = x.type
    while type(expr) is nodes.Paren:
        c.info.types[expr] = x.type
        expr = expr.x
    if not variable.is_global:
        variable.reassigned = True
    return x


def require_lvalue(c: Checker, x: Operand) -> Operand:
    """Return `x` if it is assignable, and mark its variable reassigned. Spec: "Assignment statements"."""
    match x.mode, x.expr:
        case "variable", expr:
            if variable := _find_root_local(c, expr):
                variable.reassigned = True
            return x
        case "map index expression" | "invalid", _:
            return x
        case _, nodes.Selector(x=base) if _is_map_element(c, base):
            c.report_error(x.expr, t"cannot assign to struct field {x.expr} in map")
        case _, expr:
            c.report_error(expr, t"cannot assign to {expr} (neither addressable nor a map index expression)")
    return create_invalid_operand(x.expr)


def _is_map_element(c: Checker, expr: nodes.Expr) -> bool:
    expr = nodes.strip_parentheses(expr)
    return isinstance(expr, nodes.Index) and isinstance(get_core_type(c.info.types[expr.x]), Map)


def mark_addressed(c: Checker, expr: nodes.Expr) -> None:
    """Record that the address of `expr` is taken, if it lies inside a local variable."""
    if variable := _find_root_local(c, expr):
        variable.addressed = True


def _find_root_local(c: Checker, expr: nodes.Expr) -> Var | None:
    """Return the local variable that `expr` is, or is a field or array element of."""
    info = c.info
    while type(expr) is not nodes.Name:
        if type(expr) is nodes.Selector:
            if expr not in info.selections or info.selections[expr].indirect:
                return None
        elif type(expr) is nodes.Index:
            if Array not in map(type, get_underlying_types(info.types[expr.x])):
                return None
        elif type(expr) is not nodes.Paren:
            return None
        expr = expr.x
    variable = info.uses.get(expr)
    return variable if type(variable) is Var and not variable.is_global else None
