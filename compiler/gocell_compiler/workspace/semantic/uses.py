"""Iterates over the objects that a checked cell names, ignoring the earlier code that is rechecked."""

from collections.abc import Iterator

from ...check.cell import CheckedCell
from ...source.files import SourceFile
from ...syntax import nodes
from ...types.info import CheckedPackage, Info
from ...types.model import Func, Object
from .declarations import get_object_key


def iter_infos(checked: CheckedPackage, source: SourceFile, run_once_only: bool = False) -> Iterator[Info]:
    """Yield the `Info` of the function bodies in `source`, of the initializers, and of the statements.

    With `run_once_only`, the only function bodies are those of init functions.
    """
    for body in checked.bodies:
        if body.file is source and not (run_once_only and get_object_key(body.func) != "init"):
            yield body.info
    yield from (initializer.info for initializer in checked.initializers)
    if checked.script:
        yield checked.script.info


def iter_references(info: Info) -> Iterator[tuple[nodes.Node, Object]]:
    """Yield each name in `info` with its object. For a method of an instance, that is the generic method."""
    yield from info.uses.items()
    for selector, selection in info.selections.items():
        if isinstance(method := selection.obj, Func):
            yield selector.name, method.origin or method


def iter_uses(checked: CheckedCell, source: SourceFile) -> Iterator[tuple[nodes.Node, Object]]:
    """Yield each object that `source` names, with the name or the declaration that uses it."""
    for info in iter_infos(checked.checked, source):
        yield from iter_references(info)
    for obj, node, file in checked.declared:
        if file.source is source:
            yield from ((node, used) for used in checked.uses.get(obj, ()))
