"""The worklist that builds the transitive closure of the static data that a module's code refers to."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..abi import mangling
from ..abi import runtime_layout as layout
from ..abi.data import Datum, Reference
from ..ssa.ir import Const, FuncRef, Function, Global, GlobalRef, Instr, ItabRef, Op, Param, TypeRef, Value
from ..ssagen.generator import Generator
from ..types.identity import get_type_set
from ..types.info import Selection
from ..types.members import lookup_member
from ..types.model import Type
from ..types.sizes import WORD
from .datum_writer import DatumWriter
from .descriptors import (
    append_methods,
    build_descriptor,
    compute_type_hash,
    count_exported,
    get_descriptor_methods,
    get_uncommon_offset,
)
from .globals import build_global

# As the first operand of these, a FuncRef denotes the function's code and needs no func value.
_TAKES_CODE = (Op.CALL, Op.CLOSURE, Op.LOAD)


class MethodTable(NamedTuple):
    """A new array of a type's methods, with the values that must be patched into the type's descriptor."""

    symbol: str
    uncommon_offset: int
    method_count: int
    exported_count: int


class DataBuilder:
    """Builds static data on request. A symbol for which `is_provided` holds is defined by another module."""

    def __init__(self, generator: Generator, is_provided: Callable[[str], bool]) -> None:
        self.generator = generator
        self.described: dict[str, Type] = {}
        self.itabs: dict[str, tuple[Type, Type]] = {}
        self._is_provided = is_provided
        self._requested: set[str] = set()
        self._queue: list[Callable[[], Datum]] = []
        self._built: list[Datum] = []

    def add_datum(self, datum: Datum) -> str:
        """Add the finished `datum` to the output, and return its symbol."""
        self._built.append(datum)
        return datum.symbol

    def add_global(self, variable: Global) -> None:
        """Add the data of `variable` to the output, and request what its contents refer to."""
        self._built += build_global(variable, self.request_symbol)

    def request_referenced_data(self, functions: Iterable[Function]) -> None:
        """Request the descriptors, itabs and func values that `functions` use as operands."""
        for function in functions:
            for block in function.blocks:
                for instr in block.instrs:
                    for position, arg in enumerate(instr.args):
                        kind = type(arg)
                        if kind is Instr or kind is Const or kind is Param:
                            continue
                        if position or kind is not FuncRef or instr.op not in _TAKES_CODE:
                            self.request_symbol(arg)

    def build_pending(self) -> list[Datum]:
        """Build all queued data and return the output so far. This may queue functions in the generator."""
        while self._queue:
            self._built.append(self._queue.pop()())
        built, self._built = self._built, []
        return built

    def request_symbol(self, value: Value) -> str:
        """Return the symbol whose address is the constant `value`, and request its data."""
        if type(value) is GlobalRef:
            return value.symbol
        if type(value) is TypeRef:
            return self.request_descriptor(value.described)
        if type(value) is ItabRef:
            return self.request_itab(value.concrete, value.interface)
        assert type(value) is FuncRef
        return self.request_func_value(value.symbol)

    def request_descriptor(self, t: Type) -> str:
        """Return the symbol of the descriptor of `t`, and queue it if it is new."""
        symbol = mangling.get_descriptor_symbol(t)
        if self._claim_symbol(symbol):
            self.described[symbol] = t
            self._queue.append(lambda: build_descriptor(self, t, symbol))
        return symbol

    def request_itab(self, concrete: Type, interface: Type) -> str:
        """Return the symbol of the itab of `concrete` for `interface`, and queue it if it is new."""
        symbol = mangling.get_itab_symbol(concrete, interface)
        if self._claim_symbol(symbol):
            self.itabs[symbol] = concrete, interface
            self._queue.append(lambda: self._build_itab(symbol, concrete, interface))
        return symbol

    def request_func_value(self, function: str) -> str:
        """Return the symbol of the func value of `function`: a static closure with no captures."""
        symbol = mangling.get_func_value_symbol(function)
        if self._claim_symbol(symbol):
            self.add_datum(Datum(symbol, WORD, WORD, references=[Reference(0, function)], shared=True))
        return symbol

    def build_method_table(self, t: Type, symbol: str) -> MethodTable:
        """Build the method array `symbol` for `t`, whose methods changed after its descriptor was linked."""
        methods = get_descriptor_methods(t)
        writer = DatumWriter(symbol)
        append_methods(self, writer, t, methods)
        self.add_datum(writer.build_datum(shared=False))
        return MethodTable(symbol, get_uncommon_offset(t), len(methods), count_exported(methods))

    def _claim_symbol(self, symbol: str) -> bool:
        """Record a request for `symbol`. Return whether it is the first, and no other module defines it."""
        if symbol in self._requested:
            return False
        self._requested.add(symbol)
        return not self._is_provided(symbol)

    def _build_itab(self, symbol: str, concrete: Type, interface: Type) -> Datum:
        writer = DatumWriter(symbol, layout.ITAB_METHODS)
        writer.write_address(layout.ITAB_INTERFACE, self.request_descriptor(interface))
        writer.write_address(layout.ITAB_TYPE, self.request_descriptor(concrete))
        writer.write_values(layout.ITAB_HASH, "I", compute_type_hash(concrete))
        for method in get_type_set(interface).methods:
            selection = lookup_member(concrete, method.name, method.package)
            assert isinstance(selection, Selection)
            code = self.generator.request_interface_method(concrete, selection)
            writer.write_address(writer.reserve_bytes(WORD), code.symbol)
        return writer.build_datum()
