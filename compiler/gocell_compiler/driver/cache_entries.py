"""The kinds of cache entries that the driver writes, and the handle on a built package's entries."""

from dataclasses import dataclass
from pathlib import Path

from ..abi.mangling import get_init_symbol
from ..cache import Store, compute_digest
from ..support.errors import GocellError
from .versions import get_object_version

# The kinds of entries. Each comment gives the inputs of the key, then the contents.
LIBRARY_INDEX = "library-index"  # compiler, library, import path: the package's imports and its result key
READS = "reads"  # compiler, source (the *source key*): the keys of the export entries that compiling it read
EXPORTS = "exports"  # source key, the contents of those entries (the *result key*): export data
CODE = "code"  # result key: LLVM IR and data
MACHINE_CODE = "machine-code"  # LLVM IR, level, settings, processor: an ELF file
OBJECTS = "objects"  # result key, back end, processor: a LinkObject
IMAGES = "images"  # linker, the keys of some objects: those objects linked, as the prefix of an executable
PROGRAMS = "programs"  # compiler, source, options: a main package's object, and its imports' result keys


class DamagedEntryError(GocellError):
    """A built package's cache entry is missing or fails its checksum. The argument is the entry's path.

    `Session.call_with_repair` handles it.
    """

    def __str__(self) -> str:
        return f"the cache entry {self.args[0]} is missing or damaged, and could not be rebuilt"


def compute_object_key(result_key: str) -> str:
    """Return the key of a package's object, which also depends on the back end and the host processor."""
    return compute_digest(result_key, get_object_version())


def read_entry(store: Store, kind: str, key: str) -> bytes:
    """Return an entry of a built package, or raise DamagedEntryError."""
    data = store.read_entry(kind, key)
    if data is None:
        raise DamagedEntryError(str(store.get_entry_path(kind, key)))
    return data


@dataclass(frozen=True, slots=True)
class BuiltPackage:
    """A package whose export data is cached under the result key `key`."""

    path: str
    imports: tuple[str, ...]  # resolved paths, including the implicit import of the runtime
    key: str
    store: Store

    @property
    def init_symbol(self) -> str:
        return get_init_symbol(self.path)

    @property
    def export_file(self) -> Path:
        return self.store.get_entry_path(EXPORTS, self.key)

    @property
    def object_file(self) -> Path:
        return self.store.get_entry_path(OBJECTS, compute_object_key(self.key))

    def read_object(self) -> bytes:
        """Return the encoded `LinkObject`, or raise DamagedEntryError."""
        return read_entry(self.store, OBJECTS, compute_object_key(self.key))

    def discard_damaged_entries(self) -> None:
        """Delete this package's entries that fail their checksums, so that a build recreates them."""
        for kind, key in ((EXPORTS, self.key), (CODE, self.key), (OBJECTS, compute_object_key(self.key))):
            self.store.discard_if_damaged(kind, key)
