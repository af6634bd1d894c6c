"""The emitters of run-time checks. Each ends its LLVM block with a branch to a cold block that panics."""

from ..ssa.ir import Bounds, Instr
from ..types.predicates import is_unsigned
from .stack_maps import format_panic_prologue
from .writer import FunctionWriter

NEVER_RETURNS = "cold noreturn"


def emit_nil_check(writer: FunctionWriter, instr: Instr) -> list[str]:
    ok = writer.emit_value(f"icmp ne ptr {writer.get_scalar(instr.args[0])}, null")
    panic_unless(writer, ok, "runtime.panicNil")
    return []


def emit_bounds_check(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit a BOUNDS_CHECK. See `Bounds` for the code that it passes to the runtime."""
    i, n = map(writer.get_scalar, instr.args)
    ok = writer.emit_value(f"icmp {'ult' if instr.aux is Bounds.INDEX else 'ule'} i64 {i}, {n}")
    code = 2 * instr.aux.value + (not is_unsigned(instr.args[0].type))
    panic_unless(writer, ok, "runtime.panicBounds", i, n, str(code))
    return []


def emit_guard(writer: FunctionWriter, instr: Instr) -> list[str]:
    panic_unless(writer, writer.get_scalar(instr.args[0]), instr.aux)
    return []


def panic_unless(writer: FunctionWriter, ok: str, symbol: str, *integers: str) -> None:
    """Call the runtime function `symbol` with `integers` unless the operand `ok` is true.

    Checks that make the same call from the same source line share one cold block.
    """
    callee = writer.module.declare_function(symbol, "void", ", ".join(["i64"] * len(integers)))
    args = ", ".join(f"i64 {integer}" for integer in integers)
    call = f"  call void {callee}({args}) {NEVER_RETURNS}{writer.location}"
    passed, failed = writer.make_name("ok"), writer.panic_labels.get(call)
    if failed is None:
        failed = writer.panic_labels[call] = writer.make_name("panic")
        writer.cold_lines += f"{failed}:", *format_panic_prologue(writer), call, "  unreachable"
    writer.emit_effect(f"br i1 {ok}, label %{passed}, label %{failed}")
    writer.start_block(passed)
