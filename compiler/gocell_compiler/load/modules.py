"""The description of a module, and the search for go.mod and go.work files."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..cache.store import LIBRARY, Store
from .environment import GoEnvironment
from .go_command import JsonObject
from .goroot import GO_MINOR_VERSION

UNSTATED_GO_VERSION = "1.16"  # that of a go.mod without a go line


@dataclass(frozen=True, slots=True)
class Module:
    """A module as `go list` reports it."""

    path: str
    directory: Path | None = None  # None if the module is vendored
    language_version: int = GO_MINOR_VERSION  # 22 stands for go1.22
    version: str = ""
    checksum: str = ""
    replacement: Module | None = None

    @property
    def is_downloaded(self) -> bool:
        """Whether its files are a published version, and therefore immutable."""
        return bool(self.directory and (self.replacement or self).version)

    def get_import_path(self, directory: Path) -> str:
        """Return the import path of the package in `directory`, which must be inside this module."""
        assert self.directory
        return Path(self.path, directory.resolve().relative_to(self.directory)).as_posix()


def decode_module(listing: JsonObject) -> Module:
    """Convert `listing`, a Module structure of `go list -json`."""
    minor_version = listing.get("GoVersion", UNSTATED_GO_VERSION).split(".")[1]
    return Module(
        listing["Path"],
        Path(listing["Dir"]).resolve() if "Dir" in listing else None,
        int(minor_version.replace("beta", "rc").partition("rc")[0]),
        listing.get("Version", ""),
        listing.get("Sum", ""),
        decode_module(listing["Replace"]) if "Replace" in listing else None,
    )


def get_default_module_root(store: Store) -> Path:
    """Return the directory of the module that holds the requirements of code outside any module."""
    return store.ensure_directory(LIBRARY) / "default-module"


def find_module_root(directory: Path) -> Path | None:
    return _find_enclosing_directory(directory, "go.mod")


def find_workspace_file(directory: Path, environment: GoEnvironment) -> Path | None:
    """Return the go.work that GOWORK names, or else the nearest one at or above `directory`, or None."""
    if (setting := environment.get_setting("GOWORK")) not in ("", "auto"):
        return None if setting == "off" else Path(setting)
    root = _find_enclosing_directory(directory, "go.work")
    return root / "go.work" if root else None


def find_resolution_root(directory: Path, environment: GoEnvironment) -> Path | None:
    """Return the root of the module that contains `directory`, or else that of its workspace."""
    if root := find_module_root(directory):
        return root
    workspace_file = find_workspace_file(directory, environment)
    return workspace_file.parent if workspace_file else None


def _find_enclosing_directory(directory: Path, file_name: str) -> Path | None:
    """Return the nearest directory at or above `directory` that contains `file_name`, or None."""
    path = os.path.realpath(directory)  # every command calls this, and pathlib is slow
    while not os.path.isfile(f"{path}/{file_name}"):
        if path == "/":
            return None
        path = os.path.dirname(path)
    return Path(path)
