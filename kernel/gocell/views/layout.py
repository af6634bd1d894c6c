"""The view `layout`: the size, field offsets, descriptor and method sets of each declared type."""

import struct
from collections.abc import Iterator

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.abi.mangling import get_descriptor_symbol
from gocell_compiler.abi.representation import get_component_types, is_pointer_shaped
from gocell_compiler.abi.runtime_layout import TYPE_PREFIX_FORMAT
from gocell_compiler.datagen.descriptors import build_descriptor
from gocell_compiler.datagen.pointer_masks import compute_pointer_mask
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.syntax import nodes
from gocell_compiler.types.formatting import format_signature, format_type
from gocell_compiler.types.identity import get_type_set
from gocell_compiler.types.members import compute_method_set
from gocell_compiler.types.model import Array, Interface, Package, Pointer, Slice, Struct, Type, TypeName
from gocell_compiler.types.predicates import is_complex, is_generic, is_interface
from gocell_compiler.types.sizes import WORD, compute_offsets, get_type_alignment, get_type_size, has_pointers

from .listing import Line, Span, format_table, make_line
from .selection import create_naming_data_builder, raise_stage_not_reached, select_nodes
from .view import View, ViewOptions, render_listing
lazy from .memory import render_memory

_MAX_MASK_WORDS = 64


def render_layout(artifacts: Artifacts, options: ViewOptions) -> View:
    """Render the selected types, or the live memory of a variable if one is selected."""
    if artifacts.linked and artifacts.linked.variables:
        return render_memory(artifacts.linked)
    checked = artifacts.checked or raise_stage_not_reached("type-checked")
    selected_names = {
        node.name.name for _, node in select_nodes(artifacts, options) if isinstance(node, nodes.TypeDecl)
    }
    lines = [
        each
        for obj in checked.type_names
        if obj.name in selected_names
        for each in (*_describe_type(obj, checked.package), make_line())
    ]
    return render_listing(lines[:-1] or [make_line("no types", "faint")])


def _describe_type(obj: TypeName, package: Package) -> Iterator[Line]:
    t, heading = obj.type, Span(f"type {obj.name}", "heading")
    if is_generic(t) or obj.alias_params:
        yield Line([heading, Span(": generic, so each instance has a layout of its own", "faint")])
        return
    if is_interface(t) and (get_type_set(t).terms is not None or get_type_set(t).comparable):
        yield Line([heading, Span(": a constraint, which has no values", "faint")])
        return
    yield Line([heading, Span(f": size {get_type_size(t)}, alignment {get_type_alignment(t)}")])
    if rows := list(_format_components(t, package)):
        for row in format_table(("offset", "size", "part", "type", "pointers"), rows):
            yield Line([Span("  "), *row.spans])
    if not is_interface(t):
        yield make_line(
            f"  an interface holds {'it directly' if is_pointer_shaped(t) else 'a pointer to a copy'}",
            "faint",
        )
    yield _describe_descriptor(t)
    for receiver in (t, Pointer(t)):
        if methods := compute_method_set(receiver):
            yield make_line(f"  methods of {format_type(receiver, package)}")
        for method in methods:
            signature = Span(format_signature(method.obj.type, package), "type")
            yield Line(
                [Span(f"    {method.obj.name}"), signature, Span("  promoted" * bool(method.path), "faint")]
            )


def _describe_descriptor(t: Type) -> Line:
    """Summarize the descriptor of `t`, decoded from the bytes that the linker would receive."""
    symbol = get_descriptor_symbol(t)
    datum = build_descriptor(create_naming_data_builder(), t, symbol)
    _, scanned, hash_code, _, _, _, kind = struct.unpack_from("<" + TYPE_PREFIX_FORMAT, datum.content)
    words = scanned // WORD
    mask = (
        f"{compute_pointer_mask(t):0{words}b}"[::-1] if 0 < words <= _MAX_MASK_WORDS else f"of {words} words"
    )
    facts = f"{datum.size} bytes, kind {kind}, hash {hash_code:08x}, "
    facts += f"pointer mask {mask}" if words else "no pointers"
    return Line([Span("  descriptor "), Span(format_symbols(symbol), "type"), Span(f": {facts}")])


def _format_components(t: Type, package: Package) -> Iterator[list[Span]]:
    """Yield a table row for each component of `t`, and for the padding between them."""
    parts = _get_components(t)
    end = 0
    for (name, part), offset in zip(parts, compute_offsets([part for _, part in parts]), strict=True):
        yield from _format_padding(end, offset)
        size, pointers = get_type_size(part), "yes" if has_pointers(part) else ""
        yield [
            Span(str(offset)),
            Span(str(size)),
            Span(name),
            Span(format_type(part, package), "type"),
            Span(pointers),
        ]
        end = offset + size
    if parts:
        yield from _format_padding(end, get_type_size(t))


def _format_padding(start: int, end: int) -> Iterator[list[Span]]:
    if start < end:
        yield [Span(text, "bad") for text in (str(start), str(end - start), "(padding)", "", "")]


def _get_components(t: Type) -> list[tuple[str, Type]]:
    """Return the name and type of each field or word of `t`. An array or a scalar has none."""
    match t.underlying:
        case Struct(fields):
            return [(field.name, field.type) for field in fields]
        case Array():
            return []
        case Slice():
            names = ["data", "len", "cap"]
        case Interface():
            names = ["method table" if get_type_set(t).methods else "descriptor", "data"]
        case _:
            names = ["real", "imag"] if is_complex(t) else ["data", "len"]
    return list(zip(names, get_component_types(t) or [], strict=False))
