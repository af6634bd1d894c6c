"""The built-in functions, including those of package unsafe. Each is expanded inline or calls the runtime.

    len(s)        extract s {1}
    new(T)        alloc {heap} : *T
    min(x, y)     select (lt y, x), y, x
    close(c)      call runtime.closechan, c

Most take evaluated operands, as any function does (`_VALUE_LOWERINGS`). The rest take a type, or inspect an
expression without evaluating it (`_SYNTAX_LOWERINGS`).
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from ..abi.representation import VOID
from ..ssa.ir import Const, Op, Storage, Value
from ..syntax import nodes
from ..types.model import Array, Chan, Map, Pointer, Slice, Type, TypeName
from ..types.predicates import is_float, is_string
from ..types.sizes import compute_path_offset, get_type_alignment, get_type_size
from ..types.universe import ANY, FLOAT64, INT, UINT8, UINTPTR, UNIVERSE
from . import calls, conversions, expressions, interfaces, maps, operators, order, printing, slices
from .builder import make_int
from .function_builder import FunctionBuilder, Operand

_NO_VALUE = Const(VOID, None)


def prepare_call(builder: FunctionBuilder, name: str, expr: nodes.Call) -> calls.PreparedCall:
    """Evaluate the arguments of `expr`, a call of the built-in `name`, and return the call still to emit."""
    if (special := _SYNTAX_LOWERINGS.get(name)) and (result := special(builder, expr)):
        return calls.PreparedCall([], lambda _builder, _operands: result)
    arguments = expressions.lower_operands(builder, expr.args)
    lower = _VALUE_LOWERINGS[f"{name}..." if expr.spread else name]
    result_type = builder.get_type(expr) if name not in _VOID_BUILTINS else VOID

    def emit_call(caller: FunctionBuilder, values: Sequence[Value]) -> Value:
        operands = [Operand(x, argument.type) for x, argument in zip(values, arguments, strict=True)]
        return lower(caller, result_type, *operands) or _NO_VALUE

    return calls.PreparedCall([x.value for x in arguments], emit_call)


def _lower_new(builder: FunctionBuilder, expr: nodes.Call) -> Value:
    """Lower `new(T)` or `new(value)`."""
    pointer, argument = builder.get_type(expr), expr.args[0]
    assert isinstance(pointer, Pointer)
    initial = None if _is_type(builder, argument) else expressions.lower_expression(builder, argument)
    builder.pos = expr.pos
    address = builder.emit_alloc(pointer.elem, Storage.HEAP)
    if initial:
        builder.emit_store(address, initial)
    return address


def _is_type(builder: FunctionBuilder, expr: nodes.Expr) -> bool:
    """Return whether `expr` denotes a type and not a value."""
    match expr:
        case nodes.Paren() | nodes.Index() | nodes.Unary(op="*"):
            return _is_type(builder, expr.x)
        case (nodes.Name() as name) | nodes.Selector(name=name):
            return isinstance(builder.info.uses.get(name), TypeName)
    return isinstance(expr, _TYPE_LITERALS)


def _lower_make(builder: FunctionBuilder, expr: nodes.Call) -> Value:
    t = builder.get_type(expr)
    order.lower_side_effects(builder, expr.args[1:])
    sizes = [builder.emit_convert(slices.lower_index(builder, size), INT) for size in expr.args[1:]]
    sizes = sizes or [make_int(0)]
    builder.pos = expr.pos
    if isinstance(t.underlying, Slice):
        return slices.emit_make(builder, t, sizes[0], sizes[-1])
    if isinstance(t.underlying, Map):
        return maps.emit_make(builder, t, sizes[0])
    return builder.call_runtime("makechan", t, interfaces.make_type_ref(t.underlying), sizes[0])


def _lower_append_make(builder: FunctionBuilder, expr: nodes.Call) -> Value | None:
    """Lower `append(s, make([]T, n)...)` without the temporary slice. Return None for any other append."""
    make_call = nodes.strip_parentheses(expr.args[-1])
    if not (expr.spread and isinstance(make_call, nodes.Call) and isinstance(make_call.func, nodes.Name)):
        return None
    if builder.info.uses[make_call.func] is not UNIVERSE.get_object("make") or len(make_call.args) != 2:
        return None
    order.lower_side_effects(builder, (expr.args[0], make_call.args[1]))
    s, count = expressions.lower_value(builder, expr.args[0]), slices.lower_index(builder, make_call.args[1])
    builder.pos = make_call.pos
    return slices.emit_append_zeros(builder, s, builder.get_type(expr), builder.emit_convert(count, INT))


def _lower_rune_count(builder: FunctionBuilder, expr: nodes.Call) -> Value | None:
    """Lower `len([]rune(s))` without the temporary slice. Return None for any other len."""
    runes = nodes.strip_parentheses(expr.args[0])
    if not (isinstance(runes, nodes.Call) and runes in builder.info.conversions):
        return None
    t = builder.get_type(runes).underlying
    is_rune_slice = isinstance(t, Slice) and get_type_size(t.elem) > 1
    if not (is_rune_slice and is_string(builder.get_type(runes.args[0]))):
        return None
    return builder.call_runtime("countRunes", INT, expressions.lower_expression(builder, runes.args[0]))


def _lower_type_measure(measure: Callable[[Type], int], builder: FunctionBuilder, expr: nodes.Call) -> Value:
    """Lower unsafe.Sizeof or Alignof in generic code. Elsewhere the checker has folded it to a constant."""
    return Const(UINTPTR, measure(builder.get_type(expr.args[0])))


def _lower_offsetof(builder: FunctionBuilder, expr: nodes.Call) -> Value:
    """Lower unsafe.Offsetof in generic code."""
    selector = nodes.strip_parentheses(expr.args[0])
    assert isinstance(selector, nodes.Selector)
    t = builder.get_type(selector.x).underlying
    struct = t.elem if isinstance(t, Pointer) else t
    return Const(UINTPTR, compute_path_offset(struct, builder.info.selections[selector].path))


def _lower_len_or_cap(name: str, builder: FunctionBuilder, _: Type, x: Operand) -> Value:
    t = x.type.underlying
    match t.elem.underlying if isinstance(t, Pointer) else t:
        case Array(length=length):
            return make_int(length)
        case Map():
            return maps.emit_length(builder, x.value)
        case Chan():
            return builder.call_runtime(f"chan{name}", INT, x.value)
    return builder.emit_extract(x.value, 1 if name == "len" else 2)


def _lower_append(builder: FunctionBuilder, t: Type, s: Operand, *elements: Operand) -> Value:
    elem = slices.get_element_type(t)
    converted = [conversions.convert_implicitly(builder, x, elem) for x in elements]
    return slices.emit_append(builder, s.value, t, converted)


def _lower_append_spread(builder: FunctionBuilder, t: Type, s: Operand, more: Operand) -> Value:
    return slices.emit_append_spread(builder, s.value, t, conversions.convert_implicitly(builder, more, t))


def _lower_clear(builder: FunctionBuilder, _: Type, x: Operand) -> Value:
    if isinstance(x.type.underlying, Map):
        return builder.call_runtime("mapclear", VOID, interfaces.make_type_ref(x.type.underlying), x.value)
    start, length = builder.emit_extract(x.value, 0), builder.emit_extract(x.value, 1)
    return slices.emit_clear(builder, start, x.type, length)


def _lower_delete(builder: FunctionBuilder, _: Type, m: Operand, key: Operand) -> Value:
    t = maps.get_map_type(m.type)
    return maps.emit_delete(builder, t, m.value, conversions.convert_implicitly(builder, key, t.key))


def _lower_min_max(op: Op, builder: FunctionBuilder, t: Type, *operands: Operand) -> Value:
    """Lower min, with `op` LT, or max, with `op` GT."""

    def select_extremum(best: Value, x: Value) -> Value:
        if is_float(t):  # a NaN propagates, and -0 is less than +0
            wide = builder.emit_convert(best, FLOAT64), builder.emit_convert(x, FLOAT64)
            routine = "floatMin" if op is Op.LT else "floatMax"
            return builder.emit_convert(builder.call_runtime(routine, FLOAT64, *wide), t)
        is_better = operators.emit_ordering(builder, op, x, best)
        if is_string(t):
            return builder.emit_conditional(is_better, lambda: x, best)
        return builder.emit_select(is_better, x, best)

    return reduce(select_extremum, (x.value for x in operands))


def _lower_panic(builder: FunctionBuilder, _: Type, x: Operand) -> None:
    builder.emit_panic("gopanic", conversions.convert_implicitly(builder, x, ANY))


def _lower_unsafe_slice(builder: FunctionBuilder, t: Type, start: Operand, n: Operand) -> Value:
    length = builder.emit_convert(n.value, INT)
    size = Const(UINTPTR, get_type_size(slices.get_element_type(t)))
    builder.call_runtime("unsafeSliceCheck", VOID, size, start.value, length)
    return builder.emit_pack(t, start.value, length, length)


def _lower_unsafe_string(builder: FunctionBuilder, t: Type, start: Operand, n: Operand) -> Value:
    length = builder.emit_convert(n.value, INT)
    builder.call_runtime("unsafeStringCheck", VOID, start.value, length)
    return builder.emit_pack(t, start.value, length)


_TYPE_LITERALS = (
    nodes.ArrayType,
    nodes.SliceType,
    nodes.StructType,
    nodes.FuncType,
    nodes.InterfaceType,
    nodes.MapType,
    nodes.ChanType,
)
_VOID_BUILTINS = {"clear", "close", "delete", "panic", "print", "println"}

# A function that returns None leaves the call to `_VALUE_LOWERINGS`.
_SYNTAX_LOWERINGS: dict[str, Callable[[FunctionBuilder, nodes.Call], Value | None]] = {
    "append": _lower_append_make,
    "len": _lower_rune_count,
    "make": _lower_make,
    "new": _lower_new,
    "Alignof": partial(_lower_type_measure, get_type_alignment),
    "Offsetof": _lower_offsetof,
    "Sizeof": partial(_lower_type_measure, get_type_size),
}

# Each function takes the builder, the result type and the operands.
_VALUE_LOWERINGS: dict[str, Callable[..., Value | None]] = {
    "append": _lower_append,
    "append...": _lower_append_spread,
    "cap": partial(_lower_len_or_cap, "cap"),
    "clear": _lower_clear,
    "close": lambda builder, _, c: builder.call_runtime("closechan", VOID, c.value),
    "complex": lambda builder, t, real, imaginary: builder.emit_pack(t, real.value, imaginary.value),
    "copy": lambda builder, _, target, source: slices.emit_copy(
        builder, target.value, target.type, source.value
    ),
    "delete": _lower_delete,
    "imag": lambda builder, _, z: builder.emit_extract(z.value, 1),
    "len": partial(_lower_len_or_cap, "len"),
    "max": partial(_lower_min_max, Op.GT),
    "min": partial(_lower_min_max, Op.LT),
    "panic": _lower_panic,
    "print": lambda builder, _, *operands: printing.lower_print(builder, operands, is_println=False),
    "println": lambda builder, _, *operands: printing.lower_print(builder, operands, is_println=True),
    "real": lambda builder, _, z: builder.emit_extract(z.value, 0),
    "recover": lambda builder, _: builder.call_runtime("gorecover", ANY),
    "Add": lambda builder, _, p, n: builder.emit_index(p.value, UINT8, builder.emit_convert(n.value, INT)),
    "Slice": _lower_unsafe_slice,
    "SliceData": lambda builder, _, s: builder.emit_extract(s.value, 0),
    "String": _lower_unsafe_string,
    "StringData": lambda builder, _, s: builder.emit_extract(s.value, 0),
}
