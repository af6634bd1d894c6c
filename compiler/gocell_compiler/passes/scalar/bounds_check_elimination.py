"""Bounds check elimination (`bce`), by range analysis and dominating comparisons.

A check of index i against length n is removed if i is not negative, and either of these shows that i < n:

- Intervals. A value's range comes from its type, from its operands' ranges, and from comparisons.
- Facts `x + gap <= y`, from the branches that dominate the check. These prove `for i < len(s) { s[i] }`.

Ranges are computed on demand, to a bounded depth, and there is no fixpoint.

Example of `bce`, after `mem2reg,simplify,cse,dce`:

    func f(a *[8]int, i int) int { return a[i&7] }

    Before:                           After:
    b0: entry                         b0: entry
        t0 = and %i, 7 : int              t0 = and %i, 7 : int
        nil_check %a                      nil_check %a
        bounds_check t0, 8 {index}        t1 = index %a, t0 : *int
        t1 = index %a, t0 : *int          t2 = load t1 : int
        t2 = load t1 : int                return t2
        return t2
"""

from collections import defaultdict
from collections.abc import Hashable

from ...ssa.dominators import DominatorTree
from ...ssa.ir import Block, Bounds, Function, Instr, Op, Value
from ...types.model import Slice
from ...types.predicates import is_integer, is_string, is_unsigned
from ..analysis.addresses import defined_by
from ..analysis.branch_conditions import get_entry_condition
from ..analysis.constant_folding import get_integer_range, integer
from ..context import Context

_MAX_DEPTH = 4  # how many levels of operands a range follows
_MAX_FACTS = 8  # how many of a value's most recent facts are tried


def eliminate_bounds_checks(function: Function, context: Context) -> None:
    if not any(instr.op is Op.BOUNDS_CHECK for block in function.blocks for instr in block.instrs):
        return
    ranges = _RangeAnalysis(function, context.get_dominator_tree(function))
    for block in ranges.dominators.preorder:
        kept = []
        for instr in block.instrs:
            if instr.op is Op.BOUNDS_CHECK:
                index, limit = instr.args
                if ranges.is_in_bounds(index, limit, instr.aux is Bounds.INDEX, block):
                    context.remark(instr, "removed a bounds check")
                    continue
                context.remark(instr, "kept a bounds check")
            kept.append(instr)
        block.instrs = kept


def _match_length(value: Value) -> tuple[Value, int] | None:
    """Match a length or capacity. Return its slice or string, with 1 for the length or 2 for the capacity."""
    part = defined_by(value, Op.EXTRACT)
    if part and part.aux:
        aggregate = part.args[0]
        if isinstance(aggregate.type.underlying, Slice) or is_string(aggregate.type):
            return aggregate, part.aux
    return None


def _get_fact_key(value: Value) -> Hashable:
    """Return the key of the facts about `value`. All extractions of one length have the same key."""
    return _match_length(value) or value


