"""The middle end that packages and cells share: optimizes SSA, and generates the data that it refers to."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...abi.data import Datum
from ...datagen.builder import DataBuilder
from ...passes.context import PassOptions
from ...passes.manager import optimize_functions
from ...passes.summary import Summary
from ...ssa.ir import Function, Global, Module
from ...ssagen.generator import Generator
from ...support.limits import raise_recursion_limit
from ...types.model import Type
from ..timings import Timings


@dataclass(slots=True)
class LoweredModule:
    """The optimized functions and the data that one object defines."""

    functions: list[Function] = field(default_factory=list)
    globals: list[Global] = field(default_factory=list)
    data: list[Datum] = field(default_factory=list)
    summaries: dict[str, Summary] = field(default_factory=dict)
    asserted_interfaces: set[Type] = field(default_factory=set)

    def list_symbols(self) -> list[str]:
        return [f.symbol for f in self.functions if f.blocks] + [datum.symbol for datum in self.data]


@contextmanager
def configure_for_compilation() -> Iterator[None]:
    """Raise the recursion limit, and pause the cycle collector, which would rescan the growing IR."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        with raise_recursion_limit():
            yield
    finally:
        if was_enabled:
            gc.enable()


def lower_module(
    generator: Generator,
    data: DataBuilder,
    module: Module,
    find_imported_summary: Callable[[str], Summary | None],
    options: PassOptions,
    timings: Timings,
) -> LoweredModule:
    """Optimize `module`, and build all the code and data that it needs and no import provides.

    Code needs type descriptors, whose method tables need wrappers, which are code again. So this
    repeats until `generator` has nothing pending.
    """
    lowered = LoweredModule(asserted_interfaces=generator.asserted_interfaces)
    while True:
        run_lowering_round(generator, data, module, find_imported_summary, options, timings, lowered)
        with timings.measure_stage("ssa"):
            module = generator.build_pending()
        if not module.functions and not module.globals:
            return lowered


def run_lowering_round(
    generator: Generator,
    data: DataBuilder,
    module: Module,
    find_imported_summary: Callable[[str], Summary | None],
    options: PassOptions,
    timings: Timings,
    lowered: LoweredModule,
) -> None:
    """Optimize `module`, build the data that it refers to, and add both to `lowered`.

    The functions that either of them requests are left pending in `generator`.
    """

    def find_summary(symbol: str) -> Summary | None:
        return lowered.summaries.get(symbol) or find_imported_summary(symbol)

    with timings.measure_stage("passes"):
        if options.observer:
            for function in module.functions:
                options.observer("ssagen", function, 0.0)
        lowered.summaries |= optimize_functions(module.functions, find_summary, generator, options)
    with timings.measure_stage("data"):
        for variable in module.globals:
            data.add_global(variable)
        data.request_referenced_data(module.functions)
        lowered.data += data.build_pending()
    lowered.functions += module.functions
    lowered.globals += module.globals
