"""Loads packages with their test files, and generates the main package that runs the tests."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..cache import Store, compute_digest
from ..support.errors import GocellError
from .build_info import NO_MODULE
from .embedding import format_string_literal
from .headers import read_header
from .loader import Loader
from .modules import Module
from .package_files import NoGoFilesError
from .patterns import is_literal_pattern, match_packages
from .registrations import list_registrations, list_runner_imports
from .resolver import ModuleResolver
from .selection import GoFile, select_files
from .sources import PackageSource


@dataclass(frozen=True, slots=True)
class TestedPackage:
    """A package and its test files."""

    path: str
    directory: Path
    internal_files: list[GoFile]  # test files of the package itself
    external_files: list[GoFile]  # those of package NAME_test

    @property
    def test_files(self) -> list[GoFile]:
        return [*self.internal_files, *self.external_files]


def find_tested_packages(loader: Loader, pattern: str) -> Iterator[TestedPackage]:
    """Yield the packages that match `pattern`: std, or a directory or import path with optional "..."."""
    for path, directory in match_packages(loader, pattern):
        tags = loader.get_build_tags(path if loader.is_library(path) else None)
        if class_file := next(directory.glob("*_test.gox"), None):
            raise GocellError(f"{class_file} is an XGo class file, which gocell does not support")
        files = list(select_files(directory, tags, tests=True))
        first_file = next(select_files(directory, tags), None)
        if not files and not first_file:
            if is_literal_pattern(pattern):
                loader.load_program([directory])  # raises the error that explains why
            continue
        own_name = first_file and first_file.header.package  # which may itself end in _test
        external_files = [
            file
            for file in files
            if (name := file.header.package or "").endswith("_test") and name != own_name
        ]
        yield TestedPackage(
            path, directory, [file for file in files if file not in external_files], external_files
        )


class TestLoader(Loader):
    """A loader that adds the test files to the package `tested`, and whose program runs its tests."""

    def __init__(self, tested: TestedPackage, main_directory: Path, store: Store) -> None:
        super().__init__(store=store)
        self.tested, self.main_directory = tested, main_directory

    def load_program(self, paths: Sequence[str | Path], includes_tests: bool = False) -> PackageSource:
        """Generate the main package that passes the tests to gocell/testrun. The arguments are ignored."""
        tested, imports, functions = self.tested, list_runner_imports(self.tested.directory), []
        for alias, suffix, files in (
            ("inner", "", tested.internal_files),
            ("outer", "_test", tested.external_files),
        ):
            found = [each for file in files for each in list_registrations(file, f"{alias}.")]
            functions += found
            if files:
                imports.append(
                    f"{alias if found else '_'} {format_string_literal((tested.path + suffix).encode())}"
                )
        self._program_imports = sorted({path for file in tested.test_files for path in file.header.imports})
        arguments = ",\n".join([format_string_literal(tested.path.encode()), *functions])
        text = f"package main\nimport ({'; '.join(imports)})\nfunc main() {{ testrun.Main({arguments}) }}\n"
        return PackageSource("main", [GoFile("_testmain.go", text, read_header(text))])

    def resolve_import(self, written: str, importer: str = "main") -> str:
        if importer == "main" and self.is_library(written):
            return written  # an internal package has tests too
        return super().resolve_import(written, importer)

    def locate_package(self, path: str, resolver: ModuleResolver | None) -> tuple[Path, Module | None]:
        if path == self.tested.path == NO_MODULE:
            return self.tested.directory.resolve(), Module(NO_MODULE)
        return super().locate_package(path, resolver)

    def is_library(self, path: str) -> bool:
        return super().is_library(self.tested.path if path == f"{self.tested.path}_test" else path)

    def read_package(self, path: str, resolver: ModuleResolver | None) -> PackageSource:
        """Add the internal test files to the tested package, and read the external ones as PATH_test."""
        tested = self.tested
        if path not in (tested.path, f"{tested.path}_test"):
            return super().read_package(path, resolver)
        module = self.locate_package(tested.path, resolver)[1]
        source = PackageSource(path, [], is_library=self._changes_library)
        if module:
            source = replace(source, language_version=module.language_version)
        if path != tested.path:
            return source.copy_with_files(tested.directory, tested.external_files)
        with suppress(NoGoFilesError):
            source = super().read_package(path, resolver)
        return source.copy_with_files(tested.directory, tested.internal_files)

    def compute_library_fingerprint(self) -> str:
        library, files = super().compute_library_fingerprint(), self.tested.test_files
        return compute_digest(library, *(file.text for file in files)) if self._changes_library else library

    def compute_linker_strings(self, program: PackageSource) -> dict[str, str]:
        return super().compute_linker_strings(program) | {"testing.testBinary": "1"}

    def _get_main_files(self, program: PackageSource) -> Sequence[GoFile]:
        return self.tested.test_files

    @property
    def _changes_library(self) -> bool:
        """Whether internal test files change a library package, and therefore all of its importers."""
        return bool(self.tested.internal_files) and self.is_library(self.tested.path)

    def _get_main_path(self) -> str:
        return self.tested.path
