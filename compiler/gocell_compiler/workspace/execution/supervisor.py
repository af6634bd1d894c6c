"""Supervises a notebook's worker: links objects, initializes packages, and replaces a dead process."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import NamedTuple

from ...driver.artifacts import LinkedImage
from ...driver.cache_entries import BuiltPackage
from ...link.format import MethodPatch
from ...support.errors import GocellError
from ...worker.client import JobResult, Worker
from ...worker.protocol import JobKind, Outcome, PointerStore
from ..codegen.references import SymbolReference
from ..codegen.registry import FunctionRegistry
from ..library import Library
from .reference_graph import LinkedObject
from .retired_variables import RetiredVariables

# These packages cache the results of reflection on a type's methods. See goroot/overlay.
_CACHING_PACKAGES = ("encoding/gob", "encoding/json", "encoding/xml")


class _LinkLogEntry(NamedTuple):
    """One linked object and its patches, kept so that a new worker can repeat the link."""

    package_count: int  # the number of imported packages that are linked before it
    object: bytes
    references: list[SymbolReference]
    patches: Sequence[MethodPatch]
    pointers: Sequence[PointerStore]


def get_initialization_symbols(packages: Sequence[BuiltPackage]) -> list[str]:
    """Return the functions that initialize `packages`, between the runtime's begin and end markers."""
    symbols = [package.init_symbol for package in packages]
    return ["runtime.beginPackageInit", *symbols, "runtime.endPackageInit"] if symbols else []


