"""Samples the counters of baseline code, and selects the functions and running loops to optimize."""

import time
from typing import NamedTuple

from ...support.graphs import find_reachable
from .baseline import BaselineFunction, BaselineTable
from .interfaces import FunctionIndex, JitHost
from .osr import WORDS_PER_LOOP

# Baseline code loses about 100 ns on a call or an iteration. At this rate, that is 1% of the time.
_HOT_EVENTS_PER_SECOND = 100_000
# A loop whose header has run this often is likely to run it again soon.
_MIN_REPEATING_ITERATIONS = 3

type Loop = tuple[BaselineFunction, int]  # with the loop's index


class TierUpRequest(NamedTuple):
    symbols: list[str]  # the functions to optimize for future calls
    osr_loops: dict[BaselineFunction, int]  # the index of the loop at which running calls switch tiers


class HotnessProfiler:
    """Derives rates from successive samples of the call and iteration counters."""

    def __init__(self, baseline: BaselineTable, index: FunctionIndex, host: JitHost) -> None:
        self._baseline, self._index, self._host = baseline, index, host
        self._counters: dict[str, list[int]] = {}  # the latest sample, by symbol
        self._sample_time = time.monotonic()
        self._hot_loops: list[Loop] = []  # in the latest sample
        self._hot_objects: set[str] = set()  # the call counter of each object that has ever been hot

    def restart_clock(self) -> None:
        """Measure the next sample's rates from now."""
        self._sample_time = time.monotonic()

    def discard_samples(self) -> None:
        """Ignore all that has been counted so far."""
        self._sample_counters()
        self._hot_loops = []

    def select_hot_code(self) -> TierUpRequest | None:
        """Take a sample, and return what to optimize, if anything.

        Functions come first: all those of a hot object, and their callees. A loop that stays hot after that
        belongs to a call that began earlier, and needs on-stack replacement.
        """
        threshold = _HOT_EVENTS_PER_SECOND * (time.monotonic() - self._sample_time)
        calls, iterations = self._sample_counters()
        previously_hot = self._hot_loops
        self._hot_loops = [loop for loop, count in iterations.items() if count >= threshold]
        hot_objects = {counter for counter, count in calls.items() if count >= threshold}
        hot_objects.update(function.call_counter for function, _ in self._hot_loops)
        self._hot_objects |= hot_objects
        roots = [
            each.symbol for each in self._baseline.functions.values() if each.call_counter in hot_objects
        ]
        reached = find_reachable(roots, self._index.get_references)
        if symbols := self._baseline.find_optimizable(reached, self._index):
            return TierUpRequest(symbols, {})

        candidates = [loop for loop in self._hot_loops if loop in previously_hot]
        # A slow loop gains too if it makes closures, since they can be inlined into it, and into each other.
        candidates += (
            (function, loop_index)
            for (function, loop_index), count in iterations.items()
            if count and function.makes_closures and function.call_counter in self._hot_objects
            if not function.osr_loops and self._is_repeating(function, loop_index)
        )
        osr_loops = {
            function: self._select_osr_loop(function, loop_index)
            for function, loop_index in candidates
            if loop_index not in function.osr_loops
            if function.uninstrumented and self._index.can_recompile(function.uninstrumented)
        }
        return TierUpRequest([], osr_loops) if osr_loops else None

    def _sample_counters(self) -> tuple[dict[str, int], dict[Loop, int]]:
        """Return the calls by call counter and the iterations by loop, both since the previous sample."""
        functions = self._baseline.functions.values()
        call_counters = {function.call_counter: 1 for function in functions}
        loop_tables = {
            function.loop_table: WORDS_PER_LOOP * len(function.loop_nests)
            for function in functions
            if function.loop_nests
        }
        previous, self._counters = self._counters, self._host.read_words(call_counters | loop_tables)
        self.restart_clock()

        def compute_delta(symbol: str, word_index: int) -> int:
            previous_count = previous[symbol][word_index] if symbol in previous else 0
            return self._counters[symbol][word_index] - previous_count

        return {counter: compute_delta(counter, 0) for counter in call_counters}, {
            (function, loop_index): compute_delta(function.loop_table, WORDS_PER_LOOP * loop_index)
            for function in functions
            for loop_index in range(len(function.loop_nests))
        }

    def _select_osr_loop(self, function: BaselineFunction, hot_index: int) -> int:
        """Return the outermost repeating loop around `hot_index`, so that the optimizer sees the nest."""
        untried = (index for index in function.loop_nests[hot_index] if index not in function.osr_loops)
        return next((index for index in untried if self._is_repeating(function, index)), hot_index)

    def _is_repeating(self, function: BaselineFunction, loop_index: int) -> bool:
        return self._counters[function.loop_table][WORDS_PER_LOOP * loop_index] >= _MIN_REPEATING_ITERATIONS
