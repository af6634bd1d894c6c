"""The emitters of the intrinsics that access the runtime's record of the current thread."""

from collections.abc import Callable

from ..ssa.ir import Instr
from .writer import Emitter, FunctionWriter


def make_thread_intrinsics(emit_address: Callable[[FunctionWriter, str], str]) -> dict[str, Emitter]:
    """Return the emitters by name. The target's `emit_address` returns a typed pointer to an offset."""

    def emit_word_operand(writer: FunctionWriter, instr: Instr) -> str:
        return f"{emit_address(writer, writer.get_scalar(instr.args[0]))}, align 8"

    def make_load_emitter(opcode: str) -> Emitter:
        return lambda writer, instr: [
            writer.emit_value(f"{opcode} {writer.get_scalar_type(instr)}, {emit_word_operand(writer, instr)}")
        ]

    def emit_store(writer: FunctionWriter, instr: Instr) -> list[str]:
        writer.emit_effect(f"store {writer.format_typed(instr.args[1])}, {emit_word_operand(writer, instr)}")
        return []

    return {
        "thread_load": make_load_emitter("load"),
        "thread_load_volatile": make_load_emitter("load volatile"),
        "thread_store": emit_store,
    }
