"""The representation of Go values in Python, and their encoding in the worker's memory.

A boolean is a bool, an integer an int in its type's range, a float a float, and any pointer an address.
An aggregate is a tuple of its components. A memory value is its bytes.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from ..abi.representation import get_component_types, is_memory_type
from ..types.model import Type
from ..types.predicates import is_boolean, is_float, is_integer, is_unsigned
from ..types.sizes import compute_offsets, get_type_size

_SIGNED_FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}


class Codec(NamedTuple):
    """Converts between a Python value and its `size` bytes in Go's memory layout."""

    size: int
    decode: Callable[[bytes | bytearray, int], Any]  # at an offset
    encode: Callable[[bytearray, int, Any], None]


def build_codec(t: Type) -> Codec:
    """Return the codec for values of type `t`."""
    parts = None if is_memory_type(t) else get_component_types(t)
    if parts is None:
        scalar = struct.Struct("<" + _get_struct_format(t))
        return Codec(
            scalar.size, lambda buffer, start: scalar.unpack_from(buffer, start)[0], scalar.pack_into
        )
    fields = list(zip(compute_offsets(parts), map(build_codec, parts), strict=True))

    def decode_aggregate(buffer: bytes | bytearray, start: int) -> tuple[Any, ...]:
        return tuple(codec.decode(buffer, start + offset) for offset, codec in fields)

    def encode_aggregate(buffer: bytearray, start: int, value: tuple[Any, ...]) -> None:
        for (offset, codec), part in zip(fields, value, strict=True):
            codec.encode(buffer, start + offset, part)

    return Codec(
        max((offset + codec.size for offset, codec in fields), default=0), decode_aggregate, encode_aggregate
    )


def _get_struct_format(t: Type) -> str:
    """Return the `struct` format of `t`, which is a scalar or a memory type."""
    size = get_type_size(t)
    if is_memory_type(t):
        return f"{size}s"
    if is_boolean(t):
        return "?"
    if is_float(t):
        return "f" if size == 4 else "d"
    return _SIGNED_FORMATS[size] if is_integer(t) and not is_unsigned(t) else _SIGNED_FORMATS[size].upper()
