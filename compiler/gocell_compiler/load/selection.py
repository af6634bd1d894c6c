"""Selects and reads the files of a directory that satisfy the build constraints."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile, decode_source
from ..source.suffixes import PLUS_SUFFIXES, SOURCE_SUFFIXES, TEST_SUFFIXES
from ..support.errors import GocellError
from .constraints import is_constraint_satisfied, matches_file_name
from .headers import Header, read_header

# XGo's tools write their translation of a directory's Go+ files to files with these name prefixes.
_TRANSLATION_PREFIXES = ("gop_autogen", "xgo_autogen")


class GoFile(NamedTuple):
    """A source file's text and header, before parsing."""

    path: str
    text: str
    header: Header
    is_plus: bool = False  # in the Go+ dialect
    absolute_path: str = ""  # as in SourceFile


def list_files(
    directory: Path, extension: str | tuple[str, ...], tags: frozenset[str], tests: bool = False
) -> list[str]:
    """Return the sorted paths in `directory` whose names end in `extension` and satisfy `tags`.

    With `tests`, return only test files, and otherwise only the other files.
    """
    try:
        names = sorted(os.listdir(directory))
    except FileNotFoundError, NotADirectoryError:
        return []
    except OSError as error:
        raise GocellError(f"cannot read {directory}: {error.strerror}") from error
    prefix = "" if directory == Path() else f"{directory}/"
    return [
        prefix + name
        for name in names
        if name.endswith(extension)
        and name.endswith(TEST_SUFFIXES) == tests
        and matches_file_name(name, tags)
        if not os.path.isdir(prefix + name)
    ]


def contains_file_with_suffix(directory: str | Path, suffixes: tuple[str, ...]) -> bool:
    try:
        with os.scandir(directory) as entries:
            return any(entry.name.endswith(suffixes) and not entry.is_dir() for entry in entries)
    except OSError:
        return False


def select_files(
    directory: Path, tags: frozenset[str], tests: bool = False, is_downloaded: bool = False
) -> Iterator[GoFile]:
    """Yield the source files in `directory` that satisfy `tags` and do not use cgo.

    Go+ files replace their generated translation, except in a downloaded module, which was published with it.
    """
    paths = list_files(directory, SOURCE_SUFFIXES, tags, tests)
    plus_paths = {path for path in paths if path.endswith(PLUS_SUFFIXES)}
    translations = {path for path in paths if os.path.basename(path).startswith(_TRANSLATION_PREFIXES)}
    if plus_paths and translations:
        paths = [path for path in paths if path not in (plus_paths if is_downloaded else translations)]
    return (
        file
        for file in map(read_go_file, paths)
        if _satisfies_constraint(file, tags) and "C" not in file.header.imports
        if file.header.package != "documentation"  # Go reserves this name for files that it never builds
    )


def select_named_files(paths: Iterable[str], includes_tests: bool) -> list[GoFile]:
    """Read the files `paths` from a command line, ignoring their build constraints.

    As in a directory, tests and names that start with "_" or "." are skipped, unless no other file is named.
    """
    unique_paths = list({os.path.abspath(path): path for path in paths}.values())
    directories = {
        os.path.realpath(os.path.dirname(path)): os.path.dirname(path) or "." for path in unique_paths
    }
    if len(directories) > 1:
        raise GocellError(
            f"named files must all be in one directory; have {' and '.join(directories.values())}"
        )
    selected_paths = [
        path
        for path in unique_paths
        if not os.path.basename(path).startswith(("_", "."))
        and (includes_tests or not path.endswith(TEST_SUFFIXES))
    ]
    return [read_go_file(path) for path in selected_paths or unique_paths]


def find_foreign_code(directory: Path, tags: frozenset[str]) -> str | None:
    """Describe the assembly or cgo file that the package in `directory` requires, or return None."""
    for file in map(read_go_file, list_files(directory, ".s", tags)):
        if "TEXT" in file.text and _satisfies_constraint(file, tags):
            return f"assembly ({os.path.basename(file.path)})"
    files = [read_go_file(path) for path in list_files(directory, ".go", tags)]
    with_cgo = tags | {"cgo"}
    has_fallback = any(
        _satisfies_constraint(file, tags) and not _satisfies_constraint(file, with_cgo) for file in files
    )
    for file in files:
        if "C" in file.header.imports and not has_fallback and _satisfies_constraint(file, tags):
            return f"cgo ({os.path.basename(file.path)})"
    return None


def select_go_assembly(directory: Path, tags: frozenset[str]) -> list[str]:
    """Return the text of each assembly file in `directory` that satisfies `tags`."""
    files = map(read_go_file, list_files(directory, ".s", tags))
    return [file.text for file in files if _satisfies_constraint(file, tags)]


def _satisfies_constraint(file: GoFile, tags: frozenset[str]) -> bool:
    """Return whether `tags` satisfy the //go:build line of `file`. Raise CompileError if it is malformed."""
    constraint = file.header.constraint
    try:
        if constraint and "\n" in constraint:
            raise ValueError("multiple //go:build comments")
        return constraint is None or is_constraint_satisfied(constraint, tags)
    except ValueError as error:
        source = SourceFile(file.path, file.text)
        diagnostic = Diagnostic(source, file.text.index("//go:build"), f"parsing //go:build line: {error}")
        raise CompileError([diagnostic]) from error


def read_text(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return decode_source(file.readall())
    except OSError as error:
        raise GocellError(f"cannot read {path}: {error.strerror}") from error


def read_go_file(path: str) -> GoFile:
    text = read_text(path)
    return GoFile(path, text, read_header(text), path.endswith(PLUS_SUFFIXES), os.path.abspath(path))
