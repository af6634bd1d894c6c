"""Safepoint poll insertion (`polls`): lets loops and recursion be interrupted.

A poll tests a flag in the thread's record, and calls the runtime if it is set. Polls go in loop headers, and
before calls that may recurse unless another poll dominates them. A short inner loop gets none, since a poll
would prevent its vectorization. Other counted loops are strip-mined where possible, and poll between strips.
Imported code has polls too, and the standard library fewer than the rest: see `poll_policy.py`.

Example of `polls`, after `cfg`:

    func f() { for {} }

    Before:                   After:
    b0: entry                 b0: entry
        jump -> b1                jump -> b1
    b1: for.head <- b0, b1    b1: for.head <- b0, b3
        jump -> b1                t0 = intrinsic 16 {thread_load_volatile} : uintptr
                                  t1 = eq t0, 0 : bool
                                  branch t1 -> b3, b2
                              b2: cold.poll <- b1
                                  call runtime.pollSlow
                                  intrinsic {compiler_barrier}
                                  jump -> b3
                              b3: for.head <- b1, b2
                                  jump -> b1
"""

from enum import Enum, auto

from ...abi.representation import VOID
from ...abi.runtime_layout import THREAD_STOP_HINT
from ...ssa.dominators import DominatorTree
from ...ssa.edit import Builder, add_edge, remove_unreachable_blocks, split_after_phis
from ...ssa.intrinsics import Intrinsic
from ...ssa.ir import Block, Const, FuncRef, Function, Instr, Op
from ...ssa.loops import Loop, find_retreating_edges
from ...types.sizes import get_type_size
from ...types.universe import BOOL, UINTPTR
from ..analysis.addresses import get_pointee_type
from ..analysis.function_attributes import Attribute, calls_function_with
from ..analysis.induction_variables import (
    CountedLoop,
    find_induction_variables,
    get_constant_trip_count,
    match_counted_loop,
)
from ..analysis.strides import StrideAnalysis
from ..context import Context
from ..loops.strip_mining import strip_mine_loop
from ..runtime_calls import emit_runtime_call
from .poll_policy import PollPolicy, get_poll_policy

_MAX_UNPOLLED_ITERATIONS = 1 << 20


class _PollSite(Enum):
    """Where a poll stands, which decides how much it must constrain LLVM."""

    RECURSION = auto()  # a plain load: each call repeats it, and LLVM may still infer purity
    COUNTED_LOOP = auto()  # a volatile load; also for any loop of the standard library
    OTHER_LOOP = auto()  # also a barrier: the loop may be spinning on a plain variable


def insert_polls(function: Function, context: Context) -> None:
    dominators = context.get_dominator_tree(function)
    loops = {loop.header: loop for loop in context.get_loops(function)}
    polled: dict[Block, tuple[_PollSite, PollPolicy]] = {}
    counted: list[tuple[Loop, CountedLoop]] = []
    for head in dict.fromkeys(head for _, head in find_retreating_edges(dominators)):
        loop = loops.get(head)
        policy = max(map(_get_block_policy, loop.blocks if loop else [head]))
        if policy is PollPolicy.LIBRARY:
            if loop and _has_calls_or_inner_loops(loop):
                polled[head] = _PollSite.COUNTED_LOOP, policy
        elif policy:
            counted_loop = match_counted_loop(loop) if loop else None
            if not (loop and _is_short_loop(loop, counted_loop, dominators)):
                polled[head] = _PollSite.COUNTED_LOOP if counted_loop else _PollSite.OTHER_LOOP, policy
                counted += [(loop, counted_loop)] if loop and counted_loop else []

    group = {member.symbol for member in context.group}
    covered: set[Block | None] = set()  # every path to the end of these blocks has a poll
    for block in dominators.preorder:
        if block in polled or dominators.parent.get(block) in covered:
            covered.add(block)
        elif (
            any(_may_recurse(instr, group) for instr in block.instrs)
            and (policy := _get_block_policy(block)) >= PollPolicy.MODULE
        ):
            polled[block] = _PollSite.RECURSION, policy
            covered.add(block)

    if "cse" in context.options.passes:  # otherwise nothing will be vectorized
        for loop, counted_loop in counted:
            strip_mine_loop(loop, counted_loop)
    for block, (site, policy) in polled.items():
        _insert_poll(block, site, policy)
    if polled:
        remove_unreachable_blocks(function)


def _get_block_policy(block: Block) -> PollPolicy:
    return max(get_poll_policy(instr.origin) for instr in block.instrs)


def _has_calls_or_inner_loops(loop: Loop) -> bool:
    """Return whether `loop` has an inner loop, or calls any function outside the runtime."""
    return bool(loop.children) or any(
        instr.op is Op.INVOKE
        or (instr.op is Op.CALL and not calls_function_with(instr, Attribute.RUNTIME_INTERNAL))
        for block in loop.blocks
        for instr in block.instrs
    )


def _may_recurse(instr: Instr, group: set[str]) -> bool:
    """Return whether `instr` is an indirect call, or a call of one of the symbols in `group`."""
    if instr.op is Op.CALL:
        return type(instr.args[0]) is not FuncRef or instr.args[0].symbol in group
    return instr.op is Op.INVOKE


def _is_short_loop(loop: Loop, counted_loop: CountedLoop | None, dominators: DominatorTree) -> bool:
    """Return whether each iteration of `loop` is cheap, and a small constant or an array bounds it."""
    if loop.children or any(_has_unbounded_cost(instr) for block in loop.blocks for instr in block.instrs):
        return False
    iterations = get_constant_trip_count(counted_loop) if counted_loop else None
    if iterations is not None and iterations <= _MAX_UNPOLLED_ITERATIONS:
        return True
    indices = [
        instr.args[1]
        for block in loop.blocks
        if dominators.dominates(block, loop.latches[0])
        for instr in block.instrs
        if instr.op is Op.INDEX and get_type_size(get_pointee_type(instr))
    ]
    if not find_induction_variables(loop).keys().isdisjoint(indices):
        return True
    return bool(
        indices
        and counted_loop
        and any(map(StrideAnalysis(loop, counted_loop, dominators).get_stride, indices))
    )


def _has_unbounded_cost(instr: Instr) -> bool:
    """Return whether `instr` is a bulk copy, or a call that is not known to take constant time."""
    if instr.op is Op.CALL:
        return not calls_function_with(instr, Attribute.CONSTANT_TIME)
    return instr.op is Op.INVOKE or instr.op is Op.MOVE


def _insert_poll(block: Block, site: _PollSite, policy: PollPolicy) -> None:
    """Split `block` after its phis, and insert a poll there."""
    continuation = split_after_phis(block)
    slow_path = Block("cold.poll", is_cold=True)
    builder = Builder(block.instrs, continuation.instrs[0])
    read = Intrinsic("thread_load" if site is _PollSite.RECURSION else "thread_load_volatile")
    flag = builder.emit(Op.INTRINSIC, UINTPTR, Const(UINTPTR, THREAD_STOP_HINT), aux=read)
    builder.emit_effect(Op.BRANCH, builder.emit(Op.EQ, BOOL, flag, Const(UINTPTR, 0)))
    builder.instrs = slow_path.instrs
    emit_runtime_call(builder, "pollSlow" if policy is PollPolicy.NOTEBOOK else "pollSlowInLibrary", VOID)
    if site is _PollSite.OTHER_LOOP:
        builder.emit_effect(Op.INTRINSIC, aux=Intrinsic("compiler_barrier"))
    builder.emit_effect(Op.JUMP)
    add_edge(block, continuation)
    add_edge(block, slow_path)
    add_edge(slow_path, continuation)
