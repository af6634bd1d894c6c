"""The calling convention: the platform's C convention, applied to the scalar *leaves* of Go values.

- Each argument is flattened into its leaves. A memory value is one leaf: its address. That may be the
  caller's own variable, so the callee only reads it, and copies it before writing to any memory.
- Results are flattened too, and are returned in registers if they fit. Otherwise the caller passes, before
  the arguments, the address of a struct with a field for each result.
- A func value points to a closure, whose first word is the code's address. The closure is passed in C's
  static chain register, so a plain function needs no adapter to be a func value.
- A boolean is passed as a byte.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from ..types.model import Basic, Kind, Slice, Type
from ..types.sizes import WORD, compute_offsets, get_type_size
from .representation import get_component_types, is_memory_type

INTEGER_RESULT_REGISTERS = 3
FLOAT_RESULT_REGISTERS = 2

type Scalar = Literal["i1", "i8", "i16", "i32", "i64", "float", "double", "ptr"]
FLOATS = ("float", "double")

_BASIC_SCALARS: dict[Kind, Scalar] = {
    Kind.BOOL: "i1",
    Kind.INT: "i64",
    Kind.INT8: "i8",
    Kind.INT16: "i16",
    Kind.INT32: "i32",
    Kind.INT64: "i64",
    Kind.UINT: "i64",
    Kind.UINT8: "i8",
    Kind.UINT16: "i16",
    Kind.UINT32: "i32",
    Kind.UINT64: "i64",
    Kind.UINTPTR: "i64",
    Kind.FLOAT32: "float",
    Kind.FLOAT64: "double",
    Kind.UNSAFE_POINTER: "ptr",
}


class Leaf(NamedTuple):
    """One scalar of a flattened value."""

    scalar: Scalar
    offset: int  # in bytes, from the start of the value in memory
    is_length: bool = False  # the length or capacity of a string or slice
    memory_type: Type | None = None  # the leaf is the address of a value of this type


@dataclass(frozen=True, slots=True)
class FlatLayout:
    """The leaves of a type, in order."""

    leaves: tuple[Leaf, ...]
    starts: tuple[int, ...] = ()  # component i has the leaves from starts[i] up to starts[i + 1]

    @property
    def fits_result_registers(self) -> bool:
        floats = sum(leaf.scalar in FLOATS for leaf in self.leaves)
        return (
            floats <= FLOAT_RESULT_REGISTERS
            and len(self.leaves) - floats <= INTEGER_RESULT_REGISTERS
            and not any(leaf.memory_type for leaf in self.leaves)
        )


class Flattener(dict[Type, FlatLayout]):
    """A cache of flattened types: `flattener[t]` computes the `FlatLayout` of `t` on first use."""

    def __missing__(self, t: Type) -> FlatLayout:
        under = t.underlying
        flat = self[t] = self._flatten_type(t) if under is t else self[under]
        return flat

    def _flatten_type(self, t: Type) -> FlatLayout:
        if is_memory_type(t):
            return FlatLayout((Leaf("ptr", 0, memory_type=t),))
        parts = get_component_types(t)
        if parts is None:
            return FlatLayout((Leaf(_BASIC_SCALARS[t.kind] if type(t) is Basic else "ptr", 0),))
        has_lengths = type(t) is Slice or (type(t) is Basic and t.kind is Kind.STRING)
        leaves = tuple(
            Leaf(
                leaf.scalar,
                offset + leaf.offset,
                leaf.is_length or (has_lengths and offset > 0),
                leaf.memory_type,
            )
            for part, offset in zip(parts, compute_offsets(parts), strict=True)
            for leaf in self[part].leaves
        )
        return FlatLayout(leaves, (0, *accumulate(len(self[part].leaves) for part in parts)))


def compute_struct_size(fields: list[Type]) -> int:
    """Return the size in bytes of a struct of `fields`, rounded up to whole words."""
    if not fields:
        return 0
    end = compute_offsets(fields)[-1] + get_type_size(fields[-1])
    return end + -end % WORD
