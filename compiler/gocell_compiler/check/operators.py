"""The typing rules of unary and binary operators.

Checking an operation has two phases. The operator's rule, found in a table, validates the operands and
yields the result type. Then, if every operand is constant, constant_folding.py computes the value.
"""

from collections.abc import Callable

from ..syntax import nodes
from ..types import constants
from ..types.identity import are_identical
from ..types.model import Basic, Pointer, Type
from ..types.predicates import (
    holds_for_all_types,
    is_boolean,
    is_integer,
    is_numeric,
    is_string,
    is_unsigned,
    is_untyped,
)
from ..types.typesets import get_core_type, get_underlying_types
from ..types.universe import BASIC_TYPES, UINT, UNTYPED_INT, UNTYPED_NIL
from . import channels, comparisons, constant_folding, expressions, interfaces, lvalues, untyped
from .context import Checker
from .operands import Operand, create_invalid_operand

# A longer intermediate result of a chain of concatenations is not kept in `Info.values`.
_MAX_PREFIX_BYTES = 256

# The operators of each class of types. Spec: "Arithmetic operators", "Logical operators".
_OPERATOR_CLASSES = (
    (is_numeric, "+x -x + - * / += -= *= /="),
    (is_integer, "^x % & | ^ &^ %= &= |= ^= &^="),
    (is_string, "+ +="),
    (is_boolean, "!x && ||"),
)
_OPERATORS_BY_KIND = {
    kind: frozenset(op for has_class, ops in _OPERATOR_CLASSES if has_class(t) for op in ops.split())
    for kind, t in BASIC_TYPES.items()
}

type BinaryRule = Callable[[Checker, nodes.Binary, Operand, Operand], Operand]
type _TypingRule = Callable[[Checker, nodes.Binary, Operand, Operand], Type | None]


def _supports_operator(t: Type, op: str) -> bool:
    """Return whether every type that `t` stands for has the operator `op`, written "-x" if it is unary."""
    if type(basic := t.underlying) is Basic:
        return op in _OPERATORS_BY_KIND[basic.kind]
    types = get_underlying_types(t)
    return bool(types) and all(type(each) is Basic and _supports_operator(each, op) for each in types)


# Unary operators


def check_unary(c: Checker, expr: nodes.Unary) -> Operand:
    """Check a unary expression. Spec: "Operators"."""
    if expr.op == "*":  # its operand may be a type
        return _check_indirection(c, expr)
    return apply_unary(c, expr, expressions.check_value(c, expr.x))


def apply_unary(c: Checker, expr: nodes.Unary, x: Operand) -> Operand:
    """Apply the operator of `expr`, which is not `*`, to its checked operand `x`."""
    return create_invalid_operand(expr) if x.mode == "invalid" else _UNARY_RULES[expr.op](c, expr, x)


def _check_unary_arithmetic(c: Checker, expr: nodes.Unary, x: Operand) -> Operand:
    """Spec: "Arithmetic operators", "Logical operators"."""
    if not _supports_operator(x.type, expr.op + "x"):
        return c.reject_expression(expr.x, t"invalid operation: operator {expr.op} not defined on {x}")
    if x.value is None:
        return Operand("value", expr, x.type)
    return constant_folding.create_constant(c, expr, x.type, constants.fold_unary(expr.op, x.value, x.type))


def _check_address(c: Checker, expr: nodes.Unary, x: Operand) -> Operand:
    """Check `&x`. Spec: "Address operators"."""
    if x.mode != "variable" and type(nodes.strip_parentheses(expr.x)) is not nodes.CompositeLit:
        return c.reject_expression(expr.x, t"invalid operation: cannot take address of {x}")
    lvalues.mark_addressed(c, expr.x)
    return Operand("value", expr, Pointer(x.type))


def _check_receive(c: Checker, expr: nodes.Unary, x: Operand) -> Operand:
    """Check `<-x`. Spec: "Receive operator"."""
    elem = channels.check_channel_operand(c, x, "recv")
    return Operand("comma, ok expression", expr, elem) if elem else create_invalid_operand(expr)


def _reject_tilde(c: Checker, expr: nodes.Unary, x: Operand) -> Operand:
    hint = " (use ^ for bitwise complement)" if _supports_operator(x.type, "^x") else ""
    return c.reject_expression(expr, t"cannot use ~ outside of interface or type constraint{hint}")


def _check_indirection(c: Checker, expr: nodes.Unary) -> Operand:
    """Check `*x`, which is a pointer type if `x` is a type. Spec: "Address operators"."""
    x = expressions.check_expression(c, expr.x)
    if x.mode == "type":
        c.defer_check(lambda: interfaces.check_not_constraint(c, expr.x, x.type))
        return Operand("type", expr, Pointer(x.type))
    if x.mode != "built-in" and expressions.require_single_value(c, x).mode == "invalid":
        return create_invalid_operand(expr)
    if type(pointer := get_core_type(x.type)) is Pointer:
        return Operand("variable", expr, pointer.elem)
    if (types := get_underlying_types(x.type)) and all(isinstance(t, Pointer) for t in types):
        return c.reject_expression(
            expr.x, t"invalid operation: pointers of {x} must have identical base types"
        )
    return c.reject_expression(expr.x, t"invalid operation: cannot indirect {x}")


