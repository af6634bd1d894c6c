"""Writes an ELF executable that is fully linked, apart from the C functions that the dynamic loader binds."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar

from .machines import Machine

_LIBRARIES = ("libc.so.6", "libm.so.6", "libpthread.so.0")
_ADDRESS = 4 << 20  # of the file's start: its headers, then the dynamic loader's tables

_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
_PROGRAM_HEADER = struct.Struct("<IIQQQQQQ")
_SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_RELOCATION = struct.Struct("<QIIq")

# Constants, named as in the ELF specification.
_ET_EXEC = 2
_PT_LOAD, _PT_DYNAMIC, _PT_INTERP, _PT_PHDR, _PT_GNU_STACK = 1, 2, 3, 6, 0x6474E551
_PF_R, _PF_RX, _PF_RW = 4, 5, 6
_DT_NEEDED, _DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_RELA, _DT_RELASZ, _DT_RELAENT = 1, 4, 5, 6, 7, 8, 9
_DT_STRSZ, _DT_SYMENT, _DT_DEBUG = 10, 11, 21
_SHT_PROGBITS, _SHT_SYMTAB, _SHT_STRTAB = 1, 2, 3
_SHF_ALLOC_EXECINSTR = 6
_GLOBAL_FUNCTION = 0x12


@dataclass(frozen=True, slots=True)
class LoadSegment:
    """The contents of one PT_LOAD segment."""

    ALIGNMENT: ClassVar[int] = 1 << 16  # the largest page size

    address: int
    content: bytes
    size: int  # the rest is zero
    is_code: bool


class _Buffer(bytearray):
    def append_bytes(self, content: bytes | bytearray, align: int = 8) -> int:
        """Append `content` at the next multiple of `align`, and return its offset."""
        self.extend(bytes(-len(self) % align))
        self.extend(content)
        return len(self) - len(content)

    def append_string(self, text: str) -> int:
        """Append `text` with a terminating NUL, and return its offset."""
        return self.append_bytes(text.encode(errors="surrogateescape") + b"\0", 1)


def write_elf(
    machine: Machine,
    entry: int,
    segments: Sequence[LoadSegment],
    c_slots: Sequence[tuple[int, str]],
    functions: Sequence[tuple[int, int, str]],
) -> bytes:
    """Return an executable that starts at `entry`. The first of `segments` is the code.

    `c_slots` has the address of each word that the dynamic loader must fill, with the C function's name.
    `functions` has the address, size and name of each function, for the symbol table.
    """
    header_count = 5 + len(segments)
    file = _Buffer(_HEADER.size + _PROGRAM_HEADER.size * header_count)

    def pack_program_header(kind: int, flags: int, start: int, size: int, align: int) -> bytes:
        """Return the program header for the `size` bytes at the offset `start` in the file."""
        return _PROGRAM_HEADER.pack(kind, flags, start, _ADDRESS + start, _ADDRESS + start, size, size, align)

    dynamic = _add_dynamic_tables(file, machine, c_slots)
    headers = [
        pack_program_header(_PT_PHDR, _PF_R, _HEADER.size, _PROGRAM_HEADER.size * header_count, 8),
        pack_program_header(
            _PT_INTERP, _PF_R, file.append_string(machine.INTERPRETER), len(machine.INTERPRETER) + 1, 1
        ),
        pack_program_header(_PT_DYNAMIC, _PF_RW, file.append_bytes(dynamic), len(dynamic), 8),
        _PROGRAM_HEADER.pack(_PT_GNU_STACK, _PF_RW, 0, 0, 0, 0, 0, 16),
        pack_program_header(_PT_LOAD, _PF_RW, 0, len(file), LoadSegment.ALIGNMENT),
    ]
    offsets = [file.append_bytes(segment.content, LoadSegment.ALIGNMENT) for segment in segments]
    for segment, offset in zip(segments, offsets, strict=True):
        layout = (
            offset,
            segment.address,
            segment.address,
            len(segment.content),
            segment.size,
            LoadSegment.ALIGNMENT,
        )
        headers.append(_PROGRAM_HEADER.pack(_PT_LOAD, _PF_RX if segment.is_code else _PF_RW, *layout))
    sections = _add_symbol_table(file, segments[0], offsets[0], functions)

    little_endian_64 = b"\x7fELF\2\1\1"
    tables = _HEADER.size, file.append_bytes(b"".join(sections))
    sizes = _HEADER.size, _PROGRAM_HEADER.size, header_count, _SECTION_HEADER.size, len(sections)
    header = _HEADER.pack(
        little_endian_64, _ET_EXEC, machine.ELF_MACHINE, 1, entry, *tables, 0, *sizes, len(sections) - 1
    )
    start = b"".join([header, *headers])
    file[: len(start)] = start
    return bytes(file)


def _add_dynamic_tables(file: _Buffer, machine: Machine, c_slots: Sequence[tuple[int, str]]) -> bytes:
    """Append to `file` the dynamic loader's tables for `c_slots`, and return the dynamic section."""
    strings, symbols, relocations = _Buffer(1), _Buffer(_SYMBOL.size), _Buffer()
    for index, (slot, name) in enumerate(c_slots, 1):
        symbols.append_bytes(_SYMBOL.pack(strings.append_string(name), _GLOBAL_FUNCTION, 0, 0, 0, 0))
        relocations.append_bytes(_RELOCATION.pack(slot, machine.ABSOLUTE, index, 0))
    count = len(c_slots) + 1
    empty_hash_table = struct.pack(f"<II{4 + 4 * count}x", 1, count)  # a hash table with one empty bucket
    entries = [(_DT_NEEDED, strings.append_string(name)) for name in _LIBRARIES]
    tables = {_DT_HASH: empty_hash_table, _DT_STRTAB: strings, _DT_SYMTAB: symbols, _DT_RELA: relocations}
    entries += [(tag, _ADDRESS + file.append_bytes(bytes(table))) for tag, table in tables.items()]
    entries += [(_DT_STRSZ, len(strings)), (_DT_SYMENT, _SYMBOL.size), (_DT_DEBUG, 0)]
    entries += [(_DT_RELASZ, len(relocations)), (_DT_RELAENT, _RELOCATION.size), (0, 0)]
    return b"".join(struct.pack("<QQ", *entry) for entry in entries)


