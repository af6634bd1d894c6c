"""The state that successive compilations share: the loader, the import graph, the cache and LLVM."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Self

from ..cache import Store
from ..llvm.server import LlvmServer
from ..llvm.targets import HOST, Target
from ..load import Loader, PackageSource
from ..support.errors import GocellError
from .build.background import BackgroundBuild
from .build.graph import PackageGraph
from .build.progress import ProgressCallback
from .cache_entries import BuiltPackage, DamagedEntryError
from .timings import Timings
lazy from .build.scheduler import BuildScheduler  # a warm cache needs none of it


class Session:
    """Builds imported packages for one target. Close it, or use it in a `with`, to stop its processes."""

    def __init__(
        self,
        progress: ProgressCallback | None = None,
        store: Store | None = None,
        target: Target = HOST,
        background_packages: Sequence[str] = (),
    ) -> None:
        """`background_packages` are built in the background, after the first build with a cache miss."""
        self.background_packages = background_packages
        self.background: BackgroundBuild | None = None
        self.target = target
        self.progress = progress
        self.store = store or Store()
        self.llvm = LlvmServer()
        self._graphs: dict[bool, PackageGraph] = {}

    @cached_property
    def loader(self) -> Loader:
        return Loader(store=self.store, architecture=self.target.name)

    def build_packages(
        self, paths: Iterable[str], timings: Timings | None = None, importer: str = "main"
    ) -> list[BuiltPackage]:
        """Build `paths`, the runtime and their transitive imports. Return them in initialization order."""
        return self._build_closure(
            self.get_graph(declarations_only=False), paths, timings or Timings(), importer
        )

    def build_declarations(
        self, paths: Iterable[str], timings: Timings | None = None, importer: str = "main"
    ) -> list[BuiltPackage]:
        """Like `build_packages`, for the type checker: the returned packages may have no object."""
        paths = list(paths)
        is_built = all(
            node.is_finished for node in self.get_graph(declarations_only=False).compute_closure(paths)
        )
        return self._build_closure(
            self.get_graph(declarations_only=not is_built), paths, timings or Timings(), importer
        )

    def resolve_imports(self, source: PackageSource) -> dict[str, str | GocellError]:
        """Map each import of `source`, as written, to its resolved path or to the error that it causes."""
        found: dict[str, str | GocellError] = {}
        for written in source.imports:
            try:
                found[written] = path = self.loader.resolve_import(written, source.path)
                self.get_graph(declarations_only=False).compute_closure([path])
            except GocellError as error:
                found[written] = error
        return found

    def get_graph(self, declarations_only: bool) -> PackageGraph:
        if declarations_only not in self._graphs:
            self._graphs[declarations_only] = PackageGraph(self.loader, declarations_only)
        return self._graphs[declarations_only]

    def call_with_repair[Result](self, read_entries: Callable[[], Result]) -> Result:
        """Call `read_entries`. After a DamagedEntryError, rebuild the damaged entries and retry."""
        reported_paths: set[str] = set()
        while True:
            try:
                return read_entries()
            except DamagedEntryError as error:
                if error.args[0] in reported_paths:
                    raise
                reported_paths.add(error.args[0])
            for graph in self._graphs.values():
                self._rebuild_damaged_entries(graph)

    def read_object(self, package: BuiltPackage) -> bytes:
        return self.call_with_repair(package.read_object)

    def close(self) -> None:
        self.llvm.close()
        if self.background:
            self.background.cancel_build()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _build_closure(
        self, graph: PackageGraph, paths: Iterable[str], timings: Timings, importer: str
    ) -> list[BuiltPackage]:
        """Build the closure of `paths` in `graph` for the package `importer`, and return it."""
        with timings.measure_stage("imports"):
            # If the runtime imports `importer`, the closure contains it. It needs only the earlier packages.
            nodes = list(takewhile(lambda node: node.path != importer, graph.compute_closure(paths)))
            if not all(node.is_finished for node in nodes):
                self.call_with_repair(lambda: BuildScheduler(graph, nodes, timings, self.progress).run_jobs())
                if self.background_packages and not self.background and not graph.declarations_only:
                    self.background = BackgroundBuild(self._build_background_packages)
            timings.cached += [node.path for node in nodes if node.path not in timings.package_seconds]
            return [node.built for node in nodes if node.built]

    def _rebuild_damaged_entries(self, graph: PackageGraph) -> None:
        """Rebuild the damaged entries of `graph`. Compilation is deterministic, so their keys stay valid."""
        packages = [node.built for node in graph.nodes.values() if node.built]
        for package in packages:
            package.discard_damaged_entries()
        fresh_graph = PackageGraph(self.loader, graph.declarations_only)
        nodes = fresh_graph.compute_closure(package.path for package in packages)
        BuildScheduler(fresh_graph, nodes, Timings(), self.progress).run_jobs()

    def _build_background_packages(self, progress: ProgressCallback) -> None:
        """Build `background_packages` on another thread, in a session that shares only the cache."""
        Session(progress, self.store, self.target).build_packages(self.background_packages)
