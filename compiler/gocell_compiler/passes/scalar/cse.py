"""Common subexpression elimination (`cse`), by dominator-based value numbering.

A pure instruction or a check is redundant if one that dominates it applies the same operation to the same
operands. A load is redundant if its address was loaded or stored earlier in the same extended basic block,
with no write in between. A conversion of a pointer to a uintptr is never reused, because only the pointer
keeps its object alive.

Example of `cse`, after `mem2reg`:

    func f(p *int, x int) int { *p = x * x; return *p + x*x }

    Before:                      After:
    b0: entry                    b0: entry
        t0 = mul %x, %x : int        t0 = mul %x, %x : int
        nil_check %p                 nil_check %p
        store %p, t0                 store %p, t0
        nil_check %p                 t1 = add t0, t0 : int
        t1 = load %p : int           return t1
        t2 = mul %x, %x : int
        t3 = add t1, t2 : int
        return t3
"""

from collections.abc import Hashable

from ...abi.representation import is_memory_type
from ...ssa import ops
from ...ssa.edit import Replacements, is_pure, iter_phis, replace_operands
from ...ssa.ir import Block, Function, Instr, Op, Value
from ...types.formatting import get_type_key
from ...types.sizes import get_type_size
from ..analysis.addresses import are_interchangeable, get_pointee_type, is_pointer_to_integer
from ..analysis.constant_folding import get_value_key
from ..context import Context

_WRITERS = frozenset({Op.MOVE, Op.CALL, Op.INVOKE, Op.INTRINSIC})


def eliminate_common_subexpressions(function: Function, context: Context) -> None:
    dominators = context.get_dominator_tree(function)
    # In preorder, an entry that does not dominate the current block will dominate no later one either.
    available: dict[Hashable, tuple[Instr, Block]] = {}
    memory_after: dict[Block, dict[Hashable, Value]] = {}
    replacements: Replacements = {}
    for block in dominators.preorder:
        memory = dict(memory_after[block.preds[0]]) if len(block.preds) == 1 else {}
        kept = []
        for instr in block.instrs:
            replace_operands(instr, replacements)
            equivalent: Value | None = None
            if (is_pure(instr) and not is_pointer_to_integer(instr)) or instr.op in ops.CHECKS:
                key = _get_expression_key(instr)
                entry = available.get(key)
                if entry and (entry[1] is block or dominators.dominates(entry[1], block)):
                    equivalent = entry[0]
                else:
                    available[key] = instr, block
            else:
                equivalent = _forward_memory_value(instr, memory)
            if equivalent is None:
                kept.append(instr)
            else:
                replacements[instr] = equivalent
                if instr.op is Op.LOAD:
                    context.remark(instr, "the loaded value is already known")
        block.instrs = kept
        memory_after[block] = memory
    for block in function.blocks:
        for phi in iter_phis(block):
            replace_operands(phi, replacements)


def _get_expression_key(instr: Instr) -> Hashable:
    """Return a key that is equal for instructions with the same operation and operands as `instr`."""
    op = instr.op
    detail = instr.aux
    if op is Op.FIELD:
        detail = detail.offset
    elif op is Op.INDEX:
        detail = get_type_size(get_pointee_type(instr))
    elif op is Op.CONVERT or op is Op.PACK or op is Op.INTRINSIC:
        detail = detail, get_type_key(instr.type)
    return op, detail, *[arg if type(arg) is Instr else get_value_key(arg) for arg in instr.args]


def _forward_memory_value(instr: Instr, memory: dict[Hashable, Value]) -> Value | None:
    """Update `memory`, the known value at each address, for `instr`. Return a redundant load's value."""
    if instr.op is Op.LOAD and not is_memory_type(instr.type):
        address = get_value_key(instr.args[0])
        known = memory.get(address)
        if known is not None and are_interchangeable(known.type, instr.type):
            return known
        memory[address] = instr
    elif instr.op is Op.STORE:
        memory.clear()
        memory[get_value_key(instr.args[0])] = instr.args[1]
    elif instr.op in _WRITERS:
        memory.clear()
    return None
