"""Binary and unary operators. Go's run-time panics become explicit guards.

x / y          guard (ne y, 0) {runtime.panicDivide}; div x, y
x << n         guard (ge n, 0) {runtime.panicShift}; shl x, n            n is signed
s < t          lt runtime.stringCompare(s, t), 0
z + w          pack (add z.real, w.real), (add z.imag, w.imag)
"""

from ..ssa.edit import make_zero
from ..ssa.ir import OPAQUE, Const, Op, Value
from ..syntax import nodes
from ..types.model import Array, Type
from ..types.predicates import is_complex, is_integer, is_string, is_unsigned
from ..types.sizes import get_type_size
from ..types.universe import COMPLEX128, FLOAT32, FLOAT64, INT, STRING, UINT, UINTPTR
from . import conversions, equality, expressions, slices
from .builder import IRBuilder, make_int
from .function_builder import FunctionBuilder, Operand

_ARITHMETIC = {"+": Op.ADD, "-": Op.SUB, "*": Op.MUL, "/": Op.DIV, "%": Op.REM}
_BITWISE = {"&": Op.AND, "|": Op.OR, "^": Op.XOR}
_SHIFTS = {"<<": Op.SHL, ">>": Op.SHR}
_ORDERINGS = {"<": Op.LT, "<=": Op.LE, ">": Op.GT, ">=": Op.GE}


def lower_binary(builder: FunctionBuilder, expr: nodes.Binary) -> Value:
    """Lower any binary expression but && and ||."""
    if expr.op == "+" and is_string(builder.get_type(expr)):
        terms = _lower_concatenation_terms(builder, expr)
        builder.pos = expr.op_pos
        return _emit_concatenation(builder, terms)
    # A generator expression here would recurse on the C stack, which a long chain overflows.
    x, y = [
        Operand(conversions.lower_borrowed(builder, side), builder.get_type(side))
        for side in (expr.x, expr.y)
    ]
    builder.pos = expr.op_pos
    if expr.op == "==":
        return equality.compare_operands(builder, x, y)
    if expr.op == "!=":
        return equality.negate_comparison(builder, equality.compare_operands(builder, x, y))
    if expr.op in _ORDERINGS:
        return emit_ordering(builder, _ORDERINGS[expr.op], x.value, y.value)
    if expr.op == "^" and _is_noescape_idiom(builder, expr):
        return builder.emit(Op.XOR, x.value.type, [x.value, y.value], OPAQUE)
    return emit_arithmetic(builder, expr.op, x.value, y.value)


def _is_noescape_idiom(builder: FunctionBuilder, expr: nodes.Binary) -> bool:
    """Return whether `expr` is `x ^ 0` on a uintptr variable, the idiom that hides x from escape analysis.

    By the rules of package unsafe, such a variable holds no pointer.
    """
    is_zero = builder.info.values.get(expr.y) == 0
    return is_zero and type(expr.x) is nodes.Name and builder.get_type(expr).underlying is UINTPTR


def emit_ordering(builder: IRBuilder, op: Op, x: Value, y: Value) -> Value:
    """Emit the comparison `op`, one of LT, LE, GT and GE, on numbers or strings."""
    if is_string(x.type):
        x, y = builder.call_runtime("stringCompare", INT, x, y), make_int(0)
    return builder.emit_compare(op, x, y)


def may_panic(op: str) -> bool:
    """Return whether the Go operator `op` may panic for some right operand."""
    return op in ("/", "%", *_SHIFTS)


def emit_arithmetic(builder: IRBuilder, op: str, x: Value, y: Value) -> Value:
    """Emit `x op y` for an arithmetic, bitwise or shift operator of Go."""
    if op in _SHIFTS:
        return _emit_shift(builder, _SHIFTS[op], x, y)
    if op == "&^":
        return builder.emit_binary(Op.AND, x, builder.emit(Op.NOT, y.type, [y]))
    if op in _BITWISE:
        return builder.emit_binary(_BITWISE[op], x, y)
    if is_integer(x.type):
        if op in "/%" and not (isinstance(y, Const) and y.value):
            builder.emit_guard(builder.emit_compare(Op.NE, y, make_zero(y.type)), "panicDivide")
    elif is_string(x.type):
        return _emit_concatenation(builder, [x, y])
    elif is_complex(x.type):
        return _emit_complex_arithmetic(builder, op, x, y)
    return builder.emit_binary(_ARITHMETIC[op], x, y)


def emit_negation(builder: IRBuilder, x: Value) -> Value:
    if is_complex(x.type):
        return builder.emit_pack(x.type, *(emit_negation(builder, part) for part in builder.emit_unpack(x)))
    return builder.emit(Op.NEG, x.type, [x])


def _emit_shift(builder: IRBuilder, op: Op, x: Value, count: Value) -> Value:
    if isinstance(count, Const) and isinstance(count.value, int | float) and count.value >= 0:
        count = Const(UINT, min(int(count.value), 64))
    elif not is_unsigned(count.type):
        builder.emit_guard(builder.emit_compare(Op.GE, count, make_zero(count.type)), "panicShift")
    return builder.emit_binary(op, x, count)


def get_complex_part_type(complex_type: Type) -> Type:
    """Return the float type of the real and imaginary parts of `complex_type`."""
    return FLOAT32 if get_type_size(complex_type) == 8 else FLOAT64


def convert_complex(builder: IRBuilder, x: Value, t: Type) -> Value:
    part_type = get_complex_part_type(t)
    return builder.emit_pack(t, *(builder.emit_convert(part, part_type) for part in builder.emit_unpack(x)))


def _emit_complex_arithmetic(builder: IRBuilder, op: str, x: Value, y: Value) -> Value:
    if op in "+-":
        pairs = zip(builder.emit_unpack(x), builder.emit_unpack(y), strict=True)
        return builder.emit_pack(x.type, *(builder.emit_binary(_ARITHMETIC[op], a, b) for a, b in pairs))
    # Go multiplies and divides in double precision, whatever the type.
    wide_x, wide_y = convert_complex(builder, x, COMPLEX128), convert_complex(builder, y, COMPLEX128)
    if op == "/":
        quotient = builder.call_runtime("complexDivide", COMPLEX128, wide_x, wide_y)
        return convert_complex(builder, quotient, x.type)
    (a, b), (c, d) = builder.emit_unpack(wide_x), builder.emit_unpack(wide_y)
    ac, bd, ad, bc = (builder.emit_binary(Op.MUL, p, q) for p, q in ((a, c), (b, d), (a, d), (b, c)))
    real, imaginary = builder.emit_binary(Op.SUB, ac, bd), builder.emit_binary(Op.ADD, ad, bc)
    product = builder.emit_pack(COMPLEX128, real, imaginary)
    return convert_complex(builder, product, x.type)


def _lower_concatenation_terms(builder: FunctionBuilder, expr: nodes.Expr) -> list[Value]:
    """Lower the operands of the string concatenation `a + b + c`, from left to right."""
    terms, stack = [], [expr]
    while stack:
        term = nodes.strip_parentheses(stack.pop())
        if isinstance(term, nodes.Binary) and term not in builder.info.values:
            stack += term.y, term.x
        else:
            terms.append(expressions.lower_value(builder, term))
    return terms


def _emit_concatenation(builder: IRBuilder, terms: list[Value]) -> Value:
    if len(terms) == 2:
        return builder.call_runtime("concat2", terms[0].type, *terms)
    parts = slices.build_slice(builder, builder.emit_alloc(Array(STRING, len(terms))), STRING, terms)
    return builder.call_runtime("concatStrings", terms[0].type, parts)
