"""The packages that a notebook's cells import."""

from collections.abc import Iterable

from ..driver.build.graph import compute_initialization_order
from ..driver.cache_entries import BuiltPackage
from ..driver.exportdata.reader import ExportReader
from ..driver.session import Session
from ..driver.timings import Timings
from ..support.graphs import find_reachable
from ..types.model import Package


class Library:
    """The packages that have been compiled for a workspace, with their export data."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.imports = ExportReader()

    def resolve_import(self, import_path: str) -> str:
        """Return the path of the package that `import_path` names. Raise GocellError if there is none."""
        return self.session.loader.load_package(self.session.loader.resolve_import(import_path)).path

    def build_packages(self, paths: Iterable[str], timings: Timings) -> None:
        """Compile the runtime and `paths` in parallel, unless that is done, and load their export data."""
        missing = [path for path in ("runtime", *paths) if path not in self.imports.packages]
        if missing:
            self.imports.add_packages(self.session.build_packages(missing, timings))
        self.session.call_with_repair(self.imports.load_entries)

    def import_package(self, path: str, timings: Timings) -> Package:
        """Return the type checker's view of the package `path`, compiling it first if necessary."""
        self.build_packages([path], timings)
        return self.imports.get_package(path)

    def list_transitive_imports(self, paths: Iterable[str], excluded: set[str]) -> list[BuiltPackage]:
        """Return the runtime, `paths` and all they import, in initialization order, without `excluded`."""
        packages = self.imports.packages
        order: list[str] = []

        def filter_unvisited(candidates: Iterable[str]) -> list[str]:
            return [
                path for path in candidates if path not in excluded and path in packages and path not in order
            ]

        for roots in (["runtime"], paths):  # every package needs the runtime, though few import it
            if unvisited := filter_unvisited(roots):
                found = find_reachable(unvisited, lambda path: filter_unvisited(packages[path].imports))
                order.extend(compute_initialization_order({path: packages[path].imports for path in found}))
        return [packages[path] for path in order]
