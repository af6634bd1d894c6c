"""Liveness analysis by path exploration.

A value is live at a point if some path from there reaches a use of it without passing its definition. In SSA
form no fixed-point iteration is needed: walk backwards from each use to the single definition.
"""

from .ir import Block, Function, Instr, Op, Param, Value


class Liveness:
    """The live-in and live-out sets of each block, over instructions, parameters and captures.

    A phi's operand counts as a use at the end of the corresponding predecessor.
    """

    def __init__(self, function: Function) -> None:
        # Ordered sets. A block's own phis are not live-in.
        self.live_in: dict[Block, dict[Value, None]] = {block: {} for block in function.blocks}
        self.live_out: dict[Block, dict[Value, None]] = {block: {} for block in function.blocks}
        defining_blocks: dict[Value, Block] = {
            instr: block for block in function.blocks for instr in block.instrs
        }
        for block in function.blocks:
            for instr in block.instrs:
                for index, arg in enumerate(instr.args):
                    if type(arg) is not Instr and type(arg) is not Param:
                        continue
                    use_block = block
                    if instr.op is Op.PHI:
                        use_block = block.preds[index]
                        self.live_out[use_block][arg] = None
                    if use_block is not (defining_block := defining_blocks.get(arg)):
                        self._mark_live_in(arg, use_block, defining_block)

    def get_live_after(self, block: Block, instr: Instr) -> list[Value]:
        """Return the values that are live across `instr`, an instruction of `block` that is not a phi."""
        live = dict(self.live_out[block])
        for later in reversed(block.instrs):
            live.pop(later, None)
            if later is instr:
                break
            live.update((arg, None) for arg in later.args if type(arg) is Instr or type(arg) is Param)
        return list(live)

    def _mark_live_in(self, value: Value, use_block: Block, defining_block: Block | None) -> None:
        """Mark `value` live on every path from `defining_block` (None for a parameter) to `use_block`."""
        worklist = [use_block]
        while worklist:
            block = worklist.pop()
            if block is not defining_block and value not in self.live_in[block]:
                self.live_in[block][value] = None
                for pred in block.preds:
                    self.live_out[pred][value] = None
                worklist += block.preds
