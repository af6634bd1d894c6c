"""Incremental construction of a Datum."""

import struct

from ..abi.data import Datum, Reference
from ..types.sizes import WORD


class DatumWriter:
    """Reserves space at the end and writes at any offset, so that a datum can point into its own tail."""

    def __init__(self, symbol: str, size: int = 0) -> None:
        self.symbol = symbol
        self.content = bytearray(size)
        self.references: list[Reference] = []

    def append_bytes(self, data: bytes, align: int = WORD) -> int:
        """Append `data` at a multiple of `align`, and return its offset."""
        self.content += bytes(-len(self.content) % align)
        offset = len(self.content)
        self.content += data
        return offset

    def reserve_bytes(self, size: int) -> int:
        """Append `size` zero bytes, word-aligned, and return their offset."""
        return self.append_bytes(bytes(size))

    def write_values(self, offset: int, layout: str, *values: int) -> None:
        """Write `values` at `offset`. `layout` is a format of Python's struct module."""
        struct.pack_into("<" + layout, self.content, offset, *values)

    def write_address(self, offset: int, target: str | int) -> None:
        """Write at `offset` a pointer to `target`: a symbol, or an offset in this datum."""
        symbol, addend = (target, 0) if isinstance(target, str) else (self.symbol, target)
        self.references.append(Reference(offset, symbol, addend=addend))

    def write_image_offset(self, offset: int, target: str | int) -> None:
        """Like `write_address`, but as a 4-byte offset from the image base: a NameOff, TypeOff or TextOff."""
        symbol, addend = (target, 0) if isinstance(target, str) else (self.symbol, target)
        self.references.append(Reference(offset, symbol, 4, addend))

    def reserve_slice(self, offset: int, count: int, elem_size: int) -> int:
        """Reserve an array of `count` elements, write its slice header at `offset`, and return its offset."""
        array = self.reserve_bytes(count * elem_size)
        self.write_address(offset, array)
        self.write_values(offset + WORD, "QQ", count, count)
        return array

    def build_datum(self, shared: bool = True) -> Datum:
        return Datum(
            self.symbol, len(self.content), WORD, bytes(self.content), self.references, shared=shared
        )
