"""The notebook's declarations as `ls` and the views show them."""

from dataclasses import replace
from typing import NamedTuple

from ...driver.artifacts import Artifacts
from ...load import strip_revision
from ...syntax import nodes
from ...types.constants import format_constant
from ...types.formatting import format_signature, format_type
from ...types.model import Const, Func, Named, PackageName, TypeName
from ..semantic.declarations import Declaration


class DeclarationSummary(NamedTuple):
    """One row of `%go ls`."""

    name: str
    kind: str  # import, const, type, var or func
    text: str  # the type or signature, a constant's value, or an import's path
    cell: str
    problem: str | None


def summarize_declaration(declaration: Declaration) -> DeclarationSummary:
    key, error = declaration.key, declaration.error
    cell = declaration.file.source.name
    return DeclarationSummary(
        key,
        declaration.kind,
        _format_definition(declaration),
        cell,
        error.format_reason(key) if error else None,
    )


def _format_definition(declaration: Declaration) -> str:
    """Return the import path, type, constant value or signature that summarizes `declaration`."""
    obj, own_package = declaration.obj, declaration.obj.package
    if declaration.kind == "import":
        package = obj.imported if isinstance(obj, PackageName) else own_package
        return f'"{strip_revision(package.path)}"' if package else ""
    if isinstance(obj, Const) and obj.value is not None:
        return f"{format_type(obj.type, own_package)} = {format_constant(obj.value)}"
    if isinstance(obj, TypeName):
        is_defined = isinstance(obj.type, Named) and obj.type.obj is obj
        return (
            format_type(obj.type.underlying, own_package)
            if is_defined
            else f"= {format_type(obj.type, own_package)}"
        )
    if isinstance(obj, Func):
        receiver = f" ({format_type(obj.receiver.type, own_package)}) {obj.name}" if obj.receiver else ""
        return f"func{receiver}{format_signature(obj.type, own_package)}"
    return format_type(obj.type, own_package)


def select_declarations(artifacts: Artifacts, declarations: list[Declaration]) -> None:
    """Restrict the syntax trees and type names in `artifacts` to `declarations`, grouped by cell."""
    by_file: dict[nodes.File, list[nodes.Decl]] = {}
    for declaration in declarations:
        if declaration.node:
            by_file.setdefault(declaration.file, []).append(declaration.node)
    artifacts.files = [replace(file, imports=[], decls=decls, stmts=[]) for file, decls in by_file.items()]
    artifacts.sources = [file.source for file in by_file]
    if artifacts.checked:
        types = (declaration.obj for declaration in declarations if declaration.kind == "type")
        artifacts.checked.type_names = [obj for obj in types if isinstance(obj, TypeName)]
