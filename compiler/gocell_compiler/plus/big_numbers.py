"""Arbitrary-precision numbers: 1r is a *big.Int, 2/7r is a *big.Rat, and operators become method calls."""

from decimal import Decimal
from fractions import Fraction

from ..check import expressions
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..check.untyped import COMPARISONS
from ..support.records import record
from ..syntax import nodes
from ..syntax.literals import decode_integer, get_number_kind
from ..syntax.parser_state import Parser
from ..types.constants import to_float
from ..types.model import Named, Pointer, Type
from ..types.predicates import is_float, is_integer, is_unsafe_pointer, is_unsigned, is_untyped
from ..types.universe import UNTYPED_BOOL, UNTYPED_NIL
from .inference import get_expected_type
from .rewrites import Rewrite, get_rewrite_table, register_rewrite
from .writer import Writer

PACKAGE = "math/big"
_ARITHMETIC = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Quo"}
_METHODS = {
    "Rat": _ARITHMETIC,
    "Int": _ARITHMETIC
    | {"%": "Rem", "&": "And", "|": "Or", "^": "Xor", "&^": "AndNot", "<<": "Lsh", ">>": "Rsh"},
}
_UNARY_METHODS = {"Rat": {"-": "Neg", "+": "Set"}, "Int": {"-": "Neg", "+": "Set", "^": "Not"}}


@record
class BigLit(nodes.DialectExpr):
    text: str  # without the r


def parse_big_literal(p: Parser) -> nodes.Expr:
    """BigLit = ( int_lit | float_lit ) "r" ."""
    text = p.texts[p.index]
    pos = p.consume_token()
    return BigLit(pos, p.end, p.source, text[:-1])


def get_big_kind(t: Type | None) -> str | None:
    """Return "Int" if `t` is *big.Int, "Rat" if it is *big.Rat, and otherwise None."""
    if isinstance(t, Pointer) and isinstance(t.elem, Named) and (package := t.elem.obj.package):
        return t.elem.obj.name if package.path == PACKAGE and t.elem.obj.name in _METHODS else None
    return None


def _get_big_type(c: Checker, kind: str) -> Pointer:
    obj = get_rewrite_table(c).importer(PACKAGE).scope.get_object(kind)
    assert obj
    return Pointer(obj.type)


def check_literal(c: Checker, node: BigLit) -> Operand:
    expected = get_big_kind(get_expected_type(c, node))
    x = expressions.check_basic_literal(c, nodes.BasicLit(node.pos, node.end, "float", node.text))
    is_whole = get_number_kind(node.text) == "int"
    value = Fraction(decode_integer(node.text)) if is_whole else x.value
    if not isinstance(value, Fraction):
        return (
            create_invalid_operand(node)
            if x.mode == "invalid"
            else c.reject_expression(node, "excessively large big number")
        )
    return _make_constant_operand(c, node, value, "Int" if is_whole and expected != "Rat" else "Rat")


def check_plain_literal(c: Checker, node: nodes.BasicLit) -> Operand:
    """Check `node`, and convert it if a big number is expected, as in `var n bigint = 1`."""
    kind = get_big_kind(get_expected_type(c, node))
    x = expressions.check_basic_literal(c, node)
    value = _get_exact_value(x)
    if kind and value is not None and (kind == "Rat" or value.denominator == 1):
        return _make_constant_operand(c, node, value, kind)
    return x


def _make_constant_operand(c: Checker, node: nodes.Expr, value: Fraction, kind: str) -> Operand:
    """Record that `node` is the big constant `value` of `kind`, and return its operand."""
    get_rewrite_table(c).big_constants[node] = value
    register_rewrite(c, node, lambda w: _write_constant(w, value, kind))
    return Operand("value", node, _get_big_type(c, kind))


def _qualify_big_package(w: Writer) -> str:
    """Return the name under which the output imports math/big."""
    return w.namer.qualify_package(w.table.importer(PACKAGE))


def _write_constant(w: Writer, value: Fraction, kind: str) -> str:
    """Return a Go expression that allocates a big number of `kind` with `value`."""
    big, parts = _qualify_big_package(w), (value.numerator, value.denominator)
    if all(abs(part) < 1 << 63 for part in parts):
        return f"{big}.NewInt({parts[0]})" if kind == "Int" else f"{big}.NewRat({parts[0]}, {parts[1]})"
    digits = [format(Decimal(part), "f") for part in parts]
    arguments = f'"{digits[0]}", 10' if kind == "Int" else f'"{digits[0]}/{digits[1]}"'
    return f"func() *{big}.{kind} {{ n, _ := new({big}.{kind}).SetString({arguments}); return n }}()"


def _get_exact_value(x: Operand) -> Fraction | None:
    """Return the value of `x` if it is a real Go constant that is represented exactly."""
    value = None if x.value is None else to_float(x.value)
    return value if isinstance(value, Fraction) else None


