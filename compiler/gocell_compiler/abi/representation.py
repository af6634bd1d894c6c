"""How the values of each Go type are represented: as a scalar, as an aggregate of scalars, or in memory."""

from ..types.model import Array, Basic, Interface, Kind, Pointer, Signature, Slice, Struct, Tuple, Type
from ..types.sizes import WORD, get_type_size, has_pointers
from ..types.universe import FLOAT32, FLOAT64, INT, UINT8, UNSAFE_POINTER

VOID = Tuple([])
MAX_REGISTER_BYTES = 64  # a larger struct is a memory value
MAX_STACK_VARIABLE_BYTES = 128 * 1024  # a larger variable is allocated on the heap

_BASIC_COMPONENTS: dict[Kind, list[Type]] = {
    Kind.STRING: [Pointer(UINT8), INT],
    Kind.COMPLEX64: [FLOAT32, FLOAT32],
    Kind.COMPLEX128: [FLOAT64, FLOAT64],
}


def get_component_types(t: Type) -> list[Type] | None:
    """Return the types that PACK joins and EXTRACT selects in a `t`, or None if `t` is a scalar.

    In memory the components are laid out like the fields of a struct.
    """
    match t.underlying:
        case Basic(kind):
            return _BASIC_COMPONENTS.get(kind)
        case Slice(elem):
            return [Pointer(elem), INT, INT]
        case Interface():
            return [UNSAFE_POINTER, UNSAFE_POINTER]  # descriptor or method table, then data
        case Struct(fields):
            return [field.type for field in fields]
        case Array(elem, length):
            return [elem] * length if get_type_size(t) else []
        case Tuple(types):
            return types
    return None


def is_memory_type(t: Type) -> bool:
    """Return whether values of `t` always live in memory, and are never split into registers.

    Such a *memory value* is only loaded, stored, passed, returned, or packed in and extracted from a tuple.
    """
    match t.underlying:
        case Struct(fields):
            return get_type_size(t) > MAX_REGISTER_BYTES or any(
                is_memory_type(field.type) for field in fields
            )
        case Array(elem, length):
            return get_type_size(t) > 0 and (length > 1 or is_memory_type(elem))
    return False


def is_pointer_shaped(t: Type) -> bool:
    """Return whether an interface holds a `t` directly in its data word, and not a pointer to a copy."""
    return get_type_size(t) == WORD and has_pointers(t)


def get_result_type(signature: Signature) -> Type:
    """Return the type of a call of `signature`: that of its only result, or else a tuple."""
    results = signature.results
    return results[0].type if len(results) == 1 else Tuple([result.type for result in results])
