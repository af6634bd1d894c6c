"""The live memory of a variable, as a graph with a node for each region that is reachable from it."""

import struct
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gocell_compiler.abi.mangling import get_object_symbol
from gocell_compiler.abi.representation import is_pointer_shaped
from gocell_compiler.driver.artifacts import LinkedImage
from gocell_compiler.support.errors import GocellError
from gocell_compiler.types.formatting import format_type, quote_string
from gocell_compiler.types.identity import get_type_set
from gocell_compiler.types.model import (
    Array,
    Basic,
    Chan,
    Interface,
    Map,
    Package,
    Pointer,
    Scope,
    Signature,
    Slice,
    Struct,
    Type,
)
from gocell_compiler.types.predicates import (
    is_boolean,
    is_complex,
    is_float,
    is_integer,
    is_string,
    is_unsigned,
)
from gocell_compiler.types.sizes import WORD, compute_field_offsets, get_type_size
from gocell_compiler.types.universe import UNSAFE_POINTER

from .graphs import BLUE_FILL, PURPLE_FILL, YELLOW_FILL, Graph
from .listing import Line, Span, format_table, make_line, render_text
from .memory_reader import DESCRIPTOR, MemoryReader, UnmappedAddressError
from .text import truncate_text
from .view import View

_MAX_REGIONS = 40
_MAX_ROWS = 24
_MAX_STRING_LENGTH = 32
_MAX_NAME_LENGTH = 40
_MAIN = Package("main", "main", Scope(None))


class _Region(NamedTuple):
    start: int
    type: Type

    @property
    def end(self) -> int:
        return self.start + get_type_size(self.type)


class _Row(NamedTuple):
    address: int
    path: str
    text: str
    target: _Region | None = None  # the region that it points to


def render_memory(linked: LinkedImage) -> View:
    memory = MemoryReader(linked)
    (variable,) = linked.variables
    if get_object_symbol(variable) not in memory.addresses:
        raise GocellError(f"{variable.name} has no value yet")
    root = _Region(memory.addresses[get_object_symbol(variable)], variable.type)
    regions = _merge_regions(_find_reachable_regions(memory, root), root)
    graph, lines = Graph(is_horizontal=True), []
    edges: list[tuple[int, int]] = []
    for number, region in enumerate(regions):
        cells = []
        rows = _read_rows(memory, region)
        for row in rows[:_MAX_ROWS]:
            target = _find_region_index(regions, row.target.start) if row.target else None
            pointer = " → (left out)" if row.target else ""
            if row.target and target is not None:
                offset = row.target.start - regions[target].start
                pointer = f" → #{target}" + (f" +{offset}" if offset else "")
                edges.append((number, target))
            value = Span((row.text + pointer).strip(), "type" if pointer else "literal")
            cells.append([Span(f"+{row.address - region.start}", "faint"), Span(row.path.lstrip(".")), value])
        body = format_table(("", "", ""), cells)[1:] + [make_line("…", "faint")] * (len(rows) > _MAX_ROWS)
        symbol = memory.find_name(region.start)
        name = f"var {variable.name}" if region == root else symbol or f"{region.start:#x}"
        title = [
            Span(f"#{number} {name}", "heading"),
            Span(f" {truncate_text(format_type(region.type, _MAIN), _MAX_NAME_LENGTH)}", "type"),
        ]
        graph.add_node(title, body, PURPLE_FILL if region == root else YELLOW_FILL if symbol else BLUE_FILL)
        lines += [Line(title), *(Line([Span("  "), *each.spans]) for each in body)]
    for tail, head in edges:
        graph.add_edge(tail, head)
    return View(render_text(lines), svg=graph.render_svg(), lines=lines)


def _find_reachable_regions(memory: MemoryReader, root: _Region) -> list[_Region]:
    """Return up to _MAX_REGIONS regions that are reachable from `root`, in breadth-first order."""
    found = {(root.start, root.end): root}
    queue = deque([root])
    while queue:
        for row in _read_rows(memory, queue.popleft())[:_MAX_ROWS]:
            if row.target and len(found) < _MAX_REGIONS and (row.target.start, row.target.end) not in found:
                found[row.target.start, row.target.end] = row.target
                queue.append(row.target)
    return list(found.values())


def _merge_regions(regions: list[_Region], root: _Region) -> list[_Region]:
    """Merge overlapping `regions`, such as slices of one array, or an object and a pointer into it."""
    kept: list[_Region] = []
    order: dict[int, int] = {}  # the breadth-first index of each start address
    for index, region in sorted(enumerate(regions), key=lambda item: (item[1].start, -item[1].end)):
        last = kept[-1] if kept else None
        if last is None or region.start >= last.end:
            kept.append(region)
        elif region.end > last.end and isinstance(array := last.type, Array):
            length = (region.end - last.start) // get_type_size(array.elem)
            kept[-1] = _Region(last.start, Array(array.elem, length))
        order[kept[-1].start] = min(index, order.get(kept[-1].start, index))
    return sorted(kept, key=lambda region: order[region.start])


