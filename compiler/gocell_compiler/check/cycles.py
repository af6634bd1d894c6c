"""Detecting invalid cycles: in declarations, in types that contain themselves, and in instantiation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import field
from functools import cache
from itertools import dropwhile, islice, pairwise

from ..support.graphs import find_component_leaders, find_shortest_cycle
from ..support.records import record
from ..types import model
from ..types.model import Named, Object, Type, TypeName, TypeParam
from ..types.predicates import get_child_types
from ..types.universe import INVALID
from .context import Checker, PackageState
from .messages import Message


def describe_cycle(c: Checker, cycle: list[Object], problem: str, preposition: str = "") -> Message:
    """Return the message that starts with `problem` and traces `cycle` from its first object."""
    links = list(pairwise([*cycle, cycle[0]]))
    match links:
        case [(only, _)]:
            return t"{problem}: {only.name} refers to itself"
    trace = "".join(f"\n\t{c.format_position(a.pos, a.file)}: {a.name} refers to {b.name}" for a, b in links)
    return t"{problem} {preposition}{cycle[0].name}{trace}"


def report_cycle(c: Checker, cycle: list[Object]) -> None:
    """Report declarations that depend on each other, at the earliest. Spec: "Declarations and scope"."""
    first = min(cycle, key=_get_source_position)
    trace = list(islice(dropwhile(lambda obj: obj is not first, cycle * 2), len(cycle)))
    wording = (
        ("invalid recursive type", "")
        if isinstance(first, TypeName)
        else ("invalid cycle in declaration", "of ")
    )
    c.report_at_declaration(first, describe_cycle(c, trace, *wording))


@record
class _ContainmentWalker:
    """A depth-first search of what a type holds by value: fields, array elements and embedded interfaces."""

    c: Checker
    path: dict[Named, None] = field(default_factory=dict)
    held_params: dict[Named, list[int]] = field(default_factory=dict)
    conclusive: bool = True  # false if it met a type that is still being defined

    def visit_named(self, named: Named) -> list[int]:
        """Search `named`, and return the indices of the type parameters that it holds by value.

        An instance is never expanded: the search continues in its type arguments at those indices.
        """
        state = self.c.state
        if named.obj in state.resolving:
            self.conclusive = False
            return []
        if named.underlying is INVALID:
            return []
        held = state.finite_types.get(named, self.held_params.get(named))
        if held is not None:
            return held
        if named in self.path:
            cycle = list(self.path)[list(self.path).index(named) :]
            report_cycle(self.c, [member.obj for member in cycle])
            first = min(cycle, key=lambda member: _get_source_position(member.obj))
            for member in cycle:
                if member is first or isinstance(state.declared_as.get(member), Named):
                    member.definition = INVALID
            return []
        self.path[named] = None
        params: list[TypeParam] = []
        self.visit_type(state.declared_as.get(named, named.underlying), params, set())
        del self.path[named]
        held = self.held_params[named] = [i for i, p in enumerate(named.type_params) if p in params]
        return held

    def visit_type(self, t: Type, params: list[TypeParam], seen: set[Type]) -> None:
        """Search what `t` holds by value, and append the type parameters found there to `params`."""
        if t in seen:
            return
        seen.add(t)
        written_at = self.c.state.instance_exprs
        parts: Iterable[Type] = ()
        match t:
            case Named() if t.origin and t.origin is next(reversed(self.path)) and t in written_at:
                self.c.report_error(written_at[t], t"invalid recursive type: {t.obj.name} refers to itself")
                t.origin.definition = INVALID
            case Named() if t.origin:
                parts = [t.type_args[index] for index in self.visit_named(t.origin)]
            case Named() if t.obj.package is self.c.state.package:
                self.visit_named(t)
            case TypeParam():
                params.append(t)
            case model.Array() | model.Struct() | model.Union():
                parts = get_child_types(t)
            case model.Interface():
                parts = t.embedded
        for part in parts:
            self.visit_type(part, params, seen)


def check_finite(c: Checker, named: Named) -> None:
    """Reject `named` if it contains itself. Spec: "Array types", "Struct types", "General interfaces".

    This runs as soon as a type is defined, so that no other code ever traverses an infinite type.
    """
    walk = _ContainmentWalker(c)
    c.state.checking_finiteness.append(named)
    walk.visit_named(named)
    c.state.checking_finiteness.pop()
    if walk.conclusive:
        c.state.finite_types.update(walk.held_params)
    if isinstance(named.underlying, model.Interface):
        _check_anonymous_interfaces(c, named)


def _check_anonymous_interfaces(c: Checker, named: Named) -> None:
    """Reject `type I interface{ m() interface{ I } }` as Go's compiler does: it has no finite type key."""

    @cache
    def get_successors(interface: Named) -> list[Named]:
        is_own = interface.obj.package is c.state.package and interface.obj not in c.state.resolving
        return (
            [e for literal in _collect_interface_literals(interface) for e in _get_embedded_names(literal)]
            if is_own
            else []
        )

    if any(map(_get_embedded_names, _collect_interface_literals(named)[1:])) and find_shortest_cycle(
        named, get_successors
    ):
        leaders = find_component_leaders([named], get_successors)
        cycle = [member for member in leaders if leaders[member] is leaders[named]]
        first = min((member.obj for member in cycle), key=_get_source_position)
        c.report_at_declaration(first, "invalid recursive type: anonymous interface refers to itself")
        for member in cycle:
            member.definition = INVALID


def _collect_interface_literals(named: Named) -> list[model.Interface]:
    """Return the interface that defines `named`, if any, and then those nested in it."""
    unnamed: list[Type] = [named.underlying] if isinstance(named.underlying, model.Interface) else []
    seen: set[Type] = set()
    for t in unnamed:
        fresh = [part for part in get_child_types(t) if not isinstance(part, Named) and part not in seen]
        seen.update(fresh)
        unnamed += fresh
    return [t for t in unnamed if isinstance(t, model.Interface)]


def _get_embedded_names(interface: model.Interface) -> list[Named]:
    """Return the defined types that `interface` embeds, with the generic type for an instance."""
    return [t.origin or t for t in interface.embedded if isinstance(t, Named)]


def _get_source_position(obj: Object) -> tuple[str, int]:
    return obj.file.name if obj.file else "", obj.pos


def check_instantiations(state: PackageState) -> None:
    """Reject generic code that needs infinitely many instances, as when f[T] calls f[*T].

    Each type argument adds an edge from the type parameters in it to the one that receives it. No cycle may
    have an edge on which the type grows. The spec has no such rule, but Go's compiler does.
    """
    canonical = state.receiver_params
    successors = defaultdict(list)
    growing = []
    for use in state.instantiations:
        target = canonical.get(use.param, use.param)
        for param in _iterate_type_params(use.argument, set()):
            source = canonical.get(param, param)
            successors[source].append(target)
            if param is not use.argument:
                growing.append((source, target, use))
    leaders = find_component_leaders(list(successors), lambda param: successors[param])
    for source, target, use in growing:
        if leaders[source] is leaders[target]:
            c = use.checker
            position = c.format_position(use.pos)
            note = t"{position}: {use.param.obj.name} instantiated as {use.argument}"
            c.report_at_declaration(target.obj, t"instantiation cycle:\n\t{note}")
            return


def _iterate_type_params(t: Type, seen: set[Type]) -> Iterator[TypeParam]:
    if isinstance(t, TypeParam):
        yield t
    elif t not in seen:
        seen.add(t)
        for part in get_child_types(t):
            yield from _iterate_type_params(part, seen)
