"""Collects a cell's errors: those of the type checker, and its uses of broken declarations."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace

from ...source.diagnostics import Diagnostic
from ...support.graphs import find_reachable
from ...syntax import nodes
from ...types.model import Func
from .declarations import get_object_key, get_receiver_type, is_notebook_object
from .environment import CheckEnvironment
from .redeclaration import FixpointResult
from .uses import iter_references, iter_uses


def collect_cell_errors(environment: CheckEnvironment, result: FixpointResult) -> list[Diagnostic]:
    """Return the errors that reject the cell, in source order, with one for each broken declaration used."""
    by_key: dict[str, Diagnostic] = {}
    if result.broken or environment.declarations.broken:
        for key, error in (*_find_broken_uses(environment, result), *_find_early_reads(environment, result)):
            by_key.setdefault(key, error)
    errors = [*by_key.values(), *(_explain_missing_method(error, result) for error in result.checked.errors)]
    return sorted(errors, key=lambda error: error.pos)


def _find_broken_uses(
    environment: CheckEnvironment, result: FixpointResult
) -> Iterator[tuple[str, Diagnostic]]:
    """Yield the key and an error for each use of an earlier declaration that is unusable."""
    source = environment.cell.source
    for name, obj in iter_uses(result.checked, source):
        key = get_object_key(obj)
        old = environment.declarations.by_key.get(key)
        if not old or old.obj is not obj:
            continue
        if (receiver := get_receiver_type(obj)) and receiver.obj.message_suffix:
            continue  # a value of a replaced type keeps its methods
        if error := old.error if old.kind == "var" else result.unusable.get(key):
            yield key, Diagnostic(source, name.pos, f"cannot use {key}: {error.format_reason(key)}")


def _find_early_reads(
    environment: CheckEnvironment, result: FixpointResult
) -> Iterator[tuple[str, Diagnostic]]:
    """Yield the key and an error for each function that is named before a lost variable that it uses is
    declared again. It would read zero until that statement has run."""
    script, earlier = result.checked.checked.script, environment.declarations.by_key
    lost = {
        obj.name: (stmt.end, error)
        for obj, stmt, _ in result.checked.declared
        if isinstance(stmt, nodes.Stmt) and (old := earlier.get(obj.name))
        if old.kind == "var" and (error := old.error)
    }
    if not script or not lost:
        return
    current = ChainMap(result.declared, result.kept, earlier)
    for name, obj in iter_references(script.info):
        if isinstance(obj, Func) and is_notebook_object(obj):
            key = get_object_key(obj)
            for used in find_reachable([key], lambda user: current[user].uses if user in current else ()):
                if used in lost and name.pos < lost[used][0]:
                    message = f"cannot use {key} yet: {lost[used][1].format_reason(key)}"
                    yield key, Diagnostic(environment.cell.source, name.pos, message)


def _explain_missing_method(diagnostic: Diagnostic, result: FixpointResult) -> Diagnostic:
    """Add the cause to `diagnostic`, if it is about a method that does not compile with a redeclared type."""
    message = diagnostic.message
    for key, error in result.unusable.items():
        type_name, _, method = key.partition(".")
        if method and type_name in message and f"method {method})" in message:
            return replace(diagnostic, message=f"{message}\ncannot use {key}: {error.format_reason(key)}")
    return diagnostic
