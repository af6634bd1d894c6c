"""Full loop unrolling (`unroll`) of a nested loop with a small constant trip count.

Every iteration is peeled off, and the header's branch then becomes a jump to the exit. `cfg`, `simplify` and
`dce` clean up the copies. LLVM would unroll the loop too, but only after `version` has run, and unrolling
can make the enclosing loop an innermost one, which `version` accepts.

Example of `unroll`, after `mem2reg,simplify,cfg,dce`:

    func f(x int) int { for x < 99 { for i := 0; i < 2; i++ { x *= x } }; return x }

    Before:                            After:
    ...                                ...
    b2: for.head <- b3, b1             b2: for.head <- b1
        t2 = phi t5, t0 : int  // x        t2 = lt 0, 2 : bool
        t3 = phi t6, 0 : int  // i         jump -> b3
        t4 = lt t3, 2 : bool           b3: for.body <- b2
        branch t4 -> b3, b1                t3 = mul t0, t0 : int  // x
    b3: for.body <- b2                     t4 = add 0, 1 : int  // i
        t5 = mul t2, t2 : int  // x        jump -> b4
        t6 = add t3, 1 : int  // i     b4: for.head <- b3
        jump -> b2                         t5 = lt t4, 2 : bool
    ...                                    jump -> b5
                                       b5: for.body <- b4
                                           t6 = mul t3, t3 : int  // x
                                           t7 = add t4, 1 : int  // i
                                           jump -> b6
                                       b6: for.head <- b5
                                           t8 = phi t6 : int  // x
                                           t9 = phi t7 : int  // i
                                           t10 = lt t9, 2 : bool
                                           jump -> b1
                                       ...
"""

from ...ssa.clone import clone_blocks
from ...ssa.edit import (
    Replacements,
    apply_replacements,
    iter_phis,
    remove_unreachable_blocks,
    replace_branch_with_jump,
)
from ...ssa.ir import Function, Op, Value
from ...ssa.loops import Loop
from ..analysis.induction_variables import get_constant_trip_count, is_simple_loop, match_counted_loop
from ..context import Context

_MAX_TRIP_COUNT = 5
_MAX_INSTRUCTIONS = 1000


def unroll_loops(function: Function, context: Context) -> None:
    while len(function.blocks) > 1:
        replacements: Replacements = {}
        for loop in context.get_loops(function):
            counted_loop = match_counted_loop(loop) if loop.parent and is_simple_loop(loop) else None
            trip_count = counted_loop and get_constant_trip_count(counted_loop)
            size = sum(len(block.instrs) for block in loop.blocks)
            if trip_count and trip_count <= _MAX_TRIP_COUNT and trip_count * size <= _MAX_INSTRUCTIONS:
                context.remark(loop.header.instrs[-1], f"unrolled {trip_count} iterations")
                for _ in range(trip_count):
                    _peel_iteration(loop, replacements)
                replace_branch_with_jump(loop.header, loop.header.succs[loop.header.succs[0] in loop.blocks])
        if not replacements:
            return
        remove_unreachable_blocks(function)
        apply_replacements(function, replacements)


def _peel_iteration(loop: Loop, replacements: Replacements) -> None:
    """Insert a copy of one iteration before `loop`, without its exit test: the iteration is known to run.

    Add the copy's header phis to `replacements`.
    """
    header, latch = loop.header, loop.latches[0]
    back_edge = header.preds.index(latch)
    preheader = header.preds[1 - back_edge]
    values: dict[Value, Value] = {}
    copies = clone_blocks(loop.blocks, values)
    first, last = copies[header], copies[latch]

    for phi in iter_phis(header):
        replacements[values[phi]] = phi.args[1 - back_edge]
        phi.args[1 - back_edge] = values.get(phi.args[back_edge], phi.args[back_edge])
    first.preds = [preheader]
    preheader.succs[preheader.succs.index(header)] = first
    first.succs = [copies[succ] for succ in header.succs if succ in copies]
    first.instrs[-1].op, first.instrs[-1].args = Op.JUMP, []
    last.succs[last.succs.index(first)] = header
    header.preds[1 - back_edge] = last
