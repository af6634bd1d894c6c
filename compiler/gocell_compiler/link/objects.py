"""Builds one `LinkObject` from a module's machine code and data.

All the work that does not depend on the load address is done here, once, and cached.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence

from ..abi.data import Datum
from ..abi.mangling import DESCRIPTOR_PREFIX, PINNED_PREFIX
from .elf import ElfFile
from .format import (
    ADDRESS,
    DATA,
    DEBUG_SECTIONS,
    DESCRIPTORS,
    IMAGE_OFFSET,
    OWN,
    ROOTS,
    SEGMENT_NAMES,
    SHARED,
    TEXT,
    DebugUnit,
    LinkError,
    LinkObject,
)
from .machines import get_machine

type SectionAddress = tuple[int, int]  # a segment, and an offset in it

# The ways in which a relocation uses a symbol.
_DIRECT, _ENTRY, _SLOT = range(3)


def build_object(
    name: str,
    elfs: Sequence[bytes],
    data: Sequence[Datum],
    replaceable: bool = False,
    provisional: bool = False,
) -> LinkObject:
    """Join the relocatable ELF files `elfs` and `data` into an object. `LinkObject` explains the flags."""
    builder = _ObjectBuilder(replaceable, provisional)
    files = [ElfFile(elf) for elf in elfs]
    layouts = [builder.lay_out_sections(file) for file in files]
    for file, section_addresses in zip(files, layouts, strict=True):
        builder.relocate_sections(file, section_addresses)
    builder.add_data(data)
    return builder.finish_object(name)


class _Segment:
    def __init__(self) -> None:
        self.content = bytearray()
        self.size = 0
        self.align = 16

    def append_bytes(self, content: bytes, size: int, align: int) -> int:
        """Append `size` bytes that start with `content`, aligned to `align`, and return their offset."""
        offset = self.size + -self.size % align
        if content:
            self.content += bytes(offset - len(self.content))
            self.content += content
        self.size = offset + size
        self.align = max(self.align, align)
        return offset


class _ObjectBuilder:
    """Accumulates the segments, definitions, imports and relocations of one object."""

    def __init__(self, replaceable: bool, provisional: bool) -> None:
        self.replaceable, self.provisional = replaceable, provisional
        self.address_use = _ENTRY if replaceable else _DIRECT
        self.segments = [_Segment() for _ in SEGMENT_NAMES]
        self.definitions: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)  # by segment and group
        self.code_offsets: dict[str, int] = {}  # the offset of each symbol in TEXT
        self.targets: dict[tuple[str, int], int] = {}  # by symbol and use
        self.relocations: dict[tuple[int, int], list[int]] = defaultdict(list)  # by segment and kind
        self.debug_units: list[DebugUnit] = []

    def get_target_index(self, symbol: str, use: int) -> int:
        """Return the index by which relocations refer to `symbol` with this `use`, importing it if new."""
        return self.targets.setdefault((symbol, use), len(self.segments) + len(self.targets))

    def lay_out_sections(self, file: ElfFile) -> dict[int, SectionAddress]:
        """Copy the loaded sections of `file` into segments, define its symbols, and return the layout."""
        text = self.segments[TEXT]
        start = text.append_bytes(b"", 0, 64)
        section_addresses: dict[int, SectionAddress] = {}
        for index, section in enumerate(file.sections):
            if section.is_loaded:
                segment = DATA if section.is_writable else TEXT
                section_addresses[index] = (
                    segment,
                    self.segments[segment].append_bytes(section.content, section.size, section.align),
                )
        for symbol in file.symbols:
            if not symbol.is_local and symbol.section in section_addresses:
                segment, offset = section_addresses[symbol.section]
                self.definitions[segment, SHARED if symbol.is_weak else OWN][symbol.name] = (
                    offset + symbol.value
                )
                if segment == TEXT:
                    self.code_offsets[symbol.name] = offset + symbol.value
        self.debug_units.append((start, text.size, _relocate_debug_sections(file, section_addresses, start)))
        return section_addresses

    def relocate_sections(self, file: ElfFile, section_addresses: dict[int, SectionAddress]) -> None:
        """Apply the relative relocations of `file` that stay inside a segment, and record the rest."""
        machine = get_machine(file.machine)
        for index, (segment, start) in section_addresses.items():
            resolved: dict[int, list[tuple[int, int]]] = defaultdict(list)
            for offset, elf_kind, symbol_index, addend in file.iter_relocations(index):
                kind = machine.KINDS.get(elf_kind)
                symbol = file.symbols[symbol_index]
                if kind is None or (symbol.is_local and elf_kind in machine.GOT_RELOCATIONS):
                    raise LinkError(f"unsupported relocation {elf_kind} in {file.sections[index].name}")
                name = symbol.name.removeprefix(PINNED_PREFIX)
                use = _DIRECT if elf_kind in machine.CALLS or name != symbol.name else self.address_use
                if elf_kind in machine.GOT_RELOCATIONS:
                    target = self.get_target_index(name, _SLOT)
                elif symbol.is_local:
                    target, section_start = section_addresses[symbol.section]
                    addend += section_start + symbol.value
                elif use == _DIRECT and name in self.code_offsets and not self.provisional:
                    # Also for weak symbols: the caller was optimized against this copy.
                    target = TEXT
                    addend += self.code_offsets[name]
                else:
                    target = self.get_target_index(name, use)
                if target == segment and elf_kind in machine.RELATIVE:
                    resolved[kind].append((offset, addend))
                else:
                    self.relocations[segment, kind] += start + offset, target, addend
            for kind, sites in resolved.items():
                machine.apply_relocations(self.segments[segment].content, kind, start, sites)

    def add_data(self, data: Sequence[Datum]) -> None:
        """Lay out and define each of `data`, and record a relocation for each of its references."""
        # Data that end in many zeros come last, where the zeros need not be stored.
        for datum in sorted(data, key=lambda datum: datum.size - len(datum.content) > 256):
            segment = ROOTS if datum.scanned else DATA
            start = self.segments[segment].append_bytes(datum.content, datum.size or 1, datum.align)
            group = SHARED if datum.shared else OWN
            if datum.symbol.startswith(DESCRIPTOR_PREFIX):
                group = DESCRIPTORS
            self.definitions[segment, group][datum.symbol] = start
            for offset, symbol, width, addend in datum.references:
                relocations = self.relocations[segment, ADDRESS if width == 8 else IMAGE_OFFSET]
                if symbol == datum.symbol:
                    relocations += start + offset, segment, start + addend
                else:
                    relocations += start + offset, self.get_target_index(symbol, self.address_use), addend

    def finish_object(self, name: str) -> LinkObject:
        """Return the object, named `name`, with its tables in columns."""

        def pack_column(rows: list[int], index: int) -> bytes:
            """Return field `index` of each (offset, target, addend) in the flat list `rows`, as int64s."""
            return array("q", rows[index::3]).tobytes()

        return LinkObject(
            name=name,
            replaceable=self.replaceable,
            segments=[(bytes(segment.content), segment.size, segment.align) for segment in self.segments],
            definitions=[
                (segment, group, list(offsets), list(offsets.values()))
                for (segment, group), offsets in self.definitions.items()
            ],
            imports=[symbol for symbol, _ in self.targets],
            entry_targets=[target for (_, use), target in self.targets.items() if use == _ENTRY],
            slot_targets=[target for (_, use), target in self.targets.items() if use == _SLOT],
            relocations=[
                (segment, kind, pack_column(rows, 0), pack_column(rows, 1), pack_column(rows, 2))
                for (segment, kind), rows in self.relocations.items()
            ],
            debug_units=self.debug_units,
            provisional=self.provisional,
        )


def _relocate_debug_sections(
    file: ElfFile, section_addresses: dict[int, SectionAddress], code_start: int
) -> list[bytes]:
    """Return the DWARF sections of `file` with addresses relative to `code_start`, so they load unchanged."""
    sections = dict.fromkeys(DEBUG_SECTIONS, b"")
    widths = get_machine(file.machine).DEBUG_WIDTHS
    values = [
        symbol.value
        + (section_addresses[symbol.section][1] - code_start if symbol.section in section_addresses else 0)
        for symbol in file.symbols
    ]
    for index, section in enumerate(file.sections):
        if section.name in sections:
            content = bytearray(section.content)
            for offset, kind, symbol_index, addend in file.iter_relocations(index):
                width = widths[kind]
                content[offset : offset + width] = (values[symbol_index] + addend).to_bytes(width, "little")
            sections[section.name] = bytes(content)
    return list(sections.values())
