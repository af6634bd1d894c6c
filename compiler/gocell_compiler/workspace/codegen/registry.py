"""The notebook's compiled functions, and the dependencies between their machine code.

A function that is redeclared with the same signature keeps its symbol. Its callers are not type-checked
again, only optimized again from their saved SSA. So are closures, whose source may have been a statement, or
a function that has been replaced since.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from ...abi.mangling import DESCRIPTOR_PREFIX, format_tag, get_object_symbol
from ...passes.summary import Summary
from ...ssa.clone import clone_function
from ...ssa.ir import Function, ItabRef, TypeRef
from ...ssagen.functions import get_traceback_name
from ...support.graphs import find_reachable
from ...types.formatting import get_type_key
from ...types.members import compute_method_set
from ...types.model import Func
from ...types.relations import implements_interface
from ..options import CellOptions
from ..semantic.declarations import get_object_key, get_receiver_type
from .method_dispatch import DispatchRecords, Instance
from .method_tables import MethodTable, may_gain_methods
from .nested_symbols import collect_function_symbols, iter_operands
from .optimization_levels import is_notebook_code
lazy from ...interp.engine import Interpreter


@dataclass(slots=True)
class CompiledFunction:
    """What is needed to compile a function again, and to know when to."""

    saved_ssa: Function | None  # unoptimized. None if no call can begin, unless its cell is run again.
    codegen_options: CellOptions
    is_nested: bool  # see nested_symbols
    referenced_symbols: list[str]  # see find_referenced_symbols
    code_dependencies: list[str] = field(default_factory=list)  # those that it calls directly or has inlined
    summary: Summary | None = None


type FunctionRecords = dict[str, CompiledFunction | None]  # by symbol; None unregisters the function


@dataclass(frozen=True, slots=True)
class RegistryUpdate:
    """What linking one object changes. Each field extends the `FunctionRegistry` field of its name."""

    functions: FunctionRecords
    defined: list[str]
    escaping: list[str]
    address_taken: set[str]
    literal_symbols: Mapping[Hashable, str]
    instances: dict[str, Instance]  # by symbol
    method_tables: dict[str, MethodTable]
    dispatch: DispatchRecords
    # These two replace the registry's.
    broken_generics: dict[Hashable, str]
    overridden_options: dict[str, CellOptions]


class FunctionRegistry:
    """Describes all the code that the notebook has linked. It is the JIT's `FunctionIndex`."""

    def __init__(self) -> None:
        self.by_symbol: dict[str, CompiledFunction] = {}
        self.defined: set[str] = set()  # every symbol that a cell's object defines, data too
        self.escaping: dict[str, None] = {}  # the functions that func values may refer to
        self.address_taken: set[str] = set()  # the globals that a pointer may refer to
        self.literal_symbols: dict[Hashable, str] = {}  # see tag_nested_symbols
        self.instances: dict[Hashable, dict[str, Instance]] = defaultdict(dict)  # by generic key, then symbol
        self.method_tables: dict[str, MethodTable] = {}  # of the notebook's types, by descriptor
        self.dispatch = DispatchRecords()
        self.broken_generics: dict[Hashable, str] = {}  # their instances' panic message, by generic key
        # The own options of the functions that are compiled with a transient cell's options at present.
        self.overridden_options: dict[str, CellOptions] = {}
        self.version = 0  # counts the updates
        self._options_by_name: dict[str, CellOptions] = {}  # a name outlasts a change of signature and symbol
        self._dependents: dict[str, dict[str, None]] = defaultdict(dict)  # the inverse of code_dependencies
        self._tag_numbers = count(1)

    @cached_property
    def interpreter(self) -> Interpreter:
        """Holds the functions that were compiled with `engine="interp"`. Few notebooks need it."""
        return Interpreter()

    @property
    def uses_interpreter(self) -> bool:
        return "interpreter" in vars(self)

    def allocate_tag(self, source_name: str = "") -> str:
        """Return a new suffix that makes the symbols of one compilation unique."""
        return format_tag(next(self._tag_numbers), source_name)

    # Queries

    def get_references(self, symbol: str) -> list[str]:
        """Return the symbols through which the function or type descriptor `symbol` leads to functions."""
        if table := self.method_tables.get(symbol):
            return table.symbols
        record = self.by_symbol.get(symbol)
        return record.referenced_symbols + record.code_dependencies if record else []

    def get_saved_ssa(self, symbol: str) -> Function | None:
        record = self.by_symbol.get(symbol)
        return record.saved_ssa if record else None

    def is_inlinable(self, symbol: str) -> bool:
        record = self.by_symbol.get(symbol)
        return bool(record and record.summary and record.summary.body)

    def can_recompile(self, function: Function) -> bool:
        """Return whether each type that `function` converts to an interface still implements it.

        If not, its itabs cannot be built again, so it keeps the machine code that it has.
        """
        itabs = (value for value in iter_operands(function) if type(value) is ItabRef)
        return all(implements_interface(itab.concrete, itab.interface) for itab in itabs)

    def get_codegen_options(self, name: str) -> CellOptions | None:
        """Return the options of the function with the traceback name `name`, or None if it has no code."""
        return self._options_by_name.get(name)

    def has_codegen_options(self, func: Func, options: CellOptions) -> bool:
        """Return whether all the code of `func` has `options`. A generic function may have no code."""
        return self.get_codegen_options(get_traceback_name(func)) in (None, options)

    def find_transitive_dependents(self, symbols: Iterable[str]) -> list[str]:
        """Return `symbols` and their transitive callers, since a direct call binds to one version."""
        return find_reachable(symbols, lambda symbol: self._dependents.get(symbol, ()))

    # Updates

    def apply_update(self, update: RegistryUpdate) -> None:
        """Record that the object which `update` describes has been linked."""
        self.version += 1
        self.defined.update(update.defined)
        self.escaping.update(dict.fromkeys(update.escaping))
        self.address_taken |= update.address_taken
        self.literal_symbols |= update.literal_symbols
        for symbol, instance in update.instances.items():
            self.instances[compute_generic_key(instance[0])][symbol] = instance
        self.method_tables |= update.method_tables
        self.dispatch.merge_records(update.dispatch)
        self.broken_generics, self.overridden_options = update.broken_generics, update.overridden_options
        self._replace_functions(update.functions)

    def add_code_dependencies(self, symbol: str, callees: list[str]) -> None:
        """Have `symbol` recompiled whenever one of `callees` is."""
        record = self.by_symbol[symbol]
        self._set_record(symbol, replace(record, code_dependencies=record.code_dependencies + callees))

    def _replace_functions(self, records: FunctionRecords) -> None:
        """Register `records`, remember their options by name, and drop the closures that become dead."""
        replaced = (self.by_symbol[symbol] for symbol in records if symbol in self.by_symbol)
        dead_parents = [record for record in replaced if not record.is_nested]
        dead_parents += (record for record in records.values() if record and not record.saved_ssa)
        live_symbols: set[str] = set()
        for symbol, record in records.items():
            self._set_record(symbol, record)
            if not (record and record.saved_ssa):
                continue
            if is_notebook_code(record.saved_ssa):
                options = self.overridden_options.get(symbol, record.codegen_options)
                self._options_by_name[record.saved_ssa.origin.name] = options
            if not record.is_nested:
                live_symbols.update(record.referenced_symbols)
        self._discard_dead_closures(dead_parents, live_symbols)

    def _discard_dead_closures(self, parents: Iterable[CompiledFunction], live_symbols: set[str]) -> None:
        """Drop the saved SSA of the functions nested in `parents`, unless they escape or are live.

        Otherwise each edit of a function would leave more closures to recompile when their callees change.
        """
        for parent in parents:
            for symbol in parent.referenced_symbols:
                child = self.by_symbol.get(symbol)
                if child and child.is_nested and symbol not in live_symbols and symbol not in self.escaping:
                    child.saved_ssa = None
                    self._discard_dead_closures([child], live_symbols)

    def _set_record(self, symbol: str, record: CompiledFunction | None) -> None:
        """Replace or remove the record of `symbol`, and its edges in the dependents graph."""
        if old := self.by_symbol.pop(symbol, None):
            for callee in old.code_dependencies:
                self._dependents[callee].pop(symbol, None)
        if record:
            self.by_symbol[symbol] = record
            for callee in record.code_dependencies:
                self._dependents[callee][symbol] = None


