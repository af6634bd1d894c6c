"""The results of checking a Go+ tree that the writer needs, chiefly the Go rewrite of each dialect node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ..check.context import Checker, Dialect, FunctionContext
from ..support.records import record
from ..syntax import nodes
from ..types.info import Info
from ..types.model import Object, Package
lazy from .writer import Writer

type Rewrite = Callable[[Writer], str]
type BodyWriter = Callable[[Writer], list[str]]


@record
class RewriteTable:
    """Side tables, keyed by node, that the dialect's check functions fill and the `Writer` reads."""

    importer: Callable[[str], Package]
    infos: list[Info] = field(default_factory=list)
    rewrites: dict[nodes.Node, Rewrite] = field(default_factory=dict)
    bodies: dict[nodes.Node, BodyWriter] = field(default_factory=dict)
    predeclared: dict[Object, Object] = field(default_factory=dict)  # such as printf, to what it denotes
    callees: set[nodes.Node] = field(default_factory=set)
    statement_expressions: set[nodes.Node] = field(default_factory=set)  # valid as statements, as calls are
    early_returns: set[nodes.Node] = field(default_factory=set)  # each f()?
    lambdas: set[nodes.Node] = field(default_factory=set)
    # The lambdas whose first return statement defines their result types.
    inferred_results: set[nodes.Node | FunctionContext] = field(default_factory=set)
    big_constants: dict[nodes.Node, Fraction | None] = field(default_factory=dict)  # None if not folded

    def create_info(self) -> Info:
        """Return a new `Info` for the checker, and keep it in `infos`."""
        self.infos.append(Info())
        return self.infos[-1]

    def find_early_returns(self, node: nodes.Node) -> Iterator[nodes.Node]:
        """Yield each f()? in the expressions of `node`, excluding those in nested blocks and functions."""
        pending = [node] if self.early_returns else []
        for part in pending:
            if part in self.early_returns:
                yield part
            if part not in self.lambdas and not isinstance(part, nodes.Block | nodes.Case | nodes.CommCase):
                pending += (child for child in nodes.iter_children(part) if not _is_else_branch(part, child))

    def has_early_return(self, node: nodes.Node | None) -> bool:
        return node is not None and any(self.find_early_returns(node))


def _is_else_branch(parent: nodes.Node, child: nodes.Node) -> bool:
    return isinstance(parent, nodes.If) and child is parent.otherwise


@dataclass(frozen=True, slots=True, kw_only=True)
class PlusDialect(Dialect):
    table: RewriteTable


def get_rewrite_table(c: Checker) -> RewriteTable:
    assert isinstance(c.state.dialect, PlusDialect)
    return c.state.dialect.table


def register_rewrite(c: Checker, node: nodes.Node, write: Rewrite) -> None:
    """Register `write` to return the Go text of `node`. It runs once all types are final."""
    get_rewrite_table(c).rewrites[node] = write


def register_statement_rewrite(c: Checker, node: nodes.Expr, body: BodyWriter) -> None:
    """Register `body` as the function that returns Go statements which compute and return `node`'s value."""
    get_rewrite_table(c).bodies[node] = body
    register_rewrite(c, node, lambda w: w.write_closure_call(node, body))
