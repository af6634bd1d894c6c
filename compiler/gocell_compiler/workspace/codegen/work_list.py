"""The functions to compile into one object."""

from collections import defaultdict
from dataclasses import replace

from ...ssa.clone import clone_function
from ...ssa.ir import Function, Module
from ..options import CellOptions
from .registry import FunctionRecords, FunctionRegistry, make_function_record


class WorkList:
    """Holds unoptimized SSA for the passes to consume, and the records that will replace the registry's."""

    def __init__(self, registry: FunctionRegistry) -> None:
        self.modules: dict[CellOptions, Module] = defaultdict(Module)  # by codegen options
        self.records: FunctionRecords = {}
        self.overridden_options: dict[str, CellOptions] = {}  # see FunctionRegistry
        self._registry = registry

    def add_new_function(
        self, function: Function, options: CellOptions, is_nested: bool = False, is_single_use: bool = False
    ) -> None:
        """Add the freshly generated `function`. Its SSA is saved for recompilation unless `is_single_use`."""
        self.records[function.symbol] = make_function_record(function, options, is_nested, is_single_use)
        self.modules[options].functions.append(function)

    def add_earlier_function(self, symbol: str, options: CellOptions) -> None:
        """Add a copy of the saved SSA of the registered function `symbol`."""
        record = self._registry.by_symbol[symbol]
        assert record.saved_ssa
        self.records[symbol] = replace(record, codegen_options=options)
        self.modules[options].functions.append(clone_function(record.saved_ssa))

    def list_functions(self) -> list[Function]:
        return [function for module in self.modules.values() for function in module.functions]

    def collect_references(self) -> dict[str, list[str]]:
        """Return the referenced symbols of each function in `records`."""
        return {
            symbol: record.referenced_symbols if record else self._registry.get_references(symbol)
            for symbol, record in self.records.items()
        }
