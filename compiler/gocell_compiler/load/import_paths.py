"""The syntax and the visibility rules of import paths."""

import re
from collections.abc import Sequence

from ..support.errors import GocellError

REVISION_SEPARATOR = "·"  # see `revisions`


def strip_revision(path: str) -> str:
    """Return `path` as a program imports it: a/b for the revision a/b·2."""
    return re.sub(rf"{REVISION_SEPARATOR}\d+$", "", path)


def has_domain(path: str) -> bool:
    """Return whether the first element of `path` has a dot, which no library package's does."""
    return "." in path.partition("/")[0]


def check_import_path(written: str, importer: str) -> None:
    """Raise GocellError unless `importer`, a package outside the library, may import `written`."""
    if written.startswith((".", "/")):
        raise GocellError(f'"{written}" is not an import path: relative and absolute paths are not supported')
    if any(part in ("", ".", "..") for part in written.split("/")) or {"\0", REVISION_SEPARATOR} & set(
        written
    ):
        raise GocellError(f"malformed import path {written!r}")
    if written.startswith("github.com/janpfeifer/gonb"):
        raise GocellError(
            "GoNB's packages work only in GoNB: use gocell/display for output, or `%go interact`"
        )
    if written == "C":
        raise GocellError("cgo is not supported")
    if written.partition("/")[0] in ("vendor", "cmd"):
        raise GocellError(f"package {written} is not in std")
    parent, internal, _ = f"/{written}/".rpartition("/internal/")
    if internal and not (parent and f"/{importer.removesuffix('_test')}/".startswith(f"{parent}/")):
        raise GocellError(f"use of internal package {written} not allowed")


def create_cycle_error(import_stack: Sequence[str], path: str) -> GocellError:
    """Return the error for importing `path` from the top of `import_stack`, which already contains it."""
    cycle = [*import_stack[import_stack.index(path) :], path]
    return GocellError(f"import cycle not allowed: {' imports '.join(cycle)}")
