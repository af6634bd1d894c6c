"""Explicit conversions `T(x)`. Spec: "Conversions"."""

from collections.abc import Callable

from ..syntax import nodes
from ..types.constants import format_constant, represent_constant
from ..types.model import Array, Constant, Pointer, Slice, Type, TypeParam
from ..types.predicates import (
    get_default_type,
    holds_for_all_types,
    is_const_type,
    is_integer,
    is_interface,
    is_string,
    is_untyped,
)
from ..types.relations import is_convertible
from ..types.typesets import get_specific_types
from . import arity, declarations, expressions, interfaces, untyped
from .context import Checker
from .messages import Message, has_invalid_declaration
from .operands import Operand, create_invalid_operand
from .satisfaction import describe_term, explain_by_methods, find_failing_terms

_SHAPE_ERRORS = {
    "not enough": "missing argument",
    "too many": "too many arguments",
    "spread": "invalid use of ...",
}


def check_conversion(c: Checker, call: nodes.Call, t: Type) -> Operand:
    """Check `call`, whose callee is the type `t`. Its shape selects the rule, as for a built-in."""
    c.info.conversions.add(call)
    args = [expressions.check_value(c, argument) for argument in call.args]
    shape = arity.classify_call(call, len(args), minimum=1, maximum=1)
    if shape != "conforming":
        c.report_error((call, *call.args)[-1], t"{_SHAPE_ERRORS[shape]} in conversion to {t}")
        return create_invalid_operand(call)
    (x,) = args
    result = _select_rule(x, t)(c, call, x, t)
    if isinstance(result, Operand):
        return result
    if not (is_interface(t) and has_invalid_declaration(x.type)):
        c.report_error(x.expr, result)
    return create_invalid_operand(call)


def _select_rule(x: Operand, t: Type) -> Callable[[Checker, nodes.Call, Operand, Type], Operand | Message]:
    """Return the rule for converting `x` to `t`. A rule returns the result, or the error to report at `x`."""
    if is_const_type(t) or isinstance(t, TypeParam):
        return _convert_value if x.value is None else _convert_constant
    return _reject_constraint if interfaces.explain_constraint_only(t) else _convert_value


def _reject_constraint(c: Checker, call: nodes.Call, x: Operand, t: Type) -> Operand:
    """Spec: "General interfaces"."""
    reason = "contains specific type constraints or is comparable"
    return c.reject_expression(call, t"cannot use interface {t} in conversion ({reason})")


def _convert_constant(c: Checker, call: nodes.Call, x: Operand, t: Type) -> Operand | Message:
    """Convert the constant `x` to a basic type or a type parameter."""
    assert x.value is not None
    results = {specific: _fold_conversion(x.value, x.type, specific) for specific in get_specific_types(t)}
    rejected = next((specific for specific, value in results.items() if value is None), None)
    if rejected is None and t in results:
        return Operand("constant", call, t, results[t])
    if rejected is None and results:  # each instance converts the constant for itself
        if untyped.convert_untyped(c, x, t):
            untyped.use_default_type(c, x)
        return Operand("value", call, t)
    if rejected is None:
        reason = t"{t} does not contain specific types"
    elif is_integer(x.type) and is_integer(rejected):
        reason = t"constant {format_constant(x.value)} overflows {describe_term(rejected, t)}"
    else:
        reason = t"cannot convert {x} to type {describe_term(rejected, t)}"
    return (
        reason
        if rejected is t
        else t"cannot convert {Operand('value', x.expr, x.type)} to type {t}: {reason}"
    )


def _fold_conversion(value: Constant, source: Type, t: Type) -> Constant | None:
    """Return `value` converted from `source` to `t`, or None if that is not allowed.

    A string stays as it is for a type `t` that has no constants, such as []byte.
    Spec: "Conversions to and from a string type", "Representability".
    """
    if not is_const_type(t):
        return value if is_string(source) and is_convertible(get_default_type(source), t) else None
    if is_string(t) and is_integer(source) and isinstance(value, int):
        is_code_point = 0 <= value <= 0x10FFFF and not 0xD800 <= value < 0xE000
        return (chr(value) if is_code_point else "\ufffd").encode()
    return represent_constant(value, t)


def _convert_value(c: Checker, call: nodes.Call, x: Operand, t: Type) -> Operand | Message:
    """Convert `x` by its type alone."""
    if x.mode == "invalid":
        return create_invalid_operand(call)
    source = x.type
    declarations.resolve_interface_methods(c.state, t)
    if not is_convertible(source, t):
        reason = _explain_inconvertible(c, source, t)
        return t"cannot convert {x} to type {t}{t': {reason}' if reason else ''}"
    if c.language_version < 20 and (reason := _find_version_error(c, source, t)):
        return t"cannot convert {x} to type {t}: {reason}"
    if x.value is None and is_untyped(source) and holds_for_all_types(t, is_const_type):
        untyped.propagate_type(c, x.expr, t)
    elif is_untyped(source):
        untyped.use_default_type(c, x)
    return Operand("value", call, t)


def _find_version_error(c: Checker, source: Type, t: Type) -> str | None:
    """Spec: "Conversions from slice to array or array pointer"."""
    match source.underlying, t.underlying:
        case Slice(), Array() if c.language_version < 20:
            return "conversion of slice to array requires go1.20 or later"
        case Slice(), Pointer() if c.language_version < 17:
            return "conversion of slice to array pointer requires go1.17 or later"
    return None


def _explain_inconvertible(c: Checker, source: Type, t: Type) -> Message | None:
    """Return why `source` does not convert to `t`, unless the two types already show it."""
    if not is_untyped(source) and (reason := explain_by_methods(source, t, c.state.package)):
        return reason
    pair = find_failing_terms(is_convertible, source, t)
    return pair and t"cannot convert {pair[0]} to type {pair[1]}"
