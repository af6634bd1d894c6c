"""Generates the native stub of an interpreted function:

    store the inputs in the frame
    for {
        switch runtime.callInterpreter(frame) {
        case 0: load the operands of instruction 0; execute it; store its result
        case 1: ...
        }
    }

Each instruction keeps its source position, so a traceback cannot tell the stub from the function.
"""

from collections.abc import Iterator

from ..abi.representation import VOID
from ..ssa.ir import Block, Const, FieldRef, Function, Instr, Op, Param, Value
from ..ssagen.builder import IRBuilder, make_int
from ..types.model import Array, Pointer, Tuple, Type
from ..types.sizes import compute_offsets
from ..types.universe import INT, STRING, UNSAFE_POINTER
from .prepared_functions import BAD_ADDRESS, INTERNAL_ERROR, TOO_DEEP, PreparedFunction

MAX_DEPTH = 100_000

_FAILURE_MESSAGES = {
    TOO_DEEP: f"stack overflow: the interpreter's limit is {MAX_DEPTH:,} calls in one goroutine",
    BAD_ADDRESS: "unexpected fault address",
    INTERNAL_ERROR: "internal error in the interpreter",
}


def build_stub(function: Function, prepared: PreparedFunction, function_id: int) -> None:
    """Replace the body of `function` with a stub for `prepared`, which the server knows by `function_id`."""
    function.blocks = []
    builder = IRBuilder(function)
    builder.pos = function.origin.pos
    frame = builder.emit_alloc(Array(UNSAFE_POINTER, prepared.frame_size // 8))

    def emit_slot_address(value: Value, t: Type, offset: int = 0) -> Instr:
        return builder.emit(
            Op.FIELD, Pointer(t), [frame], FieldRef(0, prepared.slots[value].offset + offset, "slot")
        )

    def store_slot(value: Value, actual: Value) -> None:
        for offset, part in _split_results(builder, actual):
            builder.emit_store(emit_slot_address(value, part.type, offset), part)

    def load_operand(value: Value) -> Value:
        return (
            builder.emit_load(emit_slot_address(value, value.type), value.type)
            if isinstance(value, Instr | Param)
            else value
        )

    builder.call_runtime("poll", VOID)
    for value in prepared.inputs:
        store_slot(
            value, builder.emit(Op.ALLOC, value.type, [], value.aux) if isinstance(value, Instr) else value
        )
    builder.emit_store(frame, make_int(function_id))
    request_block = Block("ask")
    builder.fall_through_to_block(request_block)
    reply = builder.call_runtime("callInterpreter", INT, frame)

    def begin_case(reply_code: int) -> Block:
        """Start the block for the reply `reply_code`, and return the block that tests for the next reply."""
        case_block, next_test = Block("case"), Block("next")
        builder.emit_branch(builder.emit_compare(Op.EQ, reply, make_int(reply_code)), case_block, next_test)
        builder.start_block(case_block)
        return next_test

    for instr, index in prepared.native_indices.items():
        builder.origin, builder.pos = instr.origin, instr.pos
        next_test = begin_case(index)
        args = [load_operand(arg) for arg in instr.args]
        if instr.op in (Op.RETURN, Op.UNREACHABLE):
            builder.emit_terminator(instr.op, args)
        else:
            store_slot(instr, builder.emit(instr.op, instr.type, args, instr.aux))
            builder.emit_jump(request_block)
        builder.start_block(next_test)

    builder.origin, builder.pos = function.origin, function.origin.pos
    for failure, message in _FAILURE_MESSAGES.items():
        next_test = begin_case(failure)
        builder.emit_panic("fatal", Const(STRING, message.encode()))
        builder.start_block(next_test)
    builder.call_runtime("Gosched", VOID)  # for YIELD. An interrupt takes effect here.
    builder.emit_jump(request_block)
    builder.finish_function()


def _split_results(builder: IRBuilder, value: Value) -> Iterator[tuple[int, Value]]:
    """Return each result in `value` with its offset, since a tuple cannot be stored as a whole."""
    if isinstance(value.type, Tuple):
        return zip(compute_offsets(value.type.types), builder.emit_unpack(value), strict=True)
    return iter([(0, value)])
