"""Slices: a pointer, a length and a capacity. Their operations are inline, and only allocation is a call.

s[i:j]          bounds_check j, cap; bounds_check i, j; pack (index ptr, i), j-i, cap-i
append(s, x)    n = len+1; if n > cap { ptr, cap = runtime.growslice(...) }
                store (index ptr, len), x; pack ptr, n, cap
"""

from collections.abc import Sequence

from ..abi.representation import VOID
from ..ssa.ir import Block, BlockKind, Bounds, Const, Op, Storage, Value
from ..syntax import nodes
from ..types.model import Array, Field, Pointer, Slice, Struct, Tuple, Type
from ..types.predicates import is_unsigned
from ..types.sizes import get_type_size
from ..types.universe import INT, UINT, UINT8, UINTPTR, UNSAFE_POINTER
from . import expressions, interfaces, lvalues, order
from .builder import IRBuilder, make_int
from .function_builder import FunctionBuilder

# A make of at most this size is an ordinary allocation, which escape analysis can move to the stack.
_MAX_FIXED_MAKE_BYTES = 64 * 1024
_GROWSLICE_RESULT = Tuple([UNSAFE_POINTER, INT])
_HEADER = Struct([Field("array", UNSAFE_POINTER), Field("len", INT), Field("cap", INT)])


def get_element_type(t: Type) -> Type:
    """Return the element type of the slice or string type `t`."""
    return t.underlying.elem if isinstance(t.underlying, Slice) else UINT8


def slice_whole_array(builder: IRBuilder, t: Type, array: Value, length: int) -> Value:
    """Return a slice of type `t` over all `length` elements at the address `array`."""
    return builder.emit_pack(t, array, make_int(length), make_int(length))


def build_slice(builder: IRBuilder, array: Value, elem: Type, elements: Sequence[Value]) -> Value:
    """Store `elements` in the new array at the address `array`, and return a slice of it."""
    for i, element in enumerate(elements):
        builder.emit_store(builder.emit_index(array, elem, make_int(i)), element)
    return slice_whole_array(builder, Slice(elem), array, len(elements))


def lower_index(builder: FunctionBuilder, expr: nodes.Expr) -> Value:
    """Lower an index of any integer type to 64 bits. A uint64 stays unsigned, for the panic's message."""
    if (constant_value := builder.info.values.get(expr)) is not None:
        return expressions.lower_constant(builder, constant_value, INT)
    index = expressions.lower_value(builder, expr)
    is_unsigned_word = is_unsigned(index.type) and get_type_size(index.type) == get_type_size(UINT)
    return builder.emit_convert(index, UINT if is_unsigned_word else INT)


def lower_slice_expression(builder: FunctionBuilder, expr: nodes.SliceExpr) -> Value:
    order.lower_side_effects(builder, (expr.x, expr.low, expr.high, expr.max))
    base = lvalues.lower_lvalue(builder, expr.x)
    low, high, limit = (bound and lower_index(builder, bound) for bound in (expr.low, expr.high, expr.max))
    builder.pos = expr.bracket
    base = base.dereference_pointer(builder)
    sliced, t = base.type.underlying, builder.get_type(expr)
    parts: Sequence[Value]
    if isinstance(sliced, Array):
        parts = [base.value, make_int(sliced.length)]
    else:
        parts = builder.emit_unpack(base.load_value(builder))
    start, length, capacity = parts[0], parts[1], parts[-1]

    def check_bound(bound: Value, upper_limit: Value, kind: Bounds) -> Value:
        builder.emit_bounds_check(bound, upper_limit, kind)
        return builder.emit_convert(bound, INT)

    if limit and high:
        capacity = check_bound(limit, capacity, Bounds.SLICE3_CAP if len(parts) == 3 else Bounds.SLICE3_LEN)
        length = check_bound(high, capacity, Bounds.SLICE3_HIGH)
    elif high:
        length = check_bound(high, capacity, Bounds.SLICE_CAP if len(parts) == 3 else Bounds.SLICE_LEN)
    is_slice = isinstance(t.underlying, Slice)
    if low and not (isinstance(low, Const) and low.value == 0):
        low = check_bound(low, length, Bounds.SLICE3_LOW if limit else Bounds.SLICE_LOW)
        length = builder.emit_binary(Op.SUB, length, low)
        capacity = builder.emit_binary(Op.SUB, capacity, low) if is_slice else length
        # An empty result keeps the base pointer: a pointer past the end would keep the next object alive.
        offset = builder.emit_select(builder.emit_compare(Op.EQ, capacity, make_int(0)), make_int(0), low)
        start = builder.emit_index(start, get_element_type(t), offset)
    return builder.emit_pack(t, start, length, capacity) if is_slice else builder.emit_pack(t, start, length)


