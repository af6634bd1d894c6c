"""Spills the long-lived temporaries of a very long function to stack slots, before LLVM sees it.

In f(1) + f(2) + ... all the calls precede the first addition, so all their results are live at once. LLVM's
register allocator takes more than quadratic time in the number of overlapping live ranges. Each such value is
stored right after its definition, and loaded right before its only use.
"""

from collections import Counter

from ...ssa.dominators import compute_reverse_postorder
from ...ssa.edit import Builder, count_instructions
from ...ssa.ir import Function, Instr, Op, Storage, Value
from ...types.model import Pointer
from ...types.predicates import is_numeric

# The first two are instruction counts.
_MIN_FUNCTION_SIZE = 2_000
_MIN_LIVE_RANGE = 500
_MIN_SPILL_COUNT = 500  # the register allocator is fast enough on fewer values


def spill_temporaries(function: Function) -> None:
    if count_instructions(function) < _MIN_FUNCTION_SIZE:
        return
    temporaries = _find_long_lived_temporaries(function)
    if len(temporaries) < _MIN_SPILL_COUNT:
        return
    slots: dict[Value, Instr] = {
        value: Builder([], value).emit(Op.ALLOC, Pointer(value.type), aux=Storage.STACK)
        for value in temporaries
    }
    for block in function.blocks:
        instrs, block.instrs = block.instrs, []
        for instr in instrs:
            builder = Builder(block.instrs, instr)
            instr.args = [
                builder.emit(Op.LOAD, arg.type, slots[arg]) if arg in slots else arg for arg in instr.args
            ]
            block.instrs.append(instr)
            if instr in slots:
                builder.emit_effect(Op.STORE, slots[instr], instr)
    function.blocks[0].instrs[:0] = slots.values()


def _find_long_lived_temporaries(function: Function) -> list[Instr]:
    """Return the numeric values that have a single use, far from their definition. Neither end is a phi."""
    instrs = [instr for block in compute_reverse_postorder(function) for instr in block.instrs]
    indices: dict[Value, int] = {instr: index for index, instr in enumerate(instrs) if instr.op is not Op.PHI}
    use_counts = Counter(arg for instr in instrs for arg in instr.args)
    return [
        arg
        for user in instrs
        if user in indices
        for arg in user.args
        if type(arg) is Instr and arg in indices and use_counts[arg] == 1
        if indices[user] - indices[arg] >= _MIN_LIVE_RANGE and is_numeric(arg.type)
    ]
