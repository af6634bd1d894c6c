"""Cloning of blocks and functions."""

from collections.abc import Iterable
from dataclasses import replace

from .ir import Block, Function, Instr, Value


def clone_blocks(blocks: Iterable[Block], values: dict[Value, Value]) -> dict[Block, Block]:
    """Return a map from each of `blocks` to its clone, and map each instruction to its clone in `values`.

    Operands are remapped through `values`. A clone keeps its edges to blocks outside `blocks`, but the caller
    must add the reverse edges.
    """
    copies = {block: Block(block.label, kind=block.kind, is_cold=block.is_cold) for block in blocks}
    for block, copy in copies.items():
        copy.preds = [copies.get(pred, pred) for pred in block.preds]
        copy.succs = [copies.get(succ, succ) for succ in block.succs]
        copy.instrs = [Instr(i.type, i.op, i.args, i.aux, i.origin, i.pos, i.name) for i in block.instrs]
        values.update(zip(block.instrs, copy.instrs, strict=True))
    for copy in copies.values():
        for instr in copy.instrs:
            instr.args = [values.get(arg, arg) for arg in instr.args]
    return copies


def clone_function(function: Function) -> Function:
    """Return a clone of `function`. It shares the parameters, constants and origins, which are immutable."""
    return replace(function, blocks=list(clone_blocks(function.blocks, {}).values()))
