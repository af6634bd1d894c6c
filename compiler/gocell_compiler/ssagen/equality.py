"""The == operator. Small values are compared inline, and memory values by a generated function.

    p == q      p.x == q.x && p.y == q.y                     a small struct
    s == t      len(s) == len(t) && runtime.stringEqual(s, t)
    a == b      call equal:[8]string, &a, &b

Type descriptors refer to the same generated functions, for interface comparisons and map keys.
"""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from ..abi.mangling import get_equal_symbol
from ..abi.representation import get_component_types, is_memory_type
from ..ssa import ops
from ..ssa.edit import make_zero
from ..ssa.ir import Block, Const, FuncRef, Instr, Op, Value
from ..types.formatting import get_type_key
from ..types.identity import is_strictly_comparable
from ..types.model import Array, Interface, Slice, Struct, Type
from ..types.predicates import is_complex, is_float, is_interface, is_string
from ..types.sizes import WORD, compute_field_offsets, get_type_size
from ..types.universe import BOOL, INT, INT32, UINT8, UINTPTR, UNSAFE_POINTER, UNTYPED_NIL
from . import conversions, interfaces
from .builder import FALSE, NIL, TRUE, IRBuilder, make_int, make_signature
from .function_builder import FunctionBuilder, Operand
lazy from .generator import Generator

_SIGNATURE = make_signature([UNSAFE_POINTER, UNSAFE_POINTER], [BOOL])
_READ_ONLY_OPS = ops.PURE | ops.CHECKS | {Op.LOAD}


def is_plain_memory(t: Type) -> bool:
    """Return whether values of the comparable type `t` are equal exactly when their bytes are."""
    match t.underlying:
        case Array(elem, length):
            return length == 0 or is_plain_memory(elem)
        case Struct(fields):
            padded = sum(get_type_size(field.type) for field in fields) != get_type_size(t)
            return not padded and all(field.name != "_" and is_plain_memory(field.type) for field in fields)
    return not (is_float(t) or is_complex(t) or is_string(t) or is_interface(t))


def get_compared_fields(struct: Struct) -> list[int]:
    """Return the indices of the fields of `struct` that == compares: all but the blank ones."""
    return [i for i, field in enumerate(struct.fields) if field.name != "_"]


def compare_operands(builder: FunctionBuilder, x: Operand, y: Operand) -> Value:
    """Emit `x == y`, where either operand may be nil or an interface and the other a concrete value."""
    if _is_nil(x):
        x, y = y, x
    if _is_nil(x):
        return TRUE
    if _is_nil(y):
        is_aggregate = isinstance(x.type.underlying, Slice | Interface)
        word = builder.emit_extract(x.value, 0) if is_aggregate else x.value
        return builder.emit_compare(Op.EQ, word, NIL)
    if is_interface(y.type) and not is_interface(x.type):
        x, y = y, x
    if is_interface(y.type):
        return interfaces.compare_interfaces(builder, x, y)
    if is_interface(x.type):
        unboxed, matches = interfaces.emit_comma_ok_assertion(builder, x, y.type)
        return builder.emit_conditional(
            matches, lambda: emit_equal(builder, builder.generator, unboxed, y.value, y.type), FALSE
        )
    converted = conversions.convert_implicitly(builder, y, x.type)
    return emit_equal(builder, builder.generator, x.value, converted, x.type)


def _is_nil(x: Operand) -> bool:
    return x.type is UNTYPED_NIL


def negate_comparison(builder: IRBuilder, condition: Value) -> Value:
    """Negate `condition`, in place if it is an EQ. It must be newly emitted and have no other use."""
    if isinstance(condition, Instr) and condition.op is Op.EQ:
        condition.op = Op.NE
        return condition
    return builder.emit_not(condition)


def emit_equal(builder: IRBuilder, generator: Generator, x: Value, y: Value, t: Type) -> Value:
    """Emit `x == y` for two values of the type `t`."""
    if is_memory_type(t):
        function = request_equal_function(generator, t)
        return builder.emit_call(function, [_get_readable_address(builder, value) for value in (x, y)])
    parts = get_component_types(t)
    if parts is None:
        return builder.emit_compare(Op.EQ, x, y)
    if is_interface(t):
        return interfaces.compare_interfaces(builder, Operand(x, t), Operand(y, t))
    if is_string(t):
        return _compare_strings(builder, x, y)

    def compare_component(i: int) -> Value:
        x_part, y_part = builder.emit_extract(x, i), builder.emit_extract(y, i)
        return emit_equal(builder, generator, x_part, y_part, parts[i])

    indices = get_compared_fields(t.underlying) if isinstance(t.underlying, Struct) else range(len(parts))
    return builder.emit_conjunction(partial(compare_component, i) for i in indices)


