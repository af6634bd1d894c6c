"""The memory layout that internal/runtime/maps expects of a map's slots."""

from collections.abc import Iterator

from ..abi.runtime_layout import MAP_MAX_INLINE_SIZE
from ..types.model import Array, Field, Interface, Map, Pointer, Struct, Type
from ..types.predicates import is_complex, is_float, is_string
from ..types.sizes import compute_field_offsets, get_type_size

_NEEDS_KEY_UPDATE = 1  # equal keys may differ, as +0 and -0 do, so an assignment stores the key too
_HASH_MAY_PANIC = 2
_INDIRECT_KEY = 4
_INDIRECT_ELEM = 8


class MapLayout:
    """The key-element slot of the map type `t`, and the flags of its descriptor."""

    def __init__(self, t: Map) -> None:
        key, elem = _get_slot_type(t.key), _get_slot_type(t.elem)
        self.slot = Struct([Field("key", key), Field("elem", elem)])
        self.elem_offset = compute_field_offsets(self.slot)[1]
        self.flags = _INDIRECT_KEY * (key is not t.key) | _INDIRECT_ELEM * (elem is not t.elem)
        for part in _iter_leaf_types(t.key):
            if type(part) is Interface:
                self.flags |= _NEEDS_KEY_UPDATE | _HASH_MAY_PANIC
            elif is_float(part) or is_complex(part) or is_string(part):
                self.flags |= _NEEDS_KEY_UPDATE


def _get_slot_type(t: Type) -> Type:
    """Return what a slot stores for a key or element of type `t`: a pointer if `t` is large."""
    return Pointer(t) if get_type_size(t) > MAP_MAX_INLINE_SIZE else t


def _iter_leaf_types(t: Type) -> Iterator[Type]:
    """Yield the underlying types inside `t` that are neither arrays nor structs."""
    match t.underlying:
        case Array(elem):
            yield from _iter_leaf_types(elem)
        case Struct(fields):
            for field in fields:
                yield from _iter_leaf_types(field.type)
        case under:
            yield under
