"""Computes the comparison that is known to hold along an edge of the control-flow graph.

It is the branch's own comparison on the true edge, and its negation on the false edge. The operands of
`>` and `>=` are swapped, so that clients handle only four operators. Comparisons of floats give no condition.
"""

from typing import NamedTuple

from ...ssa.ir import Block, Instr, Op, Value
from ...types.predicates import is_float

# Not valid for floats: with a NaN, both x < y and x >= y are false.
NEGATED_COMPARISON = {
    Op.EQ: Op.NE,
    Op.NE: Op.EQ,
    Op.LT: Op.GE,
    Op.GE: Op.LT,
    Op.GT: Op.LE,
    Op.LE: Op.GT,
}


class Condition(NamedTuple):
    """The fact `x op y`."""

    op: Op  # EQ, NE, LT or LE
    x: Value
    y: Value


def get_edge_condition(source: Block, target: Block) -> Condition | None:
    """Return the comparison that holds when control goes from `source` to `target`, if any."""
    if len(source.succs) != 2:
        return None
    test = source.instrs[-1].args[0]
    if type(test) is not Instr or test.op not in NEGATED_COMPARISON or is_float(test.args[0].type):
        return None
    op = test.op if target is source.succs[0] else NEGATED_COMPARISON[test.op]
    x, y = test.args
    if op is Op.GT or op is Op.GE:
        return Condition(Op.LT if op is Op.GT else Op.LE, y, x)
    return Condition(op, x, y)


def get_entry_condition(block: Block) -> Condition | None:
    """Return the comparison that holds in `block` and in all the blocks that it dominates, if any."""
    return get_edge_condition(block.preds[0], block) if len(block.preds) == 1 else None
