"""Evaluating operations on constants, and rejecting results that do not fit. Spec: "Constant expressions"."""

from ..syntax import nodes
from ..types import constants
from ..types.model import Constant, Type
from ..types.predicates import is_untyped
from . import untyped
from .context import Checker
from .operands import Operand, create_invalid_operand

MAX_CONSTANT_SHIFT = 1074  # the limit of Go's compiler
MAX_STRING_BYTES = 1 << 28
DIVISION_BY_ZERO = "invalid operation: division by zero"

_OVERFLOW_NAMES = {
    "+": "addition",
    "-": "subtraction",
    "*": "multiplication",
    "^": "bitwise XOR",
    "<<": "shift",
}


def fold_operation(c: Checker, expr: nodes.Binary, x: Operand, y: Operand, t: Type) -> Operand:
    """Return the constant of type `t` that `expr` yields. Its operands have passed the typing rule."""
    left, right = x.value, y.value
    assert left is not None and right is not None
    if expr.op in ("<<", ">>"):
        left, right = constants.to_int(left), constants.to_int(right)
        assert left is not None and right is not None
        if right > MAX_CONSTANT_SHIFT:
            c.report_error(expr.y, t"invalid operation: invalid shift count {y}")
            return create_invalid_operand(expr)
    try:
        return create_constant(c, expr, t, constants.fold_binary(expr.op, left, right))
    except ZeroDivisionError:
        c.report_error(expr.y, DIVISION_BY_ZERO)
        return create_invalid_operand(expr)


def create_constant(c: Checker, expr: nodes.Expr, t: Type, value: Constant) -> Operand:
    """Return the operand for `expr`, whose exact result is `value`, rounded to `t` if that is typed."""
    x = Operand("constant", expr, t, value)
    match value:
        case bytes():
            return x if len(value) <= MAX_STRING_BYTES else reject_overflow(c, expr)
        case _ if not is_untyped(t):
            return _round_to_type(c, x, value)
        case int():
            return x if value.bit_length() <= constants.MAX_INTEGER_BITS else reject_overflow(c, expr)
        case _ if constants.is_infinite(value):
            pos = expr.op_pos if isinstance(expr, nodes.Binary) else expr.pos
            c.report_error(pos, "constant result is not representable")
            return create_invalid_operand(expr)
    return x


def _round_to_type(c: Checker, x: Operand, value: Constant) -> Operand:
    """Spec: "Representability"."""
    rounded = constants.represent_constant(value, x.type)
    if rounded is None:
        untyped.report_conversion_failure(c, x, x.type, "overflows")
        return create_invalid_operand(x.expr)
    return Operand("constant", x.expr, x.type, rounded)


def reject_overflow(c: Checker, expr: nodes.Expr) -> Operand:
    """Report that the result of `expr` exceeds an implementation limit. Spec: "Constants"."""
    pos, operation = expr.pos, "bitwise complement " if isinstance(expr, nodes.Unary) else ""
    if isinstance(expr, nodes.Binary) and expr.op in _OVERFLOW_NAMES:
        pos, operation = expr.op_pos, _OVERFLOW_NAMES[expr.op] + " "
    c.report_error(pos, t"constant {operation}overflow")
    return create_invalid_operand(expr)
