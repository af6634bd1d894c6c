"""Hashes gocell's own files for cache keys. Every command does so, so this avoids pathlib, which is slow."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..cache import compute_digest


def hash_files(root: Path, names: Iterable[str], suffixes: tuple[str, ...]) -> str:
    """Return a digest of the files and directories `names` in `root`, independent of where `root` is."""
    parts: list[str | bytes] = []
    for name in names:
        paths = sorted(_list_files(f"{root}/{name}", suffixes))
        if not paths:  # skipping it would stop its changes from invalidating the cache
            raise FileNotFoundError(f"cache key source {root}/{name} does not exist or has no source files")
        for path in paths:
            with open(path, "rb", buffering=0) as file:
                parts += path.removeprefix(str(root)), file.readall()
    return compute_digest(*parts)


def _list_files(path: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Yield `path` if it is a file, and otherwise the files below it whose names end in `suffixes`."""
    if os.path.isfile(path):
        yield path
    for directory, subdirectories, names in os.walk(path):
        subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
        yield from (f"{directory}/{name}" for name in names if name.endswith(suffixes))
