"""Turns a `TierUpRequest` into a job for the host's optimizer, and records its completion."""

from ...abi.mangling import get_osr_entry_symbol
from ...types.sizes import WORD
from .baseline import BaselineTable
from .hotness import TierUpRequest
from .interfaces import FunctionIndex, TierUpJob
from .osr import WORDS_PER_LOOP, build_osr_entry


def build_tier_up_job(request: TierUpRequest, baseline: BaselineTable, index: FunctionIndex) -> TierUpJob:
    """Build the OSR entries for `request`, and collect the other functions of the objects that it touches."""
    osr_entries, osr_pointers = {}, []
    for function, loop_index in request.osr_loops.items():
        assert function.uninstrumented
        symbol = get_osr_entry_symbol(function.loop_table, loop_index)
        osr_entries[function.symbol] = build_osr_entry(function.uninstrumented, loop_index, symbol)
        osr_pointers.append((function.loop_table, WORD * (WORDS_PER_LOOP * loop_index + 1), symbol))

    # The functions of one object share a call counter.
    hot_objects = {baseline.functions[symbol].call_counter for symbol in request.symbols}
    hot_objects.update(function.call_counter for function in request.osr_loops)
    external_functions = (
        function.uninstrumented or index.get_saved_ssa(function.symbol)
        for function in baseline.functions.values()
        if function.call_counter in hot_objects
    )
    return TierUpJob(request.symbols, osr_entries, osr_pointers, list(filter(None, external_functions)))


def record_tier_up(request: TierUpRequest, baseline: BaselineTable) -> None:
    """Note in `baseline` that the code for `request` is installed, so that it is not requested again."""
    for symbol in request.symbols:
        baseline.functions[symbol].is_final = True
    for function, loop_index in request.osr_loops.items():
        function.osr_loops.add(loop_index)
