"""Remarks on the allocations inside the runtime, which escape analysis cannot move to the stack."""

from ...ssa.ir import FuncRef, Function, Instr, Op, Origin
from ..context import Remark

_MAP_ASSIGNMENTS = ("", "_fast32", "_fast64", "_fast64ptr", "_faststr")
_MESSAGES = {
    "runtime.makeslice": "make allocates in the heap: the capacity is large or not constant",
    "runtime.makemap": "a map is always in the heap",
    "runtime.makechan": "a channel's buffer is always in the heap",
    "runtime.growslice": "append allocates in the heap when the capacity is too small",
    "runtime.concatStrings": "a concatenation of more than two strings allocates in the heap",
    "runtime.stringToRunes": "a conversion to []rune allocates in the heap",
    "runtime.runesToString": "a conversion of []rune to a string allocates in the heap",
    "runtime.deferPushHeap": "a defer that may repeat allocates its record in the heap",
    "runtime.newproc": "a goroutine's descriptor is in the heap, and it has its own stack",
    **{
        f"runtime.mapassign{suffix}": "a new key allocates in the heap when the map grows"
        for suffix in _MAP_ASSIGNMENTS
    },
}


def find_runtime_allocations(function: Function) -> list[Remark]:
    """Return a remark of the escape pass for each call of an allocating runtime function, inlined or not."""
    calls = (instr for block in function.blocks for instr in block.instrs if instr.op is Op.CALL)
    sites = dict.fromkeys(filter(None, map(_find_call_site, calls)))
    return [Remark("escape", origin, pos, _MESSAGES[symbol]) for symbol, origin, pos in sites]


def _find_call_site(call: Instr) -> tuple[str, Origin, int] | None:
    """Return the outermost allocating function that `call` calls or was inlined from, and its call site."""
    callee, origin = call.args[0], call.origin
    site = (
        (callee.symbol, origin, call.pos) if type(callee) is FuncRef and callee.symbol in _MESSAGES else None
    )
    while origin.caller:
        if origin.name in _MESSAGES:
            site = origin.name, origin.caller, origin.call_pos
        origin = origin.caller
    return site
