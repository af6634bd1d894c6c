"""Induction variable analysis: finds basic induction variables, and recognizes counted loops.

A basic induction variable is a phi `i = phi start, (add i, step)` in a loop's header, with a constant step.
A loop is counted if it has one, and its header exits as soon as `low < high` or `low <= high` fails.
"""

from dataclasses import dataclass

from ...ssa.edit import iter_phis
from ...ssa.ir import Instr, Op, Value
from ...ssa.loops import Loop
from .addresses import defined_by
from .branch_conditions import get_edge_condition
from .constant_folding import get_integer_range, integer


@dataclass(slots=True, eq=False)
class CountedLoop:
    """The basic induction variables of a loop, and the exit test in its header."""

    induction_variables: dict[
        Value, tuple[Value, int]
    ]  # phis of the header, each with its start and its step
    # The loop continues while low < high.
    low: Value
    high: Value
    is_inclusive: bool  # or while low <= high


def get_loop_definitions(loop: Loop) -> set[Value]:
    """Return the values that are defined inside `loop`."""
    return {instr for block in loop.blocks for instr in block.instrs}


def match_counted_loop(loop: Loop) -> CountedLoop | None:
    """Return the induction variables and the exit test of `loop`, or None if it is not a counted loop."""
    header = loop.header
    body_successors = [succ for succ in header.succs if succ in loop.blocks]
    if len(body_successors) != 1:
        return None
    condition = get_edge_condition(header, body_successors[0])
    if not condition or condition.op not in (Op.LT, Op.LE):
        return None
    induction_variables = find_induction_variables(loop)
    return (
        CountedLoop(induction_variables, condition.x, condition.y, condition.op is Op.LE)
        if induction_variables
        else None
    )


def find_induction_variables(loop: Loop) -> dict[Value, tuple[Value, int]]:
    """Map each basic induction variable of `loop` to its start and step. There must be a single latch."""
    if len(loop.header.preds) != 2:
        return {}
    back_edge = loop.header.preds.index(loop.latches[0])
    return {
        phi: (phi.args[1 - back_edge], step)
        for phi in iter_phis(loop.header)
        if (step := _get_constant_step(phi, phi.args[back_edge]))
    }


def _get_constant_step(phi: Instr, next_value: Value) -> int | None:
    """Return c if `next_value` is `add phi, c` for a constant c."""
    addition = defined_by(next_value, Op.ADD)
    return integer(addition.args[1]) if addition and addition.args[0] is phi else None


def get_constant_trip_count(counted_loop: CountedLoop) -> int | None:
    """Return the trip count of `counted_loop` if it counts up by 1 between two constants."""
    start, step = counted_loop.induction_variables.get(counted_loop.low, (counted_loop.low, 0))
    first, limit = integer(start), integer(counted_loop.high)
    if step != 1 or first is None or limit is None:
        return None
    if counted_loop.is_inclusive and limit == get_integer_range(start.type)[1]:
        return None  # the loop is infinite
    return max(limit - first + counted_loop.is_inclusive, 0)


def is_simple_loop(loop: Loop) -> bool:
    """Return whether `loop` is an innermost loop without calls, whose only exit is in its header."""
    return not loop.children and all(
        (block is loop.header or all(succ in loop.blocks for succ in block.succs))
        and not any(instr.op is Op.CALL or instr.op is Op.INVOKE for instr in block.instrs)
        for block in loop.blocks
    )
