"""Decides which earlier functions to compile along with a cell, and the options of each function.

An earlier function is recompiled if its code depends on a function that is replaced, or if its options
change. A cell's options apply to every notebook function that it reaches, and stay with that function. Those
of a transient cell apply only until a cell that does not reach the function is compiled.
"""

from collections.abc import Collection
from dataclasses import replace

from ...abi.mangling import get_object_symbol, is_in_holder
from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, Instr, Op
from ...support.graphs import find_reachable
from ..options import DEFAULT_OPTIONS, CellOptions
from ..request import CompileRequest
from ..semantic.changes import ChangeSet
from .cell_module import CellModule
from .registry import FunctionRegistry, find_referenced_symbols
from .work_list import WorkList


def build_work_list(
    request: CompileRequest, changes: ChangeSet, cell: CellModule, registry: FunctionRegistry
) -> WorkList:
    """Return the functions of `cell`, and the earlier functions that must be recompiled with them."""
    cell_options, earlier = request.options.codegen_options, registry.by_symbol
    reached: Collection[str] = ()
    if cell_options != DEFAULT_OPTIONS or request.compiles_all_reached:
        reached = _find_reached_symbols(request, changes, cell, registry)
    work = WorkList(registry)

    def select_options(function: Function) -> CellOptions:
        """Return the options for `function`, declared outside the cell, and record any override."""
        own_options = _get_own_options(function, registry)
        if function.symbol not in reached:
            return own_options
        if changes.is_transient and own_options != cell_options:
            work.overridden_options[function.symbol] = own_options
        return cell_options

    work.modules[cell_options].globals = cell.module.globals
    for function in cell.module.functions:
        options = cell_options if function.origin.file is changes.cell.source else select_options(function)
        is_nested = function.symbol in cell.nested_symbols
        work.add_new_function(function, options, is_nested, _is_single_use(function.symbol, cell))

    if changes.is_transient:
        overrides = registry.overridden_options.items()
        work.overridden_options |= {symbol: options for symbol, options in overrides if symbol in reached}
    if request.compiles_all_reached:
        outdated = [symbol for symbol in reached if symbol in earlier]
    else:
        outdated = _find_outdated_symbols(work.records, reached, cell_options, registry)
    for symbol in outdated:
        if symbol in work.records:
            continue
        record = earlier[symbol]
        if record.saved_ssa is None:
            work.records[symbol] = None
        elif registry.can_recompile(record.saved_ssa):
            work.add_earlier_function(symbol, select_options(record.saved_ssa))
        else:  # It keeps its machine code, but callers must not inline it any more.
            work.records[symbol] = replace(record, summary=None)
    return work


def _find_outdated_symbols(
    generated: Collection[str], reached: Collection[str], options: CellOptions, registry: FunctionRegistry
) -> list[str]:
    """Return the earlier functions that are `generated` again or change options, and their dependents."""
    earlier = registry.by_symbol
    symbols = [symbol for symbol in generated if symbol in earlier]
    symbols += (each for each in reached if each in earlier and earlier[each].codegen_options != options)
    symbols += (each for each in registry.overridden_options if each in earlier and each not in reached)
    return registry.find_transitive_dependents(symbols)


def _get_own_options(function: Function, registry: FunctionRegistry) -> CellOptions:
    """Return the options that `function` was last given by an ordinary cell, perhaps under another symbol."""
    if record := registry.by_symbol.get(function.symbol):
        return registry.overridden_options.get(function.symbol, record.codegen_options)
    return registry.get_codegen_options(function.origin.name) or DEFAULT_OPTIONS


def _find_reached_symbols(
    request: CompileRequest, changes: ChangeSet, cell: CellModule, registry: FunctionRegistry
) -> dict[str, None]:
    """Return the symbols that the cell's own functions lead to, nearest first."""
    new = {function.symbol: function for function in cell.module.functions}

    def get_references(symbol: str) -> list[str]:
        return find_referenced_symbols(new[symbol]) if symbol in new else registry.get_references(symbol)

    own = (symbol for symbol, function in new.items() if function.origin.file is changes.cell.source)
    roots = [*sorted(cell.run_once), *own, *map(get_object_symbol, changes.named_functions)]
    reached = find_reachable(roots, get_references)
    if request.compiles_all_reached:
        functions = filter(None, (new.get(symbol) or registry.get_saved_ssa(symbol) for symbol in reached))
        if any(_is_indirect_call(instr) for function in functions for instr in instructions(function)):
            # A variable may already hold any of the notebook's methods and func values.
            reached = find_reachable([*reached, *registry.method_tables, *registry.escaping], get_references)
    return dict.fromkeys(reached)


def _is_single_use(symbol: str, cell: CellModule) -> bool:
    """Return whether no call of `symbol` can begin after this cell, unless the cell is run again."""
    is_holder = is_in_holder(symbol) and symbol not in cell.nested_symbols
    return is_holder or (symbol in cell.run_once and not symbol.startswith("main.main"))


def _is_indirect_call(instr: Instr) -> bool:
    return instr.op is Op.INVOKE or (instr.op is Op.CALL and type(instr.args[0]) is not FuncRef)
