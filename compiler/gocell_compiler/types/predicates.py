"""Predicates on a single type.

The tests for a class of basic types, such as `is_integer`, look at the underlying type and are false for a
type parameter. `holds_for_all_types` applies one to each type that a type parameter may stand for.
"""

from collections.abc import Callable, Iterable

from .identity import collect_leaf_types, get_type_set, is_strictly_comparable
from .identity import is_exported as is_exported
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
    Union,
)
from .universe import BOOL, COMPLEX128, FLOAT64, INT, RUNE, STRING, UNTYPED_NIL

_BOOLEAN = {Kind.BOOL, Kind.UNTYPED_BOOL}
_UNSIGNED = {Kind.UINT, Kind.UINT8, Kind.UINT16, Kind.UINT32, Kind.UINT64, Kind.UINTPTR}
_SIGNED = {Kind.INT, Kind.INT8, Kind.INT16, Kind.INT32, Kind.INT64}
_INTEGER = _SIGNED | _UNSIGNED | {Kind.UNTYPED_INT, Kind.UNTYPED_RUNE}
_FLOAT = {Kind.FLOAT32, Kind.FLOAT64, Kind.UNTYPED_FLOAT}
_COMPLEX = {Kind.COMPLEX64, Kind.COMPLEX128, Kind.UNTYPED_COMPLEX}
_STRING = {Kind.STRING, Kind.UNTYPED_STRING}
_NUMERIC = _INTEGER | _FLOAT | _COMPLEX

_DEFAULT_TYPES = {
    Kind.UNTYPED_BOOL: BOOL,
    Kind.UNTYPED_INT: INT,
    Kind.UNTYPED_RUNE: RUNE,
    Kind.UNTYPED_FLOAT: FLOAT64,
    Kind.UNTYPED_COMPLEX: COMPLEX128,
    Kind.UNTYPED_STRING: STRING,
}
_UNTYPED = {*_DEFAULT_TYPES, Kind.UNTYPED_NIL}


def _create_kind_predicate(kinds: set[Kind]) -> Callable[[Type], bool]:
    """Return a test of whether a type's underlying type is basic and has one of `kinds`."""

    def has_kind(t: Type) -> bool:
        if type(t) is Named:
            t = t.underlying
        return type(t) is Basic and t.kind in kinds

    return has_kind


is_boolean = _create_kind_predicate(_BOOLEAN)
is_integer = _create_kind_predicate(_INTEGER)
is_unsigned = _create_kind_predicate(_UNSIGNED)
is_float = _create_kind_predicate(_FLOAT)
is_complex = _create_kind_predicate(_COMPLEX)
is_numeric = _create_kind_predicate(_NUMERIC)
is_string = _create_kind_predicate(_STRING)
is_ordered = _create_kind_predicate(_INTEGER | _FLOAT | _STRING)
is_const_type = _create_kind_predicate(_BOOLEAN | _NUMERIC | _STRING)
is_byte = _create_kind_predicate({Kind.UINT8})
is_rune = _create_kind_predicate({Kind.INT32})
is_uintptr = _create_kind_predicate({Kind.UINTPTR})
is_unsafe_pointer = _create_kind_predicate({Kind.UNSAFE_POINTER})


def is_untyped(t: Type) -> bool:
    return type(t) is Basic and t.kind in _UNTYPED


def is_interface(t: Type) -> bool:
    return type(t.underlying) is Interface


def is_named(t: Type) -> bool:
    """Return whether `t` is a predeclared type, a defined type or a type parameter. Spec: "Types"."""
    return type(t) in (Basic, Named, TypeParam)


def holds_for_all_types(t: Type, predicate: Callable[[Type], bool]) -> bool:
    """Return whether `predicate` holds for `t`, or for each specific type of the type parameter `t`.

    It is false for a type parameter without specific types.
    """
    if type(t) is not TypeParam:
        return predicate(t)
    terms = get_type_set(t).terms or ()
    return bool(terms) and all(predicate(term.type) for term in terms)


def get_default_type(t: Type) -> Type:
    """Return the default type of the untyped `t`. Return any other type, and that of nil, as it is."""
    return _DEFAULT_TYPES.get(t.kind, t) if type(t) is Basic else t


def has_nil(t: Type) -> bool:
    """Return whether nil is a value of `t`."""
    underlying = t.underlying
    if type(underlying) is TypeParam:
        return holds_for_all_types(underlying, has_nil)
    if type(underlying) is Basic:
        return underlying.kind in (Kind.UNSAFE_POINTER, Kind.UNTYPED_NIL)
    return type(underlying) in (Pointer, Slice, Map, Chan, Signature, Interface)


def is_comparable(t: Type) -> bool:
    """Return whether == is defined on `t`, even if it may panic. Spec: "Comparison operators"."""
    if type(t.underlying) is Basic:
        return t is not UNTYPED_NIL
    return all(is_interface(leaf) or is_strictly_comparable(leaf) for leaf in collect_leaf_types(t, set()))


def is_generic(t: Type) -> bool:
    """Return whether `t` has type parameters that are yet to be instantiated."""
    return (type(t) is Named or type(t) is Signature) and bool(t.type_params)


def get_child_types(t: Type) -> Iterable[Type]:
    """Return the types written directly inside `t`, which for a defined type are its type arguments."""
    match t:
        case Named():
            return t.outer_args + t.type_args
        case Pointer(elem) | Slice(elem) | Array(elem) | Chan(elem):
            return (elem,)
        case Map(key, elem):
            return (key, elem)
        case Signature(params, results):
            return [var.type for var in params + results]
        case Struct(fields):
            return [field.type for field in fields]
        case Interface(methods, embedded):
            return [*(method.type for method in methods), *embedded]
        case Tuple(types):
            return types
        case Union(terms):
            return [term.type for term in terms]
    return ()


def contains_type_param(t: Type, predicate: Callable[[TypeParam], bool]) -> bool:
    """Return whether `t` contains a type parameter for which `predicate` holds."""
    seen: set[Type] = set()
    stack = [t]
    while stack:
        t = stack.pop()
        if type(t) is TypeParam:
            if predicate(t):
                return True
        elif type(t) is not Basic and t not in seen:
            seen.add(t)
            stack += get_child_types(t)
    return False
