"""`Operand`, the result of checking any expression. Spec: "Operands"."""

from typing import Literal

from ..support.records import record
from ..syntax.nodes import Expr
from ..types.model import Constant, Type, Var
from ..types.universe import INVALID

# Error messages print these names.
type OperandMode = Literal[
    "invalid",  # an error has been reported, so rules that receive this operand stay silent
    "no value",  # a call without results
    "built-in",
    "type",
    "blank",  # the identifier _ on the left side of an assignment
    "constant",
    "variable",  # addressable
    "map index expression",  # assignable, and may yield a second value
    "comma, ok expression",  # a receive or a type assertion
    "value",
]

VALUE_MODES = frozenset({"constant", "variable", "map index expression", "comma, ok expression", "value"})


@record
class Operand:
    """A checked expression. Converting an untyped operand updates its `type` and `value` in place."""

    mode: OperandMode
    expr: Expr
    type: Type
    value: Constant | None = None  # of a constant


def create_invalid_operand(expr: Expr) -> Operand:
    """Return the operand for `expr` after an error in it."""
    return Operand("invalid", expr, INVALID)


# The destination of a value: a variable being initialized, a result, or the left side of an assignment.
type AssignmentTarget = Var | Operand
