"""The emitters of the intrinsics that are specific to x86-64."""

from ..ssa.ir import Instr
from .threads import make_thread_intrinsics
from .writer import Emitter, FunctionWriter

_THREAD_POINTER = "ptr addrspace(256)"  # LLVM's name for addresses relative to the GS base
_SYSCALL_REGISTERS = "={rax},{rax},{rdi},{rsi},{rdx},{r10},{r8},{r9},~{rcx},~{r11},~{memory},~{flags}"


def _emit_thread_address(writer: FunctionWriter, offset: str) -> str:
    """Return a typed pointer to `offset` in the current thread's record."""
    return f"{_THREAD_POINTER} {writer.emit_value(f'inttoptr i64 {offset} to {_THREAD_POINTER}')}"


def _emit_syscall(writer: FunctionWriter, instr: Instr) -> list[str]:
    operands = ", ".join(map(writer.format_typed, instr.args))
    return [writer.emit_value(f'call i64 asm sideeffect "syscall", "{_SYSCALL_REGISTERS}"({operands})')]


def _emit_div_wide(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Divide 128 bits by 64 with one divq. LLVM's own 128-bit division is a slow library call."""
    high, low, divisor = map(writer.format_typed, instr.args)
    registers = "={rax},={rdx},{rdx},{rax},r,~{flags}"
    pair = writer.emit_value(
        f'call {{ i64, i64 }} asm sideeffect "divq $4", "{registers}"({high}, {low}, {divisor})'
    )
    return [writer.emit_value(f"extractvalue {{ i64, i64 }} {pair}, {index}") for index in range(2)]


def _make_carry_emitter(llvm_name: str) -> Emitter:
    """Return an emitter that adds or subtracts with carry through the x86 intrinsic `llvm_name`.

    For a loop-carried carry it takes two instructions, where the portable form takes five.
    """

    def emit_with_carry(writer: FunctionWriter, instr: Instr) -> list[str]:
        x, y, carry = map(writer.format_typed, instr.args)
        carry_in = writer.emit_value(f"trunc {carry} to i8")
        pair = writer.call_llvm("{ i8, i64 }", llvm_name, f"i8 {carry_in}", x, y)
        carry_out, result = (writer.emit_value(f"extractvalue {{ i8, i64 }} {pair}, {i}") for i in range(2))
        return [result, writer.emit_value(f"zext i8 {carry_out} to i64")]

    return emit_with_carry


def _emit_spin_pause(writer: FunctionWriter, instr: Instr) -> list[str]:
    writer.call_llvm("void", "x86.sse2.pause")
    return []


INTRINSICS = {
    **make_thread_intrinsics(_emit_thread_address),
    "syscall": _emit_syscall,
    "add_carry": _make_carry_emitter("x86.addcarry.64"),
    "sub_borrow": _make_carry_emitter("x86.subborrow.64"),
    "div_wide": _emit_div_wide,
    "spin_pause": _emit_spin_pause,
}
