"""Function inlining (`inline`): replaces calls of small functions and closures with their bodies.

It works bottom-up, so a body is copied in its optimized form. A callee is inlined if its cost, roughly its
instruction count, fits the budget. The budget is larger for a function literal, and for a callee that calls
an argument which is a known function.

Inlined code is scanned again, since inlining one call can reveal the target of another. A range over a
function first inlines the iterator, and then the loop's body, which the iterator calls.

Example of `inline`, after `mem2reg`:

    func square(x int) int { return x * x }
    func f(y int) int { return square(y) + 1 }

    Before:                                After:
    b0: entry                              b0: entry
        t0 = call main.square, %y : int        t0 = mul %y, %y : int
        t1 = add t0, 1 : int                   t1 = add t0, 1 : int
        return t1                              return t1
"""

from ...abi.mangling import is_in_package
from ...abi.representation import is_memory_type
from ...ssa import ops
from ...ssa.dominators import compute_reverse_postorder
from ...ssa.edit import (
    DELETE,
    Builder,
    Replacements,
    add_edge,
    apply_replacements,
    instructions,
    move_successors,
    remove_unreachable_blocks,
    replace_operands,
)
from ...ssa.ir import Block, FuncRef, Function, FunctionKind, Instr, Op, Storage, Value
from ...ssa.loops import find_blocks_in_cycles
from ...types.model import Pointer, Tuple, Type
from ...types.sizes import get_type_size
from ..analysis.addresses import are_interchangeable, defined_by, get_pointee_type
from ..analysis.function_attributes import Attribute, get_attributes
from ..body_template import BodyTemplate, build_template, instantiate_template
from ..context import Context
from ..summary import InlinableBody, SummaryLookup
from .devirtualization import devirtualize_invoke

# Multiples of the budget, where inlining gains more than the cost of a call.
_CLOSURE_FACTOR = 10  # the closure and its captured variables disappear
_CALLBACK_FACTOR = 4  # the callee calls an argument, which is a known function
_GROWTH_FACTOR = 100  # the total cost that one function may inline

_MAX_DEPTH = 24
_MAX_SMALL_BLOCKS = 24
_CALL_COST = 8
_STACK_BYTES_PER_COST = 32
_ZERO_COST_OPS = frozenset(
    {Op.PACK, Op.EXTRACT, Op.FIELD, Op.CONVERT, Op.PHI, Op.NIL_CHECK, Op.JUMP, Op.RETURN}
)

# A function with one of these directives or intrinsics needs a frame of its own.
_FRAME_DIRECTIVES = frozenset({"go:noinline", "go:noescape", "go:uintptrescapes"})
_FRAME_INTRINSICS = frozenset({"frame_address", "return_address"})


def build_inlinable_body(
    function: Function, context: Context, is_self_inlining: bool = False
) -> InlinableBody | None:
    """Return a template of `function` with its cost, or None if no caller would inline it.

    A call of `function` itself rules it out, unless `is_self_inlining`.
    """
    if not _FRAME_DIRECTIVES.isdisjoint(function.directives) or not can_return(function):
        return None
    budget = context.options.inline_budget
    is_forced = "gocell:inline" in function.directives
    cost = 0
    callees: set[Value] = set()
    for block in function.blocks:
        is_dead_end = block.instrs[-1].op is Op.UNREACHABLE
        for instr in block.instrs:
            if instr.op is Op.CALL:
                callee = instr.args[0]
                callees.add(callee)
                if type(callee) is FuncRef and (
                    Attribute.NEEDS_CALLER_FRAME in get_attributes(callee.symbol)
                    or (callee.symbol == function.symbol and not is_self_inlining)
                ):
                    return None
            elif instr.op is Op.INVOKE:
                callees.add(instr.args[0])
            elif instr.op is Op.INTRINSIC and instr.aux.name in _FRAME_INTRINSICS:
                return None
            if instr.op not in _ZERO_COST_OPS and not is_forced:
                cost += 1 if is_dead_end else _get_instruction_cost(instr)
        if cost > budget * _CLOSURE_FACTOR:
            return None
    is_literal = bool(function.captures) or function.kind in (FunctionKind.LITERAL, FunctionKind.RANGE_BODY)
    is_recursive = is_self_inlining or len(context.group) > 1
    called_params = [
        index for index, param in enumerate(function.params) if param in callees and not is_recursive
    ]
    if cost > budget * _get_budget_factor(is_literal, bool(called_params)):
        return None
    return InlinableBody(
        build_template(function),
        cost,
        is_literal,
        called_params,
        any(type(callee) is not FuncRef for callee in callees),
    )


