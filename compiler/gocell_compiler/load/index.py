"""An index of the library's packages by name, for the automatic imports of cells."""

import os
from pathlib import Path

from ..cache import Store, compute_digest
from .constraints import compute_build_tags
from .goroot import read_go_version
from .selection import select_files

# The choice among packages with the same name. For other names the shortest path wins.
_PREFERRED = {
    "_kernel": "gocell/kernel",  # for the kernel's hidden cells
    "json": "encoding/json",
    "pprof": "runtime/pprof",
    "rand": "math/rand",
    "scanner": "text/scanner",
    "template": "text/template",
}
_NOT_IMPORTABLE = frozenset({"builtin", "cmd", "internal", "testdata", "vendor"})


def list_importable_paths(goroot: Path, architecture: str, store: Store) -> list[str]:
    """Return the library's public import paths and gocell/display. The directory scan is cached."""
    key = compute_digest(read_go_version(goroot), architecture, Path(__file__).read_bytes())
    cached = store.get_or_build(
        "index", key, lambda: "\n".join(list_public_packages(goroot, architecture)).encode()
    )
    return [*cached.decode().split(), "gocell/display"]


def build_package_index(paths: list[str]) -> dict[str, str]:
    """Map each package name to one of the import paths `paths`."""
    longest_first = sorted(paths, key=len, reverse=True)
    return {path.removesuffix("/v2").rpartition("/")[2]: path for path in longest_first} | _PREFERRED


def list_public_packages(goroot: Path, architecture: str) -> list[str]:
    """Scan `goroot` for the packages that a program may import, and return their sorted paths."""
    source = goroot / "src"
    paths = []
    for directory, subdirectories, _ in os.walk(source):
        subdirectories[:] = [
            name for name in subdirectories if name not in _NOT_IMPORTABLE and name[0] not in "._"
        ]
        path = os.path.relpath(directory, source)
        if next(select_files(Path(directory), compute_build_tags(architecture, path)), None):
            paths.append(path)
    return sorted(paths)