def _find_region_index(regions: list[_Region], address: int) -> int | None:
    """Return the index of the region that contains `address`, if any."""
    return next(
        (n for n, each in enumerate(regions) if each.start <= address < max(each.end, each.start + 1)), None
    )


def _read_rows(memory: MemoryReader, region: _Region) -> list[_Row]:
    """Return up to _MAX_ROWS + 1 rows of `region`, so that the caller can detect truncation."""
    try:
        return list(islice(_read_value(memory, region.start, region.type, ""), _MAX_ROWS + 1))
    except UnmappedAddressError:
        return [_Row(region.start, "", "no memory is there")]


def _read_value(memory: MemoryReader, address: int, t: Type, path: str) -> Iterator[_Row]:
    """Yield a row for each scalar in the value of type `t` at `address`."""
    if not get_type_size(t):
        return
    match t.underlying:
        case Struct(fields) as underlying:
            for field, offset in zip(fields, compute_field_offsets(underlying), strict=True):
                yield from _read_value(memory, address + offset, field.type, f"{path}.{field.name}")
        case Array(elem, length):
            for index in range(length):
                yield from _read_value(
                    memory, address + index * get_type_size(elem), elem, f"{path}[{index}]"
                )
        case Slice(elem):
            length, capacity = (memory.read_integer(address + WORD * index, signed=True) for index in (1, 2))
            yield _read_pointer(memory, address, f"{path}.data", Array(elem, max(capacity, 0)))
            yield _Row(address + WORD, f"{path}.len", str(length))
            yield _Row(address + 2 * WORD, f"{path}.cap", str(capacity))
        case Interface():
            yield from _read_interface(memory, address, t, path)
        case Pointer(elem):
            yield _read_pointer(memory, address, path, elem)
        case Signature():  # a closure starts with the address of its code
            yield _read_pointer(memory, address, path, UNSAFE_POINTER)
        case Map() if table := memory.read_integer(address):
            yield _Row(address, path, f"a table at {table:#x} with {memory.read_integer(table)} entries")
        case Basic() if is_string(t):
            start, length = memory.read_integer(address), memory.read_integer(address + WORD)
            text = quote_string(memory.read_bytes(start, min(length, _MAX_STRING_LENGTH)) if length else b"")
            yield _Row(address, f"{path}.data", text + "…" * (length > _MAX_STRING_LENGTH))
            yield _Row(address + WORD, f"{path}.len", str(length))
        case Basic() if is_boolean(t) or is_integer(t) or is_float(t) or is_complex(t):
            yield _Row(address, path, _format_number(memory.read_bytes(address, get_type_size(t)), t))
        case Basic() | Chan() | Map():
            yield _read_pointer(memory, address, path, None)


def _read_pointer(memory: MemoryReader, address: int, path: str, elem: Type | None) -> _Row:
    """Return the row of the pointer at `address`. Its target has type `elem`, or is not followed if None."""
    target = memory.read_integer(address)
    if target and elem and get_type_size(elem):
        return _Row(address, path, "", _Region(target, elem))
    return _Row(
        address,
        path,
        truncate_text(memory.find_name(target) or f"{target:#x}", _MAX_NAME_LENGTH) if target else "nil",
    )


def _read_interface(memory: MemoryReader, address: int, t: Type, path: str) -> Iterator[_Row]:
    """Yield the rows of the type word and the data word of the interface value at `address`."""
    descriptor = first = memory.read_integer(address)
    if not get_type_set(t).methods:
        yield _read_pointer(memory, address, f"{path}.type", DESCRIPTOR)
    else:
        yield _read_pointer(
            memory, address, f"{path}.table", memory.read_method_table_type(first) if first else None
        )
        descriptor = first and memory.read_integer(first + WORD)
    dynamic = memory.read_type(descriptor) if descriptor else None
    if dynamic and is_pointer_shaped(dynamic):
        yield from _read_value(memory, address + WORD, dynamic, f"{path}.data")
    else:
        yield _read_pointer(memory, address + WORD, f"{path}.data", dynamic)


def _format_number(content: bytes, t: Type) -> str:
    if is_boolean(t):
        return "true" if content[0] else "false"
    if is_integer(t):
        return str(int.from_bytes(content, "little", signed=not is_unsigned(t)))
    is_single = len(content) == (4 if is_float(t) else 8)
    real, *imaginary = (part for (part,) in struct.iter_unpack("<f" if is_single else "<d", content))
    return f"{real:g}{imaginary[0]:+g}i" if imaginary else f"{real:g}"
