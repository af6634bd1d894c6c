"""Type descriptors, laid out as Go's internal/abi declares them, so that package reflect works unchanged.

A descriptor is one Datum: abi.Type, the fields that its kind adds, perhaps an abi.UncommonType, and then a
tail with all that those point to: parameters, fields, methods, names and the pointer mask.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol
from zlib import crc32

from ..abi import runtime_layout as layout
from ..abi.data import Datum
from ..abi.mangling import get_map_group_symbol
from ..abi.representation import is_pointer_shaped
from ..ssagen.equality import is_plain_memory
from ..ssagen.generator import Generator
from ..syntax.nodes import ChanDir
from ..types.formatting import format_reflect_name, get_type_key
from ..types.identity import get_type_set
from ..types.info import Selection
from ..types.members import compute_method_set
from ..types.model import (
    Array,
    Basic,
    Chan,
    Interface,
    Kind,
    Map,
    Named,
    Object,
    Pointer,
    Signature,
    Slice,
    Struct,
    Type,
)
from ..types.predicates import is_comparable, is_exported
from ..types.sizes import WORD, compute_field_offsets, get_type_alignment, get_type_size
from .datum_writer import DatumWriter
from .map_layout import MapLayout
from .name_encoding import append_field_name, append_method_name, append_text
from .pointer_masks import compute_pointer_bytes, compute_pointer_mask

_MAX_MASKED_BYTES = 4 << 20  # a larger type gets no mask, and the collector scans it conservatively
_VARIADIC = 1 << 15
_DIRECTIONS: dict[ChanDir, int] = {"recv": 1, "send": 2, "both": 3}


class DataRequests(Protocol):
    """The part of `DataBuilder` through which a descriptor requests the data and code that it refers to."""

    generator: Generator

    def add_datum(self, datum: Datum) -> str: ...

    def request_descriptor(self, t: Type) -> str: ...

    def request_func_value(self, function: str) -> str: ...


def build_descriptor(data: DataRequests, t: Type, symbol: str) -> Datum:
    """Return the descriptor of `t` as `symbol`, requesting from `data` whatever it refers to."""
    underlying = t.underlying
    methods = get_descriptor_methods(t)
    has_uncommon = bool(methods) or bool(_get_package_path(t)) or type(t) is Named or _may_gain_methods(t)

    writer = DatumWriter(symbol, get_uncommon_offset(t) + layout.UNCOMMON_SIZE * has_uncommon)
    _LAYOUTS[type(underlying)].write_fields(data, writer, underlying)
    if has_uncommon:
        _write_uncommon(data, writer, t, methods)
    flags = layout.FLAG_UNCOMMON * has_uncommon | layout.FLAG_NAMED * isinstance(t, Named | Basic)
    if is_comparable(t):
        equal = data.generator.request_equal_function(t)
        writer.write_address(layout.TYPE_EQUAL, data.request_func_value(equal.symbol))
        flags |= layout.FLAG_REGULAR_MEMORY * is_plain_memory(t)
    if type(t) is Named or (type(t) is Struct and compute_method_set(Pointer(t))):
        writer.write_image_offset(layout.TYPE_POINTER_TO_THIS, data.request_descriptor(Pointer(t)))
    _write_header(writer, t, flags, format_reflect_name(t))
    return writer.build_datum()


def compute_type_hash(t: Type) -> int:
    return crc32(get_type_key(t).encode(errors="surrogateescape"))


def get_uncommon_offset(t: Type) -> int:
    """Return the offset of the abi.UncommonType in the descriptor of `t`."""
    return _LAYOUTS[type(t.underlying)].size


def get_descriptor_methods(t: Type) -> list[Selection]:
    """Return the methods in the abi.UncommonType of `t`. An interface lists its methods elsewhere."""
    return (
        compute_method_set(t)
        if type(t) in (Named, Pointer, Struct) and type(t.underlying) is not Interface
        else []
    )


def append_methods(data: DataRequests, writer: DatumWriter, t: Type, methods: list[Selection]) -> int:
    """Append an array of abi.Method for the `methods` of `t`, and return its offset."""
    array = writer.reserve_bytes(layout.METHOD_SIZE * len(methods))
    for index, selection in enumerate(methods):
        entry, method = array + layout.METHOD_SIZE * index, selection.obj
        name = append_method_name(writer, method, _get_method_package_path(t))
        writer.write_image_offset(entry + layout.METHOD_NAME, name)
        writer.write_image_offset(entry + layout.METHOD_TYPE, data.request_descriptor(method.type))
        code = data.generator.request_interface_method(t, selection)
        writer.write_image_offset(entry + layout.METHOD_INTERFACE_CODE, code.symbol)
        if is_exported(method.name):  # reflect calls no others
            code = data.generator.request_method(t, selection)
            writer.write_image_offset(entry + layout.METHOD_CODE, code.symbol)
    return array


def count_exported(methods: list[Selection]) -> int:
    return sum(is_exported(selection.obj.name) for selection in methods)


def _write_header(writer: DatumWriter, t: Type, flags: int, text: str) -> None:
    """Write the abi.Type fields that every kind has, with `text` as the type's string."""
    underlying = t.underlying
    kind = underlying.kind if isinstance(underlying, Basic) else _LAYOUTS[type(underlying)].kind
    pointer_bytes = compute_pointer_bytes(t)
    if pointer_bytes > _MAX_MASKED_BYTES:
        flags |= layout.FLAG_MASK_ON_DEMAND
    elif pointer_bytes:
        mask_words = -(-pointer_bytes // WORD // 64)
        mask = writer.append_bytes(compute_pointer_mask(t).to_bytes(WORD * mask_words, "little"))
        writer.write_address(layout.TYPE_POINTER_MASK, mask)
    flags |= layout.FLAG_DIRECT_INTERFACE * is_pointer_shaped(t)
    alignment = get_type_alignment(t)
    prefix = get_type_size(t), pointer_bytes, compute_type_hash(t), flags, alignment, alignment, kind
    writer.write_values(0, layout.TYPE_PREFIX_FORMAT, *prefix)
    named = t.elem if type(t) is Pointer else t
    exported = type(named) is Named and is_exported(named.obj.name)
    writer.write_image_offset(layout.TYPE_NAME, append_text(writer, text, exported))


def _write_uncommon(data: DataRequests, writer: DatumWriter, t: Type, methods: list[Selection]) -> None:
    """Write the abi.UncommonType of `t`, and append its `methods`."""
    start = get_uncommon_offset(t)
    array = append_methods(data, writer, t, methods)
    fields = len(methods), count_exported(methods), array - start
    writer.write_values(start + layout.UNCOMMON_METHODS, layout.UNCOMMON_METHODS_FORMAT, *fields)
    if path := _get_method_package_path(t):
        writer.write_image_offset(start + layout.UNCOMMON_PACKAGE_PATH, append_text(writer, path))


def _get_method_package_path(t: Type) -> str:
    """Return the path of the package that may declare methods on `t`, or ""."""
    return _get_package_path(t.elem if type(t) is Pointer else t)


def _get_package_path(t: Type) -> str:
    if type(t) is Named and t.obj.package:
        return t.obj.package.path
    return "unsafe" if type(t) is Basic and t.kind is Kind.UNSAFE_POINTER else ""


def _may_gain_methods(t: Type) -> bool:
    """Return whether a later cell may add a method to `t`, which needs an abi.UncommonType to patch."""
    if type(t) is Pointer:
        t = t.elem
    if type(t) is Struct:
        return any(field.embedded and _may_gain_methods(field.type) for field in t.fields)
    return _get_package_path(t) == "main" and type(t.underlying) not in (Interface, Pointer)


# What each kind adds to abi.Type


def _write_nothing(data: DataRequests, writer: DatumWriter, t: Basic) -> None:
    pass


def _write_elem(data: DataRequests, writer: DatumWriter, t: Pointer | Slice | Array | Chan) -> None:
    writer.write_address(layout.TYPE_ELEM, data.request_descriptor(t.elem))


def _write_array(data: DataRequests, writer: DatumWriter, t: Array) -> None:
    _write_elem(data, writer, t)
    writer.write_address(layout.ARRAY_TYPE_SLICE, data.request_descriptor(Slice(t.elem)))
    writer.write_values(layout.ARRAY_TYPE_LENGTH, "Q", t.length)


def _write_chan(data: DataRequests, writer: DatumWriter, t: Chan) -> None:
    _write_elem(data, writer, t)
    writer.write_values(layout.CHAN_TYPE_DIRECTION, "Q", _DIRECTIONS[t.direction])


def _write_signature(data: DataRequests, writer: DatumWriter, t: Signature) -> None:
    """Write the parameter counts and types. No field points to the types, so they come first in the tail."""
    writer.write_values(layout.FUNC_TYPE_COUNTS, "HH", len(t.params), len(t.results) | _VARIADIC * t.variadic)
    for variable in (*t.params, *t.results):
        writer.write_address(writer.reserve_bytes(WORD), data.request_descriptor(variable.type))


def _write_interface(data: DataRequests, writer: DatumWriter, t: Interface) -> None:
    methods = get_type_set(t).methods
    array = writer.reserve_slice(layout.INTERFACE_TYPE_METHODS, len(methods), layout.INTERFACE_METHOD_SIZE)
    package_path = _append_package_path(writer, methods)
    for index, method in enumerate(methods):
        entry = array + layout.INTERFACE_METHOD_SIZE * index
        name = append_method_name(writer, method, package_path)
        writer.write_image_offset(entry + layout.INTERFACE_METHOD_NAME, name)
        writer.write_image_offset(entry + layout.INTERFACE_METHOD_TYPE, data.request_descriptor(method.type))


def _write_struct(data: DataRequests, writer: DatumWriter, t: Struct) -> None:
    array = writer.reserve_slice(layout.STRUCT_TYPE_FIELDS, len(t.fields), layout.STRUCT_FIELD_SIZE)
    for index, (field, offset) in enumerate(zip(t.fields, compute_field_offsets(t), strict=True)):
        entry = array + layout.STRUCT_FIELD_SIZE * index
        writer.write_address(entry + layout.STRUCT_FIELD_NAME, append_field_name(writer, field))
        writer.write_address(entry + layout.STRUCT_FIELD_TYPE, data.request_descriptor(field.type))
        writer.write_values(entry + layout.STRUCT_FIELD_OFFSET, "Q", offset)
    _append_package_path(writer, t.fields)


def _append_package_path(writer: DatumWriter, members: Sequence[Object]) -> str:
    """Write and return the path of the package that declares the unexported `members`, or "" if none."""
    for member in members:
        if member.package and not is_exported(member.name):
            writer.write_address(layout.TYPE_PACKAGE_PATH, append_text(writer, member.package.path))
            return member.package.path
    return ""


def _write_map(data: DataRequests, writer: DatumWriter, t: Map) -> None:
    slots = MapLayout(t)
    # Go's group of slots is one slot here. Maps only allocate these, so the descriptor needs no fields.
    group = DatumWriter(get_map_group_symbol(writer.symbol), get_uncommon_offset(slots.slot))
    group_name = f"map.group[{format_reflect_name(t.key)}]{format_reflect_name(t.elem)}"
    _write_header(group, slots.slot, 0, group_name)
    writer.write_address(layout.MAP_TYPE_KEY, data.request_descriptor(t.key))
    writer.write_address(layout.MAP_TYPE_ELEM, data.request_descriptor(t.elem))
    writer.write_address(layout.MAP_TYPE_GROUP, data.add_datum(group.build_datum()))
    hasher = data.generator.request_hash_function(t.key)
    writer.write_address(layout.MAP_TYPE_HASHER, data.request_func_value(hasher.symbol))
    writer.write_values(layout.MAP_TYPE_GROUP_SIZE, "Q", get_type_size(slots.slot))
    writer.write_values(layout.MAP_TYPE_SLOT_SIZE, "Q", get_type_size(slots.slot))
    writer.write_values(layout.MAP_TYPE_ELEM_OFFSET, "Q", slots.elem_offset)
    writer.write_values(layout.MAP_TYPE_FLAGS, "I", slots.flags)


class _KindLayout(NamedTuple):
    """The part of a descriptor that depends on the type's kind: its size, and the function that writes it."""

    kind: int  # reflect.Kind
    size: int  # of abi.Type and the kind's own fields
    write_fields: Callable[[DataRequests, DatumWriter, Any], None]


_LAYOUTS: dict[type[Type], _KindLayout] = {
    Basic: _KindLayout(0, layout.TYPE_SIZE, _write_nothing),
    Array: _KindLayout(layout.KIND_ARRAY, layout.ARRAY_TYPE_SIZE, _write_array),
    Chan: _KindLayout(layout.KIND_CHAN, layout.CHAN_TYPE_SIZE, _write_chan),
    Signature: _KindLayout(layout.KIND_FUNC, layout.FUNC_TYPE_SIZE, _write_signature),
    Interface: _KindLayout(layout.KIND_INTERFACE, layout.INTERFACE_TYPE_SIZE, _write_interface),
    Map: _KindLayout(layout.KIND_MAP, layout.MAP_TYPE_SIZE, _write_map),
    Pointer: _KindLayout(layout.KIND_POINTER, layout.POINTER_TYPE_SIZE, _write_elem),
    Slice: _KindLayout(layout.KIND_SLICE, layout.SLICE_TYPE_SIZE, _write_elem),
    Struct: _KindLayout(layout.KIND_STRUCT, layout.STRUCT_TYPE_SIZE, _write_struct),
}
