"""Natural loops, the loop nesting forest, and other cycles of the control-flow graph."""

from dataclasses import dataclass, field

from ..support.graphs import find_strongly_connected_components
from .dominators import DominatorTree
from .ir import Block


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    header: Block  # dominates all blocks of the loop
    latches: list[Block]  # the sources of the back edges
    blocks: dict[Block, None] = field(default_factory=dict)  # an ordered set, inner loops' blocks included
    parent: Loop | None = None
    children: list[Loop] = field(default_factory=list)


def find_loops(dominators: DominatorTree) -> list[Loop]:
    """Return the natural loops, inner before outer, each with its blocks in reverse postorder.

    An irreducible cycle, which `goto` can create, is not a natural loop: see `find_blocks_in_cycles`.
    """
    loops: list[Loop] = []
    innermost: dict[Block, Loop] = {}
    for header in reversed(dominators.order):
        if len(header.preds) < 2:
            continue
        latches = [pred for pred in header.preds if dominators.dominates(header, pred)]
        if not latches:
            continue
        loop = innermost[header] = Loop(header, latches)
        loops.append(loop)
        worklist = list(latches)
        while worklist:
            block = worklist.pop()
            inner = innermost.get(block)
            if inner is None:
                innermost[block] = loop
                worklist += block.preds
                continue
            while inner.parent:
                inner = inner.parent
            if inner is not loop:
                inner.parent = loop
                loop.children.append(inner)
                worklist += inner.header.preds
    for block in dominators.order:
        enclosing = innermost.get(block)
        while enclosing:
            enclosing.blocks[block] = None
            enclosing = enclosing.parent
    return loops


def find_retreating_edges(dominators: DominatorTree) -> list[tuple[Block, Block]]:
    """Return the edges that do not go forward in reverse postorder. Every cycle contains one."""
    number = {block: index for index, block in enumerate(dominators.order)}
    return [
        (block, succ) for block in dominators.order for succ in block.succs if number[succ] <= number[block]
    ]


def is_reducible(dominators: DominatorTree) -> bool:
    """Return whether every cycle of the control-flow graph is a natural loop."""
    return all(dominators.dominates(target, source) for source, target in find_retreating_edges(dominators))


def find_blocks_in_cycles(blocks: list[Block]) -> set[Block]:
    """Return those of `blocks` that lie on a cycle, and so may execute more than once per call."""
    return {
        block
        for component in find_strongly_connected_components(blocks, lambda block: block.succs)
        for block in component
        if len(component) > 1 or block in block.succs
    }
