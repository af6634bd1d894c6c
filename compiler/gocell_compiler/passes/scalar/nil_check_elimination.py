"""Nil check elimination (`nilcheck`).

A preorder walk of the dominator tree removes a check if its pointer is the address of a variable, a field
or an element, or if an earlier check or a `!= nil` test of the pointer dominates it. The directive
`//gocell:nonilchecks`, for gocell's own Go code, removes all the checks of a function.

Example of `nilcheck`, after `mem2reg`:

    func f(p *int) { if p != nil { *p = 1 } }

    Before:                        After:
    b0: entry                      b0: entry
        t0 = ne %p, zero : bool        t0 = ne %p, zero : bool
        branch t0 -> b1, b2            branch t0 -> b1, b2
    b1: if.then <- b0              b1: if.then <- b0
        nil_check %p                   store %p, 1
        store %p, 1                    jump -> b2
        jump -> b2                 b2: if.done <- b0, b1
    b2: if.done <- b0, b1              return
        return
"""

from ...ssa.ir import Block, Function, Op, Value
from ..analysis.addresses import is_known_non_nil
from ..analysis.branch_conditions import get_entry_condition
from ..analysis.constant_folding import is_nil
from ..context import Context


def eliminate_nil_checks(function: Function, context: Context) -> None:
    if not any(instr.op is Op.NIL_CHECK for block in function.blocks for instr in block.instrs):
        return
    dominators = context.get_dominator_tree(function)
    is_trusted = "gocell:nonilchecks" in function.directives
    proven_in: dict[Value, Block] = {}

    def is_proven_non_nil(pointer: Value, block: Block) -> bool:
        return pointer in proven_in and dominators.dominates(proven_in[pointer], block)

    for block in dominators.preorder:
        match get_entry_condition(block):
            case Op.NE, pointer, other if is_nil(other) and not is_proven_non_nil(pointer, block):
                proven_in[pointer] = block
        kept = []
        for instr in block.instrs:
            if instr.op is Op.NIL_CHECK:
                pointer = instr.args[0]
                if is_trusted or is_known_non_nil(pointer) or is_proven_non_nil(pointer, block):
                    context.remark(instr, "removed a nil check")
                    continue
                proven_in[pointer] = block
            kept.append(instr)
        block.instrs = kept
