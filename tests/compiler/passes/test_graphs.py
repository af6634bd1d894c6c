"""Dominators, loops and strongly connected components, against their definitions, on random graphs."""

import random

import pytest

from gocell_compiler.ssa.dominators import DominatorTree
from gocell_compiler.ssa.edit import add_edge, remove_unreachable_blocks
from gocell_compiler.ssa.ir import Block, Function, Origin
from gocell_compiler.ssa.loops import find_blocks_in_cycles, find_loops
from gocell_compiler.types.model import Signature


def make_random_function(seed):
    rng = random.Random(seed)
    blocks = [Block(str(number)) for number in range(rng.randint(3, 14))]
    for block in blocks:
        for target in rng.sample(blocks[1:], rng.choice([1, 2, 2])):
            add_edge(block, target)
    function = Function("f", Signature([], []), Origin("f", None), [], blocks=blocks)
    remove_unreachable_blocks(function)
    return function


def find_reachable_blocks(starts, excluded=None):
    seen, worklist = set(), list(starts)
    while worklist:
        block = worklist.pop()
        if block is not excluded and block not in seen:
            seen.add(block)
            worklist += block.succs
    return seen


@pytest.mark.parametrize("seed", range(40))
def test_graph_analyses_match_definitions(seed):
    function = make_random_function(seed)
    blocks, tree = function.blocks, DominatorTree(function)
    dominated = {a: set(blocks) - find_reachable_blocks(blocks[:1], excluded=a) for a in blocks}
    frontiers = tree.compute_frontiers()
    for a in blocks:
        assert {b for b in blocks if tree.dominates(a, b)} == dominated[a]
        assert set(frontiers[a]) == {s for b in dominated[a] for s in b.succs} - (dominated[a] - {a})

    assert find_blocks_in_cycles(blocks) == {
        block for block in blocks if block in find_reachable_blocks(block.succs)
    }

    expected = {
        header: {header}
        | {b for b in dominated[header] if latches & find_reachable_blocks([b], excluded=header)}
        for header in blocks
        if (latches := dominated[header] & set(header.preds))
    }
    assert {loop.header: set(loop.blocks) for loop in find_loops(tree)} == expected
