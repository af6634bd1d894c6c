"""Inference of omitted types: the type that a context expects, and the common type of several operands."""

from collections.abc import Sequence

from ..check import declarations, expressions
from ..check.context import Checker
from ..check.operands import Operand
from ..syntax import nodes
from ..types.constants import represent_constant
from ..types.info import Selection
from ..types.members import lookup_member
from ..types.model import Basic, Signature, Type
from ..types.predicates import is_const_type, is_numeric, is_untyped
from ..types.relations import is_assignable
from ..types.universe import INVALID, UNTYPED_NIL


def get_expected_type(c: Checker, expr: nodes.Expr) -> Type | None:
    """Return the type of the variable, parameter, element or result that receives `expr`, if it is known.

    Call this before checking the subexpressions of `expr`, which overwrite `c.expectation`.
    """
    expected, t = c.expectation or (None, None)
    return t if expected is expr and t is not INVALID else None


def check_parenthesized(c: Checker, expr: nodes.Paren) -> Operand:
    """Check `expr`, passing its expected type on to the expression inside the parentheses."""
    c.expectation = expr.x, get_expected_type(c, expr)
    return expressions.check_parenthesized(c, expr)


def find_method(c: Checker, x: Operand, name: str, param_count: int) -> Signature | None:
    """Return the signature of `x`'s method `name`, if it has `param_count` parameters and one result."""
    declarations.resolve_methods(c.state, name)
    found = lookup_member(x.type, name, c.state.package, x.mode == "variable")
    t = found.obj.type if isinstance(found, Selection) and found.kind == "method" else None
    return t if isinstance(t, Signature) and len(t.params) == param_count and len(t.results) == 1 else None


def is_assignable_operand(x: Operand, t: Type) -> bool:
    """Return whether `x` is assignable to `t`. An untyped constant must be representable in `t`."""
    if x.value is not None and is_untyped(x.type) and is_const_type(t):
        return represent_constant(x.value, t) is not None
    return is_assignable(x.type, t)


def find_common_type(operands: Sequence[Operand]) -> Type | None:
    """Return the type of one of `operands` to which all are assignable, or None.

    If all are untyped, the result is the widest of their untyped types.
    """
    types = list(dict.fromkeys(x.type for x in operands))
    if typed := [t for t in types if not is_untyped(t)]:
        return next((t for t in typed if all(is_assignable_operand(x, t) for x in operands)), None)
    if not types or UNTYPED_NIL in types or (len(types) > 1 and not all(map(is_numeric, types))):
        return None
    return max(types, key=lambda t: t.kind if isinstance(t, Basic) else 0)