class WorkerSupervisor:
    """Owns the worker process, and the log of all that has been linked into it."""

    def __init__(self, library: Library, registry: FunctionRegistry) -> None:
        self.library, self.registry = library, registry
        self._link_log: list[_LinkLogEntry] = []
        self.imported: dict[str, None] = {}  # the paths of the packages that the worker initializes
        self.has_unfinished_imports = False  # a failed initialization removed some from `imported`
        self._methods_changed = False
        self._is_interpreting = False
        self._start_worker()

    def restart_worker(self) -> None:
        """Replace the worker with a new process. The next request replays the link log."""
        previous = self.worker
        previous.close()
        self._start_worker()
        self.worker.streams = previous.streams

    def link_object(
        self,
        obj: bytes,
        references: list[SymbolReference],
        patches: Sequence[MethodPatch] = (),
        pointers: Sequence[PointerStore] = (),
    ) -> None:
        """Link the encoded object `obj`, apply `patches` and `pointers`, and append them to the link log."""
        self._replay_link_log()
        references = [
            *references,
            *(SymbolReference(patch.descriptor, patch.table) for patch in patches),
            *(SymbolReference(symbol, target) for symbol, _, target in pointers),
        ]
        entry = _LinkLogEntry(len(self.library.imports.packages), obj, references, patches, pointers)
        self._link_entry(entry)
        self._link_log.append(entry)
        self._methods_changed |= bool(patches)

    def run_job(
        self,
        symbols: Sequence[str],
        job: JobKind,
        imports: Iterable[str],
        job_context: AbstractContextManager[None] | None = None,
    ) -> JobResult:
        """Initialize `imports`, then call `symbols` as one job, inside `job_context`."""
        self.prepare_worker(imports)
        with job_context or nullcontext():
            return self.worker.run_job(symbols, job)

    def add_imports(self, imports: Iterable[str]) -> None:
        """Schedule the packages `imports` for initialization before the next job."""
        self.imported.update(dict.fromkeys(imports))

    def prepare_worker(self, imports: Iterable[str]) -> None:
        """Replay the link log, attach the interpreter if it is in use, and initialize pending packages."""
        self._replay_link_log()
        if self.registry.uses_interpreter and not self._is_interpreting:
            self.registry.interpreter.start_server(self.worker.interpreter_fd, self.worker.pid)
            self._is_interpreting = True
        self.add_imports(imports)
        batch: list[BuiltPackage] = []
        for package in self.library.list_transitive_imports(self.imported, self._initialized):
            if self.library.session.loader.is_library(package.path):
                batch.append(package)
            else:
                self._initialize_library(batch)
                batch = []
                self._initialize_module_package(package)
        self._initialize_library(batch)

    def _initialize_library(self, packages: Sequence[BuiltPackage]) -> None:
        """Initialize the library's `packages` in one job, and flush the caches of changed method sets."""
        self._initialized.update(package.path for package in packages)
        symbols = get_initialization_symbols(packages)
        if self._methods_changed:
            self._methods_changed = False
            symbols.append("runtime.invalidateItabCache")
            symbols += (f"{path}.clearTypeCaches" for path in _CACHING_PACKAGES if path in self._initialized)
        if symbols:
            result = self.worker.run_job(symbols, JobKind.LIBRARY)
            if result.outcome is not Outcome.RETURNED:
                raise GocellError(f"a package failed to initialize\n{result.report}".strip())

    def _initialize_module_package(self, package: BuiltPackage) -> None:
        """Initialize `package` in an interruptible job. After a failure, only a cell that uses it retries."""
        symbols = get_initialization_symbols([package])
        result = self.worker.run_job(symbols, JobKind.MODULE_INIT)
        if result.outcome is Outcome.RETURNED:
            self._initialized.add(package.path)
            return
        self.worker.run_job(symbols[-1:], JobKind.LIBRARY)
        self.has_unfinished_imports = True
        for path in list(self.imported):
            if package in self.library.list_transitive_imports([path], self._initialized):
                del self.imported[path]
        if result.outcome is Outcome.INTERRUPTED:
            raise KeyboardInterrupt
        raise GocellError(f"package {package.path} failed to initialize\n{result.report}".strip())

    def run_temporary_object(
        self, obj: bytes, references: list[SymbolReference], symbols: Sequence[str], imports: Iterable[str]
    ) -> JobResult:
        """Link `obj`, call `symbols`, and restore the symbols that `obj` redefined. It is not logged."""
        self._replay_link_log()
        with self.retired_variables.guard_link(LinkedObject(obj, references, is_temporary=True)):
            self.worker.link_objects([obj], is_temporary=True)
        try:
            return self.run_job(symbols, JobKind.CELL, imports)
        finally:
            self.worker.restore_symbols()

    def get_linked_image(self) -> LinkedImage:
        """Return the worker's linked objects and accessors for its memory, for the views."""
        self._replay_link_log()
        return LinkedImage(
            [entry.object for entry in self._link_log], [], self.worker.get_addresses, self.worker.read_memory
        )

    def read_words(self, counts: dict[str, int]) -> dict[str, list[int]]:
        """Return `counts[symbol]` 64-bit words at each symbol in the worker."""
        self._replay_link_log()
        return self.worker.read_words(counts)

    def _start_worker(self) -> None:
        """Start a worker process, and reset the record of what it has linked and initialized."""
        self.worker = Worker()
        self.retired_variables = RetiredVariables(self.worker)
        self._is_interpreting = False
        self._linked_package_count = 0
        self._linked_entry_count = 0
        self._initialized: set[str] = set()

    def _replay_link_log(self) -> None:
        """Link the logged objects that the current worker lacks."""
        # The original order makes each call bind to the version that it was compiled against.
        for entry in self._link_log[self._linked_entry_count :]:
            self._link_entry(entry)

    def _link_entry(self, entry: _LinkLogEntry) -> None:
        """Link the packages that precede `entry`, start the runtime if needed, and link its object."""
        package_count, obj, references, patches, pointers = entry
        if package_count > self._linked_package_count:
            packages = islice(
                self.library.imports.packages.values(), self._linked_package_count, package_count
            )
            object_files = [str(package.object_file) for package in packages]
            self.library.session.call_with_repair(lambda: self.worker.link_objects(object_files))
            if not self._linked_package_count:
                self.worker.start_runtime()
            self._linked_package_count = package_count
        with self.retired_variables.guard_link(LinkedObject(obj, references, is_temporary=False)):
            self.worker.link_objects([obj])
            for patch in patches:
                self.worker.replace_methods(patch)
            if pointers:
                self.worker.store_pointers(pointers)
        self._linked_entry_count += 1