def can_return(function: Function) -> bool:
    """Return whether `function` has a RETURN, and is not declared `//gocell:noreturn`."""
    returns = any(block.instrs[-1].op is Op.RETURN for block in function.blocks)
    return returns and "gocell:noreturn" not in function.directives


def _get_instruction_cost(instr: Instr) -> int:
    """Return the cost of `instr`: more than 1 for a call, or for a large stack variable."""
    if instr.op is Op.CALL or instr.op is Op.INVOKE:
        return _CALL_COST
    if instr.op is Op.ALLOC and instr.aux is Storage.STACK:
        return 1 + get_type_size(get_pointee_type(instr)) // _STACK_BYTES_PER_COST
    return 1


def _get_budget_factor(is_closure: bool, has_callback: bool) -> int:
    """Return the multiple of the inlining budget that a callee may cost."""
    return _CLOSURE_FACTOR if is_closure else _CALLBACK_FACTOR if has_callback else 1


def inline_calls(function: Function, context: Context) -> None:
    inline_with_summaries(function, context, context.get_summary)


def inline_with_summaries(function: Function, context: Context, get_summary: SummaryLookup) -> None:
    """Inline into `function` the callees whose bodies `get_summary` provides."""
    if any(instr.op in ops.CALLS for block in function.blocks for instr in block.instrs):
        _Inliner(function, context, get_summary).inline_all_calls()


class _Inliner:
    """Inlines into one function, with a worklist of its blocks that inlined bodies join."""

    def __init__(self, function: Function, context: Context, get_summary: SummaryLookup) -> None:
        self.get_summary = get_summary
        self.function = function
        self.context = context
        self.devirtualizes = "devirt" in context.options.passes
        self.growth_budget = context.options.inline_budget * _GROWTH_FACTOR
        self.worklist = compute_reverse_postorder(function)[::-1]
        self.replacements: Replacements = {}
        self.depths: dict[Instr, int] = {}  # the inlining depth of each call in an inlined body
        self.declined: set[Instr] = set()  # those calls that the callee itself did not inline
        self.slack, self.slow_path_calls = _compute_inlinability_slack(
            function, context.options.inline_budget
        )

    def inline_all_calls(self) -> None:
        while self.worklist:
            self.visit_block(self.worklist.pop())
        if self.replacements:
            remove_unreachable_blocks(self.function)
            apply_replacements(self.function, self.replacements)

    def visit_block(self, block: Block) -> None:
        """Inline the calls in `block`. A body of several blocks splits it, and the rest is queued."""
        pending = block.instrs[::-1]
        is_dead_end = pending[0].op is Op.UNREACHABLE
        block.instrs = []
        while pending:
            instr = pending.pop()
            if self.replacements:
                replace_operands(instr, self.replacements)
            if instr.op is Op.EXTRACT and (pack := defined_by(instr.args[0], Op.PACK)):
                # folded early: it may be a later call's target
                self.replacements[instr] = pack.args[instr.aux]
                continue
            if instr.op is Op.INVOKE and self.devirtualizes:
                devirtualize_invoke(instr, Builder(block.instrs, instr), self.context)
            body = self.try_inline_call(instr, is_dead_end) if instr.op is Op.CALL else None
            if body is None:
                block.instrs.append(instr)
            elif len(body) == 1:
                *instrs, return_instr = body[0].instrs
                self.replacements[instr] = _pack_results(return_instr.args, instr, instrs)
                pending += reversed(instrs)
            else:
                self.splice_body(block, instr, body, pending[::-1])
                return

    def try_inline_call(self, call: Instr, is_dead_end: bool) -> list[Block] | None:
        """Apply the cost model to `call`. Return a copy of the callee's blocks if it is to be inlined.

        Where `is_cold`, only a body of cost 0 is inlined.
        """
        callee, *args = call.args
        closure = defined_by(callee, Op.CLOSURE)
        callee, *captures = closure.args if closure else [callee]
        if type(callee) is not FuncRef or Attribute.NEVER_INLINED in get_attributes(callee.symbol):
            return None
        summary = self.get_summary(callee.symbol)
        if not summary or not (body := summary.body):
            return None
        if not _matches_signature(body.template, args + captures, call.type):
            return None
        has_callback = any(_is_known_function(args[index]) for index in body.called_params)
        depth = self.depths.get(call, 0)
        if depth == _MAX_DEPTH or (call in self.declined and not has_callback):
            return None
        budget = self.context.options.inline_budget * _get_budget_factor(body.is_literal, has_callback)
        if body.cost > (0 if is_dead_end else max(min(budget, self.growth_budget), 0)):
            return None

        if call in self.slow_path_calls and body.cost > max(self.slack, _CALL_COST * 2) and not has_callback:
            return None

        self.growth_budget -= body.cost
        self.context.remark(call, f"inlined {callee.symbol} (cost {body.cost} of {budget})")
        self.context.record_inlined(self.function, (callee.symbol, *summary.inlined))
        blocks = instantiate_template(body.template, args + captures, call)
        for block in blocks:
            for instr in block.instrs:
                if instr.op is Op.CALL or instr.op is Op.INVOKE:
                    self.depths[instr] = depth + 1
                    if type(instr.args[0]) is FuncRef and instr.args[0] in body.template.constants:
                        self.declined.add(instr)
        return blocks

    def splice_body(self, block: Block, call: Instr, body: list[Block], following: list[Instr]) -> None:
        """End `block` with a jump into `body`, whose returns jump to a new block that holds `following`."""
        continuation = Block("call.done")
        move_successors(block, continuation)
        entry_builder, continuation_builder = Builder(block.instrs, call), Builder(continuation.instrs, call)
        exits = [exit_block for exit_block in body if exit_block.instrs[-1].op is Op.RETURN]
        returns = [exit_block.instrs.pop() for exit_block in exits]

        results: list[Value] = []
        loads: list[Instr] = []
        for index, t in enumerate(get_result_types(call.type)):
            values = [return_instr.args[index] for return_instr in returns]
            if len(values) == 1:
                results.append(values[0])
            elif is_memory_type(t):  # no phi may hold it
                slot = entry_builder.emit(Op.ALLOC, Pointer(t), aux=Storage.STACK)
                for exit_block, value in zip(exits, values, strict=True):
                    Builder(exit_block.instrs, call).emit_effect(Op.STORE, slot, value)
                results.append(Builder(loads, call).emit(Op.LOAD, t, slot))
            else:
                results.append(continuation_builder.emit(Op.PHI, t, *values))
        continuation.instrs += loads
        self.replacements[call] = _pack_results(results, call, continuation.instrs)
        continuation.instrs += following

        entry_builder.emit_effect(Op.JUMP)
        add_edge(block, body[0])
        for exit_block, return_instr in zip(exits, returns, strict=True):
            Builder(exit_block.instrs, return_instr).emit_effect(Op.JUMP)
            add_edge(exit_block, continuation)
        self.worklist += [continuation, *reversed(body)]


