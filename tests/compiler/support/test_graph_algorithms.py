"""The graph algorithms, against their definitions on random graphs."""

import random

import pytest

from gocell_compiler.support.graphs import (
    find_component_leaders,
    find_reachable,
    find_shortest_cycle,
    find_strongly_connected_components,
)


@pytest.mark.parametrize("seed", range(30))
def test_components_are_mutually_reachable_and_in_reverse_topological_order(seed):
    rng = random.Random(seed)
    graph = {node: rng.sample(range(12), rng.randrange(3)) for node in range(12)}
    reachable = {node: set(find_reachable([node], graph.get)) for node in graph}
    leaders = find_component_leaders(graph, graph.get)
    completed = set()
    for component in find_strongly_connected_components(graph, graph.get):
        leader = component[0]
        assert set(component) == {node for node in reachable[leader] if leader in reachable[node]}
        assert {leaders[node] for node in component} == {leader}
        completed.update(component)
        assert reachable[leader] <= completed
    assert completed == set(graph)


def test_component_search_needs_no_recursion():
    [component] = find_strongly_connected_components([0], lambda node: [(node + 1) % 5000])
    assert component == list(range(5000))


def test_reachable_nodes_are_in_breadth_first_order():
    assert find_reachable("aa", {"a": "bc", "b": "d", "c": "a", "d": "", "e": "a"}.get) == list("abcd")


def test_shortest_cycle():
    graph = {"a": "bd", "b": "c", "c": "d", "d": "a", "e": "a"}
    assert find_shortest_cycle("a", graph.get) == ["a", "d"]
    assert find_shortest_cycle("e", graph.get) == []
