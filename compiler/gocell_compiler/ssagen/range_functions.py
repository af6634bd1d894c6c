"""Range-over-func loops. The loop body becomes the yield function.

    for x := range seq {            seq(func(x T) bool {
        if a { continue }               if a { return true }
        if b { break }                  if b { return false }
        if c { return }                 if c { exit = 1; return false }
    }                                   return true
                                    })
                                    if exit == 1 { return }

Any jump out of the body is numbered like that return, and is completed once the iterator has returned. A
state variable detects an iterator that calls yield after the loop has ended, or suppresses the body's panic.
"""

from collections.abc import Callable
from enum import IntEnum

from ..abi.mangling import NESTED_RANGE_BODY
from ..abi.representation import VOID
from ..ssa.ir import Block, FunctionKind, Op, Storage, Value
from ..syntax import nodes
from ..types.model import Signature
from . import assignments, defers, functions, loops
from .builder import FALSE, TRUE, make_int
from .function_builder import FunctionBuilder, Operand, RangeFuncBody


class _State(IntEnum):
    """The state of a loop. The values from 0 up are the arguments of runtime.panicRangeState."""

    READY = -1
    BROKEN = 0
    IN_BODY = 1  # seen outside the body only if the body has panicked
    FINISHED = 2
    PANIC_SWALLOWED = 3


def lower_range_over_function(
    builder: FunctionBuilder, stmt: nodes.Range, label: str | None, iterator: Value, signature: Signature
) -> None:
    """Lower `stmt`, a loop over the function `iterator`, whose type is `signature`."""
    yield_signature = signature.params[0].type.underlying
    assert isinstance(yield_signature, Signature)
    state = builder.declare_temporary("range.state", make_int(_State.READY.value))
    loop = RangeFuncBody(stmt.body, builder.declare_temporary("range.exit", make_int(0)))
    results_were_declared = builder.activation.results_declared
    functions.declare_results(builder)

    def set_state(function: FunctionBuilder, new_state: _State) -> None:
        function.write_variable(state, make_int(new_state.value))

    def compare_state(function: FunctionBuilder, op: Op, expected: _State) -> Value:
        return function.emit_compare(op, function.read_variable(state), make_int(expected.value))

    body = functions.begin_nested_function(
        builder, FunctionKind.RANGE_BODY, NESTED_RANGE_BODY, yield_signature
    )
    body.activation, body.range_func_body = builder.activation, loop
    with body.emit_if(compare_state(body, Op.NE, _State.READY), "misused"):
        body.emit_panic("panicRangeState", body.read_variable(state))
    set_state(body, _State.IN_BODY)
    yielded = [Operand(param, param.type) for param in body.function.params]
    assignments.assign_operands(body, stmt.targets, yielded)
    broken = Block("range.done")
    loops.lower_loop_body(body, stmt.body, label, broken)
    set_state(body, _State.READY)
    body.emit_return(TRUE)
    body.start_block(broken)
    set_state(body, _State.BROKEN)
    body.emit_return(FALSE)

    yield_function = functions.finish_closure(builder, body, Storage.HEAP)
    builder.emit(Op.CALL, VOID, [builder.emit_nil_check(iterator), yield_function])
    with builder.emit_if(compare_state(builder, Op.EQ, _State.IN_BODY), "swallowed"):
        builder.emit_panic("panicRangeState", make_int(_State.PANIC_SWALLOWED.value))
    set_state(builder, _State.FINISHED)
    for number, resume in enumerate(loop.exits, 1):
        is_taken = builder.emit_compare(Op.EQ, builder.read_variable(loop.exit_code), make_int(number))
        with builder.emit_if(is_taken, "exit"):
            resume(builder)
    builder.activation.results_declared = results_were_declared


def exit_loop(builder: FunctionBuilder, resume: Callable[[FunctionBuilder], None]) -> None:
    """Leave the loop body that `builder` is lowering. `resume` completes the jump in the outer function."""
    loop = builder.range_func_body
    assert loop
    loop.exits.append(resume)
    builder.write_variable(loop.exit_code, make_int(len(loop.exits)))
    builder.emit_jump(builder.branch_targets[0].break_block)


def is_local_label(builder: FunctionBuilder, name: str) -> bool:
    """Return whether the label `name` is declared in the function that `builder` is lowering."""
    if not builder.range_func_body:
        return True
    inside = defers.walk_statements(builder.range_func_body.body.stmts)
    return any(isinstance(stmt, nodes.Labeled) and stmt.label.name == name for stmt in inside)
