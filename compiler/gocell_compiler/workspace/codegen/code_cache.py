"""Lets a cell that is run again unchanged call the code that is already linked for it."""

from collections.abc import Hashable
from typing import NamedTuple

from ..request import CompileRequest
from ..semantic.changes import ChangeSet
from .registry import FunctionRegistry


class EntryPoints(NamedTuple):
    """The functions that run a cell's initializers and statements."""

    symbols: list[str]  # in order, without main
    source_name: str  # the cell that they were compiled from, which their tracebacks name
    unaliased: frozenset[str]  # the globals that their code assumes no pointer refers to


def compute_cache_key(request: CompileRequest, changes: ChangeSet) -> Hashable:
    """Return a key that is equal for cells with the same text, options and name bindings."""
    texts = request.source.text, changes.cell.source.text  # these differ for Go+
    return texts, request.options.codegen_options, changes.is_transient, changes.compute_bindings()


class CellCodeCache:
    def __init__(self, registry: FunctionRegistry) -> None:
        self._registry = registry
        self._entry_points: dict[Hashable, EntryPoints] = {}

    def store_entry_points(self, key: Hashable, entry_points: EntryPoints) -> None:
        self._entry_points[key] = entry_points

    def find_entry_points(self, key: Hashable, changes: ChangeSet) -> EntryPoints | None:
        """Return the entry points under `key`, if they are valid and `changes` needs no other code."""
        registry, cached = self._registry, self._entry_points.get(key)
        if cached is None or changes.needs_new_definitions:
            return None
        if registry.overridden_options and not changes.is_transient:
            return None  # those functions must get their own options back
        is_registered = cached.symbols[-1] in registry.by_symbol  # a change of a callee unregisters it
        return cached if is_registered and cached.unaliased.isdisjoint(registry.address_taken) else None
