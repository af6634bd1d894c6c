"""Keeps base pointers alive, so that LLVM's optimizations cannot hide an object from the garbage collector.

The collector finds a goroutine's objects by scanning its stack and registers for pointers into them. For
p[i+k], LLVM may keep only the derived pointer p+8*k, which can lie far outside the array. So the base pointer
is given a use that LLVM cannot remove: empty inline assembly. Inside a loop that would prevent vectorization,
so it is placed at the loop's exits. A pointer that is converted to a uintptr is kept alive in the same way,
until the uintptr is converted back or the call that takes it returns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..passes.analysis.addresses import ADDRESS_ARITHMETIC, is_pointer, is_pointer_to_integer
from ..ssa.dominators import DominatorTree
from ..ssa.ir import OPAQUE, Block, Const, Function, Instr, Op, Param, Value
from ..ssa.loops import Loop, find_loops
from .writer import FunctionWriter

# The result of these stays reachable from their first operand.
_DERIVED = (Op.FIELD, Op.INDEX, Op.LOAD, Op.EXTRACT)
_ADDRESS_USERS = frozenset({Op.LOAD, Op.STORE, Op.FIELD, Op.INDEX})  # of their first operand
type _ValueSet = dict[Value, None]  # ordered


@dataclass(slots=True)
class KeepAlivePoints:
    """The values that need an artificial use, after an instruction or on a control-flow edge."""

    after: dict[Instr, _ValueSet] = field(default_factory=dict)
    on_edge: dict[tuple[Block, Block], _ValueSet] = field(default_factory=dict)


def emit_keep_alive(writer: FunctionWriter, value: Value) -> None:
    """Emit an artificial use of each pointer in `value`, other than constants and stack slots."""
    for leaf, operand in zip(writer.get_leaves(value), writer.get_operands(value), strict=True):
        if leaf.scalar == "ptr" and operand.startswith("%") and not operand.startswith("%slot"):
            writer.emit_effect(
                f'call void asm sideeffect "", "r"(ptr readnone captures(none) {operand}) '
                "nounwind willreturn memory(inaccessiblemem: readwrite)"
            )


def find_keep_alive_points(function: Function) -> KeepAlivePoints:
    """Return where the base pointers in `function` must be kept alive."""
    kept = KeepAlivePoints()
    used_as_values = _find_addresses_used_as_values(function)
    accesses = [(block, list(_find_derivations(block, used_as_values))) for block in function.blocks]
    if not any(found for _, found in accesses):
        return kept
    loops = find_loops(DominatorTree(function))
    innermost = {block: loop for loop in reversed(loops) for block in loop.blocks}
    defining_blocks: dict[Value, Block] = {instr: block for block in innermost for instr in block.instrs}
    live_through: dict[Loop, _ValueSet] = {loop: {} for loop in loops}
    for block, found in accesses:
        loop = innermost.get(block)
        last_access: dict[Value, Instr] = {}
        for access, base, is_displaced in found:
            if not (loop and _keep_through_loops(base, loop, defining_blocks, live_through)) and is_displaced:
                last_access[base] = access
        for base, access in last_access.items():
            values = kept.after.setdefault(access, {})
            if access.op in (Op.INDEX, Op.FIELD, Op.CONVERT):
                values[access] = None  # first, so that it is computed while the base is still alive
            values[base] = None
    for loop, values in live_through.items():
        outer = live_through[loop.parent] if loop.parent else {}
        if own := {value: None for value in values if value not in outer}:
            _keep_at_exits(kept, loop, own)
    return kept


def _find_addresses_used_as_values(function: Function) -> set[Value]:
    """Return the FIELD and INDEX instructions that have a use other than as an address operand."""
    return {
        arg
        for block in function.blocks
        for instr in block.instrs
        for arg in (instr.args[1:] if instr.op in _ADDRESS_USERS else instr.args)
        if type(arg) is Instr and (arg.op is Op.INDEX or arg.op is Op.FIELD)
    }


def _find_derivations(block: Block, used_as_values: set[Value]) -> Iterator[tuple[Instr, Value, bool]]:
    """Yield (instruction, base pointer that must be alive there, whether LLVM may displace that pointer).

    Within a loop, LLVM may displace any pointer that is indexed.
    """
    for instr in block.instrs:
        op = instr.op
        if op is Op.LOAD or op is Op.STORE or instr in used_as_values:
            address = instr if instr in used_as_values else instr.args[0]
            while type(address) is Instr and address.op in (Op.FIELD, Op.INDEX):
                if address.op is Op.INDEX and type(index := address.args[1]) is not Const:
                    yield instr, address.args[0], type(index) is Instr and index.op in (Op.ADD, Op.SUB)
                address = address.args[0]
        elif op is Op.CALL or op is Op.INTRINSIC or (op is Op.CONVERT and is_pointer(instr.type)):
            for pointer in find_converted_pointers(instr):
                yield instr, pointer, True


def find_converted_pointers(user: Instr) -> Iterator[Value]:
    """Yield the pointers that reach `user` as a uintptr: directly or, for a CONVERT, by arithmetic."""
    worklist = [arg for arg in user.args if type(arg) is Instr and arg.op in ADDRESS_ARITHMETIC]
    seen = set(worklist)
    for instr in worklist:
        if is_pointer_to_integer(instr):
            yield instr.args[0]
        elif user.op is Op.CONVERT and instr.aux != OPAQUE:
            for arg in instr.args:
                if type(arg) is Instr and arg.op in ADDRESS_ARITHMETIC and arg not in seen:
                    seen.add(arg)
                    worklist.append(arg)


def _keep_through_loops(
    value: Value, innermost: Loop, defining_blocks: dict[Value, Block], live_through: dict[Loop, _ValueSet]
) -> bool:
    """Add `value` to `live_through` for `innermost` and each enclosing loop. Return whether that covers it.

    LLVM may hoist the pointer out of a loop that computes it, so the loop-invariant value that it derives
    from is recorded instead. If `innermost` has no such value, the result is False.
    """
    loop: Loop | None = innermost
    while loop:
        while defining_blocks.get(value) in loop.blocks:
            assert type(value) is Instr
            if value.op not in _DERIVED:
                return loop is not innermost
            value = value.args[0]
        if isinstance(value, Instr | Param):
            live_through[loop][value] = None
        loop = loop.parent
    return True


def _keep_at_exits(kept: KeepAlivePoints, loop: Loop, values: _ValueSet) -> None:
    """Keep `values` alive on the exit edges of `loop`."""
    exits = [
        (block, succ)
        for block in loop.blocks
        for succ in block.succs
        if succ not in loop.blocks and succ.instrs[-1].op is not Op.UNREACHABLE
    ]
    # If only a panic can end the loop, its back edges are used instead.
    for edge in exits or [(latch, loop.header) for latch in loop.latches]:
        kept.on_edge.setdefault(edge, {}).update(values)
