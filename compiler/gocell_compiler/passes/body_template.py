"""A function's body in flat form, with indices in place of references: fast to instantiate and to pickle."""

from dataclasses import dataclass, replace
from typing import Any

from ..ssa.dominators import compute_reverse_postorder
from ..ssa.ir import Block, BlockKind, Function, Instr, Op, Origin, Value
from ..types.model import Type

# The fields of an Instr. An operand is an index into the parameters, captures, instructions and constants.
type _InstrRow = tuple[Type, Op, list[int], Any, Origin, int, str]
# A Block's label, kind and is_cold, its instruction count, and the indices of its preds and succs.
type _BlockRow = tuple[str, BlockKind, bool, int, list[int], list[int]]


@dataclass(slots=True, eq=False, repr=False)
class BodyTemplate:
    input_types: list[Type]  # parameters, then captures
    result_types: list[Type]
    rows: list[_InstrRow]
    constants: list[Value]
    blocks: list[_BlockRow]


def build_template(function: Function) -> BodyTemplate:
    """Flatten the body of `function`, with its blocks in reverse postorder."""
    order = compute_reverse_postorder(function)
    inputs = function.params + function.captures
    instrs = [instr for block in order for instr in block.instrs]
    value_indices: dict[Value, int] = {value: number for number, value in enumerate([*inputs, *instrs])}
    rows = [
        (
            i.type,
            i.op,
            [value_indices.setdefault(arg, len(value_indices)) for arg in i.args],
            i.aux,
            i.origin,
            i.pos,
            i.name,
        )
        for i in instrs
    ]
    block_indices = {block: number for number, block in enumerate(order)}
    return BodyTemplate(
        [value.type for value in inputs],
        [result.type for result in function.signature.results],
        rows,
        list(value_indices)[len(inputs) + len(instrs) :],
        [
            (
                b.label,
                b.kind,
                b.is_cold,
                len(b.instrs),
                [block_indices[p] for p in b.preds],
                [block_indices[s] for s in b.succs],
            )
            for b in order
        ],
    )


def instantiate_template(template: BodyTemplate, inputs: list[Value], call: Instr) -> list[Block]:
    """Return new blocks for `template` in reverse postorder, with `inputs` as its parameters and captures.

    Each instruction's origin records that it was inlined at `call`.
    """
    origins: dict[Origin, Origin] = {}

    def get_inlined_origin(origin: Origin) -> Origin:
        if origin not in origins:
            caller, pos = (
                (get_inlined_origin(origin.caller), origin.call_pos)
                if origin.caller
                else (call.origin, call.pos)
            )
            origins[origin] = replace(origin, caller=caller, call_pos=pos)
        return origins[origin]

    instrs = [
        Instr(t, op, [], aux, get_inlined_origin(origin), pos, name)
        for t, op, _, aux, origin, pos, name in template.rows
    ]
    values = [*inputs, *instrs, *template.constants]
    for instr, row in zip(instrs, template.rows, strict=True):
        instr.args = [values[number] for number in row[2]]

    blocks = [Block(label, [], [], [], kind, is_cold) for label, kind, is_cold, _, _, _ in template.blocks]
    start = 0
    for block, (_, _, _, count, preds, succs) in zip(blocks, template.blocks, strict=True):
        block.instrs = instrs[start : start + count]
        block.preds = [blocks[number] for number in preds]
        block.succs = [blocks[number] for number in succs]
        start += count
    return blocks
