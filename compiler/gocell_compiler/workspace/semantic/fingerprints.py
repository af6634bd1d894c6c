"""Fingerprints that tell whether a redeclared name means the same to the code that uses it."""

from collections.abc import Hashable

from ...types.formatting import format_type, get_type_key
from ...types.model import (
    Const,
    Func,
    Interface,
    Named,
    Object,
    Pointer,
    Signature,
    Type,
    TypeName,
    TypeParam,
)


def compute_declaration_fingerprint(obj: Object) -> Hashable:
    """Return all that type-checking a user of `obj` depends on. Defined types count by name and version."""
    t = obj.type
    if isinstance(obj, Const):
        return "const", get_type_key(t), obj.value
    if isinstance(obj, TypeName):
        if obj.is_alias or not isinstance(t, Named):
            return "alias", _compute_type_fingerprint(t), _compute_type_params_fingerprint(obj.alias_params)
        return (
            "type",
            _compute_type_fingerprint(t.underlying),
            _compute_type_params_fingerprint(t.type_params),
        )
    if isinstance(obj, Func) and isinstance(t, Signature):
        by_pointer = obj.receiver and type(obj.receiver.type) is Pointer
        return "func", get_type_key(t), _compute_type_params_fingerprint(t.type_params), by_pointer
    return type(obj).__name__, get_type_key(t)


def _compute_type_params_fingerprint(params: list[TypeParam]) -> Hashable:
    return tuple((param.obj.name, _compute_type_fingerprint(param.constraint)) for param in params)


def _compute_type_fingerprint(t: Type) -> Hashable:
    # A key has an interface's methods, but not the types that a constraint allows.
    embedded = t.embedded if isinstance(t, Interface) else []
    return get_type_key(t), tuple(map(format_type, embedded))
