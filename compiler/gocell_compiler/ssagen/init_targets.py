"""Initialization targets: the zeroed memory that a composite literal is written to.

The two kinds have one interface, so `literals` can generate either code or data.

    MemoryTarget    &T{1, f()}    p = alloc T {heap}; store &p.a, 1; store &p.b, f()
    StaticTarget    &T{1, f()}    data1 = {1, 0} in the object file; store &data1.b, f()
"""

from dataclasses import dataclass

from ..abi.representation import get_component_types
from ..ssa.ir import Global, GlobalRef, Instr, Op, Param, Storage, Value
from ..types.model import Pointer, Struct, Type
from ..types.sizes import compute_field_offsets, compute_offsets, get_type_size
from ..types.universe import UINT8
from .builder import make_int
from .function_builder import FunctionBuilder


@dataclass(slots=True)
class MemoryTarget:
    """Memory at the run-time `address`, initialized by stores."""

    builder: FunctionBuilder
    address: Value

    def select_field(self, struct: Struct, index: int) -> MemoryTarget:
        return MemoryTarget(self.builder, self.builder.emit_field(self.address, struct, index))

    def select_element(self, elem: Type, index: int) -> MemoryTarget:
        return MemoryTarget(self.builder, self.builder.emit_index(self.address, elem, make_int(index)))

    def store_value(self, x: Value) -> None:
        self.builder.emit_store(self.address, x)


@dataclass(slots=True)
class StaticTarget:
    """The part of the global `datum` at `offset`. Constants become its contents; other values are stored."""

    builder: FunctionBuilder
    datum: Global
    offset: int = 0

    @property
    def address(self) -> Value:
        start = GlobalRef(Pointer(self.datum.type), self.datum.symbol)
        return self.builder.emit_index(start, UINT8, make_int(self.offset)) if self.offset else start

    def select_field(self, struct: Struct, index: int) -> StaticTarget:
        return StaticTarget(self.builder, self.datum, self.offset + compute_field_offsets(struct)[index])

    def select_element(self, elem: Type, index: int) -> StaticTarget:
        return StaticTarget(self.builder, self.datum, self.offset + get_type_size(elem) * index)

    def store_value(self, x: Value) -> None:
        constants = _flatten_constant(x, self.offset)
        if constants is None:
            self.builder.emit_store(self.address, x)
        else:
            self.datum.contents += constants


type InitTarget = MemoryTarget | StaticTarget


def _flatten_constant(x: Value, offset: int) -> list[tuple[int, Value]] | None:
    """Return the scalar constants of `x` with their offsets from `offset`, or None if `x` is not constant."""
    if not isinstance(x, Instr | Param):
        return [(offset, x)]
    if isinstance(x, Param) or x.op is not Op.PACK:
        return None
    found = []
    for part, part_offset in zip(x.args, compute_offsets(get_component_types(x.type) or ()), strict=True):
        constants = _flatten_constant(part, offset + part_offset)
        if constants is None:
            return None
        found += constants
    return found


def allocate_target(builder: FunctionBuilder, t: Type) -> InitTarget:
    """Return a new zeroed `t`: static data in code that runs once, and otherwise a heap variable."""
    if builder.runs_once and get_type_size(t):
        return StaticTarget(builder, builder.create_global(t))
    return MemoryTarget(builder, builder.emit_alloc(t, Storage.HEAP))


def create_constant_data(builder: FunctionBuilder, x: Value, t: Type) -> Value | None:
    """Return the address of a static copy of `x`, which must not be written to, or None if `x` varies."""
    if _flatten_constant(x, 0) is None:
        return None
    target = StaticTarget(builder, builder.create_global(t))
    target.store_value(x)
    return target.address