def make_function_record(
    function: Function, options: CellOptions, is_nested: bool, is_single_use: bool = False
) -> CompiledFunction:
    """Return the record of the unoptimized `function`, with a copy of its SSA unless `is_single_use`."""
    saved_ssa = None if is_single_use else clone_function(function)
    return CompiledFunction(saved_ssa, options, is_nested, find_referenced_symbols(function))


def find_referenced_symbols(function: Function) -> list[str]:
    """Return the symbols through which `function` may lead to other functions.

    Those are its callees and func values, and the descriptors and methods of the notebook types that it uses
    at run time, as in a conversion to an interface.
    """
    values = list(iter_operands(function))
    types = [value.concrete for value in values if type(value) is ItabRef]
    types += (value.described for value in values if type(value) is TypeRef)
    symbols = collect_function_symbols(values)
    for key, t in {get_type_key(t): t for t in types if may_gain_methods(t)}.items():
        methods = (selection.obj for selection in compute_method_set(t))
        symbols += [
            DESCRIPTOR_PREFIX + key,
            *(get_object_symbol(func) for func in methods if isinstance(func, Func)),
        ]
    return symbols


def compute_generic_key(func: Func) -> Hashable:
    """Return a key that a generic function shares with its instances, and with a redeclaration of it that
    takes over their symbols."""
    receiver = get_receiver_type(func)
    return get_object_key(func), func.version, receiver.obj.version if receiver else ""
