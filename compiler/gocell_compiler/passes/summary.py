"""Function summaries: what callers know about a function that is already optimized.

They are stored in export data, so inlining and escape analysis work across packages.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .body_template import BodyTemplate


class Leak(NamedTuple):
    """Where a parameter flows. Each flow counts dereferences: 0 is the parameter p itself, and 1 is *p."""

    heap: int | None = None
    results: tuple[tuple[int, int], ...] = ()  # a result's index, and the dereferences


NO_LEAK = Leak()
TO_HEAP = Leak(heap=0)


class Leaks(NamedTuple):
    """The escape summary of a function: a `Leak` for each parameter and each capture."""

    params: tuple[Leak, ...]
    captures: tuple[Leak, ...] = ()


@dataclass(slots=True, eq=False, repr=False)
class InlinableBody:
    """A function's optimized body, with the inputs of the inliner's cost model."""

    template: BodyTemplate
    cost: int
    is_literal: bool  # a function literal, or the body of a range over a function
    called_params: list[int]  # the indices of the parameters that it calls
    calls_indirectly: bool


@dataclass(eq=False)
class Summary:
    """The facts about one function that the passes over its callers use."""

    leaks: Leaks | None = None  # None if everything may leak
    body: InlinableBody | None = None  # if it can be inlined
    inlined: tuple[str, ...] = ()  # the symbols of all functions inlined into it, transitively
    may_return: bool = True  # false if it always panics, exits or loops
    forces_collection: bool = False  # it may call runtime.GC: see `lowering.stack_maps`


type SummaryLookup = Callable[[str], Summary | None]
