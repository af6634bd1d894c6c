"""The loader: copies objects into the arena, binds their symbols, and applies their relocations.

- The first definition of a symbol wins, so that one type has one descriptor.
- The functions of a replaceable object are the exception. A direct call stays bound to the version that it
  was linked to. A func value or a method table holds the address of an *entry*: a stub that jumps through a
  slot to the latest version, like a PLT entry. The functions of a provisional object are only called so.
- An undefined name without a dot is looked up in the C library. Any other undefined function gets an entry
  that reports its name at run time, until a later object defines it.
"""

import ctypes
import struct
from collections.abc import Iterable, Iterator, Sequence
from operator import add

from ..abi.mangling import SHARED_DATA_PREFIXES
from ..abi.runtime_layout import UNCOMMON_METHODS, UNCOMMON_METHODS_FORMAT
from .arena import Arena
from .format import (
    ADDRESS,
    DATA,
    DESCRIPTORS,
    IMAGE_OFFSET,
    OWN,
    ROOTS,
    TEXT,
    LinkError,
    LinkObject,
    MethodPatch,
)
from .machines import HOST, Machine

_IMAGE_BASE = "runtime.imageBase"
_MODULES = "runtime.modules"
_UNIMPLEMENTED = "runtime.unimplemented"
_PROFILE_ENABLED_FLAG = "runtime.isMemoryProfileEnabled"
_PROFILE_READERS = frozenset({"runtime.MemProfile", "runtime.pprof_memProfileInternal"})
_MODULE_RECORD = struct.Struct("<16Q")  # see goroot/runtime/host_module.go


