"""Finds the generated functions that a cell invalidates: generic instances and method adapters.

They have no declaration to type-check again, and their saved SSA is out of date. Func values and method
tables may still refer to them, so they are generated again under the same symbols.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ...ssagen.wrappers import MethodAdapter
from ...types.info import Selection
from ...types.members import lookup_member
from ...types.model import Func
from ..semantic.changes import ChangeSet
from ..semantic.declarations import is_generic_func
from .method_dispatch import Instance
from .registry import FunctionRegistry, compute_generic_key


@dataclass(frozen=True, slots=True)
class Invalidation:
    broken_generics: dict[Hashable, str]  # all of them, as in FunctionRegistry, once the cell is committed
    instances: dict[str, Instance] = field(default_factory=dict)  # by symbol
    adapters: dict[str, MethodAdapter] = field(default_factory=dict)  # by symbol


def find_invalidated_code(changes: ChangeSet, registry: FunctionRegistry) -> Invalidation:
    """Find the instances of the generic functions that `changes` redeclares or breaks, and the adapters and
    instances whose method selectors resolve differently."""
    redeclared = [body.func for body in changes.checked.bodies if is_generic_func(body.func)]
    broken = {func: message for func, message in changes.panic_stubs if is_generic_func(func)}
    broken_generics = dict(registry.broken_generics)
    for generic in redeclared:
        broken_generics.pop(compute_generic_key(generic), None)
    broken_generics |= {compute_generic_key(generic): message for generic, message in broken.items()}

    instances = {
        symbol: instance if generic in broken else _rebind_instance(instance, generic)
        for generic in (*redeclared, *broken)
        for symbol, instance in registry.instances.get(compute_generic_key(generic), {}).items()
    }
    if not changes.methods_changed:
        return Invalidation(broken_generics, instances)
    for symbol, instance in registry.dispatch.find_outdated_instances().items():
        instances.setdefault(symbol, instance)
    return Invalidation(broken_generics, instances, registry.dispatch.find_outdated_adapters())


def _rebind_instance(instance: Instance, generic: Func) -> Instance:
    """Return the instance of the redeclared `generic` that takes over the symbol of `instance`."""
    old, type_args = instance
    if not old.receiver:
        return generic, type_args
    selection = lookup_member(old.receiver.type, old.name, old.package)
    assert isinstance(selection, Selection) and isinstance(selection.obj, Func)
    return selection.obj, ()
