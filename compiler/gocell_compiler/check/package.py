"""The entry point for checking a package."""

from collections.abc import Callable, Sequence

from ..source.diagnostics import CompileError, Diagnostic
from ..syntax import nodes
from ..types.info import CheckedPackage
from ..types.model import Package, Scope
from . import aliases, imports, toplevel
from .context import LATEST_VERSION, Dialect, PackageState
from .rules import GO


def check_package(
    path: str,
    files: Sequence[nodes.File],
    importer: Callable[[str], Package],
    lenient: bool = False,
    *,
    allow_bodiless: bool = False,
    language_version: int = LATEST_VERSION,
    dialect: Dialect = GO,
) -> CheckedPackage:
    """Check `files` as the package `path`. Raise CompileError with all of its errors.

    `lenient` is for Go's library, where overlays leave imports unused and assembly provides some bodies.
    """
    name = next((file.package.name for file in files if file.package), "main")

    def create_state(labels_aliases: bool) -> PackageState:
        package = Package(path, name, Scope(dialect.universe))
        return PackageState(
            package, importer, dialect, lenient or allow_bodiless, language_version, labels_aliases
        )

    state = create_state(labels_aliases=False)
    checked, errors = _run_checker(state, files, lenient)
    if errors and state.uses_aliases:
        errors = aliases.select_diagnostics(
            errors, _run_checker(create_state(labels_aliases=True), files, lenient)[1]
        )
    if errors:
        raise CompileError(errors)
    return checked


def _run_checker(
    state: PackageState, files: Sequence[nodes.File], lenient: bool
) -> tuple[CheckedPackage, list[Diagnostic]]:
    """Run all phases of the checker once, on the fresh `state`. Spec: "Packages"."""
    name = state.package.name
    file_imports = []
    for file in files:
        c = toplevel.create_file_checker(state, file)
        if file.package and file.package.name == "_":
            c.report_error(file.package, "invalid package name _")
        elif file.package and file.package.name != name:
            c.report_error(file.package, t"package {file.package.name}; expected package {name}")
        file_imports.append(imports.declare_imports(c, file.imports))
        toplevel.collect_objects(c, file)
    for file, imported in zip(files, file_imports, strict=True):
        imports.check_conflicts(imported)
        toplevel.apply_linknames(imported.checker, file)
    toplevel.attach_methods(state)
    checked = toplevel.check_declarations(state)
    if not lenient:
        for imported in file_imports:
            imports.check_unused(imported)
        toplevel.reject_runtime_directives(state)
    return checked, toplevel.sort_diagnostics(state.errors)
