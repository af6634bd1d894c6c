"""The baseline tier: two SSA passes, profiling counters, OSR points, and LLVM at level 0.

Baseline code assumes nothing about its callees. Its callers assume nothing about it, and call through its
entry stub. So one function can be replaced without recompiling any other.
"""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...abi.mangling import CALL_COUNTERS_SYMBOL, get_loop_table_symbol
from ...driver.compile.backend import compile_object
from ...driver.options import CompileOptions
from ...driver.timings import Timings
from ...link.format import LinkObject
from ...llvm.request import Request
from ...llvm.server import LlvmServer
from ...ssa.clone import clone_function
from ...ssa.edit import count_instructions, instructions
from ...ssa.ir import Function, Global, GlobalRef, Module, Op
from ...support.graphs import find_strongly_connected_components
from ...types.model import Array, Pointer, Type
from ...types.universe import UINTPTR
from .interfaces import BaselineBackend, CompilationUnit, FunctionIndex
from .osr import WORDS_PER_LOOP, OsrLayout, insert_call_counter, insert_osr_points

_PASSES = ("mem2reg", "nilcheck")  # these save LLVM more time than they take
_INSTRUCTIONS_PER_PARTITION = 120


@dataclass(slots=True, eq=False)
class BaselineFunction:
    """The profiling and OSR metadata of one function's baseline code."""

    symbol: str
    call_counter: str  # the symbol of a counter that the functions of one object share
    is_final: bool  # it needs no new version: it runs once, or has been optimized
    # The other fields are set only for a function with loops.
    loop_table: str = ""  # the symbol of its iteration counters and OSR entry pointers
    uninstrumented: Function | None = None  # its SSA before the OSR points were inserted
    loop_nests: list[list[int]] = field(default_factory=list)  # see OsrLayout.nests
    makes_closures: bool = False
    osr_loops: set[int] = field(default_factory=set)  # the indices of the loops that have an OSR entry


class BaselineTable:
    """The functions whose baseline code may be running, or may still be called."""

    def __init__(self) -> None:
        self.functions: dict[str, BaselineFunction] = {}

    def replace_functions(self, replaced: Iterable[str], added: dict[str, BaselineFunction]) -> None:
        """Drop the functions with the symbols `replaced`, which a new object redefines, and add `added`."""
        for symbol in replaced:
            self.functions.pop(symbol, None)
        self.functions |= added

    def find_optimizable(self, symbols: Iterable[str], index: FunctionIndex) -> list[str]:
        """Return those of `symbols` that have only baseline code, and valid saved SSA in `index`."""
        return [
            symbol
            for symbol in symbols
            if symbol in self.functions and not self.functions[symbol].is_final
            if (function := index.get_saved_ssa(symbol)) and index.can_recompile(function)
        ]


class BaselineCode(NamedTuple):
    object: LinkObject
    functions: dict[str, BaselineFunction]  # for the BaselineTable, once the code is linked


def compile_baseline(
    unit: CompilationUnit, backend: BaselineBackend, llvm: LlvmServer, timings: Timings
) -> BaselineCode:
    """Compile `unit` in partitions, so that LLVM compiles one while `backend` lowers the next.

    The machine-code cache is bypassed, since it would cost about what it saves.
    """
    instrumenter = BaselineInstrumenter(unit.tag, unit.run_once)
    pass_options = CompileOptions(passes=_PASSES, polls=True).create_pass_options()
    pass_options.before_lowering = instrumenter.instrument_function

    def iter_requests() -> Iterator[Request]:
        for partition in _partition_module(unit):
            yield Request(backend.emit_ir(backend.lower_module(partition, pass_options)), level=0)
        backend.add_globals(instrumenter.globals)
        gc.collect(0)  # is due, and here overlaps with LLVM instead of delaying the run

    requests, run_llvm = iter_requests(), llvm.compile_requests
    obj = compile_object(
        unit.name, requests, backend.data, timings, run_llvm, store=None, replaceable=True, provisional=True
    )
    return BaselineCode(obj, instrumenter.functions)


def _partition_module(unit: CompilationUnit) -> Iterator[Module]:
    """Split `unit.module`, smallest functions first so that LLVM starts early.

    Mutually recursive functions stay together, because the passes must see a cycle to insert its poll.
    """
    functions = {function.symbol: function for function in unit.module.functions}
    components = find_strongly_connected_components(
        functions, lambda symbol: filter(functions.get, unit.references[symbol])
    )
    partition, size = Module(globals=unit.module.globals), 0
    groups = ([functions[symbol] for symbol in component] for component in components)
    for group in sorted(groups, key=lambda group: count_instructions(*group)):
        if size > _INSTRUCTIONS_PER_PARTITION:
            yield partition
            partition, size = Module(), 0
        partition.functions += group
        size += count_instructions(*group)
    yield partition


class BaselineInstrumenter:
    """Inserts counters and OSR points into the functions of one object, and collects their metadata."""

    def __init__(self, tag: str, run_once: frozenset[str]) -> None:
        self.functions: dict[str, BaselineFunction] = {}
        self.globals: list[Global] = []
        self._tag, self._run_once = tag, run_once
        self._call_counter = self._define_global(CALL_COUNTERS_SYMBOL, UINTPTR)

    def instrument_function(self, function: Function) -> None:
        """Insert a call counter into `function`, unless it is a wrapper, and an OSR point into each loop."""
        symbol = function.symbol
        metadata = BaselineFunction(symbol, self._call_counter.symbol, is_final=symbol in self._run_once)
        self.functions[symbol] = metadata
        layout = OsrLayout(function)
        if layout.headers:
            table_type = Array(UINTPTR, WORDS_PER_LOOP * len(layout.headers))
            table = self._define_global(get_loop_table_symbol(symbol), table_type)
            metadata.loop_table, metadata.loop_nests = table.symbol, layout.nests
            metadata.uninstrumented = clone_function(function)
            metadata.makes_closures = any(instr.op is Op.CLOSURE for instr in instructions(function))
            insert_osr_points(function, layout, table)
        if not function.origin.is_wrapper:
            insert_call_counter(function, self._call_counter)

    def _define_global(self, name: str, t: Type) -> GlobalRef:
        self.globals.append(Global(name + self._tag, t))
        return GlobalRef(Pointer(t), name + self._tag)
