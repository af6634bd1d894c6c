"""Reads the relocatable ELF files that LLVM writes: 64 bits, little-endian."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

_SYMTAB, _RELA, _NOBITS = 2, 4, 8
_WRITE, _ALLOC = 1, 2
_LOCAL, _WEAK = 0, 2
_FUNC = 2


class Section(NamedTuple):
    name: str
    kind: int
    flags: int
    content: bytes
    size: int
    link: int
    info: int
    align: int

    @property
    def is_loaded(self) -> bool:
        # Unwind tables are not needed: tracebacks follow frame pointers.
        return bool(self.flags & _ALLOC) and self.name != ".eh_frame"

    @property
    def is_writable(self) -> bool:
        return bool(self.flags & _WRITE)


class Symbol(NamedTuple):
    name: str
    section: int  # 0 where it is undefined
    value: int
    size: int
    is_local: bool
    is_weak: bool
    is_function: bool


class ElfFile:
    """The sections and the symbols of the file whose contents are `image`."""

    def __init__(self, image: bytes) -> None:
        (self.machine,) = struct.unpack_from("<H", image, 0x12)
        (table,) = struct.unpack_from("<Q", image, 0x28)
        count, names_index = struct.unpack_from("<HH", image, 0x3C)
        headers = list(struct.iter_unpack("<IIQQQQIIQQ", image[table : table + 64 * count]))
        names = headers[names_index][4]
        self.sections = [
            Section(
                _read_string(image, names + name),
                kind,
                flags,
                bytes(size) if kind == _NOBITS else image[offset : offset + size],
                size,
                link,
                info,
                align or 1,
            )
            for name, kind, flags, _, offset, size, link, info, align, _ in headers
        ]
        self.symbols = [
            Symbol(
                _read_string(self.sections[section.link].content, name),
                index,
                value,
                size,
                info >> 4 == _LOCAL,
                info >> 4 == _WEAK,
                info & 15 == _FUNC,
            )
            for section in self.sections
            if section.kind == _SYMTAB
            for name, info, _, index, value, size in struct.iter_unpack("<IBBHQQ", section.content)
        ]

    def iter_relocations(self, section_index: int) -> Iterator[tuple[int, int, int, int]]:
        """Yield the offset, kind, symbol index and addend of each relocation in section `section_index`."""
        for section in self.sections:
            if section.kind == _RELA and section.info == section_index:
                yield from struct.iter_unpack("<QIIq", section.content)


def _read_string(table: bytes, start: int) -> str:
    """Return the NUL-terminated string at `start` in `table`."""
    return table[start : table.index(0, start)].decode(errors="surrogateescape")
