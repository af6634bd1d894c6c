"""Decodes export data lazily, one entry at a time. See `writer` for the format."""

import io
import marshal
import pickle
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ...cache import compute_digest
from ...passes.summary import Summary
from ...source.files import SourceFile
from ...ssagen.interfaces import InterfaceKey
from ...support.errors import GocellError
from ...types.model import Func, Named, Object, Package, Scope, TypeName
from ...types.universe import INVALID, UNIVERSE
from ..cache_entries import EXPORTS, BuiltPackage, read_entry
from .writer import PREDECLARED, resolve_entry

type ExportEntries = dict[str, bytes]


class ExportDataCache:
    """Keeps each package's table of encoded entries in memory, so that it is read from disk once."""

    def __init__(self) -> None:
        self._loaded: dict[str, ExportEntries] = {}

    def load_entries(self, package: BuiltPackage) -> ExportEntries:
        if package.key not in self._loaded:
            self._loaded[package.key] = marshal.loads(read_entry(package.store, EXPORTS, package.key))
        return self._loaded[package.key]


class ExportReader:
    """The merged export data of a set of built packages.

    It records the key of each lookup, including failed ones. Besides its own source, a compilation
    depends only on those entries.
    """

    def __init__(
        self, packages: Iterable[BuiltPackage] = (), export_cache: ExportDataCache | None = None
    ) -> None:
        self.packages: dict[str, BuiltPackage] = {}
        self.decoded: dict[str, Any] = dict(PREDECLARED)
        self.requested_keys: dict[str, None] = {}  # an ordered set
        self._export_cache = export_cache or ExportDataCache()
        self._entries: ExportEntries = {}
        self._unloaded: list[BuiltPackage] = []
        self.add_packages(packages)

    def add_packages(self, packages: Iterable[BuiltPackage]) -> None:
        for package in packages:
            if package.path not in self.packages:
                self.packages[package.path] = package
                self._unloaded.append(package)

    def get_package(self, path: str) -> Package:
        """Return the package `path`, whose scope decodes each member on first use."""
        package: Package | None = self._decode_entry(f"package {path}")
        if package is None:
            raise GocellError(f"package {path} has not been built")
        return package

    def get_summary(self, symbol: str) -> Summary | None:
        """Return the interprocedural summary of the function `symbol`, or None if no package has one."""
        summary: Summary | None = self._decode_entry(f"summary {symbol}")
        return summary

    def defines_symbol(self, symbol: str) -> bool:
        """Return whether the object of some package defines `symbol`."""
        return self._read_entry(f"symbol {symbol}") is not None

    def has_method_named(self, name: str) -> bool:
        """Return whether a type in some package has a method `name`. This records no dependency."""
        return any(key.endswith(f".{name}") for key in self.load_entries() if key.startswith("method "))

    def get_asserted_interfaces(self, path: str) -> list[InterfaceKey]:
        """Return the interfaces that the type assertions of the package `path` test for."""
        data = self._read_entry(f"asserted {path}")
        return marshal.loads(data) if data else []

    def hash_entries(self, keys: Iterable[str]) -> str:
        """Return a digest of the entries `keys`. It also changes when one appears or disappears."""
        entries = self.load_entries()
        return compute_digest(*(part for key in keys for part in (key, entries.get(key, b"absent"))))

    def load_entries(self) -> ExportEntries:
        """Merge in the newly added packages' tables, and return all entries. May raise DamagedEntryError."""
        if self._unloaded:  # among duplicate keys the first package wins, as in linking
            entries: ExportEntries = {}
            for package in reversed(self._unloaded):
                entries.update(self._export_cache.load_entries(package))
            entries.update(self._entries)
            self._entries, self._unloaded = entries, []
        return self._entries

    def _read_entry(self, key: str) -> bytes | None:
        """Return the encoded entry `key` or None, and record the dependency on it."""
        self.requested_keys[key] = None
        return self.load_entries().get(key)

    def _decode_entry(self, key: str) -> Any:
        """Return the value of the entry `key`, or None. It is memoized, so objects keep their identity."""
        value = self.decoded.get(key)
        if value is None and (data := self._read_entry(key)) is not None:
            kind, _, name = key.partition(" ")
            if kind == "package":
                value = self._decode_package(name, data)
            elif kind == "file":
                value = SourceFile(name, "", array("I", data))
            elif kind == "summary":
                value = _ExportUnpickler(data, self._decode_entry).load()
            else:
                value = self._decode_object(key, data)
            self.decoded[key] = value
        return value

    def _decode_package(self, path: str, data: bytes) -> Package:
        name, names = marshal.loads(data)
        scope = Scope(UNIVERSE, load=lambda member: self._decode_entry(f"object {path} {member}"))
        return Package(path, name, scope, names)

    def _decode_object(self, key: str, data: bytes) -> Object:
        """Decode a declaration. A type's definition and a generic body are decoded on first use."""
        parts = _ExportUnpickler(data, self._decode_entry)
        cls, fields = parts.load()
        if cls is not Named:
            obj: Object = cls(*fields)
            if isinstance(obj, Func) and parts.has_more_pickles():
                obj.load_body = cache(parts.load)
            return obj

        def complete_type(named: Named) -> None:
            named.definition, named.declared_methods = parts.load()

        name, package, version = fields
        obj = self.decoded[key] = TypeName(name, INVALID, package, version=version)
        named = obj.type = Named(obj, complete=complete_type)
        named.type_params = parts.load()
        return obj


class _ExportUnpickler(pickle.Unpickler):
    """Reads the pickles of one entry, and calls `decode` for each reference to another entry."""

    def __init__(self, data: bytes, decode: Callable[[str], Any]) -> None:
        self._buffer, self._size = io.BytesIO(data), len(data)
        super().__init__(self._buffer)
        self._decode = decode

    def has_more_pickles(self) -> bool:
        return self._buffer.tell() < self._size

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._decode if found is resolve_entry else found
