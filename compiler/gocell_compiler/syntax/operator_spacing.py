"""Which binary operators and slice colons the formatter puts spaces around.

Spacing shows grouping: `a + b*c`, `f(a+b, c)`, `x[i+1 : j]`. These rules reproduce gofmt's output.

- An expression is *exposed* unless it lies in an operand, a subscript, or a list of several arguments or
  assigned values. Each pair of parentheses around it cancels one such enclosure.
- A *chain* is a sequence of operators of one precedence, such as `a + b - c`.
- A chain of comparison or logical operators has spaces. An arithmetic one has them if it is exposed.
- An exposed slice has spaces around its colons if it has several bounds, and one of them is a chain.
"""

from collections.abc import Iterator

from . import nodes as n
from .tokens import PRECEDENCE

# For a node, the nearest ancestor that is an enclosure or a pair of parentheses.
type _Wrappers = dict[n.Node, n.Node]

_TRANSPARENT = (n.Call, n.Unary, n.Selector, n.TypeAssert)  # any other node hides its context from its parts


def find_spaced_operators(root: n.Node) -> Iterator[int]:
    """For each operator or colon in `root` that needs spaces, yield a position at or just before it."""
    wrappers: _Wrappers = {}
    pending = [root]
    for node in pending:
        if isinstance(node, n.Binary):
            operations = _flatten_chain(node)
            children: list[n.Node] = [operations[-1].x, *(operation.y for operation in operations)]
            if PRECEDENCE[node.op] <= PRECEDENCE["=="] or _is_exposed(node, wrappers):
                yield from (operation.op_pos for operation in operations)
        else:
            children = list(n.iter_children(node))
            if isinstance(node, n.SliceExpr):
                bounds = children[1:]
                if any(isinstance(bound, n.Binary) for bound in bounds) and _is_exposed(node, wrappers):
                    yield from (bound.end for bound in bounds[:-1])
        for child in children:
            if isinstance(node, n.Paren) or _is_enclosure(node, child):
                wrappers[child] = node
            elif isinstance(node, _TRANSPARENT) and node in wrappers:
                wrappers[child] = wrappers[node]
        pending += children


def _flatten_chain(last: n.Binary) -> list[n.Binary]:
    """Return the operations of the chain that ends in `last`, from right to left."""
    operations = [last]
    while isinstance(left := operations[-1].x, n.Binary) and PRECEDENCE[left.op] == PRECEDENCE[last.op]:
        operations.append(left)
    return operations


def _is_exposed(node: n.Node, wrappers: _Wrappers) -> bool:
    """Walk outward from `node`, and report whether parentheses cancel each enclosure on the way."""
    parenthesis_count = 0
    while parenthesis_count >= 0 and node in wrappers:
        node = wrappers[node]
        parenthesis_count += 1 if isinstance(node, n.Paren) else -1
    return parenthesis_count >= 0


def _is_enclosure(parent: n.Node, child: n.Node) -> bool:
    match parent:
        case n.Index() | n.SliceExpr():
            return child is not parent.x
        case n.Call():
            return len(parent.args) > 1
        case n.Assign():
            return len(parent.targets) > 1 and len(parent.values) > 1
    return isinstance(parent, n.Binary)