def _add_symbol_table(
    file: _Buffer, code: LoadSegment, code_offset: int, functions: Sequence[tuple[int, int, str]]
) -> list[bytes]:
    """Append to `file` a symbol table of `functions`, for debuggers and profilers.

    Return the section headers. The last of the sections holds their names.
    """
    text_index, strings_index = 1, 3
    names = [name.encode(errors="surrogateescape") + b"\0" for _, _, name in functions]
    entries = [
        _SYMBOL.pack(name_offset, _GLOBAL_FUNCTION, 0, text_index, address, size)
        for name_offset, (address, size, _) in zip(
            accumulate(map(len, names), initial=1), functions, strict=False
        )
    ]
    strings, symbols = _Buffer(b"".join([b"\0", *names])), b"".join([bytes(_SYMBOL.size), *entries])
    text, symtab, strtab = map(strings.append_string, (".text", ".symtab", ".strtab"))
    rows = [
        (0,) * 10,
        (
            text,
            _SHT_PROGBITS,
            _SHF_ALLOC_EXECINSTR,
            code.address,
            code_offset,
            len(code.content),
            0,
            0,
            64,
            0,
        ),
        (
            symtab,
            _SHT_SYMTAB,
            0,
            0,
            file.append_bytes(symbols),
            len(symbols),
            strings_index,
            1,
            8,
            _SYMBOL.size,
        ),
        (strtab, _SHT_STRTAB, 0, 0, file.append_bytes(strings), len(strings), 0, 0, 1, 0),
    ]
    return [_SECTION_HEADER.pack(*row) for row in rows]
