"""Finds the notebook's globals that no pointer refers to, which the `globals` pass keeps in registers.

That is sound for a cell's statements only: a function may be called after a later cell has taken an address.
If the cell is run again after that, it is compiled again.
"""

from collections.abc import Set

from ...abi.mangling import get_object_symbol, is_generated_name, is_in_package
from ...check.init_order import collect_referenced_objects
from ...passes.analysis.addresses import get_base_address
from ...ssa.ir import Function, GlobalRef, Module, Op
from ...types.info import CheckedPackage
from ...types.model import Var
from ..semantic.declarations import is_generic_func
from .nested_symbols import iter_operands

# These use their first operand as an address, without letting it escape.
_NON_CAPTURING_OPS = frozenset({Op.LOAD, Op.STORE, Op.FIELD, Op.INDEX})


def find_address_taken_globals(module: Module) -> set[str]:
    """Return the globals that `module` uses otherwise than by loading or storing them or their parts."""
    in_data = (value for datum in module.globals for _, value in datum.contents)
    return {value.symbol for value in in_data if type(value) is GlobalRef} | {
        base.symbol
        for function in module.functions
        for block in function.blocks
        for instr in block.instrs
        for arg in (instr.args[1:] if instr.op in _NON_CAPTURING_OPS else instr.args)
        if type(base := get_base_address(arg)) is GlobalRef
    }


def find_globals_in_generic_code(checked: CheckedPackage) -> set[str]:
    """Return the globals that the generic functions of `checked` use.

    They count as address-taken, since an instance may be generated after the statements have been compiled.
    """
    used = (
        obj
        for body in checked.bodies
        if is_generic_func(body.func)
        for obj in collect_referenced_objects(body.info)
    )
    return {get_object_symbol(obj) for obj in used if isinstance(obj, Var) and obj.is_global}


def find_unaliased_globals(script: Function, address_taken: Set[str]) -> frozenset[str]:
    """Return the notebook's variables that `script` uses, and that are not in `address_taken`."""
    symbols = {arg.symbol for arg in iter_operands(script) if type(arg) is GlobalRef} - address_taken
    return frozenset(
        symbol for symbol in symbols if is_in_package(symbol, "main") and not is_generated_name(symbol)
    )
