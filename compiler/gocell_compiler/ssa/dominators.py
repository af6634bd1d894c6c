"""Block order and dominance: `a` dominates `b` if every path from the entry to `b` goes through `a`.

Immediate dominators are computed iteratively, as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
Algorithm".
"""

from .ir import Block, Function


def compute_reverse_postorder(function: Function) -> list[Block]:
    """Return the reachable blocks of `function`, each before its successors except along retreating edges."""
    entry = function.blocks[0]
    if not entry.succs:
        return [entry]
    order: list[Block] = []
    seen = {entry}
    # Successors are visited last to first, so that the result follows the source: "then" before "else".
    stack = [(entry, reversed(entry.succs))]
    while stack:
        for succ in stack[-1][1]:
            if succ not in seen:
                seen.add(succ)
                stack.append((succ, reversed(succ.succs)))
                break
        else:
            order.append(stack.pop()[0])
    order.reverse()
    return order


class DominatorTree:
    """The dominator tree of a function. `order` is reverse postorder; `parent` is the immediate dominator."""

    def __init__(self, function: Function) -> None:
        self.order = compute_reverse_postorder(function)
        self._edges = [block.succs.copy() for block in self.order]
        self.parent = _compute_immediate_dominators(self.order)  # the entry has none
        self.children: dict[Block, list[Block]] = {block: [] for block in self.order}
        for block, parent in self.parent.items():
            self.children[parent].append(block)

        # A subtree is a contiguous range of preorder numbers, so `dominates` is a range test.
        self.preorder: list[Block] = []
        stack = [self.order[0]]
        while stack:
            block = stack.pop()
            self.preorder.append(block)
            stack += reversed(self.children[block])
        self._first = {block: number for number, block in enumerate(self.preorder)}
        self._last = dict(self._first)
        for block in reversed(self.preorder):
            if children := self.children[block]:
                self._last[block] = self._last[children[-1]]

    def is_valid_for(self, function: Function) -> bool:
        """Return whether the control-flow graph of `function` is unchanged since this tree was built."""
        return function.blocks[0] is self.order[0] and [block.succs for block in self.order] == self._edges

    def dominates(self, a: Block, b: Block) -> bool:
        """Return whether `a` dominates `b`, in constant time. A block dominates itself."""
        return self._first[a] <= self._first[b] <= self._last[a]

    def compute_frontiers(self) -> dict[Block, list[Block]]:
        """Return each block's dominance frontier: the join blocks at which its dominance ends."""
        frontiers: dict[Block, list[Block]] = {block: [] for block in self.order}
        for join in self.order:
            if len(join.preds) > 1:
                stop = self.parent[join]
                for block in join.preds:
                    while block is not stop and frontiers[block][-1:] != [join]:
                        frontiers[block].append(join)
                        block = self.parent[block]
        return frontiers


def _compute_immediate_dominators(order: list[Block]) -> dict[Block, Block]:
    """Return the immediate dominator of each block but the entry. `order` is reverse postorder."""
    number = {block: index for index, block in enumerate(order)}
    preds = [[number[pred] for pred in block.preds] for block in order]
    unknown = -1
    parent = [0] + [unknown] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common = unknown
            # Blocks known to lie under `common`. Without them, a long switch's join takes quadratic time.
            below: set[int] = set()
            for pred in preds[index]:
                if parent[pred] == unknown:
                    continue
                if common == unknown:
                    common = pred
                while pred != common:  # find their nearest common ancestor
                    if pred in below:
                        break
                    if pred > common:
                        below.add(pred)
                        pred = parent[pred]
                    else:
                        common = parent[common]
            if parent[index] != common:
                parent[index] = common
                changed = True
    return {order[index]: order[parent[index]] for index in range(1, len(order))}
