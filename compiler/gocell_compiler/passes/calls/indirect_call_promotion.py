"""Indirect call promotion (`speculate`): calls the likely targets of an indirect call directly.

The candidates are the module's address-taken functions or itabs of the call's type. If only a few of them are
inlinable, each gets a comparison and a direct call, which the next `inline` expands. The indirect call stays
as the fallback, so a wrong prediction costs only the comparison.

Example of `speculate`, after `mem2reg,inline,nilcheck`:

    func one() int { return 1 }
    func g() int { return f(one) }
    func f(h func() int) int { return h() }

    Before:                   After:
    b0: entry                 b0: entry
        nil_check %h              nil_check %h
        t0 = call %h : int        t0 = load %h : uintptr
        return t0                 t1 = load main.one : uintptr
                                  t2 = eq t0, t1 : bool
                                  branch t2 -> b1, b2
                              b1: guess.hit <- b0
                                  t3 = closure main.one {stack} : func() int
                                  t4 = call t3 : int
                                  jump -> b3
                              b2: guess.missed <- b0
                                  t5 = call %h : int
                                  jump -> b3
                              b3: guess.done <- b1, b2
                                  t6 = phi t4, t5 : int
                                  return t6
"""

from ...abi.representation import is_memory_type
from ...ssa.edit import Builder, add_edge, remove_unreachable_blocks, split_block
from ...ssa.ir import Block, BlockKind, FieldRef, FuncRef, Function, Instr, ItabRef, Op, Storage, Value
from ...ssa.printer import has_value
from ...types.formatting import get_type_key
from ...types.model import Pointer
from ...types.sizes import compute_offsets
from ...types.universe import BOOL, UINTPTR
from ..analysis.addresses import defined_by
from ..context import Context
from .devirtualization import devirtualize_invoke, resolve_method
from .inlining import get_result_types

_MAX_TARGETS = 12  # with more, none is likely
_MAX_PROMOTED_TARGETS = 3
_MAX_COST_FACTOR = 2  # the total cost of the promoted targets, in inlining budgets


def promote_indirect_calls(function: Function, context: Context) -> None:
    changed = False
    for block in function.blocks:
        if block.instrs[-1].op is Op.UNREACHABLE or block.kind is BlockKind.INDIRECT_FALLBACK:
            continue
        for index in reversed(range(len(block.instrs))):
            call = block.instrs[index]
            if (call.op is Op.CALL or call.op is Op.INVOKE) and (promoted := _select_targets(call, context)):
                context.remark(call, f"tries {len(promoted)} likely targets first")
                _emit_guarded_calls(promoted, block, index, context)
                changed = True
    if changed:
        remove_unreachable_blocks(function)


def _select_targets(call: Instr, context: Context) -> list[FuncRef | ItabRef]:
    """Return the candidate targets of `call` that are inlinable and make no indirect call themselves.

    Return none if the call is direct, or if they are too many or too costly together.
    """
    target = call.args[0]
    if (
        type(target) is FuncRef
        or defined_by(target, Op.CLOSURE)
        or any(map(is_memory_type, get_result_types(call.type)))
    ):
        return []
    candidates: list[FuncRef | ItabRef] = []
    if call.op is Op.CALL:
        candidates += context.call_targets.functions[get_type_key(target.type.underlying)].values()
    elif word := defined_by(target, Op.EXTRACT):
        candidates += context.call_targets.itabs[get_type_key(word.args[0].type.underlying)].values()
    if len(candidates) > _MAX_TARGETS:
        return []

    promoted: list[FuncRef | ItabRef] = []
    cost = 0
    for candidate in candidates:
        code = candidate if isinstance(candidate, FuncRef) else resolve_method(candidate, call.aux, context)
        summary = context.get_summary(code.symbol)
        if summary and summary.body and not summary.body.calls_indirectly:
            promoted.append(candidate)
            cost += summary.body.cost
    is_cheap = (
        len(promoted) <= _MAX_PROMOTED_TARGETS and cost <= context.options.inline_budget * _MAX_COST_FACTOR
    )
    return promoted if is_cheap else []


def _emit_guarded_calls(
    promoted: list[FuncRef | ItabRef], block: Block, index: int, context: Context
) -> None:
    """Replace the call at `index` in `block` with a test and a direct call for each of `promoted`."""
    done = split_block(block, index, "guess.done")
    call = done.instrs[0]
    target, *args = call.args
    builder = Builder(block.instrs, call)
    actual = target if call.op is Op.INVOKE else builder.emit(Op.LOAD, UINTPTR, target)
    results: list[Value] = []

    def finish_arm(arm: Block, result: Value) -> None:
        results.append(result)
        Builder(arm.instrs, call).emit_effect(Op.JUMP)
        add_edge(arm, done)

    for candidate in promoted:
        expected = candidate if isinstance(candidate, ItabRef) else builder.emit(Op.LOAD, UINTPTR, candidate)
        builder.emit_effect(Op.BRANCH, builder.emit(Op.EQ, BOOL, actual, expected))
        hit, missed = Block("guess.hit"), Block("guess.missed", kind=BlockKind.INDIRECT_FALLBACK)
        add_edge(block, hit)
        add_edge(block, missed)
        finish_arm(hit, _emit_direct_call(call, candidate, hit, context))
        block, builder = missed, Builder(missed.instrs, call)
    finish_arm(block, builder.emit(call.op, call.type, target, *args, aux=call.aux))

    if has_value(call):
        call.op, call.args, call.aux = Op.PHI, results, None
    else:
        del done.instrs[0]


def _emit_direct_call(call: Instr, candidate: FuncRef | ItabRef, block: Block, context: Context) -> Instr:
    """Append to `block` the form of `call` whose target is known to be `candidate`."""
    target, *args = call.args
    builder = Builder(block.instrs, call)
    if isinstance(candidate, ItabRef):
        direct = Instr(call.type, Op.INVOKE, [candidate, *args], call.aux, call.origin, call.pos)
        devirtualize_invoke(direct, builder, context)
        block.instrs.append(direct)
        return direct

    # Captures are immutable, so a copy of the closure is equivalent, and it exposes the code to `inline`.
    summary = context.get_summary(candidate.symbol)
    assert summary and summary.body
    types = summary.body.template.input_types[len(args) :]
    captures = [
        builder.emit(Op.LOAD, t, builder.emit(Op.FIELD, Pointer(t), target, aux=FieldRef(number, offset, "")))
        for number, (t, offset) in enumerate(
            zip(types, compute_offsets([UINTPTR, *types])[1:], strict=True), 1
        )
    ]
    closure = builder.emit(Op.CLOSURE, target.type, candidate, *captures, aux=Storage.STACK)
    return builder.emit(Op.CALL, call.type, closure, *args)
