"""Substitution of types for type parameters. Spec: "Instantiations".

An instance of a defined type records only its origin and type arguments. Its underlying type is computed on
first use, because the origin may be recursive, or still being checked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast, overload

from .model import (
    Array,
    Basic,
    Chan,
    Func,
    Interface,
    Map,
    Named,
    Object,
    Pointer,
    Signature,
    Slice,
    Struct,
    Term,
    Tuple,
    Type,
    TypeParam,
    Union,
    Var,
)

type Bindings = Mapping[TypeParam, Type]


def substitute_type(t: Type, mapping: Bindings) -> Type:
    """Apply `mapping` to the type parameters in `t`. Return `t` itself if nothing in it changes."""
    if type(t) is Basic or not mapping:
        return t
    if type(t) is TypeParam:
        return mapping.get(t, t)
    if type(t) is Named:
        if not t.type_args and not t.outer_args:
            return t
        outer_args, type_args = (
            _substitute_types(t.outer_args, mapping),
            _substitute_types(t.type_args, mapping),
        )
        unchanged = outer_args == t.outer_args and type_args == t.type_args
        return t if unchanged else get_named_instance(t.origin or t, outer_args, type_args)
    if type(t) is Pointer or type(t) is Slice:
        elem = substitute_type(t.elem, mapping)
        return t if elem is t.elem else type(t)(elem)
    if type(t) is Signature:
        params, results = _substitute_members(t.params, mapping), _substitute_members(t.results, mapping)
        if params == t.params and results == t.results:
            return t
        return Signature(params, results, t.variadic, [p for p in t.type_params if p not in mapping])
    return _substitute_literal(t, mapping)


def _substitute_literal(t: Type, mapping: Bindings) -> Type:
    """Handle the type literals that `substitute_type` has no fast path for."""
    match t:
        case Array(elem, length):
            new_elem = substitute_type(elem, mapping)
            return t if new_elem is elem else Array(new_elem, length)
        case Chan(elem, direction):
            new_elem = substitute_type(elem, mapping)
            return t if new_elem is elem else Chan(new_elem, direction)
        case Map(key, elem):
            new_key, new_elem = substitute_type(key, mapping), substitute_type(elem, mapping)
            return t if new_key is key and new_elem is elem else Map(new_key, new_elem)
        case Struct(fields):
            new_fields = _substitute_members(fields, mapping)
            return t if new_fields == fields else Struct(new_fields)
        case Tuple(types):
            new_types = list(_substitute_types(types, mapping))
            return t if new_types == types else Tuple(new_types)
        case Interface(methods, embedded, implicit):
            new_methods, new_embedded = (
                _substitute_members(methods, mapping),
                list(_substitute_types(embedded, mapping)),
            )
            unchanged = new_methods == methods and new_embedded == embedded
            return t if unchanged else Interface(new_methods, new_embedded, implicit)
        case Union(terms):
            return Union([Term(term.tilde, substitute_type(term.type, mapping)) for term in terms])
    return t


def _substitute_types(types: Sequence[Type], mapping: Bindings) -> tuple[Type, ...]:
    return tuple([substitute_type(t, mapping) for t in types])


def _substitute_members[Member: Object](members: list[Member], mapping: Bindings) -> list[Member]:
    """Apply `mapping` to the types of `members`, copying only those that change."""
    return [
        member if (new := substitute_type(member.type, mapping)) is member.type else replace(member, type=new)
        for member in members
    ]


@overload
def instantiate_generic(generic: Named, args: Sequence[Type]) -> Named: ...
@overload
def instantiate_generic(generic: Signature, args: Sequence[Type]) -> Signature: ...
def instantiate_generic(generic: Named | Signature, args: Sequence[Type]) -> Type:
    """Return the instance of `generic` for `args`, without checking them against their constraints."""
    if isinstance(generic, Named):
        return get_named_instance(generic.origin or generic, generic.outer_args, tuple(args))
    mapping = dict(zip(generic.type_params, args, strict=True))
    params, results = (
        _substitute_members(generic.params, mapping),
        _substitute_members(generic.results, mapping),
    )
    return Signature(params, results, generic.variadic)


def copy_type_params(params: Sequence[TypeParam]) -> list[TypeParam]:
    """Return fresh copies of `params`, whose constraints refer to the copies."""
    copies = [TypeParam(param.obj, param.index, param.constraint) for param in params]
    mapping = dict(zip(params, copies, strict=True))
    for copy in copies:
        copy.constraint = substitute_type(copy.constraint, mapping)
    return copies


def get_named_instance(origin: Named, outer_args: tuple[Type, ...], type_args: tuple[Type, ...]) -> Named:
    """Return the instance of `origin`, cached by arguments so that a recursive type is expanded once."""
    instance = origin.cached_instances.get(outer_args + type_args)
    if instance is None:
        instance = Named(
            origin.obj, origin=origin, type_args=type_args, outer_args=outer_args, complete=_expand_instance
        )
        if not type_args:
            instance.type_params = origin.type_params
        origin.cached_instances[outer_args + type_args] = instance
    return instance


def _expand_instance(instance: Named) -> None:
    """Compute the underlying type of `instance`, unless that of its origin is still unknown."""
    origin = instance.origin
    assert origin
    definition = origin.underlying
    if definition is not origin:  # else the origin is being checked, and the next use asks again
        params = [*cast("tuple[TypeParam, ...]", origin.outer_args), *origin.type_params]
        mapping = dict(zip(params, instance.outer_args + instance.type_args, strict=False))
        instance.definition = substitute_type(definition, mapping)


def instantiate_method(instance: Named, method: Func) -> Func:
    """Return the generic type's `method` with the type arguments of `instance` substituted."""
    found = instance.cached_methods.get(method)
    if found:
        return found
    mapping = dict(zip(method.receiver_type_params, instance.type_args, strict=False))
    found = replace(
        method, type=substitute_type(method.type, mapping), receiver_type_params=[], origin=method
    )
    if receiver := method.receiver:
        receiver_type = Pointer(instance) if type(receiver.type) is Pointer else instance
        found.receiver = Var(receiver.name, receiver_type, receiver.package, receiver.file, receiver.pos)
        if type(method.type) is Signature:  # else the checker has not reached the method yet
            instance.cached_methods[method] = found
    return found
