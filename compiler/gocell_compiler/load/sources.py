"""`PackageSource`, the loader's output and the compiler's input."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..cache import compute_digest
from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile
from ..support.errors import GocellError
from .embedding import EmbeddedFiles, add_embed_initializers, read_embedded_files
from .goroot import GO_MINOR_VERSION
from .selection import GoFile
lazy from ..plus import translation
lazy from ..plus.imports import find_implied_imports
lazy from ..syntax.nodes import File
lazy from ..syntax.parser import parse_file
lazy from .overlays import apply_overlays  # a warm cache never needs the parser
lazy from .plus_hint import suggest_plus


@dataclass(frozen=True)
class PackageSource:
    """A package's selected files, as they were when it was loaded."""

    path: str  # "main" for a program
    files: Sequence[GoFile]
    overlays: Sequence[GoFile] = ()
    is_library: bool = False
    assembly: str = ""  # only the runtime has any
    go_assembly: Sequence[str] = ()  # the texts of files in Go's assembly language
    language_version: int = GO_MINOR_VERSION
    embedded: EmbeddedFiles = field(default_factory=dict)

    def __post_init__(self) -> None:
        first_files = _find_first_file_by_package([*self.files, *self.overlays])
        if len(first_files) > 1:
            raise GocellError(
                "found packages " + " and ".join(f"{name} ({file})" for name, file in first_files.items())
            )

    @cached_property
    def name(self) -> str:
        """The name in the package clause, or "main" if no file has one."""
        return next(iter(_find_first_file_by_package([*self.files, *self.overlays])), "main")

    @cached_property
    def imports(self) -> Sequence[str]:
        """The sorted import paths as written, without "unsafe". See `Loader.resolve_import`."""
        files = (*self.files, *self.overlays)
        implied = (path for file in files if file.is_plus for path in find_implied_imports(file.text))
        return sorted(
            {*implied, *(written for file in files for written in file.header.imports)} - {"unsafe"}
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the package's own files. It covers their names, which appear in tracebacks."""
        texts = (
            part
            for file in (*self.files, *self.overlays)
            for part in (file.absolute_path or file.path, file.text)
        )
        return compute_digest(
            self.path,
            self.assembly,
            str(self.language_version),
            repr(self.embedded),
            *(file.path for file in self.files if file.is_plus),
            *self.go_assembly,
            *texts,
        )

    def copy_with_files(self, directory: Path, files: Sequence[GoFile]) -> PackageSource:
        """Return a copy that also has `files` from `directory`, and the files that they embed."""
        embedded = {**self.embedded, **read_embedded_files(directory, files)}
        return replace(self, files=[*self.files, *files], embedded=embedded)

    def parse_files(self) -> list[File]:
        """Return the syntax trees, with overlays applied. Raise CompileError with all syntax errors."""
        parsed = [parse_go_file(file) for file in (*self.files, *self.overlays)]
        trees = [tree for tree, _ in parsed]
        errors = [error for _, file_errors in parsed for error in file_errors]
        if errors := errors or [
            error for tree in trees for error in add_embed_initializers(tree, self.embedded)
        ]:
            raise CompileError(errors)
        if self.overlays:
            apply_overlays(trees[: len(self.files)], trees[len(self.files) :])
        return trees


def parse_go_file(file: GoFile) -> tuple[File, list[Diagnostic]]:
    """Parse `file` in its dialect, and return its syntax tree and syntax errors."""
    source = SourceFile(file.path, file.text, absolute_path=file.absolute_path)
    if file.is_plus:
        return translation.parse_file(source)
    tree, errors = parse_file(source)
    return tree, errors and suggest_plus(source, errors, is_cell=False)


def _find_first_file_by_package(files: Iterable[GoFile]) -> dict[str, str]:
    """Map each package name in `files` to the base name of the first file that declares it."""
    first_files: dict[str, str] = {}
    for file in files:
        if file.header.package:
            first_files.setdefault(file.header.package, os.path.basename(file.path))
    return first_files
