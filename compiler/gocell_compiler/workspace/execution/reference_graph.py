"""The graph of references between the functions and data that a worker has linked from cells.

A function has a version in each object that defines it. A direct call binds to one version, and an address
that is kept leads to the latest, so a node of the graph is a symbol in one object.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...link.format import TEXT, LinkObject
from ...support.graphs import find_reachable
from ...worker.protocol import Extent
from ..codegen.references import SymbolReference


class Definition(NamedTuple):
    object_index: int
    symbol: str


class LinkedObject(NamedTuple):
    content: bytes
    references: list[SymbolReference]
    is_temporary: bool  # a benchmark build, whose functions replace others only during one run


class ReferenceGraph:
    """Finds what refers to a symbol. Objects are indexed on the first query, which few notebooks make."""

    def __init__(self) -> None:
        self._objects: list[LinkedObject] = []
        self._extents: list[dict[str, Extent]] = []  # of the objects that are indexed
        self._referrers: dict[str, list[tuple[int, SymbolReference]]] = defaultdict(list)  # by target
        self._versions: dict[str, list[int]] = defaultdict(list)  # the objects that define each symbol

    def add_object(self, linked: LinkedObject) -> None:
        self._objects.append(linked)

    def find_referrers(self, variable: str) -> list[Definition]:
        """Return all the definitions that lead to the symbol `variable`, directly or not."""
        self._index_new_objects()
        roots = [Definition(index, variable) for index in self._versions[variable][:1]]
        return find_reachable(roots, self._find_direct_referrers)[1:]

    def get_extent(self, definition: Definition) -> Extent:
        return self._extents[definition.object_index][definition.symbol]

    def is_latest(self, definition: Definition) -> bool:
        """Return whether no later object defines the symbol of `definition` again."""
        return self._find_replacement(definition) is None

    def _find_replacement(self, definition: Definition) -> int | None:
        """Return the index of the object that has the next version of `definition`."""
        versions = self._versions[definition.symbol]
        position = bisect_right(versions, definition.object_index)
        return versions[position] if position < len(versions) else None

    def _find_direct_referrers(self, definition: Definition) -> Iterator[Definition]:
        """Yield the definitions that refer to this version of `definition`."""
        replacement = self._find_replacement(definition)
        for index, (source, _, is_direct) in self._referrers.get(definition.symbol, ()):
            if replacement is None or (is_direct and index < replacement):
                # A patch adds a reference to data that an earlier object defines.
                defining_index = index if source in self._extents[index] else self._versions[source][0]
                yield Definition(defining_index, source)

    def _index_new_objects(self) -> None:
        for index in range(len(self._extents), len(self._objects)):
            content, references, is_temporary = self._objects[index]
            self._extents.append(extents := _compute_extents(LinkObject.from_bytes(content), index))
            for symbol, (_, segment, _, _) in extents.items():
                # The first definition of data wins.
                if not self._versions[symbol] or (segment == TEXT and not is_temporary):
                    self._versions[symbol].append(index)
            for reference in references:
                self._referrers[reference.target].append((index, reference))


def _compute_extents(obj: LinkObject, object_index: int) -> dict[str, Extent]:
    """Return the extent of each symbol of `obj`, which ends at the next symbol in its segment."""
    extents: dict[str, Extent] = {}
    ends = [size for _, size, _ in obj.segments]
    starts = (
        (offset, segment, symbol)
        for segment, _, symbols, offsets in obj.definitions
        for symbol, offset in zip(symbols, offsets, strict=True)
    )
    for offset, segment, symbol in sorted(starts, reverse=True):
        extents[symbol] = object_index, segment, offset, ends[segment]
        ends[segment] = offset
    return extents
