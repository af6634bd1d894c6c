"""Relations between two types: assignability, convertibility, implementation and satisfaction.

These consider types alone. `constants.represent_constant` decides whether a constant's value fits.
"""

from .identity import TypeRelation, are_identical, get_type_set, includes_terms
from .info import Selection
from .members import lookup_member
from .model import (
    Array,
    Chan,
    Func,
    Interface,
    Pointer,
    Slice,
    Type,
    TypeParam,
)
from .predicates import (
    get_default_type,
    has_nil,
    holds_for_all_types,
    is_boolean,
    is_byte,
    is_comparable,
    is_complex,
    is_integer,
    is_interface,
    is_named,
    is_numeric,
    is_rune,
    is_string,
    is_uintptr,
    is_unsafe_pointer,
    is_untyped,
)
from .universe import INVALID, UNTYPED_NIL


def is_assignable(v: Type, t: Type) -> bool:
    """Return whether a value of type `v` is assignable to type `t`. Spec: "Assignability"."""
    if are_identical(v, t):
        return True
    if is_untyped(v):
        return _is_untyped_assignable(v, t)
    source, target = v.underlying, t.underlying
    if type(target) is Interface:
        return implements_interface(v, t)
    if is_named(v) and is_named(t):
        return False
    if type(t) is TypeParam:
        return holds_for_all_types(t, lambda each: is_assignable(v, each))
    if type(v) is TypeParam:
        return holds_for_all_types(v, lambda each: is_assignable(each, t))
    if type(source) is Chan and type(target) is Chan and source.direction == "both":
        return are_identical(source.elem, target.elem)
    return are_identical(source, target)


def _is_untyped_assignable(v: Type, t: Type) -> bool:
    if v is UNTYPED_NIL:
        return has_nil(t)
    if is_interface(t):
        return implements_interface(get_default_type(v), t)
    return holds_for_all_types(t, is_boolean if is_boolean(v) else is_string if is_string(v) else is_numeric)


def is_convertible(v: Type, t: Type) -> bool:
    """Return whether a non-constant value of type `v` converts to type `t`. Spec: "Conversions"."""
    if is_assignable(v, t):
        return True
    if type(v) is TypeParam:
        return holds_for_all_types(v, lambda each: is_convertible(each, t))
    if type(t) is TypeParam:
        return holds_for_all_types(t, lambda each: is_convertible(v, each))
    source, target = v.underlying, t.underlying
    if are_identical(source, target, ignore_tags=True):
        return True
    if type(v) is Pointer and type(t) is Pointer:
        return are_identical(v.elem.underlying, t.elem.underlying, ignore_tags=True)
    if is_numeric(source) and is_numeric(target):
        return is_complex(source) == is_complex(target)
    if is_string(target):
        return is_integer(source) or _is_byte_or_rune_slice(source)
    if is_string(source):
        return _is_byte_or_rune_slice(target)
    if is_unsafe_pointer(source) or is_unsafe_pointer(target):
        other = target if is_unsafe_pointer(source) else source
        return type(other) is Pointer or is_uintptr(other)
    array = target.elem.underlying if type(target) is Pointer else target
    return type(source) is Slice and type(array) is Array and are_identical(source.elem, array.elem)


def _is_byte_or_rune_slice(t: Type) -> bool:
    return type(t) is Slice and (is_byte(t.elem) or is_rune(t.elem))


def implements_interface(t: Type, interface: Type) -> bool:
    """Return whether `t` has all methods of `interface`. Spec: "Implementing an interface".

    Type terms are ignored: a constraint needs `satisfies_constraint`.
    """
    return find_unmatched_method(t, interface, are_identical) is None


def find_unmatched_method(t: Type, interface: Type, relation: TypeRelation) -> Func | None:
    """Return the first method of `interface` that `t` lacks, or has with a type that `relation` rejects."""
    for required in get_type_set(interface).methods:
        found = lookup_member(t, required.name, required.package, addressable=False)
        if (
            type(found) is not Selection
            or found.kind == "field"
            or not relation(found.obj.type, required.type)
        ):
            return required
    return None


def satisfies_constraint(t: Type, constraint: Type) -> bool:
    """Return whether `t` is a valid type argument for `constraint`. Spec: "Satisfying a type constraint"."""
    offered, required = get_type_set(t), get_type_set(constraint)
    is_vacuous = offered.terms == [] or INVALID in (t.underlying, constraint.underlying)
    return is_vacuous or (
        includes_terms(required.terms, offered.terms)
        and (not required.comparable or is_comparable(t))
        and implements_interface(t, constraint)
    )
