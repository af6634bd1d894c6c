"""Rejects a notebook whose imported packages would have different state in a single program."""

import re
from collections.abc import Iterator, Sequence

from ....load import strip_revision
from ....syntax import nodes
from ....types.model import PackageName
from ...execution.history import HistoryEntry
from ...semantic.cells import format_source_text
from .errors import create_export_error
from .history_checks import runs_code
from .side_effects import find_written_operands, get_root_name

# Package-level functions of the library that change the state of the process.
_PROCESS_STATE_FUNCTION = re.compile(
    r"(flag|expvar)\..*|.*\.(Chdir|Clearenv|Unsetenv|Seed|(Set|Register|Handle)\w*)"
)
# In a notebook a second call with the same name replaces the first. In a program it panics.
_REGISTERING_PACKAGES = frozenset({"flag", "net/http"})
_REGISTERING_FUNCTION = re.compile(r"Handle(Func)?|(Bool|Duration|Float64|Int|Uint|String|Text|Var|Func)\w*")


def check_library_state(cells: Sequence[HistoryEntry]) -> None:
    """Raise GocellError if `cells` depend on library behavior that differs in a single program."""
    _check_package_revisions(cells)
    _check_registrations(cells)
    _check_process_state(cells)


def _check_package_revisions(cells: Sequence[HistoryEntry]) -> None:
    """Reject `cells` if they import two revisions of a package that was edited between them."""
    revisions: dict[str, str] = {}
    for entry in cells:
        for path in entry.imported:
            if revisions.setdefault(strip_revision(path), path) != path:
                cause = (
                    f"it was edited before {entry.cell.source.name}, and a program can have only one version"
                )
                raise create_export_error(f'"{strip_revision(path)}"', cause)


def _walk_with_packages(entry: HistoryEntry) -> Iterator[tuple[nodes.Node, dict[str, str]]]:
    """Yield each syntax node of the cell, with the import path of each package name that the cell uses."""
    pinned = (obj for declaration in entry.declared.values() for obj in declaration.pinned.values())
    paths = {
        obj.name: obj.imported.path
        for obj in (*entry.used, *pinned)
        if isinstance(obj, PackageName) and obj.imported
    }
    return ((node, paths) for node in nodes.walk_tree(entry.cell.file))


def _get_library_function(node: nodes.Node, paths: dict[str, str]) -> tuple[str, str]:
    """Return the package path and the name that `node` calls, or two empty strings."""
    match node:
        case nodes.Call(func=nodes.Selector(x=nodes.Name(name=qualifier), name=name)) if qualifier in paths:
            return paths[qualifier], name.name
    return "", ""


def _check_registrations(cells: Sequence[HistoryEntry]) -> None:
    """Reject two of `cells` that register the same flag or HTTP pattern, which panics in a program."""
    registered_in: dict[tuple[str, str], HistoryEntry] = {}
    for entry in filter(runs_code, cells):
        for node, paths in _walk_with_packages(entry):
            path, function = _get_library_function(node, paths)
            if (
                isinstance(node, nodes.Call)
                and path in _REGISTERING_PACKAGES
                and _REGISTERING_FUNCTION.fullmatch(function)
            ):
                name = next((arg.text for arg in node.args[:2] if isinstance(arg, nodes.BasicLit)), None)
                if name and (first := registered_in.setdefault((path, name), entry)) is not entry:
                    cause = f"{first.cell.source.name} has registered {name}, and {path} allows that once"
                    raise create_export_error(entry.cell.source.name, cause)


def _check_process_state(cells: Sequence[HistoryEntry]) -> None:
    """Reject changes to library state if one of `cells` is a whole program, whose process is separate."""
    running = list(filter(runs_code, cells))
    program = next((entry for entry in running if entry.cell.is_whole_program), None)
    if program is None or len(running) == 1:
        return
    for entry in cells[: cells.index(running[-1])]:
        for node, paths in _walk_with_packages(entry):
            changed = [
                format_source_text(x, entry.cell.source)
                for x in find_written_operands(node)
                if _is_library_variable(x, paths)
            ]
            if _PROCESS_STATE_FUNCTION.fullmatch(function := ".".join(_get_library_function(node, paths))):
                changed.append(function)
            if changed:
                cause = (
                    f"it has a process of its own, and in a program would share {changed[0]} with other cells"
                )
                raise create_export_error(program.cell.source.name, cause)


def _is_library_variable(expr: nodes.Expr, paths: dict[str, str]) -> bool:
    """Return whether `expr` is, or is part of, a variable qualified by a package name in `paths`."""
    return not isinstance(expr, nodes.Name) and get_root_name(expr) in paths
