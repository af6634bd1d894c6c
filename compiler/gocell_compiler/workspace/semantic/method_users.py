"""Finds the earlier functions whose type check depends on a type's method set.

A function need not name a type to depend on its methods: it may convert a variable of a type that embeds it
to an interface. So these are the users of every declaration whose type leads to the type.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...support.graphs import find_reachable
from ...types.members import count_members
from ...types.model import Named, Signature, Struct, Type, TypeParam
from ...types.predicates import get_child_types
from .declarations import Declaration, DeclarationTable, is_notebook_object


def find_reachable_types(roots: Iterable[Type]) -> list[Type]:
    """Return `roots`, and the types of all expressions that can be derived from values of them."""
    return find_reachable(roots, get_component_types)


def get_component_types(t: Type) -> Iterator[Type]:
    """Yield the types that `t` is built from. A notebook's defined type includes its methods' signatures."""
    yield from get_child_types(t)
    if isinstance(t, Named) and t.origin:
        yield t.origin
    elif isinstance(t, Named) and is_notebook_object(t.obj):
        yield from (t.underlying, *t.type_params, *(method.type for method in t.declared_methods))
    elif isinstance(t, Signature):
        yield from t.type_params
    elif isinstance(t, TypeParam):
        yield t.constraint


class MethodUsers:
    """Answers queries about one state of a `DeclarationTable`, whose types it indexes on first use."""

    def __init__(self, declarations: DeclarationTable) -> None:
        self._declarations = declarations

    def find_functions(self, receiver: Named) -> list[Declaration]:
        """Return the functions and Go+ constants that may use a `receiver`, or a type that embeds it."""
        by_key, users = self._declarations.by_key, self._declarations.get_users
        types = set(self._find_containing_types(receiver))
        keys = dict.fromkeys(
            user for key, old in by_key.items() if old.obj.type in types for user in users(key)
        )
        return [by_key[key] for key in keys if by_key[key].kind == "func" or by_key[key].is_translated]

    def find_affected_by_addition(self, receiver: Named, name: str) -> list[Declaration]:
        """Return the declarations that the new method `name` of `receiver` may change, break or fix.

        A Go function that compiles is affected only if the method competes with a member of an embedded type.
        Go+ also uses methods that its text does not name: operators, and String in an interpolation.
        """
        functions = self.find_functions(receiver)
        structs = (t for t in self._find_containing_types(receiver) if isinstance(t.underlying, Struct))
        if any(count_members(t, name) > 1 for t in structs):
            return functions
        return [old for old in functions if old.error or old.has_embedded_fields or old.is_translated]

    def _find_containing_types(self, receiver: Named) -> list[Type]:
        """Return `receiver`, and the notebook's types that have it as a component at any depth."""
        return find_reachable([receiver], lambda t: self._containers.get(t, ()))

    @cached_property
    def _containers(self) -> dict[Type, list[Type]]:
        """The inverse of `get_component_types`, over the types of all declarations."""
        containers = defaultdict(list)
        for t in find_reachable_types(old.obj.type for old in self._declarations.by_key.values()):
            for component in get_component_types(t):
                containers[component].append(t)
        return containers
