"""The object format, in which compiled code is cached and loaded.

It consists of plain lists and bytes in columns, which `marshal` reads fast and the loader walks with `zip`.
"""

import marshal
from typing import NamedTuple

# The segments. The collector scans ROOTS. Constants that only code reads lie in TEXT.
TEXT, DATA, ROOTS = range(3)
SEGMENT_NAMES = ("text", "data", "roots")

# The machine-independent relocations. The others are identified by their ELF numbers.
ADDRESS = -8  # 8 bytes
IMAGE_OFFSET = -4  # 4 bytes: the distance from the start of the arena

DEBUG_SECTIONS = (".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_ranges")

# The linkage of a definition: strong, weak, or a weak type descriptor that the runtime must know of.
OWN, SHARED, DESCRIPTORS = range(3)

type Segment = tuple[bytes, int, int]  # content, size (the rest is zero), alignment
type Definitions = tuple[int, int, list[str], list[int]]  # segment, group, names, offsets
type Relocations = tuple[int, int, bytes, bytes, bytes]  # segment, kind, int64 offsets, targets, addends
type DebugUnit = tuple[int, int, list[bytes]]  # the start and end of one ELF file's code, and DEBUG_SECTIONS


class LinkError(Exception):
    """An object cannot be built or loaded."""


class MethodPatch(NamedTuple):
    """A new method table for a type whose descriptor is already loaded."""

    descriptor: str
    uncommon_offset: int
    table: str
    method_count: int
    exported_count: int


class LinkObject(NamedTuple):
    """The code and data of one module, ready to load.

    A relocation's target is an index into the three segments followed by `imports`.
    """

    name: str
    replaceable: bool  # its functions replace earlier ones of the same name, and may be replaced in turn
    segments: list[Segment]
    definitions: list[Definitions]
    imports: list[str]
    entry_targets: list[int]  # address-taken targets, which must follow a replacement through their entries
    slot_targets: list[int]  # GOT targets: each stands for a word that holds the symbol's address
    relocations: list[Relocations]
    debug_units: list[DebugUnit]
    provisional: bool = False  # a higher tier may replace it, so even direct calls go through entries

    @property
    def symbols(self) -> list[str]:
        return [name for _, _, names, _ in self.definitions for name in names]

    @property
    def undefined_symbols(self) -> list[str]:
        """The imports that this object does not define itself."""
        defined = set(self.symbols)
        return [name for name in dict.fromkeys(self.imports) if name not in defined]

    @property
    def relocation_count(self) -> int:
        return sum(len(offsets) // 8 for _, _, offsets, _, _ in self.relocations)

    def get_segment_sizes(self) -> dict[str, int]:
        """Return the size in bytes of each segment by name, and of the debug sections as "debug"."""
        sizes = {name: size for name, (_, size, _) in zip(SEGMENT_NAMES, self.segments, strict=True)}
        return sizes | {"debug": sum(len(part) for _, _, parts in self.debug_units for part in parts)}

    def to_bytes(self) -> bytes:
        # Later versions of marshal depend on reference counts, so equal objects could serialize differently.
        return marshal.dumps(tuple(self), 2)

    @staticmethod
    def from_bytes(content: bytes) -> LinkObject:
        return LinkObject(*marshal.loads(content))
