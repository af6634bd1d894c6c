"""The order in which package-level variables are initialized. Spec: "Package initialization"."""

from collections import Counter, defaultdict
from functools import cache
from heapq import heapify, heappop, heappush

from ..support.graphs import find_component_leaders, find_shortest_cycle
from ..syntax import nodes
from ..types.info import Info, Initializer
from ..types.model import Const, Func, Object, TypeName, Var
from .context import PackageState
from .cycles import describe_cycle
from .embeds import find_embed_marker

MAX_CYCLES_REPORTED = 100


def collect_referenced_objects(info: Info, start: int = 0) -> list[Object]:
    """Return the distinct objects that a declaration names from position `start` on, and all its methods."""
    methods = (s.obj.origin or s.obj for s in info.selections.values() if isinstance(s.obj, Func))
    return list(dict.fromkeys((*(obj for name, obj in info.uses.items() if name.pos >= start), *methods)))


def compute_initialization_order(state: PackageState) -> list[Initializer]:
    """Sort the initializers by dependency and then by declaration order, and report initialization cycles.

    Return no initializers if the package has errors.
    """
    declarations = state.declarations

    @cache
    def get_dependencies(obj: Object) -> list[Object]:
        node = declarations[obj].node
        start = node.type.end if isinstance(node, nodes.FuncDecl) else 0  # a signature runs no code
        found = collect_referenced_objects(declarations[obj].checker.info, start)
        return [other for other in found if other in declarations and type(other) is not TypeName]

    values: list[Object] = [obj for obj in declarations if isinstance(obj, Var | Const)]
    leaders = find_component_leaders(values, get_dependencies)
    reported: set[Object] = set()

    def get_cycle_successors(obj: Object) -> list[Object]:
        return [
            other
            for other in get_dependencies(obj)
            if leaders[other] is leaders[obj] and other not in reported
        ]

    for obj in values:
        if len(reported) < MAX_CYCLES_REPORTED and (cycle := find_shortest_cycle(obj, get_cycle_successors)):
            reported.add(obj)
            c = declarations[obj].checker
            c.report_error(obj.pos, describe_cycle(c, cycle, "initialization cycle", "for "))
    if state.errors:
        return []

    # Mutually recursive functions count as one, which leaves no cycle.
    pairs = ((leaders[a], leaders[b]) for a in leaders for b in get_dependencies(a))
    edges = [(user, dependency) for user, dependency in pairs if user is not dependency]
    variables: list[Object] = [obj for obj in values if isinstance(obj, Var)]
    # An embedded variable has its value from the start, even for code that reaches it through an interface.
    variables.sort(key=lambda obj: not find_embed_marker(declarations[obj].node))
    initializers = {}
    for obj in _sort_topologically(list(dict.fromkeys(leaders.values())), edges, variables):
        declaration = declarations[obj]
        if isinstance(obj, Var) and declaration.value and declaration not in initializers:
            c, targets = declaration.checker, [v for v in declaration.objects if isinstance(v, Var)]
            initializers[declaration] = Initializer(targets, declaration.value, c.info, c.file)
    return list(initializers.values())


def _sort_topologically(
    objects: list[Object], edges: list[tuple[Object, Object]], variables: list[Object]
) -> list[Object]:
    """Sort `objects` so that dependencies come first, taking the earliest ready one of `variables`.

    Functions and constants need no initialization, so they precede any variable once they are ready.
    """
    ranked = [obj for obj in objects if not isinstance(obj, Var)] + variables
    rank = {obj: index for index, obj in enumerate(ranked)}
    waiting = Counter(user for user, _ in edges)
    users = defaultdict(list)
    for user, dependency in edges:
        users[dependency].append(user)
    ready = [rank[obj] for obj in objects if not waiting[obj]]
    heapify(ready)
    order = []
    while ready:
        order.append(ranked[heappop(ready)])
        for user in users[order[-1]]:
            waiting[user] -= 1
            if not waiting[user]:
                heappush(ready, rank[user])
    return order
