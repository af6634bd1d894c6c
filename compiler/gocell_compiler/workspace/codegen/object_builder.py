"""Takes the functions of a work list from SSA to LLVM IR and data, and records their code dependencies."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...abi.data import Datum
from ...driver.artifacts import Artifacts
from ...driver.compile.stages import LoweredModule, run_lowering_round
from ...driver.exportdata.reader import ExportReader
from ...driver.timings import Timings
from ...link.format import LinkObject
from ...llvm.emit import emit_module
from ...llvm.request import Request
from ...passes.context import PassOptions
from ...passes.summary import Summary
from ...ssa.edit import instructions
from ...ssa.ir import Function, Global, Module, Op
from ..options import DEFAULT_OPTIONS, CellOptions
from ..semantic.declarations import is_notebook_object
from .method_dispatch import collect_dispatch_records
from .method_tables import build_method_table, may_gain_methods
from .module_generator import ModuleGenerator
from .nested_symbols import collect_function_symbols, find_escaping_functions
from .optimization_levels import (
    BatchKey,
    has_loops,
    is_notebook_code,
    merge_small_batches,
    select_llvm_level,
    select_pass_level,
)
from .references import SymbolReference, collect_references
from .registry import FunctionRegistry, RegistryUpdate, make_function_record
from .work_list import WorkList

# A function that is the first operand of one of these is bound to its present version.
_DIRECT_BINDING_OPS = (Op.CALL, Op.CLOSURE, Op.LOAD)


class LlvmBatch(NamedTuple):
    """LoweredModule functions that go to LLVM together."""

    functions: list[Function]
    request: Request


class ObjectBuilder:
    """Lowers a work list to the LLVM IR and the data of one object. It only reads the registry.

    `optimize_functions` does so for the optimizing tier. For the baseline tier, `compile_baseline` uses the
    builder as its `BaselineBackend`.
    """

    def __init__(
        self,
        work: WorkList,
        generator: ModuleGenerator,
        registry: FunctionRegistry,
        imports: ExportReader,
        timings: Timings,
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        """`check_cancelled` is called after each pass and before emitting each function, and may raise."""
        self._work, self._generator, self._registry, self._imports = work, generator, registry, imports
        self._timings, self._check_cancelled = timings, check_cancelled
        self._records = dict(work.records)
        self._summaries: dict[str, Summary] = {}  # of optimized functions only
        self._escaping: list[str] = []
        self.references: list[SymbolReference] = []
        self.data: list[Datum] = []

    # The optimizing tier

    def optimize_functions(
        self,
        run_once: Container[str] = (),
        artifacts: Artifacts | None = None,
        is_hot: bool = False,
        external_functions: Sequence[Function] = (),
    ) -> list[LlvmBatch]:
        """Run the passes on each module of the work list, and emit the IR for each LLVM level.

        `is_hot` optimizes as if there were a loop. For `external_functions`, see `PassOptions`.
        """
        batches: dict[BatchKey, list[Function]] = defaultdict(list)
        for options, module in self._work.modules.items():
            may_run_long = is_hot or has_loops(module.functions)
            default_level = select_pass_level(module.functions, run_once, may_run_long)
            is_native = options.engine == "native"  # an interpreter stub polls for itself
            pass_options = options.create_compile_options(default_level, is_native).create_pass_options(
                artifacts
            )
            pass_options.external_functions = external_functions
            if not is_native:
                pass_options.before_lowering = self._divert_to_interpreter
            lowered = self._lower_to_fixpoint(module, options, pass_options)
            self._summaries |= lowered.summaries
            fixed_level = options.level if is_native else 0
            for function in lowered.functions:
                self._record_dependencies(function)
                level = fixed_level
                if level is None:
                    level = select_llvm_level(function, function.symbol in run_once, may_run_long)
                key = BatchKey(level, fixed_level is None, options.llvm, bool(options.custom_passes))
                batches[key].append(function)
        merge_small_batches(batches)
        return [
            LlvmBatch(functions, Request(self.emit_ir(functions), key.level, settings=key.settings))
            for key, functions in batches.items()
        ]

    def _divert_to_interpreter(self, function: Function) -> None:
        """Hand the body of `function` to the interpreter and leave a stub, unless it is library code."""
        if is_notebook_code(function):
            self._registry.interpreter.replace_with_stub(function)

    # The baseline tier

    def lower_module(self, module: Module, pass_options: PassOptions) -> list[Function]:
        """Lower `module` without keeping summaries, so that no caller relies on its present code."""
        functions = self._lower_to_fixpoint(module, DEFAULT_OPTIONS, pass_options).functions
        for function in functions:
            self._record_dependencies(function)
        return functions

    def add_globals(self, variables: Iterable[Global]) -> None:
        for variable in variables:
            self._generator.data.add_global(variable)
        self.data += self._generator.data.build_pending()

    # Both tiers

    def emit_ir(self, functions: list[Function]) -> str:
        def iter_functions() -> Iterator[Function]:
            for function in functions:
                self._check_cancelled()
                yield function

        with self._timings.measure_stage("ir"):
            return emit_module(iter_functions(), self._generator.data, replaceable=True)

    def make_registry_update(self, obj: LinkObject) -> RegistryUpdate:
        """Return the update to apply once `obj`, which was built from this builder's output, is linked."""
        generator = self._generator
        instances = generator.ssa.instances.items()
        return RegistryUpdate(
            functions=self._records,
            defined=obj.symbols,
            escaping=self._escaping,
            address_taken=generator.address_taken,
            literal_symbols=generator.literal_symbols,
            instances={symbol: instance for symbol, instance in instances if is_notebook_object(instance[0])},
            method_tables={
                descriptor: build_method_table(generator.ssa, t)
                for descriptor, t in generator.data.described.items()
                if may_gain_methods(t)
            },
            dispatch=collect_dispatch_records(generator.ssa),
            broken_generics=generator.invalidation.broken_generics,
            overridden_options=self._work.overridden_options,
        )

    def _lower_to_fixpoint(
        self, module: Module, options: CellOptions, pass_options: PassOptions
    ) -> LoweredModule:
        """Lower `module`, then the functions that its code and data request, until there are no more."""
        generator, lowered = self._generator, LoweredModule()
        pass_options.observer = pass_options.observer or (lambda *_: self._check_cancelled())
        get_summary = self._get_summary if options.engine == "native" else self._get_interpreter_summary
        while True:
            run_lowering_round(
                generator.ssa, generator.data, module, get_summary, pass_options, self._timings, lowered
            )
            with self._timings.measure_stage("ssa"):
                module = generator.generate_module()
            if not module.functions and not module.globals:
                break
            for function in module.functions:
                is_nested = function.symbol in generator.nested_symbols
                self._records[function.symbol] = make_function_record(function, options, is_nested)
        self._escaping += find_escaping_functions(lowered.functions, lowered.globals)
        self.data += lowered.data
        self.references += collect_references(lowered.functions, lowered.data, generator.data)
        return lowered

    def _record_dependencies(self, lowered: Function) -> None:
        """Record the summary of `lowered`, and the notebook functions that it calls directly or inlines."""
        record = self._records[lowered.symbol]
        assert record
        summary = self._summaries.get(lowered.symbol)
        callees = collect_function_symbols(
            instr.args[0] for instr in instructions(lowered) if instr.op in _DIRECT_BINDING_OPS
        )
        dependencies = [
            symbol
            for symbol in (*callees, *(summary.inlined if summary else ()))
            if symbol in self._records or symbol in self._registry.by_symbol
        ]
        self._records[lowered.symbol] = replace(
            record, code_dependencies=dependencies, summary=summary if record.saved_ssa else None
        )

    def _get_summary(self, symbol: str) -> Summary | None:
        """Return the summary of the version of `symbol` that this object's code will call."""
        if symbol in self._records:
            return self._summaries.get(symbol)
        record = self._registry.by_symbol.get(symbol)
        return record.summary if record else self._imports.get_summary(symbol)

    def _get_interpreter_summary(self, symbol: str) -> Summary | None:
        return self._registry.interpreter.restrict_summary(self._get_summary(symbol))
