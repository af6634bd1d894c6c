"""Algorithms on directed graphs. A graph is given by its roots and a successor function."""

from collections.abc import Callable, Hashable, Iterable

_COMPLETED = 1 << 62  # the low link of a node whose component is complete: above every stack index


def find_reachable[Node](roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Return `roots` and the nodes reachable from them, in breadth-first order."""
    order = list(dict.fromkeys(roots))
    seen = set(order)
    for node in order:
        for successor in successors(node):
            if successor not in seen:
                seen.add(successor)
                order.append(successor)
    return order


def find_strongly_connected_components[Node: Hashable](
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """Return the components reachable from `roots`, each after those that it reaches (Tarjan, 1972).

    The nodes of a component are in depth-first preorder. The search is iterative, so any depth is allowed.
    """
    components: list[list[Node]] = []
    node_stack: list[Node] = []  # the visited nodes whose components are incomplete
    low_links: dict[Node, int] = {}  # the lowest index in `node_stack` that each node is known to reach
    for root in roots:
        if root in low_links:
            continue
        low_links[root] = 0
        node_stack.append(root)
        search_stack = [(root, 0, iter(successors(root)))]
        while search_stack:
            node, index, unvisited = search_stack[-1]
            for successor in unvisited:
                if successor not in low_links:
                    low_links[successor] = len(node_stack)
                    search_stack.append((successor, len(node_stack), iter(successors(successor))))
                    node_stack.append(successor)
                    break
                low_links[node] = min(low_links[node], low_links[successor])
            else:
                search_stack.pop()
                if low_links[node] == index:
                    components.append(node_stack[index:])
                    del node_stack[index:]
                    low_links.update(dict.fromkeys(components[-1], _COMPLETED))
                else:
                    parent = search_stack[-1][0]
                    low_links[parent] = min(low_links[parent], low_links[node])
    return components


def find_component_leaders[Node: Hashable](
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> dict[Node, Node]:
    """Map each node reachable from `roots` to the first visited node of its strongly connected component."""
    components = find_strongly_connected_components(roots, successors)
    return {node: component[0] for component in components for node in reversed(component)}


def find_shortest_cycle[Node: Hashable](
    start: Node, successors: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """Return the nodes of a shortest cycle through `start`, beginning with it, or [] if there is none."""
    predecessors: dict[Node, Node] = {}
    queue = [start]
    for node in queue:
        for successor in successors(node):
            if successor == start:
                cycle = [node]
                while cycle[-1] != start:
                    cycle.append(predecessors[cycle[-1]])
                return cycle[::-1]
            if successor not in predecessors:
                predecessors[successor] = node
                queue.append(successor)
    return []