class _RangeAnalysis:
    """The integer comparisons that hold in each block of a function, and the ranges that they imply."""

    def __init__(self, function: Function, dominators: DominatorTree) -> None:
        self.dominators = dominators
        self.phi_blocks = {
            instr: block for block in function.blocks for instr in block.instrs if instr.op is Op.PHI
        }
        # For a value x: each y with x + gap <= y (upper) or y + gap <= x (lower), and from which block on.
        self.upper_bounds: dict[Hashable, list[tuple[Value, int, Block]]] = defaultdict(list)
        self.lower_bounds: dict[Hashable, list[tuple[Value, int, Block]]] = defaultdict(list)
        for block in self.dominators.preorder:
            condition = get_entry_condition(block)
            if condition and condition.op is not Op.NE and is_integer(condition.x.type):
                op, x, y = condition
                self.add_fact(x, y, int(op is Op.LT), block)
                if op is Op.EQ:
                    self.add_fact(y, x, 0, block)
            elif (
                condition
                and condition.op is Op.NE
                and integer(condition.y) == 0
                and _match_length(condition.x)
            ):
                self.add_fact(condition.y, condition.x, 1, block)

    def add_fact(self, x: Value, y: Value, gap: int, block: Block) -> None:
        """Record that `x + gap <= y` in the blocks that `block` dominates."""
        self.upper_bounds[_get_fact_key(x)].append((y, gap, block))
        self.lower_bounds[_get_fact_key(y)].append((x, gap, block))

    def get_dominating_facts(
        self, facts: dict[Hashable, list[tuple[Value, int, Block]]], value: Value, block: Block
    ) -> list[tuple[Value, int]]:
        """Return the bound and the gap of each of the recent `facts` about `value` that holds in `block`."""
        candidates = facts.get(_get_fact_key(value), [])[-_MAX_FACTS:]
        return [(other, gap) for other, gap, start in candidates if self.dominators.dominates(start, block)]

    def is_in_bounds(self, index: Value, limit: Value, is_strict: bool, block: Block) -> bool:
        """Return whether `0 <= index <= limit` holds in `block`, with `index < limit` if `is_strict`."""
        if integer(index) == 0 and not is_strict:
            return True  # the check is an unsigned comparison
        low, high = self.get_range(index, block)
        return low >= 0 and (
            high + is_strict <= self.get_range(limit, block)[0]
            or self.is_provably_less(index, limit, is_strict, block)
        )

    def is_provably_less(self, x: Value, y: Value, gap: int, block: Block) -> bool:
        """Return whether the facts show that `x + gap <= y` in `block`. `x` must not be negative."""
        targets = [_get_fact_key(y)]
        if (capacity := _match_length(y)) and capacity[1] == 2:
            targets.append((capacity[0], 1))
        addition = defined_by(x, Op.ADD)
        step = integer(addition.args[1]) if addition else None
        starts = [(x, gap)]
        # The sum has not wrapped if it is a small step up, or a step down from what is not negative.
        if addition and step is not None and not is_unsigned(x.type):
            base = addition.args[0]
            if step == 1 or (step < 0 and self.get_range(base, block)[0] >= 0):
                starts.append((base, gap + step))
        return any(
            _get_fact_key(bound) in targets and known_gap >= required_gap
            for start, required_gap in starts
            for bound, known_gap in [(start, 0), *self.get_dominating_facts(self.upper_bounds, start, block)]
        )

    def get_range(self, value: Value, block: Block, depth: int = 0) -> tuple[int, int]:
        """Return the minimum and the maximum of `value` in `block`."""
        if (number := integer(value)) is not None:
            return number, number
        low, high = minimum, maximum = get_integer_range(value.type)
        if _match_length(value):
            low = 0
        elif type(value) is Instr and depth < _MAX_DEPTH:
            computed = self.compute_result_range(value, block, depth + 1)
            if computed and minimum <= computed[0] and computed[1] <= maximum:  # otherwise it may wrap
                low, high = computed
        for other, gap in self.get_dominating_facts(self.upper_bounds, value, block):
            high = min(high, _get_shallow_range(other)[1] - gap)
        for other, gap in self.get_dominating_facts(self.lower_bounds, value, block):
            low = max(low, _get_shallow_range(other)[0] + gap)
        return low, high

    def compute_result_range(self, instr: Instr, block: Block, depth: int) -> tuple[int, int] | None:
        """Return the range of `instr` from the ranges of its operands, ignoring wraparound, or None."""
        op = instr.op
        if op is Op.PHI:
            return self.compute_induction_range(instr, depth)
        if op not in _RANGE_OPS or not is_integer(instr.args[0].type):
            return None
        low, high = self.get_range(instr.args[0], block, depth)
        if op is Op.CONVERT:
            return low, high
        other_low, other_high = self.get_range(instr.args[1], block, depth)
        if op is Op.ADD:
            return low + other_low, high + other_high
        if op is Op.SUB:
            return low - other_high, high - other_low
        if op is Op.AND:
            return (0, other_high) if other_low >= 0 else (0, high) if low >= 0 else None
        if low < 0 or other_low < 0:
            return None
        return (0, other_high - 1) if op is Op.REM else (0, high >> min(other_low, 64))

    def compute_induction_range(self, phi: Instr, depth: int) -> tuple[int, int] | None:
        """Return the range of `phi` from the minimum of its incoming values, or None.

        An increment by 1 is ignored if a strict upper bound dominates it, since it then cannot wrap.
        """
        block = self.phi_blocks[phi]
        if len(phi.args) > 3:
            return None
        lows = []
        for pred, arg in zip(block.preds, phi.args, strict=True):
            step = defined_by(arg, Op.ADD)
            if step and step.args[0] is phi and integer(step.args[1]) == 1:
                if not any(gap for _, gap in self.get_dominating_facts(self.upper_bounds, phi, pred)):
                    return None
            else:
                lows.append(self.get_range(arg, pred, depth + 1)[0])
        return min(lows), get_integer_range(phi.type)[1]


_RANGE_OPS = frozenset({Op.CONVERT, Op.ADD, Op.SUB, Op.AND, Op.REM, Op.SHR})


def _get_shallow_range(value: Value) -> tuple[int, int]:
    """Return the range of `value` without following its operands or any fact."""
    if (number := integer(value)) is not None:
        return number, number
    low, high = get_integer_range(value.type)
    return 0 if _match_length(value) else low, high
