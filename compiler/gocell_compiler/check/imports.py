"""Import declarations, which populate the file block. Spec: "Import declarations"."""

import re
from dataclasses import field
from posixpath import normpath

from ..support.errors import GocellError
from ..support.records import record
from ..syntax import nodes
from ..syntax.literals import decode_string
from ..types.model import Object, Package, PackageName
from ..types.predicates import is_exported
from ..types.universe import INVALID, UNSAFE
from . import scopes
from .context import Checker

_INVALID_PATH_CHARACTER = re.compile(r"""[\x00-\x20\x7f!"#$%&'()*,:;<=>?\[\\\]^{|}`\ufffd]""")


@record
class FileImports:
    """The package names and dot imports of one file."""

    checker: Checker  # its scope is the file's
    names: list[tuple[nodes.ImportDecl, PackageName]] = field(default_factory=list)  # "." too, but not "_"
    dot_imported: dict[str, PackageName] = field(default_factory=dict)  # by each name that they bring in

    def find_dot_imported(self, name: str) -> Object | None:
        """Return the object that a dot import provides as `name`, and mark that import as used."""
        source = self.dot_imported.get(name)
        if source is None or source.imported is None:
            return None
        self.checker.state.used.add(source)
        return source.imported.scope.get_object(name)


def declare_imports(c: Checker, decls: list[nodes.ImportDecl]) -> FileImports:
    """Import each of `decls`, and declare its name in the file scope of `c`."""
    imports = FileImports(c)
    for decl in decls:
        path = decode_string(decl.path.text).decode(errors="replace")
        if not path or (bad := _INVALID_PATH_CHARACTER.search(path)):
            reason = f"invalid character U+{ord(bad[0]):04X} {bad[0]!r}" if path and bad else "empty string"
            c.report_error(decl.path, f"invalid import path ({reason})")
            continue
        package = _import_package(c, decl, path)
        name = decl.name.name if decl.name else package.name if package else path.rpartition("/")[2]
        obj = PackageName(name, INVALID, c.state.package, c.file, decl.pos, imported=package)
        if name == "init":
            c.report_error(decl, "cannot import package as init - init must be a func")
        elif name != "_":
            imports.names.append((decl, obj))
            if name != ".":
                _declare_package_name(c, obj)
        if name == "." and package:
            _declare_dot_import(c, imports, obj, package)
    return imports


def _import_package(c: Checker, decl: nodes.ImportDecl, path: str) -> Package | None:
    """Return the package at `path`, or None after reporting why it cannot be imported."""
    try:
        if path.startswith("/"):
            raise GocellError("import path cannot be absolute path")
        if not path.startswith(".") and normpath(path) != path:
            raise GocellError(f'non-canonical import path "{path}" (should be "{normpath(path)}")')
        package = UNSAFE if path == "unsafe" else c.state.importer(path)
    except GocellError as failure:
        c.report_error(decl.path, f"could not import {path} ({failure})")
        return None
    c.state.imports[path] = package
    return package


def _declare_package_name(c: Checker, obj: PackageName) -> None:
    other = c.scope.objects.get(obj.name)
    is_repeated = isinstance(other, PackageName) and other.imported is obj.imported
    if not (is_repeated and c.state.earlier_names):  # a cell may repeat an import
        scopes.declare_object(c, obj)


def _declare_dot_import(c: Checker, imports: FileImports, obj: PackageName, package: Package) -> None:
    """Make the exported names of `package` visible in the file. They are decoded only when used."""
    c.scope.load = imports.find_dot_imported
    for name in filter(is_exported, package.names):
        if name in c.scope.objects or imports.dot_imported.setdefault(name, obj) is not obj:
            c.report_error(obj.pos, f"{name} redeclared in this block")


def check_conflicts(imports: FileImports) -> None:
    """Reject a name declared in both the file and the package block. Spec: "Declarations and scope"."""
    state = imports.checker.state
    own = [(obj.name, obj, "import") for _, obj in imports.names]
    for name, source, how in own + [(name, obj, "dot-import") for name, obj in imports.dot_imported.items()]:
        other = state.package.scope.objects.get(name)
        if other and (package := source.imported):
            note = f"\n\t{imports.checker.format_position(source.pos)}: other declaration of {name}"
            message = (
                f'{name} already declared through {how} of package {package.name} ("{package.path}"){note}'
            )
            state.declarations[other].checker.report_error(other.pos, message)


def check_unused(imports: FileImports) -> None:
    """Report each import that the file never refers to. Spec: "Import declarations"."""
    c = imports.checker
    for decl, obj in imports.names:
        if obj.imported and obj not in c.state.used:
            path = obj.imported.path
            renamed = "" if obj.name in (".", path.rpartition("/")[2]) else f" as {obj.name}"
            c.report_error(decl, f'"{path}" imported{renamed} and not used')
