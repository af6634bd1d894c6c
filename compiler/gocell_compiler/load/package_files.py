"""Reads the directory of one package, with gocell's overlays, into a `PackageSource`."""

import os
from pathlib import Path

from ..source.suffixes import SOURCE_SUFFIXES, TEST_SUFFIXES
from ..support.errors import GocellError
from .constraints import has_go_assembly
from .goroot import GO_MINOR_VERSION
from .modules import Module
from .selection import (
    GoFile,
    find_foreign_code,
    list_files,
    read_text,
    select_files,
    select_go_assembly,
)
from .sources import PackageSource

BUNDLED_GOROOT = Path(__file__).parent.parent / "goroot"  # the runtime and the overlays

_REPLACED_PACKAGES = ("internal/runtime/maps",)  # only their overlays are compiled
_UNSUPPORTED_PACKAGES = ("plugin", "runtime/cgo", "runtime/race")


class NoGoFilesError(GocellError):
    """A directory has no source files that the build constraints select. It may still have tests."""


def read_library_package(
    path: str, directory: Path, tags: frozenset[str], architecture: str
) -> PackageSource:
    """Read the library package `path` from `directory`. The package runtime is gocell's own instead."""
    if path == "runtime":
        directory = BUNDLED_GOROOT / "runtime"
        assembly = "".join(read_text(file) + "\n" for file in list_files(directory, ".s", tags))
        files = _select_relocatable_files(path, directory, tags)
        return PackageSource(path, files, is_library=True, assembly=assembly)
    if path in _UNSUPPORTED_PACKAGES:
        raise GocellError(f"package {path} is tied to gc's toolchain, and gocell does not support it")
    files = [] if path in _REPLACED_PACKAGES else _select_relocatable_files(path, directory, tags)
    overlays = _select_relocatable_files(path, BUNDLED_GOROOT / "overlay" / path, tags)
    if not files and not overlays:
        raise _create_no_files_error(directory)
    go_assembly = select_go_assembly(directory, tags) if has_go_assembly(architecture, path) else []
    source = PackageSource(path, [], overlays, is_library=True, go_assembly=go_assembly)
    return source.copy_with_files(directory, files)


def read_user_package(
    path: str, directory: Path, tags: frozenset[str], module: Module | None
) -> PackageSource:
    """Read the package `path` of `module` from `directory`. Reject one that needs cgo or assembly."""
    overlays = _select_relocatable_files(path, BUNDLED_GOROOT / "module_overlay" / path, tags)
    if not overlays and (foreign := find_foreign_code(directory, tags)):
        raise GocellError(f"package {path} needs {foreign}, which gocell does not support")
    files = list(select_files(directory, tags, is_downloaded=bool(module and module.is_downloaded)))
    if not files:
        raise _create_no_files_error(directory)
    language_version = module.language_version if module else GO_MINOR_VERSION
    return PackageSource(path, [], overlays, language_version=language_version).copy_with_files(
        directory, files
    )


def _select_relocatable_files(package_path: str, directory: Path, tags: frozenset[str]) -> list[GoFile]:
    """Select files and name them like fmt/print.go, so their code is the same in every installation."""
    return [
        file._replace(path=f"{package_path}/{os.path.basename(file.path)}", absolute_path="")
        for file in select_files(directory, tags)
    ]


def _create_no_files_error(directory: Path) -> NoGoFilesError:
    names = (file.name for file in directory.glob("[!._]*") if not file.is_dir())
    if any(name.endswith(SOURCE_SUFFIXES) and not name.endswith(TEST_SUFFIXES) for name in names):
        return NoGoFilesError(f"build constraints exclude all Go files in {directory}")
    return NoGoFilesError(f"no Go files in {directory}")
