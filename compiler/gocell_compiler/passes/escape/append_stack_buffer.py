"""Gives a slice that starts empty, and does not escape, a stack buffer as its first backing array.

The call of growslice in an `append` becomes:

    if cap(s) == 0 && n <= len(buffer) && !used { used = true; s = buffer[:] } else { s = growslice(...) }

Each call of the function uses the buffer at most once, so no two slices share it. The capacities that a
program can observe match those of Go's compiler.

Example of `escape`, after `mem2reg,simplify,dce`:

    func f(n int) int { s := append([]int(nil), n); return s[0] }

    Before:
    ...
    b1: cold.grow <- b0
        t0 = call runtime.growslice, zero, 1, 0, 1, type(int) : (unsafe.Pointer, int)
    ...

    After:
    ...
        t0 = alloc {stack} : *[4]int
        t1 = alloc {stack} : *bool
    ...
    b1: cold.grow <- b0
    ...
        branch t8 -> b2, b3
    b2: grow.first <- b1
        store t1, true
        t9 = pack t0, 4 : (unsafe.Pointer, int)
        jump -> b4
    b3: cold.regrow <- b1
        t10 = call runtime.growslice, zero, 1, 0, 1, type(int) : (unsafe.Pointer, int)
        jump -> b4
    b4: grow.done <- b2, b3
        t11 = phi t9, t10 : (unsafe.Pointer, int)
    ...
"""

from ...ssa.edit import Builder, add_edge, remove_unreachable_blocks, split_block
from ...ssa.ir import Block, BlockKind, Const, Function, Instr, Op, Storage, TypeRef, Value
from ...types.model import Array, Pointer, Tuple
from ...types.sizes import get_type_size
from ...types.universe import BOOL, INT, UINT
from ..analysis.addresses import defined_by

_BUFFER_BYTES = 32


def add_append_buffer(grow_call: Instr, function: Function) -> bool:
    """Try to give `grow_call`, a call of growslice in `function`, a buffer. Return True on success."""
    _, _, length, old_capacity, _, descriptor = grow_call.args
    assert type(descriptor) is TypeRef and type(grow_call.type) is Tuple
    elem = descriptor.described
    if not (0 < get_type_size(elem) <= _BUFFER_BYTES and _may_be_zero(old_capacity)):
        return False
    block = next(block for block in function.blocks if grow_call in block.instrs)
    index = block.instrs.index(grow_call)
    # Go gives no buffer to append(s, more...), and a program can observe the capacity.
    if block.kind is not BlockKind.APPEND_GROWTH:
        return False

    capacity = _BUFFER_BYTES // get_type_size(elem)
    builder = Builder([], grow_call)
    buffer = builder.emit(Op.ALLOC, Pointer(Array(elem, capacity)), aux=Storage.STACK)
    is_used = builder.emit(Op.ALLOC, Pointer(BOOL), aux=Storage.STACK)
    function.blocks[0].instrs[:0] = builder.instrs

    join = split_block(block, index, "grow.done")
    buffer_block, heap_block = Block("grow.first"), Block("cold.regrow", is_cold=True)
    builder.instrs = block.instrs
    emit = builder.emit
    is_empty = emit(Op.EQ, BOOL, old_capacity, Const(INT, 0))
    fits = emit(Op.LE, BOOL, emit(Op.CONVERT, UINT, length), Const(UINT, capacity))
    is_free = emit(Op.NOT, BOOL, emit(Op.LOAD, BOOL, is_used))
    builder.emit_effect(Op.BRANCH, emit(Op.AND, BOOL, emit(Op.AND, BOOL, is_empty, fits), is_free))

    builder.instrs = buffer_block.instrs
    builder.emit_effect(Op.STORE, is_used, Const(BOOL, True))
    stack_result = emit(Op.PACK, grow_call.type, buffer, Const(INT, capacity))
    builder.instrs = heap_block.instrs
    heap_result = emit(Op.CALL, grow_call.type, *grow_call.args)
    for arm in (buffer_block, heap_block):
        Builder(arm.instrs, grow_call).emit_effect(Op.JUMP)
        add_edge(block, arm)
        add_edge(arm, join)
    grow_call.op, grow_call.args = Op.PHI, [stack_result, heap_result]
    remove_unreachable_blocks(function)
    return True


def _may_be_zero(capacity: Value) -> bool:
    """Return whether `capacity` is, along some path, that of a nil slice or an empty literal."""
    worklist, seen = [capacity], {capacity}
    for value in worklist:
        if type(value) is Const:
            if not value.value:
                return True
            continue
        source = defined_by(value, Op.PHI) or defined_by(value, Op.EXTRACT) or defined_by(value, Op.PACK)
        for arg in () if source is None else source.args[-1:] if source.op is Op.PACK else source.args:
            if arg not in seen:
                seen.add(arg)
                worklist.append(arg)
    return False
