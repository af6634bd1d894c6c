"""Implicit conversion of untyped operands to the type that their context requires. Spec: "Constants".

Besides constants and nil, comparisons are untyped, and so is a shift of an untyped constant by a variable.
In `var x int8 = 1<<s + 2` the type reaches the 1 and the 2 only when the whole expression has been checked.
"""

from typing import Literal

from ..syntax import nodes
from ..types.constants import get_integer_range, represent_constant
from ..types.model import Basic, Constant, Interface, Kind, Type, TypeParam
from ..types.predicates import (
    get_default_type,
    has_nil,
    holds_for_all_types,
    is_integer,
    is_interface,
    is_numeric,
    is_untyped,
)
from ..types.relations import is_assignable
from ..types.universe import BASIC_TYPES, BYTE, INVALID, RUNE, UNTYPED_INT, UNTYPED_NIL
from .context import Checker
from .operands import Operand

type ConversionFailure = Literal["mismatched", "truncated", "overflows"]
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_TYPED_RANK = max(Kind) + 1

_INTEGER_RANGES: dict[Type, range] = {
    t: range(get_integer_range(t)[0], get_integer_range(t)[1] + 1)
    for t in (*BASIC_TYPES.values(), BYTE, RUNE)
    if is_integer(t) and not is_untyped(t)
}


def convert_untyped(c: Checker, x: Operand, target: Type) -> ConversionFailure | None:
    """Convert `x` to `target` in place if it is untyped, and return any failure. Spec: "Representability".

    An untyped `target` can only widen it, as from untyped int to untyped float.
    """
    source = x.type
    if type(source) is not Basic or source is target or not is_untyped(source):
        return None
    if source is UNTYPED_NIL:
        return None if has_nil(target) else "mismatched"
    if convert_small_integer(c, x, target):
        return None
    underlying = target.underlying
    if type(underlying) is Interface:
        return (
            convert_untyped(c, x, get_default_type(source)) if is_assignable(source, target) else "mismatched"
        )
    if type(target) is Basic and is_untyped(target):
        if not (is_numeric(source) and is_numeric(target)):
            return "mismatched"
        if target.kind < source.kind:
            return None
    if underlying is INVALID:
        return None
    if x.value is None:
        if not is_assignable(source, target):
            return "mismatched"
        if not is_untyped(target):
            propagate_type(c, x.expr, target)
    elif type(target) is TypeParam:  # each instance rounds the value for itself
        value = x.value
        if not holds_for_all_types(target, lambda t: _is_representable(source, value, t)):
            return "mismatched"
        c.info.types[x.expr] = target
    else:
        rounded = represent_constant(x.value, underlying)
        if rounded is None:
            return _classify_failure(source, target)
        x.value = c.info.values[x.expr] = rounded
        c.info.types[x.expr] = target
    x.type = target
    return None


def convert_small_integer(c: Checker, x: Operand, target: Type) -> bool:
    """Convert `x` and return True if it is an untyped integer that `target` holds: the common fast path."""
    if (
        x.type is UNTYPED_INT
        and type(x.value) is int
        and x.value in _INTEGER_RANGES.get(target.underlying, ())
    ):
        x.type = c.info.types[x.expr] = target
        return True
    return False


def _is_representable(source: Type, value: Constant, t: Type) -> bool:
    return is_assignable(source, t) and represent_constant(value, t) is not None


def _classify_failure(source: Type, target: Type) -> ConversionFailure:
    """Return why a constant of the untyped `source` is not representable by `target`."""
    match _get_numeric_class(source), _get_numeric_class(target):
        case (None, _) | (_, None):
            return "mismatched"
        case "fractional", "integral":
            return "truncated"
    return "overflows"


def _get_numeric_class(t: Type) -> Literal["integral", "fractional"] | None:
    return "integral" if is_integer(t) else "fractional" if is_numeric(t) else None


def report_conversion_failure(c: Checker, x: Operand, target: Type, failure: ConversionFailure) -> None:
    """Report that `x` does not convert to `target` in an operation."""
    t = target.underlying
    messages = {
        "mismatched": t"cannot convert {x} to type {t}",
        "truncated": t"{x} truncated to {t}",
        "overflows": t"{x} overflows {t}",
    }
    c.report_error(x.expr, messages[failure])


def convert_or_report(c: Checker, x: Operand, target: Type) -> bool:
    """Convert `x` to `target` if it is untyped. Report a failure and return False."""
    if failure := convert_untyped(c, x, target):
        report_conversion_failure(c, x, target, failure)
    return not failure


def use_default_type(c: Checker, x: Operand) -> bool:
    """Convert `x` to its default type if it is untyped. Report a failure and return False."""
    return convert_or_report(c, x, get_default_type(x.type))


def propagate_type(c: Checker, expr: nodes.Expr, t: Type) -> None:
    """Give the untyped, non-constant `expr` the type `t`, down to the constants in it. Spec: "Operators"."""
    info = c.info
    pending = [expr]
    for expr in pending:
        old = info.types[expr]
        if not is_untyped(old):
            continue
        if expr in info.values:
            convert_or_report(c, Operand("constant", expr, old, info.values[expr]), t)
            continue
        info.types[expr] = t
        match expr:
            case nodes.Binary() if expr.op in COMPARISONS:
                pass  # its operands have types of their own
            case nodes.Binary(op="<<" | ">>") if not holds_for_all_types(t, is_integer):
                shifted = t"shifted operand {expr.x} (type {t})"
                c.report_error(expr.x, t"invalid operation: {shifted} must be integer")
            case nodes.Paren() | nodes.Unary() | nodes.Binary(op="<<" | ">>"):
                pending.append(expr.x)
            case nodes.Binary():
                pending += (expr.x, expr.y)


def _get_rank(x: Operand) -> int:
    """Order operands so that the one to convert comes first: the untyped kinds by width, then typed ones."""
    return x.type.kind if type(x.type) is Basic and is_untyped(x.type) else _TYPED_RANK


def match_operand_types(c: Checker, x: Operand, y: Operand) -> bool:
    """Convert the lesser untyped operand to the other's type. Return False after an error. Spec: "Operators".

    If its kind does not suit that type, nothing changes, and the operator reports the mismatch.
    """
    if x.type is y.type or convert_small_integer(c, y, x.type):
        return True
    source, target = (x, y.type) if _get_rank(x) < _get_rank(y) else (y, x.type)
    if not is_untyped(source.type) or not is_assignable(source.type, target):
        return True
    # Beside an interface, Go's messages show a number as untyped. A comparison converts it afterwards.
    return (is_interface(target) and is_numeric(source.type)) or convert_or_report(c, source, target)
