"""Gives each edited version of a package a distinct path, so that a notebook can link it beside the old one.

The first version that is loaded keeps its import path, such as a/b. When its files or any of its transitive
imports change, it becomes a new *revision*: a/b·2, a/b·3 and so on.
"""

from collections.abc import Callable
from dataclasses import replace

from ..cache import compute_digest
from ..support.errors import GocellError
from .import_paths import REVISION_SEPARATOR, check_import_path, create_cycle_error
from .sources import PackageSource


class RevisionTable:
    """The loaded revisions of the packages outside the library."""

    def __init__(self) -> None:
        self.sources: dict[str, PackageSource] = {}  # by revision path
        # By revision path, then by written import. An error is deferred until the importer is built.
        self.resolved_imports: dict[str, dict[str, str | GocellError]] = {}
        self._revision_paths: dict[str, dict[str, str]] = {}  # by import path, then by content digest

    def resolve_latest(
        self, root_path: str, read_package: Callable[[str], PackageSource], is_library: Callable[[str], bool]
    ) -> str:
        """Reread `root_path` and its transitive imports, and return the path of its current revision."""
        visited: dict[str, str | None] = {}  # each package's revision, or None while it is on the stack

        def visit_package(path: str) -> str:
            if revision_path := visited.get(path):
                return revision_path
            if path in visited:
                raise create_cycle_error([each for each in visited if visited[each] is None], path)
            source = read_package(path)
            visited[path] = None
            imports = {written: visit_import(written, path) for written in source.imports}
            revision_path = visited[path] = self._intern_revision(path, source, imports)
            return revision_path

        def visit_import(written: str, importer: str) -> str | GocellError:
            try:
                check_import_path(written, importer)
                return written if is_library(written) else visit_package(written)
            except GocellError as error:
                return error

        return visit_package(root_path)

    def _intern_revision(
        self, path: str, source: PackageSource, imports: dict[str, str | GocellError]
    ) -> str:
        """Return the revision of `path` that has `source` and `imports`, adding it if it is new."""
        revisions = self._revision_paths.setdefault(path, {})
        digest = compute_digest(source.fingerprint, *map(str, imports.values()))
        if digest not in revisions:
            revision_path = f"{path}{REVISION_SEPARATOR}{len(revisions) + 1}" if revisions else path
            revisions[digest] = revision_path
            self.sources[revision_path] = (
                source if revision_path == path else replace(source, path=revision_path)
            )
            self.resolved_imports[revision_path] = imports
        return revisions[digest]
