"""Tracks generated code that selects a method, and is out of date when the selector resolves differently.

An *adapter* is what an itab, a descriptor or a method expression calls for `t.m`. An instance of a generic
function selects the methods of its type arguments. Neither has a declaration that could be checked again,
so each is recorded with its resolution, and generated again under the same symbol when that changes.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial

from ...abi.mangling import get_object_symbol
from ...check.messages import format_subject
from ...check.satisfaction import explain_unsatisfied_constraint
from ...ssagen.generator import Generator
from ...ssagen.wrappers import MethodAdapter
from ...types.formatting import format_type, get_type_key
from ...types.identity import are_identical, get_type_set
from ...types.info import Selection
from ...types.members import lookup_member
from ...types.model import Func, Named, Object, Pointer, Signature, Type, TypeParam
from ...types.substitution import substitute_type
from .method_tables import may_gain_methods

type Instance = tuple[Func, tuple[Type, ...]]  # the arguments of Generator.request_function


@dataclass(slots=True)
class DispatchRecords:
    """The generated functions that select methods of the notebook's types, by symbol."""

    adapters: dict[str, MethodAdapter] = field(default_factory=dict)
    instances: dict[str, tuple[Instance, Hashable]] = field(default_factory=dict)  # with their resolutions

    def merge_records(self, newer: DispatchRecords) -> None:
        self.adapters |= newer.adapters
        self.instances |= newer.instances

    def find_outdated_adapters(self) -> dict[str, MethodAdapter]:
        """Return the adapters whose method resolves differently, each with its new selection.

        An adapter whose method is gone keeps its code, for the interface values that were made with it.
        """
        outdated = {}
        for symbol, adapter in self.adapters.items():
            old = adapter.selection
            new = _select_method(adapter.receiver_type, old.obj)
            if not new or not are_identical(new.obj.type, old.obj.type):
                continue
            if _compute_resolution_key(new) != _compute_resolution_key(old):
                outdated[symbol] = adapter._replace(selection=new)
        return outdated

    def find_outdated_instances(self) -> dict[str, Instance]:
        """Return the instances in which a method of a type argument resolves differently."""
        return {
            symbol: instance
            for symbol, (instance, resolutions) in self.instances.items()
            if _resolve_constraint_methods(instance) != resolutions
        }


def collect_dispatch_records(generator: Generator) -> DispatchRecords:
    """Return the records of the adapters and instances that have been requested from `generator`."""
    return DispatchRecords(
        {symbol: each for symbol, each in generator.adapters.items() if may_gain_methods(each.receiver_type)},
        {
            symbol: (instance, resolutions)
            for symbol, instance in generator.instances.items()
            if (resolutions := _resolve_constraint_methods(instance))
        },
    )


def explain_unsatisfied_instance(type_args: Mapping[TypeParam, Type]) -> str | None:
    """Return why one of `type_args` no longer satisfies its constraint, or None if all do."""
    for param, argument in type_args.items():
        if may_gain_methods(argument):
            constraint, package = substitute_type(param.constraint, dict(type_args)), param.obj.package
            if message := explain_unsatisfied_constraint(argument, constraint, package):
                return format_subject(message, partial(format_type, relative_to=package))
    return None


def _select_method(t: Type, method: Object) -> Selection | None:
    """Return the method in the method set of `t` that has the name of `method`."""
    found = lookup_member(t, method.name, method.package, addressable=False)
    return found if isinstance(found, Selection) and found.kind == "method" else None


def _compute_resolution_key(selection: Selection | None) -> Hashable:
    """Return a value that is equal for selections of the same method through the same embedded fields."""
    if selection is None:
        return None
    assert isinstance(selection.obj, Func)
    return selection.path, get_object_symbol(selection.obj), get_type_key(selection.obj.type)


def _resolve_constraint_methods(instance: Instance) -> tuple[Hashable, ...]:
    """Return the resolution key of each constraint method on the notebook's type arguments of `instance`."""
    func, type_args = instance
    assert isinstance(func.type, Signature)
    params = func.type.type_params
    if func.origin and func.receiver:
        named = func.receiver.type.elem if isinstance(func.receiver.type, Pointer) else func.receiver.type
        assert isinstance(named, Named)
        params, type_args = func.origin.receiver_type_params, named.type_args
    return tuple(
        _compute_resolution_key(_select_method(argument, method))
        for param, argument in zip(params, type_args, strict=True)
        if may_gain_methods(argument)
        for method in get_type_set(param).methods
    )
