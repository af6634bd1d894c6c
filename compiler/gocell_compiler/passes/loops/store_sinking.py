"""Store sinking (`stores`): moves the stores to notebook variables from a loop to its exits.

It takes an innermost loop that can neither panic nor be interrupted. The loop stores into a local copy, and
each exit writes back only the scalars whose bits have changed. The source has written any such scalar, so no
store is invented, and another goroutine's write is never undone. A dirty flag would do the same, but would
keep LLVM from vectorizing the loop. The pass runs only if `globals` does.

Example of `stores`, after `globals,mem2reg,cfg,dce`:

    var total int
    func f() { for i := 0; i < 100; i++ { total += i } }

    Before:                           After:
    ...                               ...
    b1: for.head <- b0, b2            b2: for.head <- b1, b3
        t1 = phi t0, t4 : int             t3 = phi t1, t6 : int
        t2 = phi 0, t5 : int  // i        t4 = phi 0, t7 : int  // i
        t3 = lt t2, 100 : bool            t5 = lt t4, 100 : bool
        branch t3 -> b2, b3               branch t5 -> b3, b4
    b2: for.body <- b1                b3: for.body <- b2
        t4 = add t1, t2 : int             t6 = add t3, t4 : int
        store &main.total, t4             store t0, t6
        t5 = add t2, 1 : int  // i        t7 = add t4, 1 : int  // i
        jump -> b1                        jump -> b2
    ...                               b4: loop.exit <- b2
                                          t8 = ne t1, t3 : bool
                                          branch t8 -> b5, b6
                                      b5: store.changed <- b4
                                          t9 = field &main.total {0} : *int
                                          store t9, t3
                                          jump -> b6
                                      b6: store.done <- b4, b5
                                      ...
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ...abi.representation import get_component_types, is_memory_type
from ...ssa import ops
from ...ssa.edit import (
    Builder,
    add_edge,
    is_pure,
    iter_phis,
    remove_unreachable_blocks,
    split_block,
    split_edge,
)
from ...ssa.intrinsics import Intrinsic
from ...ssa.ir import Block, FieldRef, Function, GlobalRef, Instr, Op, Storage, Value
from ...ssa.loops import Loop
from ...types.model import Pointer, Type
from ...types.predicates import is_float
from ...types.sizes import compute_offsets, get_type_size
from ...types.universe import BOOL, UINT32, UINT64
from ..analysis.addresses import are_interchangeable, defined_by, get_pointee_type, split_field_offset
from ..context import Context
from .global_promotion import (
    allocate_copies,
    emit_copy_address,
    get_accessed_global,
    may_write_globals,
    reload_copies,
)

_MAY_UNWIND = ops.CHECKS | {Op.CALL, Op.INVOKE, Op.INTRINSIC}


@dataclass(slots=True, eq=False)
class _Scalar:
    """A scalar component of a global variable, which a loop may write."""

    variable: GlobalRef
    offset: int
    type: Type
    # If a phi of the loop's header holds it: its value on entry, and at the end of each block.
    on_entry: Value | None = None
    at_end: dict[Block, Value] = field(default_factory=dict)

    def emit_address(self, base: Value, builder: Builder) -> Value:
        """Emit the address of this scalar in the variable, or in its copy, at `base`."""
        return builder.emit(Op.FIELD, Pointer(self.type), base, aux=FieldRef(0, self.offset, ""))

    def may_be_written_by(self, instr: Instr) -> bool:
        """Return whether `instr` is a store that may overlap this scalar."""
        variable = get_accessed_global(instr) if instr.op is Op.STORE else None
        if not variable or variable.symbol != self.variable.symbol:
            return False
        start, offset = split_field_offset(instr.args[0])
        return start is not variable or -get_type_size(
            instr.args[1].type
        ) < offset - self.offset < get_type_size(self.type)

    def is_located_at(self, address: Value, displacement: int, t: Type) -> bool:
        """Return whether this scalar is the `t` that lies `displacement` bytes after `address`."""
        start, offset = split_field_offset(address)
        is_same_variable = type(start) is GlobalRef and start.symbol == self.variable.symbol
        return is_same_variable and offset + displacement == self.offset and are_interchangeable(t, self.type)

    def get_stored_value(self, store: Instr) -> Value | None:
        """Return the operand of `store` if it writes exactly this scalar, and otherwise None."""
        address, value = store.args
        return value if self.is_located_at(address, 0, value.type) else None


def sink_global_stores(function: Function, context: Context) -> None:
    if not function.unaliased or "globals" not in context.options.passes:
        return
    # All loops are analyzed first, since `_is_in_memory` cannot see through a store that has been moved.
    written = {
        loop: _find_written_scalars(loop, function)
        for loop in context.get_loops(function)
        if _is_eligible(loop)
    }
    for loop, scalars in written.items():
        if scalars:
            _sink_loop_stores(function, loop, scalars)
    remove_unreachable_blocks(function)


def _is_eligible(loop: Loop) -> bool:
    """Return whether `loop` is innermost, has one entry, and has no check, call, poll or heap allocation."""
    has_one_entry = len(loop.header.preds) == len(loop.latches) + 1
    return (
        has_one_entry
        and not loop.children
        and not any(
            (instr.op in _MAY_UNWIND and not is_pure(instr)) or instr.aux is Storage.HEAP
            for block in loop.blocks
            for instr in block.instrs
        )
    )


def _get_preheader(loop: Loop) -> Block:
    return next(pred for pred in loop.header.preds if pred not in loop.blocks)


def _flatten_type(t: Type, offset: int) -> Iterator[tuple[int, Type]]:
    """Yield the offset and the type of each scalar in a value of type `t` at `offset`."""
    parts = get_component_types(t)
    if parts is None:
        yield offset, t
    else:
        for part, inner in zip(parts, compute_offsets(parts), strict=True):
            yield from _flatten_type(part, offset + inner)


def _find_written_scalars(loop: Loop, function: Function) -> list[_Scalar]:
    """Return the scalars of small unaliased globals that `loop` may write.

    Omit a variable that is written at a variable index, or by accesses that overlap in part.
    """
    by_symbol: dict[str, dict[tuple[int, int], _Scalar]] = {}  # and then by offset and size
    excluded: set[str] = set()
    for store in (instr for block in loop.blocks for instr in block.instrs if instr.op is Op.STORE):
        variable = get_accessed_global(store)
        if (
            not variable
            or variable.symbol not in function.unaliased
            or is_memory_type(get_pointee_type(variable))
        ):
            continue
        (start, first_offset), stored_type = split_field_offset(store.args[0]), store.args[1].type
        if start is not variable or is_memory_type(stored_type):
            excluded.add(variable.symbol)
            continue
        for offset, t in _flatten_type(stored_type, first_offset):
            by_symbol.setdefault(variable.symbol, {})[offset, get_type_size(t)] = _Scalar(variable, offset, t)
    scalars = [
        scalar
        for symbol, parts in by_symbol.items()
        if symbol not in excluded and all(a + size <= b for (a, size), (b, _) in pairwise(sorted(parts)))
        for scalar in parts.values()
    ]
    for scalar in scalars:
        _find_holding_phi(scalar, loop)
    return scalars


def _find_holding_phi(scalar: _Scalar, loop: Loop) -> None:
    """Set `on_entry` and `at_end` of `scalar` if a phi in the header of `loop` always equals it.

    After `if ok { n++ }`, a phi holds n. Using it in place of the copy leaves LLVM a plain reduction.
    """
    header, preheader = loop.header, _get_preheader(loop)
    for candidate in iter_phis(header):
        at_end: dict[Block, Value] = {}
        for block in loop.blocks:
            value: Value | None = candidate
            if block is not header:
                incoming = [at_end.get(pred) for pred in block.preds]
                matching_phis = (phi for phi in iter_phis(block) if phi.args == incoming)
                value = incoming[0] if len(set(incoming)) == 1 else next(matching_phis, None)
            for store in filter(scalar.may_be_written_by, block.instrs):
                value = scalar.get_stored_value(store)
            if value is not None:
                at_end[block] = value
        operands = dict(zip(header.preds, candidate.args, strict=True))
        if (
            len(at_end) == len(loop.blocks)
            and all(at_end[latch] is operands[latch] for latch in loop.latches)
            and _is_in_memory(scalar, operands[preheader], preheader)
        ):
            scalar.on_entry, scalar.at_end = operands[preheader], at_end
            return


def _is_in_memory(scalar: _Scalar, expected: Value, end: Block) -> bool:
    """Return whether `scalar` was last loaded or stored as `expected`, on every path to the end of `end`."""
    worklist, seen = [(expected, end)], {(expected, end)}
    for value, block in worklist:
        load = _find_load(scalar, value)
        events = (
            i
            for i in reversed(block.instrs)
            if i is load or scalar.may_be_written_by(i) or may_write_globals(i)
        )
        if latest := next(events, None):
            if latest is load or (latest.op is Op.STORE and scalar.get_stored_value(latest) is value):
                continue
            return False
        if not block.preds:
            return False
        phi = next((phi for phi in iter_phis(block) if phi is value), None)
        for pred_state in zip(phi.args if phi else [value] * len(block.preds), block.preds, strict=True):
            if pred_state not in seen:
                seen.add(pred_state)
                worklist.append(pred_state)
    return True


def _find_load(scalar: _Scalar, value: Value) -> Instr | None:
    """Return the load of `scalar`, or of an aggregate that contains it, from which `value` is extracted."""
    aggregate, offset = value, 0
    while part := defined_by(aggregate, Op.EXTRACT):
        aggregate = part.args[0]
        offset += compute_offsets(get_component_types(aggregate.type) or [])[part.aux]
    load = defined_by(aggregate, Op.LOAD)
    return load if load and scalar.is_located_at(load.args[0], offset, value.type) else None


def _sink_loop_stores(function: Function, loop: Loop, scalars: list[_Scalar]) -> None:
    """Redirect the accesses of `loop` to local copies, and write `scalars` back at each exit."""
    copies = allocate_copies(function, (scalar.variable for scalar in scalars))

    def load_from_copy(scalar: _Scalar, builder: Builder) -> Value:
        return builder.emit(
            Op.LOAD, scalar.type, scalar.emit_address(copies[scalar.variable.symbol][1], builder)
        )

    with split_edge(_get_preheader(loop), loop.header, "loop.entry") as builder:
        reload_copies(copies, builder)
        old_values = [scalar.on_entry or load_from_copy(scalar, builder) for scalar in scalars]

    for block in loop.blocks:
        builder = Builder([], block.instrs[0])
        for instr in block.instrs:
            if address := emit_copy_address(instr, copies, builder):
                instr.args[0] = address
            builder.instrs.append(instr)
        block.instrs = builder.instrs

    for block, index in [
        (b, i) for b in loop.blocks for i, succ in enumerate(b.succs) if succ not in loop.blocks
    ]:
        with split_edge(block, block.succs[index], "loop.exit") as builder:
            new_values = [scalar.at_end.get(block) or load_from_copy(scalar, builder) for scalar in scalars]
        current = block.succs[index]
        for scalar, old, new in zip(scalars, old_values, new_values, strict=True):
            current = _emit_store_if_changed(scalar, old, new, current)


def _emit_store_if_changed(scalar: _Scalar, old: Value, new: Value, block: Block) -> Block:
    """Store `new` to `scalar` if it differs from `old`, before the jump that ends `block`.

    Return the block that ends in that jump afterwards.
    """
    changed, done = Block("store.changed"), split_block(block, len(block.instrs) - 1, "store.done")
    builder = Builder(block.instrs, done.instrs[0])
    compared = [old, new]
    if is_float(scalar.type):  # compare the bits, because of NaN and -0
        bits = UINT64 if get_type_size(scalar.type) == 8 else UINT32
        compared = [
            builder.emit(Op.INTRINSIC, bits, x, aux=Intrinsic("bitcast", pure=True)) for x in compared
        ]
    builder.emit_effect(Op.BRANCH, builder.emit(Op.NE, BOOL, *compared))
    builder.instrs = changed.instrs
    builder.emit_effect(Op.STORE, scalar.emit_address(scalar.variable, builder), new)
    builder.emit_effect(Op.JUMP)
    for edge in ((block, changed), (block, done), (changed, done)):
        add_edge(*edge)
    return done