class Image:
    """The loaded program: an arena and its symbol table."""

    def __init__(self, arena: Arena | None = None, machine: Machine = HOST) -> None:
        self.machine = machine
        self.arena = arena or Arena()
        self.symbols: dict[str, int] = {_IMAGE_BASE: 0}  # offsets in the arena
        self.replaceable_starts: list[list[int]] = []  # of each replaceable object's segments, in load order
        self._entries: dict[str, int] = {}
        self._entry_slots: dict[str, int] = {}  # the word that each entry jumps through
        self._replaceable: set[str] = set()
        self._provisional: set[int] = set()  # the offsets of the provisional objects' functions
        self._libc = ctypes.CDLL(None)
        self._newest_module = 0

    def get_address(self, symbol: str) -> int:
        """Return the address of the latest definition of `symbol`. Raise LinkError if there is none."""
        if symbol not in self.symbols:
            raise LinkError(f"undefined symbol {symbol}")
        return self.arena.base + self.symbols[symbol]

    def get_all_addresses(self) -> dict[str, int]:
        """Return the address of every symbol and entry by name, for symbolizing pointers."""
        entries = {f"entry of {name}": entry for name, entry in self._entries.items()}
        return {name: self.arena.base + offset for name, offset in (self.symbols | entries).items()}

    def find_entry(self, symbol: str) -> int | None:
        """Return the address of the entry of `symbol`, if it has one."""
        return self.arena.base + self._entries[symbol] if symbol in self._entries else None

    def get_root_range(self) -> tuple[int, int]:
        """Return the start and end addresses of the static data that the collector must scan."""
        arena = self.arena
        return arena.base + arena.starts[ROOTS], arena.base + (arena.tops[ROOTS] + 7 & -8)

    def load_objects(self, objects: Sequence[LinkObject]) -> None:
        """Load and link `objects`, which may refer to each other in any order."""
        code_start = self.arena.tops[TEXT]
        loaded = list(zip(objects, self._copy_segments(objects), strict=True))
        for obj, starts in loaded:
            self._define_symbols(obj, starts, is_strong=True)
        for obj, starts in loaded:
            self._define_symbols(obj, starts, is_strong=False)
        for obj, starts in loaded:
            self._apply_relocations(obj, starts)
            self._record_modules(obj, starts)
        self._flush_instruction_cache(code_start)
        if _MODULES in self.symbols:
            self.arena.store_word(self.symbols[_MODULES], self._newest_module)
        if any(not _PROFILE_READERS.isdisjoint(obj.imports) for obj in objects):
            self.arena.store_word(self.symbols[_PROFILE_ENABLED_FLAG], 1)
        # Last, because running goroutines may enter the new code at once.
        for obj in objects:
            self._repoint_entries(_get_function_symbols(obj))
        self.replaceable_starts += (starts for obj, starts in loaded if obj.replaceable)

    def rebind_functions(self, functions: dict[str, int]) -> None:
        """Make `functions`, the offsets of earlier versions by symbol, the latest versions again."""
        self.symbols.update(functions)
        self._repoint_entries(functions)

    def replace_methods(self, patch: MethodPatch) -> None:
        """Point the abi.UncommonType of a descriptor at the method table of `patch`, which lies above it."""
        uncommon = self.symbols[patch.descriptor] + patch.uncommon_offset
        distance = self.symbols[patch.table] - uncommon
        struct.pack_into(
            "<" + UNCOMMON_METHODS_FORMAT,
            self.arena.memory,
            uncommon + UNCOMMON_METHODS,
            patch.method_count,
            patch.exported_count,
            distance,
        )

    def iter_code_symbols(self) -> Iterator[tuple[int, int, str]]:
        """Yield the address, size and name of each function, for debuggers and profilers."""
        top = self.arena.tops[TEXT]
        code = sorted((offset, name) for name, offset in self.symbols.items() if 0 < offset < top)
        for (start, name), (end, _) in zip(code, [*code[1:], (top, "")], strict=True):
            yield self.arena.base + start, end - start, name

    def _repoint_entries(self, names: Iterable[str]) -> None:
        """Make the entry of each of `names` that has one jump to the latest definition."""
        for name in names:
            if name in self._entry_slots:
                self.arena.store_word(self._entry_slots[name], self.get_address(name))

    def _copy_segments(self, objects: Sequence[LinkObject]) -> list[list[int]]:
        """Copy the segments of `objects` into the arena, and return their offsets for each object."""
        return [
            [self.arena.append_bytes(index, *segment) for index, segment in enumerate(obj.segments)]
            for obj in objects
        ]

    def _define_symbols(self, obj: LinkObject, starts: list[int], is_strong: bool) -> None:
        """Define the strong symbols of `obj` if `own`, else its weak ones. Its segments are at `starts`."""
        for segment, group, names, offsets in obj.definitions:
            if (group == OWN) != is_strong:
                continue
            symbol_offsets = map(starts[segment].__add__, offsets)
            if obj.replaceable and segment == TEXT:
                self.symbols.update(zip(names, symbol_offsets, strict=True))
                self._replaceable.update(names)
                if obj.provisional:
                    self._provisional.update(map(self.symbols.__getitem__, names))
            else:
                list(map(self.symbols.setdefault, names, symbol_offsets, strict=True))

    def _apply_relocations(self, obj: LinkObject, starts: list[int]) -> None:
        """Resolve the imports of `obj`, and patch its segments, which are at `starts`."""
        arena, find_symbol = self.arena, self.symbols.get
        import_offsets = [find_symbol(name, -1) for name in obj.imports]
        target_offsets = starts + [
            arena_offset if arena_offset >= 0 else self._resolve_undefined(name, obj)
            for name, arena_offset in zip(obj.imports, import_offsets, strict=True)
        ]
        provisional = [
            target
            for target, arena_offset in enumerate(import_offsets, len(starts))
            if arena_offset in self._provisional
        ]
        for target in obj.entry_targets + provisional:
            name = obj.imports[target - len(starts)]
            if name in self._replaceable:
                target_offsets[target] = self._entries.get(name) or self._add_entry(
                    name, self.get_address(name)
                )
        for target in obj.slot_targets:
            target_offsets[target] = arena.append_bytes(
                DATA, (arena.base + target_offsets[target]).to_bytes(8, "little")
            )

        for segment, kind, *columns in obj.relocations:
            offsets, targets, addends = (memoryview(column).cast("q") for column in columns)
            sites = zip(
                offsets, map(add, map(target_offsets.__getitem__, targets), addends, strict=True), strict=True
            )
            if kind == ADDRESS:
                self._patch_sites("<Q", starts[segment], sites, arena.base)
            elif kind == IMAGE_OFFSET:
                self._patch_sites("<i", starts[segment], sites, 0)
            else:
                self.machine.apply_relocations(arena.memory, kind, starts[segment], sites)

    def _patch_sites(self, layout: str, start: int, sites: Iterable[tuple[int, int]], base: int) -> None:
        """Store `base + target` in the struct format `layout` at each of `sites`, relative to `start`."""
        memory, store = self.arena.memory, struct.Struct(layout).pack_into
        for offset, target in sites:
            store(memory, start + offset, base + target)

    def _resolve_undefined(self, name: str, obj: LinkObject) -> int:
        """Return the offset of an entry for the undefined function `name`, which `obj` imports."""
        if name in self._entries:
            return self._entries[name]
        if "." not in name and hasattr(self._libc, name):
            entry = self._add_entry(name, 0)
            self._bind_c_function(self._entry_slots[name], name)
            return entry
        if name.startswith(SHARED_DATA_PREFIXES) or _UNIMPLEMENTED not in self.symbols:
            raise LinkError(f"{obj.name} refers to {name}, which nothing defines")
        arena, text = self.arena, name.encode(errors="surrogateescape")
        code = self.machine.encode_string_call(
            self.get_address(_UNIMPLEMENTED), arena.base + arena.append_bytes(DATA, text), len(text)
        )
        return self._add_entry(name, arena.base + arena.append_bytes(TEXT, code))

    def _add_entry(self, name: str, address: int) -> int:
        """Create the entry of `name`, which jumps to `address`, and return its offset."""
        slot = self._entry_slots[name] = self.arena.append_bytes(DATA, address.to_bytes(8, "little"), align=8)
        entry = self._entries[name] = self.arena.append_bytes(TEXT, self.machine.STUB)
        for offset, kind, addend in self.machine.STUB_RELOCATIONS:
            self.machine.apply_relocations(self.arena.memory, kind, entry, [(offset, slot + addend)])
        return entry

    def _record_modules(self, obj: LinkObject, starts: list[int]) -> None:
        """Register with the runtime the line tables of `obj`, and the type descriptors that it adds."""
        arena = self.arena
        descriptors = [
            arena_offset
            for segment, group, names, offsets in obj.definitions
            if group == DESCRIPTORS
            for name, offset in zip(names, offsets, strict=True)
            if (arena_offset := starts[segment] + offset) == self.symbols[name]
        ]
        table = arena.base + arena.append_bytes(DATA, struct.pack(f"<{len(descriptors)}i", *descriptors))
        count = len(descriptors)
        text = arena.base + starts[TEXT]
        for start, end, sections in obj.debug_units or [(0, 0, [b""] * 5)]:
            # File and function names point into these, so they need the same address in every process.
            spans = [
                word for part in sections for word in (arena.base + arena.append_bytes(DATA, part), len(part))
            ]
            record = _MODULE_RECORD.pack(
                self._newest_module, text + start, text + end, *spans, table, count, obj.replaceable
            )
            self._newest_module = arena.base + arena.append_bytes(DATA, record)
            count = 0

    # These two methods tie the image to this process. `FileImage` overrides them.

    def _bind_c_function(self, slot: int, name: str) -> None:
        """Store the address of the C function `name` in the word at the offset `slot`."""
        self.arena.store_word(slot, ctypes.cast(self._libc[name], ctypes.c_void_p).value or 0)

    def _flush_instruction_cache(self, start: int) -> None:
        """Make the code from the offset `start` to the top of the text segment safe to execute."""
        self.machine.flush_instruction_cache(self.arena.base + start, self.arena.base + self.arena.tops[TEXT])


def _get_function_symbols(obj: LinkObject) -> list[str]:
    return [name for segment, _, names, _ in obj.definitions if segment == TEXT for name in names]
