"""Leaves the packages that only whole programs import uninitialized in the worker, until a cell needs them.

Initializing a package has effects: `expvar` adds a handler to the default mux, and a local package may print.
"""

from collections import defaultdict
from collections.abc import Iterable

from ...types.model import Object, PackageName
from ..semantic.changes import ChangeSet
from ..semantic.declarations import get_object_key, is_notebook_object


class DeferredImports:
    def __init__(self) -> None:
        self._by_program: dict[frozenset[str], set[str]] = defaultdict(set)  # by the keys that it declares
        self._shared_keys: set[str] = set()  # the declarations that other cells' code or values may lead to

    def add_program(self, changes: ChangeSet, is_exposed: bool) -> list[str]:
        """Record a whole program. Return the packages that the worker needs because of it.

        `is_exposed` says that it can store its func values or interface values in earlier variables.
        """
        changed = {key.partition(".")[0] for key, new in changes.declared.items() if new.kind != "import"}
        keys = frozenset(changes.cell.keys)
        self._by_program[keys].update(changes.imported)
        is_shared = is_exposed or not self._shared_keys.isdisjoint(changed - {"main"})
        return self._take_imports(keys) if is_shared else []

    def add_cell(self, changes: ChangeSet) -> list[str]:
        """Record any other cell. Return the packages that it needs, beside those that it imports."""
        self._shared_keys.update(changes.cell.keys)
        if not self._by_program:
            return []
        used = changes.list_used_objects()
        used_keys = set(map(get_object_key, filter(is_notebook_object, used)))
        programs = [keys for keys in self._by_program if not keys.isdisjoint(used_keys)]
        return [*get_package_paths(used), *(path for keys in programs for path in self._take_imports(keys))]

    def find_imports(self, used_keys: Iterable[str]) -> list[str]:
        """Return the deferred imports of the programs that declare any of `used_keys`."""
        used = set(used_keys)
        return [path for keys, paths in self._by_program.items() if keys & used for path in paths]

    def _take_imports(self, keys: frozenset[str]) -> list[str]:
        """Return and clear the deferred imports of the program that declares `keys`, which become shared."""
        self._shared_keys |= keys
        paths = list(self._by_program[keys])
        self._by_program[keys].clear()
        return paths


def get_package_paths(objects: Iterable[Object]) -> list[str]:
    """Return the paths of the packages that `objects` belong to, or name."""
    packages = (obj.imported if isinstance(obj, PackageName) else obj.package for obj in objects)
    return list({package.path: None for package in packages if package})