def _compute_inlinability_slack(function: Function, budget: int) -> tuple[int, set[Instr]]:
    """Return how much `function` may grow and stay inlinable itself, and its calls outside the entry block.

    A small library function is often a fast path, before a call that handles the rare cases. For any other
    kind of function the set of calls is empty.
    """
    if not 1 < len(function.blocks) <= _MAX_SMALL_BLOCKS:
        return 0, set()
    instrs = instructions(function)
    slack = (
        budget
        + _CALL_COST
        - sum(_get_instruction_cost(instr) for instr in instrs if instr.op not in _ZERO_COST_OPS)
    )
    if (
        slack < _CALL_COST
        or is_in_package(function.origin.name, "main")
        or find_blocks_in_cycles(function.blocks)
    ):
        return 0, set()
    return slack, {instr for block in function.blocks[1:] for instr in block.instrs if instr.op is Op.CALL}


def _pack_results(results: list[Value], call: Instr, instrs: list[Instr]) -> Value:
    """Return how much `function` may grow and stay inlinable, and its calls outside the entry block."""
    if len(results) > 1:
        return Builder(instrs, call).emit(Op.PACK, call.type, *results)
    return results[0] if results else DELETE


def get_result_types(t: Type) -> list[Type]:
    """Return the types of the results of a call whose own type is `t`."""
    return t.types if type(t) is Tuple else [t]


def _is_known_function(value: Value) -> bool:
    return type(value) is FuncRef or defined_by(value, Op.CLOSURE) is not None


def _matches_signature(template: BodyTemplate, inputs: list[Value], result: Type) -> bool:
    """Return whether `inputs` and `result` match the types of `template`.

    A //go:linkname, or a func value made with unsafe, may call a function by another signature.
    """
    actual = [value.type for value in inputs] + get_result_types(result)
    expected = template.input_types + template.result_types
    return (
        len(inputs) == len(template.input_types)
        and len(actual) == len(expected)
        and all(map(are_interchangeable, actual, expected, strict=True))
    )
