"""The top-level names and the imports of an exported program."""

from collections.abc import Iterable, Iterator, Sequence

from ....abi.mangling import is_generated_name
from ....driver.timings import Timings
from ....load import strip_revision
from ....source.files import SourceFile
from ....syntax.parser import parse_file
from ....types.formatting import format_type
from ....types.identity import is_exported
from ....types.model import Basic, Field, Func, Interface, Named, Object, PackageName, Struct, Type
from ....types.predicates import get_child_types
from ....types.universe import ANY
from ...execution.history import HistoryEntry
from ...library import Library
from ...semantic.cells import Cell
from ...semantic.declarations import Declaration, is_notebook_object
from ...semantic.environment import RESULT_PACKAGE
from .errors import create_export_error


class ProgramNamespace:
    """The names in the program's package scope and file scope. It rejects a name with two meanings."""

    def __init__(self, declarations: Iterable[Declaration], history: Sequence[HistoryEntry]) -> None:
        self.names = {old.key for old in declarations if old.kind != "import"}
        self._imports: dict[tuple[str, str], None] = {}  # an ordered set of (name, path)
        self._paths_by_name: dict[str, str] = {}
        imports = [new for entry in history for new in entry.declared.values() if new.kind == "import"]
        self.dot_imported = {new.obj for new in imports if not isinstance(new.obj, PackageName)}
        self._import_names = {new.key for new in imports}

    def allocate_name(self, name: str) -> str:
        """Reserve and return `name`, with underscores appended until it is free."""
        while name in self.names or name in self._import_names:
            name += "_"
        self.names.add(name)
        return name

    def record_uses(self, objects: Iterable[Object], user: str) -> None:
        """Import what the declaration or cell `user` needs for `objects`, and reject a shadowed built-in."""
        for obj in objects:
            if isinstance(obj, PackageName) and obj.imported:
                self._add_import(obj.name, obj.imported.path, user)
            elif is_notebook_object(obj):
                continue
            elif obj.package:
                self._imports[".", strip_revision(obj.package.path)] = None
            elif obj.name in self.names:
                raise create_export_error(obj.name, f"{user} needs the built-in of that name")

    def format_variable_type(self, var: Object) -> str:
        """Return the type of `var` as source, importing its packages. Reject a type that has no spelling."""
        t, key = var.type, var.name
        for part in _walk_type(t):
            is_predeclared = (
                isinstance(part, Basic) or part is ANY or (isinstance(part, Named) and not part.obj.package)
            )
            if is_predeclared and (name := format_type(part)) in self.names:
                raise create_export_error(name, f"the type of {key} needs the built-in of that name")
            members: list[Field] | list[Func] = []
            if isinstance(part, Struct | Interface):
                members = part.fields if isinstance(part, Struct) else part.methods
            for obj in [part.obj] if isinstance(part, Named) else members:
                package = obj.package
                if isinstance(part, Named) and (part.obj.message_suffix or is_generated_name(obj.version)):
                    raise create_export_error(
                        key, f"its type {format_type(part, var.package)} is no longer declared"
                    )
                path = package.path if package else "main"
                if path != "main" and (not is_exported(obj.name) or "internal" in path.split("/")):
                    raise create_export_error(key, f"a program cannot name its type, {format_type(part)}")

        return format_type(
            t, var.package, lambda package: self.import_under_free_name(package.name, package.path, key)
        )

    def import_under_free_name(self, name: str, path: str, user: str) -> str:
        """Import `path` for code that no cell wrote, under `name` or another name that is free."""
        while name in self.names or self._paths_by_name.get(name, strip_revision(path)) != strip_revision(
            path
        ):
            name += "_"
        self._add_import(name, path, user)
        return name

    def complete_imports(self, body: str, imported: Sequence[str], library: Library) -> None:
        """Drop the imports that `body` does not use, and add blank ones to initialize all of `imported`."""
        file, _ = parse_file(SourceFile("notebook.go", f"package main\n{body}"))
        qualifiers = Cell(file).qualifiers | {".", "_"}
        self._imports = {(name, path): None for name, path in self._imports if name in qualifiers}
        roots = [library.resolve_import(path) for _, path in self._imports if path != "unsafe"]
        library.build_packages(roots, Timings())
        initialized = {package.path for package in library.list_transitive_imports(roots, set())}
        for path in imported:
            if path not in initialized and path != RESULT_PACKAGE and not path.startswith("gocell/"):
                self._imports["_", strip_revision(path)] = None

    def format_imports(self) -> str:
        """Return the import declaration, sorted by path, or "" if there are no imports."""
        lines = [
            f'\t"{path}"\n' if name == path.rpartition("/")[2] else f'\t{name} "{path}"\n'
            for name, path in sorted(self._imports, key=lambda pair: pair[::-1])
        ]
        return f"import (\n{''.join(lines)})" if lines else ""

    def _add_import(self, name: str, path: str, user: str) -> None:
        """Import `path` as `name` for `user`. Reject gocell's own packages, and a name that is taken."""
        path = strip_revision(path)
        if path.startswith("gocell/"):
            raise create_export_error(user, f'it uses "{path}", which only gocell has')
        if name in self.names or self._paths_by_name.setdefault(name, path) != path:
            raise create_export_error(name, f'{user} needs that name for the package "{path}"')
        self._imports[name, path] = None


def _walk_type(t: Type) -> Iterator[Type]:
    """Yield `t` and, recursively, the types that are written in it."""
    yield t
    for part in get_child_types(t):
        yield from _walk_type(part)
