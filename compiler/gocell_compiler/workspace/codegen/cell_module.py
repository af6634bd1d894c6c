"""Generates the unoptimized SSA of a cell: its declarations, its statements, and its panic stubs."""

from collections.abc import Set
from dataclasses import dataclass, replace

from ...abi.mangling import (
    NESTED_PROTECTED_BODY,
    get_init_symbol,
    get_nested_symbol,
    get_object_symbol,
    get_script_symbol,
    get_zeroing_symbol,
)
from ...link.format import MethodPatch
from ...ssa.edit import make_zero
from ...ssa.ir import Function, FunctionKind, Global, GlobalRef, Module, Origin
from ...ssagen.builder import IRBuilder
from ...ssagen.functions import get_traceback_name
from ...ssagen.wrappers import build_panic_stub, request_adapter
from ...types.model import Pointer, Signature, Var
from ..options import CellOptions
from ..semantic.changes import ChangeSet
from ..semantic.declarations import is_generic_func
from ..semantic.retyped_variables import add_flag_assignments
from .global_aliasing import find_globals_in_generic_code, find_unaliased_globals
from .method_tables import MethodTable, refresh_method_tables
from .module_generator import ModuleGenerator
from .registry import FunctionRegistry


@dataclass(frozen=True, slots=True)
class CellModule:
    module: Module
    entry_symbols: list[str]  # the functions that run the cell, in order, apart from main
    run_once: frozenset[str]  # those, their parts, and the cell's init and main functions
    nested_symbols: frozenset[str]
    method_tables: dict[str, MethodTable]  # those that change, by descriptor
    method_patches: list[MethodPatch]  # which install them
    address_taken: set[str]
    unaliased: frozenset[str]  # the globals that the statements assume no pointer refers to


def generate_cell_module(
    changes: ChangeSet, options: CellOptions, generator: ModuleGenerator, registry: FunctionRegistry
) -> CellModule:
    """Generate the SSA for `changes`, and for the instances and adapters in `generator.invalidation`."""
    init_symbol = get_init_symbol("main", changes.tag)
    checked = add_flag_assignments(changes.checked, changes.retyped) if changes.retyped else changes.checked
    # Given the variables, ssagen would turn constant initializers into data, which cannot run a second time.
    generator.ssa.add_package(replace(checked, variables=[]), init_symbol, FunctionKind.CELL_INIT)
    for instance in generator.invalidation.instances.values():
        generator.ssa.request_function(*instance)
    for adapter in generator.invalidation.adapters.values():
        request_adapter(generator.ssa, adapter)
    synthesized = [
        build_panic_stub(generator.ssa.request_function(func), get_traceback_name(func), message)
        for func, message in changes.panic_stubs
        if not is_generic_func(func)
    ]
    tables, patches = refresh_method_tables(
        registry.method_tables if changes.methods_changed else {}, generator.data, changes.tag
    )
    entry_symbols = [init_symbol]
    if changes.zeroed_variables:
        synthesized.append(_build_zeroing_function(get_zeroing_symbol(init_symbol), changes.zeroed_variables))
        entry_symbols.insert(0, synthesized[-1].symbol)

    module = generator.generate_module()
    address_taken = generator.address_taken | find_globals_in_generic_code(changes.checked)
    script_symbol = get_script_symbol(init_symbol)
    unaliased: frozenset[str] = frozenset()
    if options.level != 0:
        script_symbols = (
            script_symbol,
            get_nested_symbol(script_symbol, NESTED_PROTECTED_BODY, 1) + changes.tag,
        )
        scripts = [function for function in module.functions if function.symbol in script_symbols]
        unaliased = _mark_unaliased_globals(scripts, address_taken | registry.address_taken)
    module.functions += synthesized
    variables = (*changes.new_variables, *(retyped.flag for retyped in changes.retyped))
    module.globals += (Global(get_object_symbol(var), var.type) for var in variables)

    funcs = (body.func for body in changes.checked.bodies)
    init_and_main = (
        get_object_symbol(func) for func in funcs if func.name in ("init", "main") and not func.receiver
    )
    run_once = frozenset((*entry_symbols, script_symbol, *init_and_main))
    nested_symbols = frozenset(generator.nested_symbols)
    return CellModule(
        module, entry_symbols, run_once, nested_symbols, tables, patches, address_taken, unaliased
    )


def _mark_unaliased_globals(scripts: list[Function], address_taken: Set[str]) -> frozenset[str]:
    """Let `scripts` keep the globals outside `address_taken` in registers. Return those that they use."""
    for script in scripts:
        script.unaliased = find_unaliased_globals(script, address_taken)
    return frozenset(symbol for script in scripts for symbol in script.unaliased)


def _build_zeroing_function(symbol: str, variables: list[Var]) -> Function:
    """Return a function named `symbol` that stores the zero value in each of `variables`."""
    builder = IRBuilder(Function(symbol, Signature([], []), Origin("main.init", None, is_wrapper=True), []))
    for var in variables:
        builder.emit_store(GlobalRef(Pointer(var.type), get_object_symbol(var)), make_zero(var.type))
    builder.emit_return()
    return builder.finish_function()
