"""Allocation lowering (`lower`): turns heap variables and heap closures into calls of the allocator.

If `inline` is enabled, a small object is bump-allocated in line, from the thread's zeroed buffer for its size
class. A class is a size and a mask of the words that hold pointers, so such an object needs no type
descriptor. The runtime is called only to refill the buffer.

Example of `lower`, after `inline`:

    func f() *int { return new(int) }

    Before:                         After:
    b0: entry                       b0: entry
        t0 = alloc {heap} : *int        t0 = intrinsic 96 {thread_load} : unsafe.Pointer
        return t0                       t1 = index t0, 8 : *uint8
                                        t2 = intrinsic 104 {thread_load} : unsafe.Pointer
                                        t3 = convert t1 : uintptr
                                        t4 = convert t2 : uintptr
                                        t5 = le t3, t4 : bool
                                        branch t5 -> b1, b2
                                    b1: alloc.fits <- b0
                                        intrinsic 96, t1 {thread_store}
                                        jump -> b3
                                    b2: cold.refill <- b0
                                        t6 = call runtime.refill, 2 : unsafe.Pointer
                                        jump -> b3
                                    b3: alloc.done <- b1, b2
                                        t7 = phi t0, t6 : *int
                                        return t7
"""

from ...abi import runtime_layout as layout
from ...abi.representation import MAX_STACK_VARIABLE_BYTES
from ...datagen.pointer_masks import compute_pointer_mask
from ...ssa.edit import Builder, add_edge, remove_unreachable_blocks, rewrite_instructions, split_block
from ...ssa.intrinsics import Intrinsic
from ...ssa.ir import Block, Const, FieldRef, Function, FunctionKind, Instr, Op, Storage, TypeRef, Value
from ...types.model import Field, Pointer, Struct, Type
from ...types.sizes import WORD, compute_field_offsets, get_type_size
from ...types.universe import BOOL, INT, UINT8, UINTPTR, UNSAFE_POINTER
from ..analysis.addresses import get_pointee_type
from ..context import Context
from ..runtime_calls import emit_runtime_call
from . import defer_lowering
from .spilling import spill_temporaries

_MAX_SMALL_WORDS = 8


def lower_allocations(function: Function, context: Context) -> None:
    """Lower the defers, long-lived temporaries and heap allocations of `function`."""
    if "inline" in context.options.passes:
        defer_lowering.lower_defer_calls(function)
    spill_temporaries(function)
    allocations: dict[Instr, Type] = {}  # each call of newobject, and what it makes

    def emit_allocation(t: Type, result: Type, builder: Builder) -> Instr:
        call = emit_runtime_call(builder, "newobject", result, TypeRef(UNSAFE_POINTER, t))
        allocations[call] = t
        return call

    def lower_instruction(instr: Instr, builder: Builder) -> Value | None:
        if not _is_in_heap(instr):
            return None
        if instr.op is Op.ALLOC:
            return emit_allocation(get_pointee_type(instr), instr.type, builder)
        code, *captures = instr.args
        closure_type = Struct(
            [Field("Code", UINTPTR), *(Field(f"X{n}", v.type) for n, v in enumerate(captures))]
        )
        closure = emit_allocation(closure_type, instr.type, builder)
        values = [builder.emit(Op.LOAD, UINTPTR, code), *captures]
        for index, (value, offset) in enumerate(
            zip(values, compute_field_offsets(closure_type), strict=True)
        ):
            field = FieldRef(index, offset, closure_type.fields[index].name)
            builder.emit_effect(
                Op.STORE, builder.emit(Op.FIELD, Pointer(value.type), closure, aux=field), value
            )
        return closure

    allocating = (Op.ALLOC, Op.CLOSURE)
    if not any(i.op in allocating and _is_in_heap(i) for block in function.blocks for i in block.instrs):
        return
    rewrite_instructions(function, lower_instruction, allocating)
    if "inline" in context.options.passes and function.kind is not FunctionKind.PACKAGE_INIT:
        _inline_small_allocations(function, allocations)


def _is_in_heap(instr: Instr) -> bool:
    """Return whether the ALLOC or CLOSURE `instr` escapes, or is too large for a frame."""
    return instr.aux is Storage.HEAP or (
        instr.op is Op.ALLOC and get_type_size(get_pointee_type(instr)) > MAX_STACK_VARIABLE_BYTES
    )


def _inline_small_allocations(function: Function, allocations: dict[Instr, Type]) -> None:
    """Bump-allocate each small one of `allocations`, except in a block that ends in a panic."""
    for block in function.blocks:
        if block.instrs[-1].op is Op.UNREACHABLE:
            continue
        for index in reversed(range(len(block.instrs))):
            t = allocations.get(block.instrs[index])
            if t and 0 < get_type_size(t) <= _MAX_SMALL_WORDS * WORD:
                _emit_bump_allocation(block, index, t)
    remove_unreachable_blocks(function)


def _emit_bump_allocation(block: Block, index: int, t: Type) -> None:
    """Replace the call at `index` in `block`, which allocates a `t`, with a fast path and a refill."""
    words = (get_type_size(t) + WORD - 1) // WORD
    size_class = 1 << words | compute_pointer_mask(t)
    buffer = layout.THREAD_BUFFERS + layout.ALLOCATION_BUFFER_SIZE * size_class
    next_free = Const(UINTPTR, buffer + layout.ALLOCATION_BUFFER_CURSOR)
    limit = Const(UINTPTR, buffer + layout.ALLOCATION_BUFFER_LIMIT)

    join = split_block(block, index, "alloc.done")
    call = join.instrs[0]
    fast_path, slow_path = Block("alloc.fits"), Block("cold.refill", is_cold=True)

    builder = Builder(block.instrs, call)
    start = builder.emit(Op.INTRINSIC, UNSAFE_POINTER, next_free, aux=Intrinsic("thread_load"))
    end = builder.emit(Op.INDEX, Pointer(UINT8), start, Const(INT, words * WORD))
    buffer_limit = builder.emit(Op.INTRINSIC, UNSAFE_POINTER, limit, aux=Intrinsic("thread_load"))
    addresses = builder.emit(Op.CONVERT, UINTPTR, end), builder.emit(Op.CONVERT, UINTPTR, buffer_limit)
    builder.emit_effect(Op.BRANCH, builder.emit(Op.LE, BOOL, *addresses))

    builder.instrs = fast_path.instrs
    builder.emit_effect(Op.INTRINSIC, next_free, end, aux=Intrinsic("thread_store", leaks=True))
    builder.emit_effect(Op.JUMP)

    builder.instrs = slow_path.instrs
    refilled = emit_runtime_call(builder, "refill", UNSAFE_POINTER, Const(UINTPTR, size_class))
    builder.emit_effect(Op.JUMP)

    for arm in (fast_path, slow_path):
        add_edge(block, arm)
        add_edge(arm, join)
    call.op, call.args = Op.PHI, [start, refilled]
