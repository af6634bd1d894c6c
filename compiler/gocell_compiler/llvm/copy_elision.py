"""Copy elision for memory values.

A memory value that is loaded, or received as a parameter, is represented by the address of the original. That
is equivalent to a copy until memory is next written, and the value's last use often comes before that.
"""

from collections import Counter

from ..abi.convention import Flattener
from ..passes.analysis.function_attributes import Attribute, calls_function_with
from ..ssa.ir import Function, Instr, Op, Value

_WRITING_OPS = (Op.STORE, Op.MOVE, Op.CALL, Op.INVOKE, Op.INTRINSIC)
# These do not pass a memory value's address on to a later use.
_CONSUMING_OPS = (Op.STORE, Op.CALL, Op.INVOKE, Op.RETURN)


def find_required_copies(function: Function, layouts: Flattener) -> set[Value]:
    """Return the loads and parameters of memory type in `function` that a write may precede a use of.

    The analysis is local: a use in another block always requires a copy.
    """

    def is_memory_value(value: Value) -> bool:
        leaves = layouts[value.type].leaves
        return len(leaves) == 1 and leaves[0].memory_type is not None

    params: set[Value] = {param for param in function.params if is_memory_value(param)}
    instrs = [instr for block in function.blocks for instr in block.instrs]
    loads: set[Value] = {instr for instr in instrs if instr.op is Op.LOAD and is_memory_value(instr)}
    if not params and not loads:
        return set()

    unsafe_uses = Counter(arg for instr in instrs for arg in instr.args if arg in loads or arg in params)
    for block in function.blocks:
        unchanged = set(params) if block is function.blocks[0] else set()
        for instr in block.instrs:
            if instr.op in _CONSUMING_OPS:
                unsafe_uses.subtract(arg for arg in instr.args if arg in unchanged)
            if instr in loads:
                unchanged.add(instr)
            elif instr.op in _WRITING_OPS and not _is_heap_allocation(instr):
                unchanged &= params if _writes_fresh_variable(instr) else set()
    return {value for value, count in unsafe_uses.items() if count}


def _is_heap_allocation(instr: Instr) -> bool:
    return calls_function_with(instr, Attribute.ONLY_ALLOCATES)


def _writes_fresh_variable(instr: Instr) -> bool:
    """Return whether `instr` stores to a variable that this call allocated, which no parameter can alias."""
    target = instr.args[0] if instr.op is Op.STORE else None
    return type(target) is Instr and (target.op is Op.ALLOC or _is_heap_allocation(target))
