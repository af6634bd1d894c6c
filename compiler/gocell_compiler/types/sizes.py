"""Sizes, alignments and field offsets, which are those of Go's compiler on 64-bit machines."""

from collections.abc import Sequence

from .formatting import format_type
from .model import (
    Array,
    Basic,
    Chan,
    Interface,
    Kind,
    Map,
    Named,
    Pointer,
    Signature,
    Slice,
    Struct,
    Tuple,
    Type,
    TypeParam,
)
from .predicates import get_default_type

WORD = 8

type Layout = tuple[int, int, bool]  # size, alignment, and whether there are pointers in it

_BASIC_LAYOUTS: dict[Kind, Layout] = {
    **dict.fromkeys([Kind.BOOL, Kind.INT8, Kind.UINT8, Kind.INVALID], (1, 1, False)),
    **dict.fromkeys([Kind.INT16, Kind.UINT16], (2, 2, False)),
    **dict.fromkeys([Kind.INT32, Kind.UINT32, Kind.FLOAT32], (4, 4, False)),
    **dict.fromkeys(
        [Kind.INT, Kind.UINT, Kind.INT64, Kind.UINT64, Kind.UINTPTR, Kind.FLOAT64], (8, 8, False)
    ),
    **dict.fromkeys([Kind.UNSAFE_POINTER, Kind.UNTYPED_NIL], (WORD, WORD, True)),
    Kind.COMPLEX64: (8, 4, False),
    Kind.COMPLEX128: (16, 8, False),
    Kind.STRING: (2 * WORD, WORD, True),
}

# An empty struct of this name gives the structs that contain it the alignment of 64-bit atomic operations.
_ALIGN64_PACKAGES = ("sync/atomic", "internal/runtime/atomic")


class UnsizedError(Exception):
    """The size depends on a type parameter, or on a declaration that is still being checked."""

    def __init__(self, unsized_type: Type) -> None:
        super().__init__(f"{format_type(unsized_type)} has no size")
        self.unsized_type = unsized_type


def get_type_size(t: Type) -> int:
    return (t.cached_layout or get_type_layout(t))[0]


def get_type_alignment(t: Type) -> int:
    return (t.cached_layout or get_type_layout(t))[1]


def has_pointers(t: Type) -> bool:
    return (t.cached_layout or get_type_layout(t))[2]


def align_up(offset: int, align: int) -> int:
    """Round `offset` up to a multiple of `align`, which is a power of two."""
    return (offset + align - 1) & -align


def compute_offsets(types: Sequence[Type]) -> list[int]:
    """Return the offsets of consecutive, aligned values of these `types`, laid out like a struct's fields."""
    offsets = []
    end = 0
    for t in types:
        size, align, _ = t.cached_layout or get_type_layout(t)
        offset = align_up(end, align)
        offsets.append(offset)
        end = offset + size
    return offsets


def compute_field_offsets(struct: Type) -> list[int]:
    underlying = struct.underlying
    assert type(underlying) is Struct
    return compute_offsets([field.type for field in underlying.fields])


def compute_path_offset(struct: Type, path: Sequence[int]) -> int:
    """Return the offset in `struct` of the field that the indices in `path` reach, following no pointer."""
    offset = 0
    for index in path:
        underlying = struct.underlying
        assert type(underlying) is Struct
        offset += compute_field_offsets(underlying)[index]
        struct = underlying.fields[index].type
    return offset


def get_type_layout(t: Type) -> Layout:
    """Return the size and alignment of `t` and whether it holds pointers. The result is cached in `t`."""
    if t.cached_layout is None:
        t.cached_layout = _compute_layout(t)
    return t.cached_layout


def _compute_layout(t: Type) -> Layout:
    match t:
        case Pointer() | Map() | Chan() | Signature():
            return WORD, WORD, True
        case Slice():
            return 3 * WORD, WORD, True
        case Interface():
            return 2 * WORD, WORD, True
        case Basic(kind):
            return _BASIC_LAYOUTS.get(kind) or get_type_layout(get_default_type(t))
        case Array(elem, length):
            size, align, pointers = get_type_layout(elem)
            return size * length, align, pointers and length > 0
        case Struct(fields):
            return _compute_struct_layout([field.type for field in fields])
        case Tuple(types):
            return _compute_struct_layout(types)
        case Named(obj) if obj.name == "align64" and obj.package and obj.package.path in _ALIGN64_PACKAGES:
            return 0, 8, False
        case Named() if t.underlying is not t:
            return get_type_layout(t.underlying)
    assert isinstance(t, Named | TypeParam)
    raise UnsizedError(t)


def _compute_struct_layout(types: Sequence[Type]) -> Layout:
    """Return the layout of a struct with fields of these `types`. Spec: "Size and alignment guarantees"."""
    if not types:
        return 0, 1, False
    last_size = get_type_size(types[-1])
    end = compute_offsets(types)[-1] + last_size
    if end and not last_size:
        end += 1  # or the last field's address would point into the next object
    align = max(map(get_type_alignment, types))
    return align_up(end, align), align, any(map(has_pointers, types))
