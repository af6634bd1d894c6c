"""Lets the collector free the values of *retired* variables: those that no name denotes any more.

Earlier code may still use one, so the runtime gets the addresses of all that refers to each. It zeroes a
variable when none of those is reachable. See goroot/runtime/gc_retired.go.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...abi.mangling import get_object_symbol
from ...check.init_order import collect_referenced_objects
from ...link.format import LinkObject
from ...support.graphs import find_reachable
from ...types.model import Func, Named, Object, Type, Var
from ...types.sizes import get_type_size, has_pointers
from ...worker.client import Worker
from ...worker.protocol import RetiredVariable
from ..semantic.declarations import DeclarationTable, is_notebook_object
from ..semantic.method_users import get_component_types
from .reference_graph import LinkedObject, ReferenceGraph

_MIN_SIZE_WITHOUT_POINTERS = 1 << 20  # bytes; a smaller variable is not worth a trace of the heap


class RetiredVariables:
    """Keeps one worker's table of retired variables up to date.

    A variable's *guards* are the linked functions and data that lead to it.
    """

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._graph = ReferenceGraph()
        self._sizes: dict[str, int] = {}  # by symbol, of the variables that are not known to be released
        self._guarded_symbols: set[str] = set()  # of those variables, and of all that leads to them
        self._nameable_symbols: set[str] = set()

    @contextmanager
    def guard_link(self, linked: LinkedObject) -> Iterator[None]:
        """Enclose the loading of `linked`. If it changes the guards, nothing is released meanwhile."""
        changes_guards = bool(self._sizes) and not self._guarded_symbols.isdisjoint(
            (*LinkObject.from_bytes(linked.content).symbols, *(each.target for each in linked.references))
        )
        if changes_guards:
            self._set_table([])
        yield
        self._graph.add_object(linked)
        if changes_guards:
            self._publish_guards()

    def add_variables(self, variables: Iterable[Var], declarations: DeclarationTable) -> None:
        """Add `variables`, which are not among `declarations` any more. No cell may be about to use them."""
        self._sizes |= {
            get_object_symbol(var): get_type_size(var.type)
            for var in variables
            if has_pointers(var.type) or get_type_size(var.type) >= _MIN_SIZE_WITHOUT_POINTERS
        }
        if self._sizes:
            self._nameable_symbols = _find_nameable_symbols(declarations)
            self._publish_guards()

    def _publish_guards(self) -> None:
        """Send the worker each retired variable that no later cell can reach by name, with its guards."""
        graph, table = self._graph, []
        self._guarded_symbols = set(self._sizes)
        for variable, size in self._sizes.items():
            referrers = graph.find_referrers(variable)
            self._guarded_symbols.update(referrer.symbol for referrer in referrers)
            latest = [referrer.symbol for referrer in referrers if graph.is_latest(referrer)]
            if self._nameable_symbols.isdisjoint((variable, *latest)):
                table.append((variable, size, [graph.get_extent(each) for each in referrers], latest))
        self._set_table(table)

    def _set_table(self, table: list[RetiredVariable]) -> None:
        """Replace the worker's table by `table`, and forget the variables that it reports as released."""
        for symbol in self._worker.set_retired_variables(table):
            self._sizes.pop(symbol, None)


def _find_nameable_symbols(declarations: DeclarationTable) -> set[str]:
    """Return the symbols that a later cell can use through the methods of the notebook's variables.

    A variable of a replaced type keeps that type's methods, which may use retired variables. A generic one
    may have no code yet, so what its source mentions counts too.
    """

    def get_successors(node: Type | Object) -> Iterator[Type | Object]:
        if isinstance(node, Type):
            yield from get_component_types(node)
            if isinstance(node, Named) and is_notebook_object(node.obj):
                yield from node.declared_methods
            return
        yield node.type
        if isinstance(node, Func) and node.load_body:
            yield from filter(is_notebook_object, collect_referenced_objects(node.load_body().info))

    roots: list[Type | Object] = [old.obj.type for old in declarations.list_visible() if old.kind == "var"]
    return {
        get_object_symbol(node)
        for node in find_reachable(roots, get_successors)
        if isinstance(node, Func | Var)
    }