def emit_make(builder: IRBuilder, t: Type, length: Value, capacity: Value) -> Value:
    """Emit `make(t, length, capacity)`. A small constant capacity gives an ALLOC."""
    elem = get_element_type(t)
    match length, capacity:
        case Const(value=int(count)), Const(value=int(size)) if (
            0 <= count <= size and 0 < size * get_type_size(elem) <= _MAX_FIXED_MAKE_BYTES
        ):
            start = builder.emit_alloc(Array(elem, size), Storage.HEAP)
        case _:
            descriptor = interfaces.make_type_ref(elem)
            start = builder.call_runtime("makeslice", Pointer(elem), descriptor, length, capacity)
    return builder.emit_pack(t, start, length, capacity)


def _extend_slice(
    builder: IRBuilder,
    s: Value,
    t: Type,
    added: Value,
    header_address: Value | None = None,
    is_spread: bool = True,
) -> tuple[Value, Value]:
    """Lengthen `s` by `added` elements, growing it if needed. Return it and the first new element's address.

    If `s` was loaded from `header_address`, the fields that change are stored there.
    """
    elem = get_element_type(t)
    old_start, old_length, old_capacity = builder.emit_unpack(s)
    length = builder.emit_binary(Op.ADD, old_length, added)
    # Compared unsigned, a length that overflows reaches growslice, which panics.
    full = builder.emit_compare(
        Op.GT, builder.emit_convert(length, UINT), builder.emit_convert(old_capacity, UINT)
    )
    label, kind = ("spread", BlockKind.PLAIN) if is_spread else ("grow", BlockKind.APPEND_GROWTH)
    with builder.emit_if(full, label, then=Block(f"cold.{label}", kind=kind, is_cold=True)):
        args = old_start, length, old_capacity, added, interfaces.make_type_ref(elem)
        grown = builder.call_runtime("growslice", _GROWSLICE_RESULT, *args)
        new_start, new_capacity = builder.emit_unpack(grown)
        if header_address:
            builder.emit_store(builder.emit_field(header_address, _HEADER, 0), new_start)
            builder.emit_store(builder.emit_field(header_address, _HEADER, 2), new_capacity)
    start = builder.emit(Op.PHI, Pointer(elem), [old_start, new_start])
    capacity = builder.emit(Op.PHI, INT, [old_capacity, new_capacity])
    if header_address:
        builder.emit_store(builder.emit_field(header_address, _HEADER, 1), length)
    return builder.emit_pack(t, start, length, capacity), builder.emit_index(start, elem, old_length)


def emit_append(
    builder: IRBuilder, s: Value, t: Type, elements: Sequence[Value], header_address: Value | None = None
) -> Value:
    """Emit `append(s, elements...)` for individual `elements`. See `_extend_slice` for `header_address`."""
    if not elements:
        return s
    extended, end = _extend_slice(builder, s, t, make_int(len(elements)), header_address, is_spread=False)
    for i, element in enumerate(elements):
        builder.emit_store(builder.emit_index(end, get_element_type(t), make_int(i)) if i else end, element)
    return extended


def emit_append_spread(
    builder: IRBuilder, s: Value, t: Type, more: Value, header_address: Value | None = None
) -> Value:
    """Emit `append(s, more...)`, where `more` is a slice or a string."""
    count = builder.emit_extract(more, 1)
    extended, end = _extend_slice(builder, s, t, count, header_address)
    builder.emit_move(end, builder.emit_extract(more, 0), count, get_element_type(t))
    return extended


def emit_append_zeros(builder: IRBuilder, s: Value, t: Type, count: Value) -> Value:
    """Emit `append(s, make(t, count)...)`."""
    with builder.emit_if(builder.emit_compare(Op.LT, count, make_int(0)), "negative"):
        emit_make(builder, t, count, count)  # for its panic
    extended, end = _extend_slice(builder, s, t, count)
    emit_clear(builder, end, t, count)
    return extended


def emit_clear(builder: IRBuilder, start: Value, t: Type, count: Value) -> Value:
    """Zero `count` elements of the slice type `t` at the address `start`."""
    element_size = Const(UINTPTR, get_type_size(get_element_type(t)))
    size = builder.emit_binary(Op.MUL, builder.emit_convert(count, UINTPTR), element_size)
    return builder.call_runtime("memclr", VOID, start, size)


def emit_copy(builder: IRBuilder, target: Value, t: Type, source: Value) -> Value:
    """Emit `copy(target, source)`, and return the number of elements copied."""
    target_length, source_length = builder.emit_extract(target, 1), builder.emit_extract(source, 1)
    is_source_shorter = builder.emit_compare(Op.LT, source_length, target_length)
    count = builder.emit_select(is_source_shorter, source_length, target_length)
    target_start, source_start = builder.emit_extract(target, 0), builder.emit_extract(source, 0)
    builder.emit_move(target_start, source_start, count, get_element_type(t))
    return count