def _get_readable_address(builder: IRBuilder, x: Value) -> Value:
    """Return the address that `x` was loaded from if no write has followed, or else that of a copy."""
    for instr in reversed(builder.block.instrs):
        if instr is x and instr.op is Op.LOAD:
            return instr.args[0]
        if instr.op not in _READ_ONLY_OPS:
            break
    return builder.spill_value(x)


def _compare_strings(builder: IRBuilder, x: Value, y: Value) -> Value:
    """Emit `x == y` for strings, with memcmp if one is constant.

    LLVM expands a memcmp of constant length, and turns a sequence of tests on one length into a switch.
    """
    if x is y:  # as in cmp.Less, which looks for NaNs of any type
        return TRUE
    if isinstance(x, Const):
        x, y = y, x
    length = builder.emit_extract(y, 1)
    same_length = builder.emit_compare(Op.EQ, builder.emit_extract(x, 1), length)
    if not isinstance(y, Const):
        return builder.emit_conditional(
            same_length, lambda: builder.call_runtime("stringEqual", BOOL, x, y), FALSE
        )
    if not y.value:
        return same_length

    def compare_contents() -> Value:
        starts = builder.emit_extract(x, 0), builder.emit_extract(y, 0)
        return _compare_bytes(builder, *starts, builder.emit_convert(length, UINTPTR))

    return builder.emit_conditional(same_length, compare_contents, FALSE)


def _compare_bytes(builder: IRBuilder, p: Value, q: Value, size: Value) -> Value:
    return builder.emit_compare(Op.EQ, builder.call_runtime("memcmp", INT32, p, q, size), make_zero(INT32))


def _order_fields_by_cost(struct: Struct) -> Iterator[tuple[int, Type]]:
    """Yield the offsets and types to compare in `struct`, with scalars and string lengths first.

    No comparison moves across an interface field, since comparing that may panic.
    """
    offsets = compute_field_offsets(struct)
    fields = [(offsets[i], struct.fields[i].type) for i in get_compared_fields(struct)]
    for is_safe, group in groupby(fields, lambda field: is_strictly_comparable(field[1])):
        run = list(group)
        if is_safe:
            yield from ((offset + WORD, INT) for offset, t in run if is_string(t))
            run.sort(key=lambda field: not is_plain_memory(field[1]))
        yield from run


def request_equal_function(generator: Generator, t: Type) -> FuncRef:
    """Return the `func(p, q unsafe.Pointer) bool` that compares two values of `t`, and queue its body."""
    t = t.underlying

    def build_bytewise_body(builder: IRBuilder, p: Value, q: Value) -> None:
        builder.emit_return(_compare_bytes(builder, p, q, Const(UINTPTR, get_type_size(t))))

    def build_componentwise_body(builder: IRBuilder, p: Value, q: Value) -> None:
        differ = Block("differ")

        def compare_pointees(p: Value, q: Value, part: Type) -> None:
            if is_memory_type(part):
                is_equal: Value = builder.emit_call(request_equal_function(generator, part), [p, q])
            else:
                x, y = builder.emit_load(p, part), builder.emit_load(q, part)
                is_equal = emit_equal(builder, generator, x, y, part)
            builder.branch_unless(is_equal, differ)

        if isinstance(t, Struct):
            for offset, part in _order_fields_by_cost(t):
                p_field, q_field = (builder.emit_index(base, UINT8, make_int(offset)) for base in (p, q))
                compare_pointees(p_field, q_field, part)
        elif isinstance(t, Array):
            with builder.emit_counted_loop(make_int(t.length)) as index:
                compare_pointees(
                    builder.emit_index(p, t.elem, index), builder.emit_index(q, t.elem, index), t.elem
                )
        else:
            compare_pointees(p, q, t)
        builder.emit_return(TRUE)
        builder.start_block(differ)
        builder.emit_return(FALSE)

    if is_plain_memory(t):
        ref = FuncRef(_SIGNATURE, get_equal_symbol(get_type_size(t)))
        return generator.synthesize_function(ref, build_bytewise_body)
    # Interfaces differ only in whether they have methods.
    key = f"interface{interfaces.has_methods(t):d}" if is_interface(t) else get_type_key(t)
    return generator.synthesize_function(FuncRef(_SIGNATURE, get_equal_symbol(key)), build_componentwise_body)
