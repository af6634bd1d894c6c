"""Recursive inlining (`unfold`): inlines a small recursive function into itself, once.

That removes about half of the calls at run time. The function's current body is made into a template, and
the inliner runs with that as the only callee that it knows.

Example of `unfold`, after `mem2reg,cfg`:

    func f(n int) { if n > 0 { f(n - 1) } }

    Before:                     After:
    b0: entry                   b0: entry
        t0 = gt %n, 0 : bool        t0 = gt %n, 0 : bool
        branch t0 -> b1, b2         branch t0 -> b1, b6
    b1: if.then <- b0           b1: if.then <- b0
        t1 = sub %n, 1 : int        t1 = sub %n, 1 : int
        call main.f, t1             jump -> b2
        jump -> b2              b2: entry <- b1
    b2: if.done <- b0, b1           t2 = gt t1, 0 : bool
        return                      branch t2 -> b3, b4
                                b3: if.then <- b2
                                    t3 = sub t1, 1 : int
                                    call main.f, t3
                                    jump -> b4
                                b4: if.done <- b2, b3
                                    jump -> b5
                                b5: call.done <- b4
                                    jump -> b6
                                b6: if.done <- b0, b5
                                    return
"""

from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, Op
from ..context import Context
from ..summary import Summary
from .inlining import build_inlinable_body, inline_with_summaries


def inline_recursive_calls(function: Function, context: Context) -> None:
    callees = (instr.args[0] for instr in instructions(function) if instr.op is Op.CALL)
    if any(type(callee) is FuncRef and callee.symbol == function.symbol for callee in callees):
        own_summary = Summary(body=build_inlinable_body(function, context, is_self_inlining=True))
        inline_with_summaries(function, context, {function.symbol: own_summary}.get)