_UNARY_RULES = {
    **dict.fromkeys("+-^!", _check_unary_arithmetic),
    "&": _check_address,
    "<-": _check_receive,
    "~": _reject_tilde,
}


# Binary operators


def check_binary(c: Checker, expr: nodes.Binary, apply: BinaryRule | None = None) -> Operand:
    """Check `expr`, with a dialect's `apply` in place of `apply_binary`. Spec: "Operators".

    A left-nested chain such as a + b + c may be too long for recursion, so a loop checks it.
    """
    chain = [expr]
    while type(left := chain[-1].x) is nodes.Binary:
        chain.append(left)
    x = expressions.check_value(c, left)
    apply = apply or apply_binary
    for link in reversed(chain):
        prefix = x.value
        x = expressions.record_operand(c, apply(c, link, x, expressions.check_value(c, link.y)))
        # Keeping each prefix of a constant concatenation would take quadratic memory.
        if type(x.value) is type(prefix) is bytes and link.x is not left and len(prefix) > _MAX_PREFIX_BYTES:
            del c.info.values[link.x]
    return x


def apply_binary(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Operand:
    """Apply the operator of `expr` to its checked operands `x` and `y`."""
    t = check_operand_types(c, expr, x, y)
    if t is None:
        return create_invalid_operand(expr)
    if x.value is None or y.value is None:
        return Operand("value", expr, t)
    return constant_folding.fold_operation(c, expr, x, y, t)


def check_operand_types(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Type | None:
    """Return the result type of `expr`, or None after an error. Its operator may be one such as `+=`."""
    if x.mode == "invalid" or y.mode == "invalid":
        return None
    return _TYPING_RULES.get(expr.op, _check_arithmetic)(c, expr, x, y)


def _check_arithmetic(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Type | None:
    """Require one type that has the operator. Spec: "Arithmetic operators", "Logical operators"."""
    if x.type is not y.type:
        if not untyped.match_operand_types(c, x, y):
            return None
        if not are_identical(x.type, y.type):
            c.report_error(expr, t"invalid operation: {expr} (mismatched types {x.type} and {y.type})")
            return None
    if _supports_operator(x.type, expr.op):
        return x.type
    c.report_error(expr, t"invalid operation: operator {expr.op.removesuffix('=')} not defined on {x}")
    return None


def _check_division(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Type | None:
    """Also reject an integer division by the constant 0. Spec: "Integer operators"."""
    t = _check_arithmetic(c, expr, x, y)
    if t and _get_integer_value(y) == 0 and holds_for_all_types(t, is_integer):
        c.report_error(expr.y, constant_folding.DIVISION_BY_ZERO)
        return None
    return t


def _check_shift(c: Checker, expr: nodes.Binary, x: Operand, y: Operand) -> Type | None:
    """Check each operand of a shift on its own. Spec: "Operators", "Constant expressions"."""
    if holds_for_all_types(x.type, is_integer):
        result_type = x.type
    elif is_untyped(x.type) and _get_integer_value(x) is not None:
        # 1.0 << 3 is an integer constant. In 1.0 << s, the context decides the type of 1.0 later.
        result_type = x.type if y.value is None else UNTYPED_INT
    else:
        c.report_error(expr, t"invalid operation: shifted operand {x} must be integer")
        return None
    return result_type if _check_shift_count(c, y) else None


def _check_shift_count(c: Checker, y: Operand) -> bool:
    """Check the shift count `y`, and record its final type. `y` keeps its own, for later messages."""
    match _get_integer_value(y), holds_for_all_types(y.type, is_integer):
        case int(count), _ if count < 0:
            c.report_error(y.expr, t"invalid operation: negative shift count {y}")
            return False
        case _ if is_untyped(y.type) and y.type is not UNTYPED_NIL:
            return untyped.convert_or_report(c, Operand(y.mode, y.expr, y.type, y.value), UINT)
        case None, False:
            c.report_error(y.expr, t"invalid operation: shift count {y} must be integer")
            return False
        case None, True if c.language_version < 13 and not holds_for_all_types(y.type, is_unsigned):
            c.require_version(13, y.expr, t"invalid operation: signed shift count {y}")
        case int(count), False:  # Go's compiler accepts float64(2), beyond the spec
            expressions.record_operand(c, Operand("constant", y.expr, UINT, count))
    return True


def _get_integer_value(x: Operand) -> int | None:
    """Return the value of `x` if it is an integral constant, of whatever type."""
    return None if x.value is None else constants.to_int(x.value)


# Any other operator has the rule `_check_arithmetic`.
_TYPING_RULES: dict[str, _TypingRule] = {
    **dict.fromkeys(("/", "%", "/=", "%="), _check_division),
    **dict.fromkeys(("<<", ">>", "<<=", ">>="), _check_shift),
    **dict.fromkeys(untyped.COMPARISONS, comparisons.check_comparison),
}
