"""Comparison operators, which the cases of a switch apply too. Spec: "Comparison operators"."""

from typing import NamedTuple

from ..syntax import nodes
from ..types.identity import get_type_set
from ..types.model import Map, Signature, Slice, Struct, Type, TypeParam
from ..types.predicates import holds_for_all_types, is_comparable, is_ordered
from ..types.relations import is_assignable
from ..types.universe import INVALID, UNTYPED_BOOL, UNTYPED_NIL
from . import untyped
from .context import Checker
from .messages import Message, get_kind_name, has_invalid_declaration
from .operands import Operand


class ComparisonError(NamedTuple):
    operand_index: int  # 0 for the left operand, 1 for the right
    reason: Message


def check_comparison(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Type | None:
    """Return the type of the comparison `expr` of `x` and `y`, or None after an error."""
    if not untyped.match_operand_types(c, x, y):
        return None
    if error := find_comparison_error(expr.op, x.type, y.type):
        c.report_error((x, y)[error.operand_index].expr, t"invalid operation: {expr} ({error.reason})")
        return None
    if x.value is None or y.value is None:
        untyped.use_default_type(c, x)
        untyped.use_default_type(c, y)
    return UNTYPED_BOOL


def find_comparison_error(op: str, left: Type, right: Type) -> ComparisonError | None:
    """Return the first entry of `_REQUIREMENTS` that comparing the types `left` and `right` violates."""
    types = left, right
    form = "ordering" if op not in ("==", "!=") else "nil test" if UNTYPED_NIL in types else "equality"
    for index, requirement in _REQUIREMENTS[form]:
        if reason := requirement(op, types[index], types[1 - index]):
            is_cascading = left is not right and any(map(has_invalid_declaration, types))
            return None if is_cascading else ComparisonError(index, reason)
    return None


def _require_common_type(op: str, t: Type, other: Type) -> Message | None:
    has_common_type = t is other or is_assignable(other, t) or is_assignable(t, other)
    return None if has_common_type else t"mismatched types {other} and {t}"


def _require_one_nil(op: str, t: Type, other: Type) -> Message | None:
    return _explain_undefined_operator(op, t) if t is other else None


def _require_ordered(op: str, t: Type, other: Type) -> Message | None:
    is_valid = holds_for_all_types(t, is_ordered) or t.underlying is INVALID
    return None if is_valid else _explain_undefined_operator(op, t)


def _require_comparable(op: str, t: Type, other: Type) -> Message | None:
    """Return why == is not defined on `t`, or None if it is."""
    if is_comparable(t):
        return None
    match t.underlying:
        case Struct(fields):
            field_type = next(field.type for field in fields if not is_comparable(field.type))
            return t"struct containing {field_type} cannot be compared"
        case TypeParam():
            return "empty type set" if get_type_set(t).terms == [] else "incomparable types in type set"
        case Slice() | Map() | Signature():
            return t"{get_kind_name(t)} can only be compared to nil"
    return t"{t} cannot be compared"


def _explain_undefined_operator(op: str, t: Type) -> Message:
    if isinstance(t, TypeParam):
        return t"type parameter {t} cannot use operator {op}"
    return t"operator {op} not defined on {get_kind_name(t)}"


# For each form of comparison, the operand that each requirement is on. A requirement takes the operator, that
# operand's type and the other's, and returns the reason if it is violated.
_REQUIREMENTS = {
    "ordering": ((1, _require_common_type), (0, _require_ordered), (1, _require_ordered)),
    "equality": ((1, _require_common_type), (0, _require_comparable), (1, _require_comparable)),
    "nil test": ((1, _require_common_type), (1, _require_one_nil)),
}
