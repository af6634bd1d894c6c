"""Branch preservation (`chases`): prevents an if-conversion that would put a load on a loop's critical path.

It finds an `if` without `else` or side effects in an innermost loop, which updates a loop-carried value on
which the address of a load in its own condition depends. With a conditional move, each iteration's load would
wait for the previous comparison. A branch is nearly always predicted, since a new extreme is rare. The pass
marks the block as cold, so that LLVM keeps the branch.

Example of `chases`, after `mem2reg,simplify,cfg,cse,nilcheck,bce,dce`:

    func f(a *[9]int) (m int) { for i := range 9 { if a[i] < a[m] { m = i } }; return }

    Before:                            After:
    ...                                ...
        t5 = index %a, t0 : *int           t5 = index %a, t0 : *int
        t6 = load t5 : int                 t6 = load t5 : int
        t7 = lt t4, t6 : bool              t7 = lt t4, t6 : bool
        branch t7 -> b3, b4                branch t7 -> b3, b4
    b3: if.then <- b2                  b3: cold.update <- b2
        jump -> b4                         jump -> b4
    b4: if.done <- b2, b3              b4: if.done <- b2, b3
        t8 = phi t0, t1 : int  // m        t8 = phi t0, t1 : int  // m
        t9 = add t1, 1 : int               t9 = add t1, 1 : int
    ...                                ...
"""

from ...ssa.edit import is_pure, iter_phis
from ...ssa.ir import Block, Function, Instr, Op, Value
from ..context import Context

_MAX_DEPTH = 6


def preserve_branches(function: Function, context: Context) -> None:
    if len(function.blocks) == 1:
        return
    for loop in context.get_loops(function):
        carried = set(iter_phis(loop.header))
        for block in () if loop.children else loop.blocks:
            replaced = _find_conditionally_replaced_values(block)
            if not replaced or not carried.issuperset(replaced):  # a binary search updates in both arms
                continue
            branch = block.preds[0].instrs[-1]
            if any(_has_address_dependence(branch.args[0], value) for value in replaced):
                block.label, block.is_cold = "cold.update", True
                context.remark(branch, "stays a branch, since a load depends on it")


def _find_conditionally_replaced_values(block: Block) -> list[Value]:
    """Return the values that `block` replaces, if it is the pure body of an `if` without `else`.

    They are the operands of the join's phis on the edge that skips `block`.
    """
    if len(block.preds) != 1 or len(block.succs) != 1 or not all(map(is_pure, block.instrs[:-1])):
        return []
    (pred,), (join,) = block.preds, block.succs
    if join not in pred.succs:
        return []
    skip_edge, taken_edge = join.preds.index(pred), join.preds.index(block)
    return [phi.args[skip_edge] for phi in iter_phis(join) if phi.args[skip_edge] is not phi.args[taken_edge]]


def _has_address_dependence(value: Value, source: Value, depth: int = 0, in_address: bool = False) -> bool:
    """Return whether `value` depends on a load whose address depends on `source`."""
    if value is source:
        return in_address
    if type(value) is not Instr or depth == _MAX_DEPTH or not (is_pure(value) or value.op is Op.LOAD):
        return False
    return any(
        _has_address_dependence(x, source, depth + 1, in_address or value.op is Op.LOAD) for x in value.args
    )
