"""The emitters of the intrinsics that are specific to arm64. System calls are in the runtime's assembly."""

from ..ssa.ir import Instr
from .threads import make_thread_intrinsics
from .writer import FunctionWriter


def _emit_thread_address(writer: FunctionWriter, offset: str) -> str:
    """Return a typed pointer to `offset` in the current thread's record, which is in the reserved x28."""
    record = writer.call_llvm("i64", "read_register.i64", 'metadata !{!"x28"}')
    base = writer.emit_value(f"inttoptr i64 {record} to ptr")
    return "ptr " + writer.emit_value(f"getelementptr i8, ptr {base}, i64 {offset}")


def _emit_spin_pause(writer: FunctionWriter, instr: Instr) -> list[str]:
    yield_hint = "i32 1"
    writer.call_llvm("void", "aarch64.hint", yield_hint)
    return []


INTRINSICS = {**make_thread_intrinsics(_emit_thread_address), "spin_pause": _emit_spin_pause}
