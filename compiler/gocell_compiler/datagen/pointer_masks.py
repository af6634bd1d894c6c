"""Pointer masks: the bitmaps that tell the garbage collector which words of a value may hold pointers."""

from ..types.model import Array, Interface, Struct, Type
from ..types.sizes import WORD, compute_field_offsets, get_type_size, has_pointers


def compute_pointer_bytes(t: Type) -> int:
    """Return the length of the shortest prefix of a `t` that contains all its pointers."""
    if not has_pointers(t):
        return 0
    match t.underlying:
        case Array(elem, length):
            return (length - 1) * get_type_size(elem) + compute_pointer_bytes(elem)
        case Struct(fields) as struct:
            last = max(index for index, field in enumerate(fields) if has_pointers(field.type))
            return compute_field_offsets(struct)[last] + compute_pointer_bytes(fields[last].type)
        case Interface():
            return 2 * WORD
    return WORD


def compute_pointer_mask(t: Type) -> int:
    """Return the pointer mask of `t`: bit n is set if word n may point into the heap."""
    if not has_pointers(t):
        return 0
    match t.underlying:
        case Array(elem, length):
            return _repeat_bits(compute_pointer_mask(elem), get_type_size(elem) // WORD, length)
        case Struct(fields) as struct:
            placed = zip(fields, compute_field_offsets(struct), strict=True)
            return sum(compute_pointer_mask(field.type) << offset // WORD for field, offset in placed)
        case Interface():
            return 0b11  # reflect makes descriptors on the heap, and the runtime may make itabs there
    return 1


def _repeat_bits(bits: int, width: int, count: int) -> int:
    """Concatenate `count` copies of the `width`-bit pattern `bits`, by doubling: `count` may be millions."""
    if count == 1:
        return bits
    half = _repeat_bits(bits, width, count // 2)
    even = half | half << width * (count // 2)
    return even << width | bits if count % 2 else even
