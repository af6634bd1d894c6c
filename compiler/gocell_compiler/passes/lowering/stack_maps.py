"""Marks the calls that get a stack map, so that the collector scans the caller's frame precisely.

The collector scans stacks conservatively, so a dead variable can keep its object alive. A program notices
that only if it forces a collection, and then observes a finalizer, a weak pointer or the heap's size. So a
function that may reach runtime.GC lists its live pointers at these calls (see `llvm.stack_maps`), and all
other code is unchanged.
"""

from collections.abc import Iterable

from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, Instr, Op, PreciseCall
from ...ssa.loops import find_blocks_in_cycles
from ...types.model import Signature
from ..analysis.function_attributes import Attribute, find_functions_with, get_attributes
from ..context import Context
from ..scalar.mem2reg import promote_variables
from ..summary import SummaryLookup

COLLECTORS = find_functions_with(Attribute.FORCES_COLLECTION)


def may_force_collection(functions: Iterable[Function], get_summary: SummaryLookup) -> bool:
    """Return whether any of `functions` calls or refers to a function that forces a collection."""
    referenced_symbols = {
        arg.symbol: None
        for function in functions
        for instr in instructions(function)
        for arg in instr.args
        if type(arg) is FuncRef
    }
    return any(symbol in COLLECTORS or _has_stack_maps(symbol, get_summary) for symbol in referenced_symbols)


def mark_stack_map_calls(function: Function, context: Context) -> None:
    """Mark the calls of `function` during which a forced collection may run.

    In a loop, only the calls that are known to reach the collector pay for a stack map.
    """
    promote_variables(
        function, context
    )  # At every level, because a variable in memory would seem live until its last assignment.
    group = {member.symbol for member in context.group}
    loop_blocks = find_blocks_in_cycles(function.blocks)
    for block in function.blocks:
        for call in block.instrs:
            if call.op is not Op.CALL:
                continue
            symbol = callee.symbol if type(callee := call.args[0]) is FuncRef else ""
            if symbol in group or _has_stack_maps(symbol, context.get_summary):
                call.aux = PreciseCall.EXACT
            elif symbol in COLLECTORS or (block not in loop_blocks and _may_collect_indirectly(call, symbol)):
                call.aux = PreciseCall.WIPED


def _has_stack_maps(symbol: str, get_summary: SummaryLookup) -> bool:
    """Return whether the function `symbol` has marked calls itself. The runtime's own never count."""
    if not symbol or Attribute.RUNTIME_INTERNAL in get_attributes(symbol):
        return False
    summary = get_summary(symbol)
    return summary is not None and summary.forces_collection


def _may_collect_indirectly(call: Instr, symbol: str) -> bool:
    """Return whether `call` may run a func value, or block while another goroutine forces a collection."""
    has_func_argument = any(type(arg.type.underlying) is Signature for arg in call.args[1:])
    return not symbol or Attribute.YIELDS_TO_USER_CODE in get_attributes(symbol) or has_func_argument
