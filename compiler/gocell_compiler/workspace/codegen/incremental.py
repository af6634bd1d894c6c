"""Takes a checked cell through the stages of code generation, to one object."""

from dataclasses import dataclass, replace

from ...driver.artifacts import Artifacts
from ...driver.compile.backend import compile_object
from ...driver.timings import Timings
from ...link.format import LinkObject, MethodPatch
from ...ssa.ir import Module
from ...types.model import Type
from ..jit.baseline import BaselineFunction, BaselineTable, compile_baseline
from ..jit.interfaces import CompilationUnit
from ..jit.policy import Tier, select_tier
from ..library import Library
from ..options import DEFAULT_OPTIONS
from ..request import CompileRequest
from ..semantic.changes import ChangeSet
from .cell_module import CellModule, generate_cell_module
from .code_cache import EntryPoints
from .invalidation import find_invalidated_code
from .module_generator import ModuleGenerator
from .object_builder import LlvmBatch, ObjectBuilder
from .optimization_levels import has_loops
from .recompilation import build_work_list
from .references import SymbolReference
from .registry import FunctionRegistry, RegistryUpdate
from .work_list import WorkList


@dataclass(frozen=True, slots=True)
class CellCode:
    """A cell's object, and all that must be recorded if it is linked."""

    object: LinkObject
    references: list[SymbolReference]
    method_patches: list[MethodPatch]
    entry_points: EntryPoints
    update: RegistryUpdate
    baseline_functions: dict[str, BaselineFunction]  # empty if the code is optimized
    escaping_closures: list[int]  # the positions of the function literals whose closures may outlive the cell
    asserted_interfaces: set[Type]  # the code may test any value for these
    converted_interfaces: list[Type]  # it converts values to these, or constrains type arguments by them


def generate_cell_code(
    request: CompileRequest,
    changes: ChangeSet,
    registry: FunctionRegistry,
    baseline: BaselineTable,
    library: Library,
    timings: Timings,
    artifacts: Artifacts | None,
) -> CellCode:
    """Compile `changes` and the earlier code that it invalidates. `registry` and `baseline` are only read."""
    invalidation = find_invalidated_code(changes, registry)
    generator = ModuleGenerator(registry, library.imports, changes.tag, invalidation)
    cell = generate_cell_module(changes, request.options, generator, registry)

    work = build_work_list(request, changes, cell, registry)
    unit = _make_compilation_unit(request, changes, cell, work)
    tier, promoted_callees = select_tier(unit, baseline, registry)
    for symbol in promoted_callees:
        work.add_earlier_function(symbol, DEFAULT_OPTIONS)

    builder, session = ObjectBuilder(work, generator, registry, library.imports, timings), library.session
    timings.is_baseline = tier is Tier.BASELINE
    if tier is Tier.BASELINE:
        obj, baseline_functions = compile_baseline(unit, builder, session.llvm, timings)
    else:
        batches, baseline_functions = builder.optimize_functions(cell.run_once, artifacts), {}
        if artifacts:
            _record_batches(artifacts, batches, request)
        requests, run_llvm = [batch.request for batch in batches], session.llvm.compile_requests
        store = None if any(options.custom_passes for options in work.modules) else session.store
        obj = compile_object(unit.name, requests, builder.data, timings, run_llvm, store, replaceable=True)

    update = builder.make_registry_update(obj)
    escaping = (update.functions.get(each) for each in update.escaping if each in generator.nested_symbols)
    origins = (record.saved_ssa.origin for record in escaping if record and record.saved_ssa)
    return CellCode(
        obj,
        builder.references,
        cell.method_patches,
        EntryPoints(cell.entry_symbols, request.source.name, cell.unaliased),
        replace(
            update,
            address_taken=cell.address_taken | update.address_taken,
            method_tables=cell.method_tables | update.method_tables,
        ),
        baseline_functions,
        [origin.pos for origin in origins if origin.file is changes.cell.source],
        generator.ssa.asserted_interfaces,
        generator.list_converted_interfaces(),
    )


def _make_compilation_unit(
    request: CompileRequest, changes: ChangeSet, cell: CellModule, work: WorkList
) -> CompilationUnit:
    """Describe `work` to the tiering policy."""
    functions = work.list_functions()
    runs_once = all(function.symbol in cell.run_once for function in functions)
    requires_optimization = (
        request.mode.keeps_artifacts  # views and tools are about the optimized code
        or request.mode.is_transient
        or list(work.modules) != [DEFAULT_OPTIONS]
        or changes.uses_builtin("cap")  # as in Go, `append` gives more room to a slice that does not escape
    )
    return CompilationUnit(
        changes.cell.source.name,
        changes.tag,
        Module(functions, cell.module.globals),
        work.collect_references(),
        cell.run_once,
        is_straight_line=runs_once and not has_loops(functions),
        requires_optimization=requires_optimization,
    )


def _record_batches(artifacts: Artifacts, batches: list[LlvmBatch], request: CompileRequest) -> None:
    """Store the optimized functions and the LLVM IR of `batches` in `artifacts`."""
    artifacts.functions = [function for batch in batches for function in batch.functions]
    artifacts.ir = [batch.request.ir for batch in batches]
    artifacts.ir_levels = [batch.request.level for batch in batches]
    artifacts.level, artifacts.llvm_settings = max(artifacts.ir_levels), request.options.llvm
