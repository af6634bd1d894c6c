"""Control-flow graph simplification (`cfg`). One run takes these steps, in order:

1. End a block at a call that never returns, and fold branches on constants.
2. Thread jumps through blocks that only branch on a phi.
3. Remove unreachable blocks and trivial phis.
4. Merge each block with its only successor, if that has no other predecessor.
5. Bypass blocks that only jump.

Example of `cfg`, after `mem2reg`:

    func f(a, b bool) int { c := a && b; if c { return 1 }; return 0 }

    Before:                                After:
    b0: entry                              b0: entry
        branch %a -> b1, b2                    branch %a -> b1, b3
    b1: if.then <- b0                      b1: if.then <- b0
        jump -> b2                             branch %b -> b2, b3
    b2: if.done <- b0, b1                  b2: if.then <- b1
        t0 = phi false, %b : bool  // c        return 1
        branch t0 -> b3, b4                b3: if.done <- b1, b0
    b3: if.then <- b2                          return 0
        return 1
    b4: if.done <- b2
        return 0
"""

from collections import Counter

from ...ssa.edit import (
    Builder,
    Replacements,
    apply_replacements,
    iter_phis,
    move_successors,
    remove_edge,
    remove_unreachable_blocks,
    replace_branch_with_jump,
)
from ...ssa.ir import Block, Const, FuncRef, Function, Op, Value
from ..analysis.addresses import defined_by
from ..analysis.trivial_phis import find_trivial_phis
from ..context import Context

_MAX_PHI_GROWTH = 500  # operands that bypassing one block may add: LLVM lowers a phi in quadratic time


def simplify_cfg(function: Function, context: Context) -> None:
    if len(function.blocks) == 1:
        return
    for block in function.blocks:
        _truncate_after_noreturn_call(block, context)
        _fold_branch(block, context)
    _thread_jumps(function)
    remove_unreachable_blocks(function)

    replacements: Replacements = {}
    find_trivial_phis([phi for block in function.blocks for phi in iter_phis(block)], replacements)
    apply_replacements(function, replacements)

    for block in function.blocks:
        while len(block.succs) == 1 and len(block.succs[0].preds) == 1:
            _merge_blocks(block, block.succs[0])
    for block in function.blocks:
        if len(block.instrs) == 1 and len(block.succs) == 1 and block.succs[0] is not block:
            if len(block.preds) > _MAX_PHI_GROWTH and any(iter_phis(block.succs[0])):
                continue
            for pred in list(block.preds):
                _bypass_block(pred, block, block.succs[0])
    remove_unreachable_blocks(function)


def _truncate_after_noreturn_call(block: Block, context: Context) -> None:
    """End `block` in UNREACHABLE after a call that never returns. LLVM then treats the block as unlikely."""
    for index, instr in enumerate(block.instrs):
        if instr.op is Op.CALL and type(callee := instr.args[0]) is FuncRef:
            summary = context.get_summary(callee.symbol)
            if summary and not summary.may_return:
                del block.instrs[index + 1 :]
                Builder(block.instrs, instr).emit_effect(Op.UNREACHABLE)
                for succ in list(block.succs):
                    remove_edge(block, succ)
                return


def _fold_branch(block: Block, context: Context) -> None:
    """Fold a negated condition into the branch that ends `block`, and turn a constant branch into a jump."""
    branch = block.instrs[-1]
    if branch.op is not Op.BRANCH:
        return
    if negation := defined_by(branch.args[0], Op.NOT):
        branch.args = [negation.args[0]]
        block.succs.reverse()
    condition = branch.args[0]
    if type(condition) is Const:
        context.remark(branch, "the branch always goes one way")
        replace_branch_with_jump(block, block.succs[0 if condition.value else 1])


def _thread_jumps(function: Function) -> None:
    """Send a predecessor past a block that only branches on a phi, if its operand there is constant.

    Such blocks come from `a && b` and `a || b`.
    """
    joins = [
        block
        for block in function.blocks
        if len(block.instrs) == 2
        and block.instrs[0].op is Op.PHI
        and block.instrs[1].op is Op.BRANCH
        and block.instrs[1].args[0] is block.instrs[0]
    ]
    if not joins:
        return
    uses: Counter[Value] = Counter(
        arg for block in function.blocks for instr in block.instrs for arg in instr.args
    )
    for join in joins:
        phi = join.instrs[0]
        if uses[phi] == 1:
            for pred, condition in list(zip(join.preds, phi.args, strict=True)):
                if type(condition) is Const:
                    _bypass_block(pred, join, join.succs[0 if condition.value else 1])


def _merge_blocks(block: Block, successor: Block) -> None:
    """Append `successor` to `block`, its only predecessor."""
    block.instrs[-1:] = successor.instrs
    move_successors(successor, block)


def _bypass_block(pred: Block, block: Block, target: Block) -> None:
    """Redirect the edge from `pred` to `block`, so that it goes to `target`, unless `pred` has such an edge.

    `block` must define no value that is used elsewhere.
    """
    if target in pred.succs:
        return
    edge_index = target.preds.index(block)
    for phi in iter_phis(target):
        phi.args.append(phi.args[edge_index])
    target.preds.append(pred)
    pred.succs[pred.succs.index(block)] = target
    index = block.preds.index(pred)
    del block.preds[index]
    for phi in iter_phis(block):
        del phi.args[index]
