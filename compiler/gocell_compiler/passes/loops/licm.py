"""Loop-invariant code motion (`licm`).

An instruction is invariant if none of its operands is defined in the loop. It is hoisted to the end of the
header's immediate dominator, which may make its users invariant too. Inner loops come first. Only
instructions that are safe to speculate are hoisted, since the loop might never have executed them.

Example of `licm`, after `mem2reg,cfg`:

    func f(x, y int) int { for x < 100 { x += y * y }; return x }

    Before:                            After:
    b0: entry                          b0: entry
        jump -> b1                         t0 = mul %y, %y : int
    b1: for.head <- b0, b2                 jump -> b1
        t0 = phi %x, t3 : int  // x    b1: for.head <- b0, b2
        t1 = lt t0, 100 : bool             t1 = phi %x, t3 : int  // x
        branch t1 -> b2, b3                t2 = lt t1, 100 : bool
    b2: for.body <- b1                     branch t2 -> b2, b3
        t2 = mul %y, %y : int          b2: for.body <- b1
        t3 = add t0, t2 : int  // x        t3 = add t1, t0 : int  // x
        jump -> b1                         jump -> b1
    b3: for.done <- b1                 b3: for.done <- b1
        return t0                          return t1
"""

from ...ssa.ir import Function
from ..analysis.induction_variables import get_loop_definitions
from ..analysis.speculation import is_safe_to_speculate
from ..context import Context


def hoist_loop_invariants(function: Function, context: Context) -> None:
    if len(function.blocks) == 1:
        return
    dominators = context.get_dominator_tree(function)
    for loop in context.get_loops(function):
        varying = get_loop_definitions(loop)
        hoisted = []
        for block in loop.blocks:
            kept = []
            for instr in block.instrs:
                if varying.isdisjoint(instr.args) and is_safe_to_speculate(instr):
                    varying.remove(instr)
                    hoisted.append(instr)
                else:
                    kept.append(instr)
            block.instrs = kept
        if hoisted:
            dominators.parent[loop.header].instrs[-1:-1] = hoisted
            context.remark(loop.header.instrs[-1], f"moved {len(hoisted)} instructions out of the loop")
