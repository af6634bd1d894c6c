"""Standalone executables: the image that a worker would hold in memory, linked for a fixed address."""

import marshal
import os
import struct
from collections.abc import Iterator, Mapping, Sequence

from .arena import Arena
from .elf_writer import LoadSegment, write_elf
from .format import DATA, OWN, TEXT, LinkObject
from .image import Image
from .machines import Machine

_BASE = 16 << 20
_MAIN = "runtime.executableMain"
_SERIALIZED_FIELDS = ("symbols", "c_slots", "_entries", "_entry_slots", "_newest_module")
_ZERO_RUN_BYTES = 4 * LoadSegment.ALIGNMENT


def write_executable(image: FileImage, startup_functions: Sequence[str], strings: Mapping[str, str]) -> bytes:
    """Return `image` as an ELF executable.

    It calls `startup_functions` in order: each package's initializer, and then main. `strings` sets string
    variables, by their symbols.
    """
    arena, machine = image.arena, image.machine
    for symbol, text in strings.items():
        content = os.fsencode(text)
        struct.pack_into(
            "<2Q",
            arena.memory,
            image.symbols[symbol],
            _BASE + arena.append_bytes(DATA, content),
            len(content),
        )
    words = [
        *image.get_root_range(),
        len(startup_functions),
        *map(image.get_address, startup_functions),
    ]  # see goroot/runtime/host_executable.go
    startup_record = _BASE + arena.append_bytes(DATA, struct.pack(f"<{len(words)}Q", *words))
    entry = _BASE + arena.append_bytes(
        TEXT, machine.encode_entry_point(image.get_address(_MAIN), startup_record)
    )
    return write_elf(
        machine, entry, list(_iter_load_segments(arena)), image.c_slots, list(image.iter_code_symbols())
    )


class FileImage(Image):
    """An image that refers to nothing in this process, so it can be serialized and extended later."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(Arena(base=_BASE), machine)
        self.c_slots: list[tuple[int, str]] = []

    def to_bytes(self) -> bytes:
        contents = [
            (load_segment.address - _BASE, load_segment.content)
            for load_segment in _iter_load_segments(self.arena)
        ]
        return marshal.dumps(
            (contents, self.arena.tops, [getattr(self, name) for name in _SERIALIZED_FIELDS]), 2
        )

    @classmethod
    def from_bytes(cls, machine: Machine, content: bytes) -> FileImage:
        image = cls(machine)
        contents, tops, field_values = marshal.loads(content)
        for segment, top in enumerate(tops):
            image.arena.grow_segment(segment, top)
        for start, part in contents:
            image.arena.memory[start : start + len(part)] = part
        vars(image).update(zip(_SERIALIZED_FIELDS, field_values, strict=True))
        return image

    def references_own_symbols(self, obj: LinkObject) -> bool:
        """Return whether the image uses or defines a symbol that `obj` owns, as //go:linkname allows."""
        strong_symbols = (name for _, group, names, _ in obj.definitions if group == OWN for name in names)
        return any(name in self.symbols or name in self._entries for name in strong_symbols)

    def _bind_c_function(self, slot: int, name: str) -> None:
        """Leave the word at the offset `slot` for the dynamic loader to fill with the address of `name`."""
        # For an unversioned symbol, the dynamic loader binds an old and slower memcpy.
        self.c_slots.append((_BASE + slot, "memmove" if name == "memcpy" else name))

    def _flush_instruction_cache(self, start: int) -> None:
        """Do nothing: the code does not run in this process."""
        pass


def _iter_load_segments(arena: Arena) -> Iterator[LoadSegment]:
    """Yield the contents of `arena`, split after each long run of zeros so that the file can omit the run."""
    zeros = bytes(_ZERO_RUN_BYTES)
    for segment, (start, top) in enumerate(zip(arena.starts, arena.tops, strict=True)):
        end = start  # of the content of the current load segment
        for block in range(start, top, _ZERO_RUN_BYTES):
            if not zeros.startswith(arena.memory[block : min(block + _ZERO_RUN_BYTES, top)]):
                if block > end:
                    yield LoadSegment(
                        _BASE + start, bytes(arena.memory[start:end]), block - start, segment == TEXT
                    )
                    start = block
                end = min(block + _ZERO_RUN_BYTES, top)
        yield LoadSegment(_BASE + start, bytes(arena.memory[start:end]), top - start, segment == TEXT)
