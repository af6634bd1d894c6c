"""The import graph, and the build state of each package."""

import marshal
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from ...cache import compute_digest
from ...load import Loader, PackageSource
from ...load.import_paths import create_cycle_error
from ...source.diagnostics import CompileError
from ...support.errors import GocellError
from ..cache_entries import EXPORTS, LIBRARY_INDEX, OBJECTS, BuiltPackage, compute_object_key
from ..versions import get_imports_version, get_loader_version

RUNTIME = "runtime"


@dataclass(slots=True, eq=False)
class PackageNode:
    """One package in the import graph."""

    path: str
    imports: tuple[str, ...]
    source: PackageSource | None = None  # None if the library index supplied `built`
    resolved: dict[str, str] = field(default_factory=dict)  # the resolved path of each import
    built: BuiltPackage | None = None  # set once the export data is cached
    is_finished: bool = False  # the object is cached too


def compute_initialization_order(imports: Mapping[str, Iterable[str]]) -> list[str]:
    """Sort the keys of `imports` topologically. Imports that are not keys count as initialized.

    Spec, "Program initialization": each step takes the lowest path with no uninitialized import.
    """
    sorter = TopologicalSorter({path: imports.keys() & imported for path, imported in imports.items()})
    sorter.prepare()
    order: list[str] = []
    ready: list[str] = []
    while sorter.is_active():
        for path in sorter.get_ready():
            heappush(ready, path)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return order


class PackageGraph:
    """The import graph, loaded on demand. With `declarations_only`, packages get export data but no code."""

    def __init__(self, loader: Loader, declarations_only: bool) -> None:
        self.loader = loader
        self.declarations_only = declarations_only
        self.nodes: dict[str, PackageNode] = {}
        library = loader.compute_library_fingerprint()
        self._version = compute_digest(
            get_imports_version(loader.architecture), get_loader_version(), library, str(declarations_only)
        )

    def compute_closure(self, paths: Iterable[str]) -> list[PackageNode]:
        """Return `paths` and their transitive imports in initialization order, with the runtime for code."""
        order: dict[str, PackageNode] = {}
        if not self.declarations_only:
            self._visit_package(RUNTIME, order, (), ())
        # Every package that the runtime does not import depends on it, in order to inline its fast paths.
        implicit = (RUNTIME,) if order else ()
        for path in sorted(paths):
            self._visit_package(path, order, (), implicit)
        return [
            order[path]
            for path in compute_initialization_order({path: order[path].imports for path in order})
        ]

    def mark_finished(self, node: PackageNode) -> None:
        """Mark `node` as built. Index a library package, so that later sessions need not read its source."""
        assert node.source and node.built
        node.is_finished = True
        if node.source.is_library:
            shortcut = marshal.dumps((node.imports, node.built.key))
            self.loader.store.write_entry(LIBRARY_INDEX, compute_digest(self._version, node.path), shortcut)

    def is_cached(self, key: str) -> bool:
        """Return whether the cache holds all that this graph needs under the result key `key`."""
        store = self.loader.store
        return store.has_entry(EXPORTS, key) and (
            self.declarations_only or store.has_entry(OBJECTS, compute_object_key(key))
        )

    def _visit_package(
        self,
        path: str,
        order: dict[str, PackageNode],
        import_stack: tuple[str, ...],
        implicit: tuple[str, ...],
    ) -> None:
        """Add `path` and its imports to `order`, depth first. A newly loaded node also imports `implicit`."""
        if path in order or path == "unsafe":
            return
        if path in import_stack:
            raise create_cycle_error(import_stack, path)
        if path not in self.nodes:
            try:
                self.nodes[path] = self._load_node_from_index(path) or self._load_node_from_source(
                    path, implicit
                )
            except GocellError as error:
                if not import_stack or isinstance(error, CompileError):
                    raise
                raise GocellError(f"{import_stack[-1]} imports {path}: {error}") from None
        for imported in self.nodes[path].imports:
            self._visit_package(imported, order, (*import_stack, path), implicit)
        order[path] = self.nodes[path]

    def _load_node_from_index(self, path: str) -> PackageNode | None:
        """Return a finished node for the library package `path`, or None if it is not indexed and cached."""
        store = self.loader.store
        shortcut = store.read_entry(LIBRARY_INDEX, compute_digest(self._version, path))
        if shortcut is None:
            return None
        imports, key = marshal.loads(shortcut)
        built = BuiltPackage(path, imports, key, store)
        return PackageNode(path, imports, built=built, is_finished=True) if self.is_cached(key) else None

    def _load_node_from_source(self, path: str, implicit: tuple[str, ...]) -> PackageNode:
        source = self.loader.load_package(path)
        resolved = {written: self.loader.resolve_import(written, path) for written in source.imports}
        return PackageNode(path, tuple(dict.fromkeys([*implicit, *resolved.values()])), source, resolved)
