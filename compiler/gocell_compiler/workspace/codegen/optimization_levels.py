"""Chooses the optimization levels for code that skips the baseline tier, when the cell names no level.

The aim is the earliest result. Statements without a loop run once, and optimizing them would take longer than
they do. Only baseline code has counters and OSR points, so the code compiled here is never replaced for being
hot, and what may run for long is optimized fully. Instances of the library's generic code are large, and gain
little from LLVM's pipeline after our own passes.
"""

from collections.abc import Container
from typing import NamedTuple

from ...abi.mangling import is_in_package
from ...llvm.request import LlvmSettings
from ...ssa.edit import count_instructions
from ...ssa.ir import FuncRef, Function, FunctionKind
from ...ssa.loops import find_blocks_in_cycles
from ...support.graphs import find_strongly_connected_components

_MAX_MERGED_INSTRUCTIONS = 100


class BatchKey(NamedTuple):
    """What the functions in one request to LLVM have in common."""

    level: int
    is_default_level: bool  # the cell named no level, so `level` may be raised
    settings: LlvmSettings
    has_custom_passes: bool


def has_loops(functions: list[Function]) -> bool:
    """Return whether any notebook code in `functions` has a loop, is a range-over-func body, or recurses."""
    functions = list(filter(is_notebook_code, functions))
    if any(
        function.kind is FunctionKind.RANGE_BODY or find_blocks_in_cycles(function.blocks)
        for function in functions
    ):
        return True
    by_symbol = {function.symbol: function for function in functions}
    callees = {
        function: [
            by_symbol[arg.symbol]
            for block in function.blocks
            for instr in block.instrs
            for arg in instr.args
            if type(arg) is FuncRef and arg.symbol in by_symbol
        ]
        for function in functions
    }
    groups = find_strongly_connected_components(functions, callees.__getitem__)
    return any(len(group) > 1 or group[0] in callees[group[0]] for group in groups)


def select_pass_level(functions: list[Function], run_once: Container[str], has_loops: bool) -> int:
    """Return the level of our passes for `functions`.

    A later cell may call any function outside `run_once` in a loop, and then needs its summary.
    """
    if has_loops:
        return 3
    return 0 if all(function.symbol in run_once for function in functions) else 2


def select_llvm_level(optimized: Function, runs_once: bool, has_loops: bool) -> int:
    """Return LLVM's level for `optimized`. `has_loops` describes the module that it belongs to."""
    if not is_notebook_code(optimized):
        return 1
    if find_blocks_in_cycles(optimized.blocks):
        return 2
    if runs_once:
        return 0
    return 2 if has_loops else 1


def merge_small_batches(batches: dict[BatchKey, list[Function]]) -> None:
    """Merge each small batch at the default level 0 into the matching one at level 1, if there is one.

    A request to LLVM has a fixed cost, which exceeds what a few statements save by being unoptimized.
    """
    for unoptimized in [batch for batch in batches if batch.is_default_level and batch.level == 0]:
        size = count_instructions(*batches[unoptimized])
        if size < _MAX_MERGED_INSTRUCTIONS and (optimized := unoptimized._replace(level=1)) in batches:
            batches[optimized] += batches.pop(unoptimized)


def is_notebook_code(function: Function) -> bool:
    """Return whether the source of `function` is in a cell, unlike an instance of a library's generic."""
    return is_in_package(function.origin.name, "main")