def _get_known_value(c: Checker, x: Operand) -> Fraction | None:
    """Return the value of `x` if it is a big literal, a folded big constant or a Go constant."""
    return (
        get_rewrite_table(c).big_constants.get(nodes.strip_parentheses(x.expr))
        if x.value is None
        else _get_exact_value(x)
    )


def _is_constant(c: Checker, x: Operand) -> bool:
    return x.value is not None or nodes.strip_parentheses(x.expr) in get_rewrite_table(c).big_constants


def _convert_to_big(c: Checker, x: Operand, kind: str) -> Rewrite | None:
    """Return the rewrite that converts `x` to a big number of `kind`, or None if it is not convertible."""
    own, value = get_big_kind(x.type), _get_known_value(c, x)
    if own == kind:
        return lambda w: w.write_primary(x.expr)
    if value is not None and (kind == "Rat" or value.denominator == 1):
        keeps_its_text = kind == "Int" and is_integer(x.type) and abs(value) < 1 << 63
        if not keeps_its_text:
            return lambda w: _write_constant(w, value, kind)
    if own == "Int":
        return lambda w: f"new({_qualify_big_package(w)}.Rat).SetInt({w.write_node(x.expr)})"
    if own or not is_integer(x.type):
        return None
    if kind == "Int" and is_untyped(x.type):
        return lambda w: f"{_qualify_big_package(w)}.NewInt({w.write_node(x.expr)})"
    word = "uint64" if is_unsigned(x.type) else "int64"
    return lambda w: (
        f"new({_qualify_big_package(w)}.{kind}).Set{word.capitalize()}({word}({w.write_node(x.expr)}))"
    )


def check_conversion(c: Checker, call: nodes.Call, t: Type) -> Operand:
    """Check `call`, a conversion to the big number type `t` such as bigint(n)."""
    x = check_value_as(c, call.args[0], None)
    if x.type is UNTYPED_NIL or is_unsafe_pointer(x.type):  # Go's own conversions to a pointer
        register_rewrite(c, call, lambda w: f"({w.namer.format_type(t)})({w.write_node(x.expr)})")
    elif write := _convert_to_big(c, x, get_big_kind(t) or ""):
        register_rewrite(c, call, write)
    elif x.mode != "invalid":
        return c.reject_expression(call, t"cannot convert {x} to type {t}")
    return Operand("value", call, t)


def check_binary_operation(
    c: Checker, node: nodes.Binary, x: Operand, y: Operand
) -> tuple[Operand, Rewrite] | None:
    """Return the result and the rewrite of `node`, where `x` or `y` is big, or None if it is not defined."""
    op, both_constant = node.op, _is_constant(c, x) and _is_constant(c, y)
    is_fraction = any(
        get_big_kind(side.type) == "Rat" or (is_float(side.type) and (_get_known_value(c, side) or 0) % 1)
        for side in (x, y)
    )
    kind = "Rat" if is_fraction or (op == "/" and both_constant) else "Int"
    left = _convert_to_big(c, x, kind)
    right = _convert_shift_count(y) if op in ("<<", ">>") else _convert_to_big(c, y, kind)
    if left is None or right is None or not (op in COMPARISONS or op in _METHODS[kind]):
        return None
    if op in COMPARISONS:
        return Operand("value", node, UNTYPED_BOOL), lambda w: f"{left(w)}.Cmp({right(w)}) {op} 0"
    a, b = _get_known_value(c, x), _get_known_value(c, y)
    if op in ("/", "%") and b == 0:
        c.report_error(y.expr, "invalid operation: division by zero")
    result = Operand("value", node, _get_big_type(c, kind))
    if op == "/" and a is not None and b:
        get_rewrite_table(c).big_constants[node] = quotient = a / b
        return result, lambda w: _write_constant(w, quotient, kind)
    if both_constant:
        get_rewrite_table(c).big_constants[node] = None
    return (
        result,
        lambda w: f"new({_qualify_big_package(w)}.{kind}).{_METHODS[kind][op]}({left(w)}, {right(w)})",
    )


def _convert_shift_count(y: Operand) -> Rewrite | None:
    """Return the rewrite that passes `y` as a uint, or None if it is not a valid shift count."""
    if not is_integer(y.type) or (isinstance(y.value, int) and y.value < 0):
        return None
    return lambda w: w.write_node(y.expr) if is_untyped(y.type) else f"uint({w.write_node(y.expr)})"


def check_unary_operation(c: Checker, node: nodes.Unary, x: Operand) -> tuple[Operand, Rewrite] | None:
    """Return the result and the rewrite of `node`, or None unless `x` is big and supports the operator."""
    kind = get_big_kind(x.type)
    if kind is None or node.op not in _UNARY_METHODS[kind]:
        return None
    result, value = Operand("value", node, x.type), _get_known_value(c, x)
    if _is_constant(c, x):
        get_rewrite_table(c).big_constants[node] = -value if value is not None and node.op == "-" else None
    return (
        result,
        lambda w: (
            f"new({_qualify_big_package(w)}.{kind}).{_UNARY_METHODS[kind][node.op]}({w.write_node(node.x)})"
        ),
    )
