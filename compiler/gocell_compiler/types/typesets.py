"""The types in the type set of a type parameter, and the structure that they share.

An operation on a value of a type parameter must be valid for every type in its type set.
"""

from .identity import are_identical, get_type_set
from .model import Chan, Type, TypeParam


def get_specific_types(t: Type) -> list[Type]:
    """Return the types that the constraint of the type parameter `t` lists, or for any other type `[t]`."""
    if type(t) is TypeParam:
        return [term.type for term in get_type_set(t).terms or ()]
    return [t]


def get_underlying_types(t: Type) -> list[Type]:
    """Return the underlying type of each specific type of `t`."""
    return [specific.underlying for specific in get_specific_types(t)]


def get_core_type(t: Type) -> Type | None:
    """Return the underlying type that all specific types of `t` share, or None if there is none.

    Channels may differ in direction if one direction suits them all, which the result then has.
    """
    if type(t) is not TypeParam:
        return t.underlying
    core: Type | None = None
    for term in get_type_set(t).terms or ():
        other = term.type.underlying
        if core is None or are_identical(core, other):
            core = other
        elif type(core) is Chan and type(other) is Chan and are_identical(core.elem, other.elem):
            if "both" not in (core.direction, other.direction):
                return None
            core = other if core.direction == "both" else core
        else:
            return None
    return core
