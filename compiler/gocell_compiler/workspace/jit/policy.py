"""Decides which tier new code starts in."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from ...passes.lowering import stack_maps
from ...ssa.edit import count_instructions
from ...support.graphs import find_reachable
from .baseline import BaselineTable
from .interfaces import CompilationUnit, FunctionIndex

# Optimizing this many SSA instructions takes about 20 ms. Less is not worth a second compilation.
_MAX_EAGER_INSTRUCTIONS = 150

# Code that measures its time or allocations should not measure baseline code. An OSR state also holds dead
# values, which a forced collection would find alive.
_MEASUREMENT_SYMBOLS = stack_maps.COLLECTORS | {
    "time.Since", "time.Time.Sub", "testing.Benchmark", "testing.AllocsPerRun", "runtime.ReadMemStats"
}  # fmt: skip


class Tier(Enum):
    BASELINE = auto()
    OPTIMIZED = auto()


class TierDecision(NamedTuple):
    tier: Tier
    # Earlier baseline functions to optimize along with the unit, which needs their bodies and escape facts.
    promoted_callees: list[str]


def select_tier(unit: CompilationUnit, baseline: BaselineTable, index: FunctionIndex) -> TierDecision:
    """Choose the baseline tier if `unit` is slow to optimize, and its code cannot observe the difference."""
    if unit.is_straight_line:
        return TierDecision(Tier.OPTIMIZED, [])

    def get_references(symbol: str) -> list[str]:
        return unit.references[symbol] if symbol in unit.references else index.get_references(symbol)

    callees: list[str] = []
    if baseline.functions:
        reached = find_reachable(unit.references, get_references)
        callees = baseline.find_optimizable((each for each in reached if each not in unit.references), index)
    if (
        unit.requires_optimization
        or _estimate_optimization_cost(unit, callees, index, get_references) <= _MAX_EAGER_INSTRUCTIONS
        or _observes_tier(unit, get_references)
    ):
        return TierDecision(Tier.OPTIMIZED, callees)
    return TierDecision(Tier.BASELINE, [])


def _estimate_optimization_cost(
    unit: CompilationUnit,
    callees: list[str],
    index: FunctionIndex,
    get_references: Callable[[str], list[str]],
) -> int:
    """Count the instructions of `unit`, of `callees`, and of the earlier functions that they may inline."""
    reached = find_reachable(
        [*unit.references, *callees], lambda symbol: filter(index.is_inlinable, get_references(symbol))
    )
    earlier = (index.get_saved_ssa(symbol) for symbol in reached if symbol not in unit.references)
    return count_instructions(*unit.module.functions, *filter(None, earlier))


def _observes_tier(unit: CompilationUnit, get_references: Callable[[str], list[str]]) -> bool:
    """Return whether `unit` reaches a function that measures time or memory."""
    return not _MEASUREMENT_SYMBOLS.isdisjoint(find_reachable(unit.references, get_references))
