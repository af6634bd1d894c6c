"""Bounds the compile time of a very large package, which is typically generated code.

Optimizing all of it would take many minutes. Its smallest functions are optimized, since they are the most
likely to be called often, and the rest are compiled as at -O0.
"""

from collections.abc import Iterable

from ..ssa.edit import count_instructions
from ..ssa.ir import Function

UNOPTIMIZED = "gocell:unoptimized"  # a directive, which the LLVM writer also reads

# Both are counted before any pass.
MAX_PACKAGE_INSTRUCTIONS = 500_000
MAX_OPTIMIZED_INSTRUCTIONS = 50_000  # in a package that exceeds MAX_PACKAGE_INSTRUCTIONS


def mark_over_budget_functions(functions: Iterable[Function]) -> None:
    """If `functions` are too large in total, give all but the smallest the directive `UNOPTIMIZED`."""
    sizes = {function: count_instructions(function) for function in functions}
    if sum(sizes.values()) <= MAX_PACKAGE_INSTRUCTIONS:
        return
    total = 0
    for function in sorted(sizes, key=sizes.__getitem__):
        total += sizes[function]
        if total > MAX_OPTIMIZED_INSTRUCTIONS:
            function.directives |= {UNOPTIMIZED}
