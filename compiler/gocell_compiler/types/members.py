"""Lookup of fields and methods, by breadth-first search through embedded fields.

The members that a type itself declares are indexed by name. No lookup is cached, because a later cell may
add methods to a type.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from ..support.records import record
from .identity import get_member_key, get_type_set, has_name
from .info import Selection
from .model import Field, Func, Interface, Named, Object, Package, Pointer, Struct, Type, TypeParam
from .substitution import instantiate_method

type _Member = tuple[int, Field | Func]  # with its index among the fields, or among the methods
type _Candidate = tuple[_Route, int, Field | Func]
type LookupFailure = Literal["missing", "ambiguous", "needs_pointer"]


@record
class _Route:
    """One way to reach a type from the receiver, through embedded fields."""

    type: Type
    path: tuple[int, ...]  # the indices of those fields
    indirect: bool  # a pointer is followed on the way


def lookup_member(
    t: Type, name: str, package: Package | None, addressable: bool = True
) -> Selection | LookupFailure:
    """Return what `x.name` selects in `package`, where `x` has the type `t`. Spec: "Selectors"."""
    candidates: list[_Candidate] = []
    routes = _create_initial_routes(t) if name != "_" else []
    visited: set[Object | Type] = set()
    while routes:  # `_iterate_depths`, without the cost of a generator
        for route in routes:
            for index, member in _get_direct_members(route.type, name):
                if has_name(member, name, package):
                    candidates.append((route, index, member))
                    break  # a type that has the name twice is reported where it is declared
        routes = [] if candidates else _extend_routes(routes, visited)
    return _select_unique(t, candidates, addressable)


def _select_unique(t: Type, candidates: list[_Candidate], addressable: bool) -> Selection | LookupFailure:
    """Select among the `candidates` for one name, which are all those at the shallowest depth."""
    if len(candidates) != 1:
        return "ambiguous" if candidates else "missing"
    route, index, member = candidates[0]
    if isinstance(member, Field):
        return Selection("field", member, (*route.path, index), route.indirect)
    if type(t) is Named and type(t.underlying) is Pointer:
        return "missing"  # a defined pointer type has its base type's fields, but none of its methods
    if has_pointer_receiver(member) and not route.indirect and not addressable:
        return "needs_pointer"
    owner = route.type
    if type(owner) is Named and owner.origin and type(owner.underlying) is not Interface:
        member = instantiate_method(owner, member)
    return Selection("method", member, route.path, route.indirect)


def compute_method_set(t: Type) -> list[Selection]:
    """Return the methods of `t`, promoted ones too, in method-table order. Spec: "Method sets"."""
    shallowest: dict[tuple[str, str, str], list[_Candidate]] = {}
    for routes in _iterate_depths(t):
        at_depth = defaultdict(list)
        for route in routes:
            for index, member in _get_direct_members(route.type):
                at_depth[get_member_key(member)].append((route, index, member))
        shallowest = {**at_depth, **shallowest}
    found = (_select_unique(t, shallowest[key], addressable=False) for key in sorted(shallowest))
    return [s for s in found if type(s) is Selection and s.kind == "method" and s.obj.name != "_"]


def count_members(t: Type, name: str) -> int:
    """Return how many fields and methods called `name` `t` has at any depth of embedding."""
    owners = {_get_declaration(route.type): route.type for routes in _iterate_depths(t) for route in routes}
    return sum(len(_get_direct_members(owner, name)) for owner in owners.values())


def get_methods(named: Named) -> list[Func]:
    """Return the methods whose receiver is `named` or a pointer to it, instantiated if it is an instance."""
    methods = _get_declared_methods(named)
    return [instantiate_method(named, method) for method in methods] if named.origin else methods


def has_pointer_receiver(method: Func) -> bool:
    return method.receiver is not None and type(method.receiver.type) is Pointer


def _get_declared_methods(named: Named) -> list[Func]:
    """Return the methods of `named` or of its generic type, loading an imported type if necessary."""
    origin = named.origin or named
    if origin.definition is None and origin.complete:
        origin.complete(origin)
    return origin.declared_methods


def _get_direct_members(t: Type, name: str | None = None) -> list[_Member]:
    """Return the members of `t` that are not promoted: all of them, or those called `name`."""
    underlying = t.underlying
    if type(underlying) is Interface or type(underlying) is TypeParam:
        return [(0, method) for method in get_type_set(t).methods if name in (None, method.name)]
    fields = _filter_by_name(underlying, underlying.fields, name) if type(underlying) is Struct else []
    if type(t) is Named and (methods := _get_declared_methods(t)):
        return _filter_by_name(t.origin or t, methods, name) + fields
    return fields


def _filter_by_name(
    owner: Named | Struct, members: Sequence[Field | Func], name: str | None
) -> list[_Member]:
    """Return the `members` called `name`, or all if it is None, through an index that `owner` caches."""
    if name is None:
        return list(enumerate(members))
    # Fields never change, but a cell may add or replace methods.
    if owner.cached_index is None or (type(owner) is Named and owner.cached_index[0] != members):
        owner.cached_index = list(members), {}
        for member in enumerate(members):
            owner.cached_index[1].setdefault(member[1].name, []).append(member)
    return owner.cached_index[1].get(name, [])


def _iterate_depths(t: Type) -> Iterator[list[_Route]]:
    """Yield the routes of each length, from `t` itself down."""
    routes = _create_initial_routes(t)
    visited: set[Object | Type] = set()
    while routes:
        yield routes
        routes = _extend_routes(routes, visited)


def _create_initial_routes(t: Type) -> list[_Route]:
    """Return the empty route to `t` or to its base type, or none for a pointer to an interface."""
    pointer = t.underlying
    if type(pointer) is not Pointer:
        return [_Route(t, (), False)]
    return [] if type(pointer.elem.underlying) in (Interface, TypeParam) else [_Route(pointer.elem, (), True)]


def _extend_routes(routes: list[_Route], visited: set[Object | Type]) -> list[_Route]:
    """Extend `routes` by one embedded field, to the types that no shorter route has `visited`.

    Two routes to a type prove its members ambiguous, so further ones are dropped. That keeps the search
    linear where the number of routes is exponential.
    """
    by_destination: dict[Object | Type, list[_Route]] = {}
    for route in routes:
        visited.add(_get_declaration(route.type))
        struct = route.type.underlying
        for index, field in enumerate(struct.fields) if type(struct) is Struct else ():
            if field.embedded:
                base = field.type.elem if type(field.type) is Pointer else field.type
                longer = _Route(base, (*route.path, index), route.indirect or base is not field.type)
                by_destination.setdefault(_get_declaration(base), []).append(longer)
    return [route for key, group in by_destination.items() if key not in visited for route in group[:2]]


def _get_declaration(t: Type) -> Object | Type:
    """Return the key for `t` in the search. All instances of a generic type have the same member names."""
    return t.obj if type(t) is Named else t
