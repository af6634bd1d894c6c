"""`Loader`: maps an import path, or the files of a program, to a package's source."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..cache import Store, compute_digest
from ..support.errors import GocellError
from .build_info import NO_MODULE, format_build_info
from .constraints import compute_build_tags, get_host_architecture
from .environment import GoEnvironment
from .fingerprints import hash_files
from .goroot import find_goroot, read_go_version
from .import_paths import check_import_path, has_domain
from .index import build_package_index, list_importable_paths
from .module_context import ModuleContext
from .modules import Module
from .package_files import BUNDLED_GOROOT, read_library_package, read_user_package
from .resolver import ModuleResolver
from .revisions import RevisionTable
from .selection import (
    GoFile,
    contains_file_with_suffix,
    select_named_files,
)
from .sources import PackageSource


class Loader:
    """Finds packages in Go's library and in modules.

    A library package is read once. Any other is read again at each import from "main", and gets a new path
    if it has changed: see `revisions`.
    """

    def __init__(
        self, goroot: Path | None = None, store: Store | None = None, architecture: str | None = None
    ) -> None:
        self.store = store or Store()
        self.goroot = goroot or find_goroot(self.store)
        self.architecture = architecture or get_host_architecture()
        self.main_directory = Path()  # the directory of "main", which selects the main module
        self._library_sources: dict[str, PackageSource] = {}
        self._library_environment = GoEnvironment(self.goroot)  # other packages see later changes
        self._is_library: dict[str, bool] = {}
        self._downloaded: dict[tuple[str, Module, frozenset[str]], PackageSource] = {}
        self._program_imports: Sequence[str] = ()
        self._modules_read: set[Module] = set()  # since the last program was loaded
        self._revisions = RevisionTable()
        self.named_files_are_plus = False  # treat named files as Go+, whatever their suffix
        self._index: dict[str, str] | None = None

    def resolve_import(self, written: str, importer: str = "main") -> str:
        """Return the path of the package that `import "written"` denotes in the package `importer`."""
        if importer in self._revisions.resolved_imports:
            found = self._revisions.resolved_imports[importer].get(written, written)
            if isinstance(found, GocellError):
                raise found
            return found
        if importer != "main":
            return f"vendor/{written}" if has_domain(written) else written
        if self.is_library(written):
            check_import_path(written, "main")
            return written
        check_import_path(written, self._get_main_path() if "/internal" in written else "main")
        read_package = partial(self.read_package, resolver=self.create_resolver())
        return self._revisions.resolve_latest(written, read_package, self.is_library)

    def load_package(self, path: str) -> PackageSource:
        """Return the source of the package with the resolved `path`, or raise GocellError."""
        if path in self._revisions.sources:
            return self._revisions.sources[path]
        if not self.is_library(path):
            return self._revisions.sources[self.resolve_import(path)]
        if path not in self._library_sources:
            self._library_sources[path] = self.read_package(path, None)
        return self._library_sources[path]

    def load_program(self, paths: Sequence[str | Path], includes_tests: bool = False) -> PackageSource:
        """Read the package "main" from `paths`, files or one directory, and make its module the main module.

        With `includes_tests`, test files among the named files are not skipped.
        """
        if not paths:
            raise GocellError("no Go files listed")
        self._modules_read.clear()
        first = Path(paths[0])
        if first.name == "..." and not first.exists():
            raise GocellError('only the command test takes the wildcard "...": name files or one directory')
        if len(paths) == 1 and first.is_dir():
            if self.named_files_are_plus:
                raise GocellError(f"--plus applies to named files, and {first} is a directory")
            self.main_directory = first
            program = read_user_package("main", first, self.get_build_tags(), self.find_main_module())
        else:
            self.main_directory = first.parent
            files = select_named_files(map(str, paths), includes_tests)
            files = [file._replace(is_plus=True) for file in files] if self.named_files_are_plus else files
            program = PackageSource("main", []).copy_with_files(self.main_directory, files)
        self._program_imports = program.imports
        return program

    def create_resolver(self) -> ModuleResolver | None:
        """Return a resolver for the current state of the modules that "main" may import from, if any."""
        return self._read_module_context().create_resolver()

    def find_main_module(self, is_required: bool = True) -> Module | None:
        """Return the module of `main_directory`. See `ModuleContext.find_main_module`."""
        return self._read_module_context().find_main_module(is_required)

    def get_build_tags(self, library_path: str | None = None) -> frozenset[str]:
        """Return the build tags of the library package `library_path`, or of a user's package."""
        environment = self._library_environment if library_path else GoEnvironment(self.goroot)
        return compute_build_tags(self.architecture, library_path, environment)

    def is_library(self, path: str) -> bool:
        """Return whether `path` is a package of Go's library, or one that gocell adds to it."""
        if path not in self._is_library:
            directories = (f"{self.goroot}/src/{path}", f"{BUNDLED_GOROOT}/overlay/{path}")
            self._is_library[path] = "\0" not in path and any(
                contains_file_with_suffix(directory, (".go",)) for directory in directories
            )
        return self._is_library[path]

    def locate_package(self, path: str, resolver: ModuleResolver | None) -> tuple[Path, Module | None]:
        """Return the directory of the package `path`, and its module, which is None for the library."""
        if self.is_library(path):
            return self.goroot / "src" / path, None
        if resolver:
            return resolver.find_package(
                path, (each for each in self._program_imports if not self.is_library(each))
            )
        if has_domain(path):
            raise GocellError(f"no required module provides package {path}: add it with the command `get`")
        raise GocellError(f"package {path} is not in std")

    def read_package(self, path: str, resolver: ModuleResolver | None) -> PackageSource:
        """Read the current files of the package `path`. Those of a downloaded module are read only once."""
        directory, module = self.locate_package(path, resolver)
        if module is None:
            return read_library_package(path, directory, self.get_build_tags(path), self.architecture)
        self._modules_read.add(module)
        tags = self.get_build_tags()
        if not module.is_downloaded:
            return read_user_package(path, directory, tags, module)
        key = path, module, tags
        if key not in self._downloaded:
            self._downloaded[key] = read_user_package(path, directory, tags, module)
        return self._downloaded[key]

    def find_library_path(self, name: str) -> str | None:
        """Return the path of the library package that a cell's undeclared `name` imports automatically."""
        return self.get_package_index().get(name)

    def get_package_index(self) -> dict[str, str]:
        """Return the library's import paths by package name."""
        if self._index is None:
            self._index = build_package_index(self.list_importable_paths())
        return self._index

    def list_importable_paths(self) -> list[str]:
        """Return the import paths of the library's public packages."""
        return list_importable_paths(self.goroot, self.architecture, self.store)

    def compute_library_fingerprint(self) -> str:
        """Hash Go's release, the build tags, the runtime and the overlays, but not Go's own source."""
        bundled = hash_files(BUNDLED_GOROOT, [""], (".go", ".s"))
        tags = sorted(self.get_build_tags("runtime"))
        return compute_digest(
            str(self.goroot), read_go_version(self.goroot), self.architecture, bundled, *tags
        )

    def compute_linker_strings(self, program: PackageSource) -> dict[str, str]:
        """Return the string variables that the linker sets, by symbol. The imports must have been read."""
        context = self._read_module_context()
        main = context.find_main_module(is_required=False)
        used = [module for module in self._modules_read if module != main]
        path = self._get_main_path() if main else NO_MODULE
        tags = context.environment.get_user_tags()
        return {
            "runtime.programGodebug": context.compute_default_godebug(self._get_main_files(program)),
            "runtime.programBuildInfo": format_build_info(path, main, used, self.architecture, tags),
        }

    def _read_module_context(self) -> ModuleContext:
        return ModuleContext(self.main_directory, self.goroot, self.architecture, self.store)

    def _get_main_files(self, program: PackageSource) -> Sequence[GoFile]:
        """Return the files whose //go:debug directives apply to `program`."""
        return program.files

    def _get_main_path(self) -> str:
        """Return the import path of "main" in its module, which determines its visible internal packages."""
        module = self.find_main_module(is_required=False)
        return module.get_import_path(self.main_directory) if module else "main"
