"""Closure fusion (`fuse`): specializes a closure for the known functions that it captures.

The stages of an iterator pipeline call each other through their captures. Where such a chain is passed to
unknown code, it becomes one closure that captures only the chain's *leaves*: its values that are no known
functions. The new code rebuilds the chain and calls it, so `inline` finds every stage's target there.

Example of `fuse`, after `mem2reg,inline,dce`:

    var hook func()
    func f(p *int) {
        inner := func() { *p = 0 }
        hook = func() { inner() }
    }

    Before:
    b0: entry
        t0 = closure main.f.func1, %p {heap} : func()  // inner
        t1 = closure main.f.func2, t0 {heap} : func()
        store &main.hook, t1
        return

    After:
    b0: entry
        t0 = closure main.f.func1, %p {heap} : func()  // inner
        t1 = closure fused:main.f.func2(main.f.func1()), %p {heap} : func()
        store &main.hook, t1
        return
"""

from collections.abc import Iterator

from ...abi.representation import get_result_type
from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, Instr, Op, Param, Storage, Value
from ...ssagen.builder import IRBuilder
from ...types.model import Signature
from ..analysis.addresses import defined_by
from ..context import Context

_MAX_STAGES = 12

# A function, and for each of its captures another stage or None.
type _Stage = tuple[FuncRef, list[_Stage | None]]


def fuse_closures(function: Function, context: Context) -> None:
    """Fuse each chain of closures that `function` uses as a value, and does not only call."""
    instrs = instructions(function)
    used_as_values = {
        arg
        for instr in instrs
        if instr.op is not Op.CLOSURE and instr.op is not Op.NIL_CHECK
        for arg in (instr.args[1:] if instr.op is Op.CALL else instr.args)
    }
    for closure in reversed(instrs):  # a chain's outermost closure is created last
        if closure.op is Op.CLOSURE and closure in used_as_values:
            _fuse_chain(closure, function, context)


def _fuse_chain(closure: Instr, function: Function, context: Context) -> None:
    """Replace the code and the captures of `closure` with their fused form, if it has several stages."""
    symbols: list[str] = []
    leaves: list[Value] = []

    def match_stage(value: Value, is_called: bool) -> _Stage | None:
        """Return `value` as a stage if it is an inlinable function that may be called. Else add a leaf."""
        inner = defined_by(value, Op.CLOSURE)
        code, *captures = inner.args if inner else [value]
        if type(code) is FuncRef and is_called and len(symbols) < _MAX_STAGES:
            summary = context.get_summary(code.symbol)
            if summary and summary.body:
                symbols.append(code.symbol)
                return code, [match_stage(capture, summary.body.calls_indirectly) for capture in captures]
        leaves.append(value)
        return None

    chain = match_stage(closure, True)
    if chain is None or len(symbols) == 1:
        return
    signature = chain[0].type.underlying
    assert isinstance(signature, Signature)
    captures = [Param(leaf.type, "") for leaf in leaves]

    def build_body(builder: IRBuilder, *params: Value) -> None:
        builder.function.captures = captures
        call = builder.emit(
            Op.CALL, get_result_type(signature), [_emit_stage(chain, iter(captures), builder), *params]
        )
        builder.emit_return(*builder.unpack_results(call))

    closure.args = [
        context.generator.synthesize_function(
            FuncRef(signature, f"fused:{_format_stage(chain)}"), build_body
        ),
        *leaves,
    ]
    context.record_inlined(function, symbols)
    context.remark(closure, f"fused {len(symbols)} functions")


def _format_stage(stage: _Stage | None) -> str:
    """Return the part of the fused function's symbol that describes `stage`."""
    return f"{stage[0].symbol}({','.join(map(_format_stage, stage[1]))})" if stage else ""


def _emit_stage(stage: _Stage | None, leaves: Iterator[Param], builder: IRBuilder) -> Value:
    """Emit the closures that rebuild `stage`, taking its captured leaves from `leaves`."""
    if stage is None:
        return next(leaves)
    code, inner = stage
    captures = [_emit_stage(capture, leaves, builder) for capture in inner]
    return builder.emit(Op.CLOSURE, code.type, [code, *captures], Storage.HEAP) if captures else code
