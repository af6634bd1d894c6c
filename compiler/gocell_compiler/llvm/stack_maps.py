"""Stack maps for precise frames: what the garbage collector scans during a call marked with `PreciseCall`.

The function has one frame record, which the runtime declares. Its stack variables are listed there on entry,
and the pointers that are live across a call are listed before that call. The collector reads the record
instead of the frame, so stale copies that LLVM leaves in spill slots keep nothing alive.
"""

from ..abi.runtime_layout import PRECISE_FRAME_SIZE
from ..ssa.ir import Instr, PreciseCall
from ..ssa.liveness import Liveness
from ..types.sizes import WORD
from .keepalive import find_converted_pointers
from .writer import FunctionWriter

_ARGUMENT_REGISTERS = 6
_TARGETS_WITH_RUNTIME = ("amd64", "arm64")
_CLEARING_FUNCTIONS = {
    PreciseCall.EXACT: "runtime.clearRegisters",
    PreciseCall.WIPED: "runtime.clearRegistersAndStack",
}


def compute_live_values(writer: FunctionWriter) -> None:
    """Record in `writer` the values that are live across each precise call of its function."""
    calls = {i: block for block in writer.function.blocks for i in block.instrs if type(i.aux) is PreciseCall}
    if calls and writer.module.target.name in _TARGETS_WITH_RUNTIME:
        liveness = Liveness(writer.function)
        writer.live_at_precise_calls = {
            call: [*liveness.get_live_after(block, call), *find_converted_pointers(call)]
            for call, block in calls.items()
        }


def begin_precise_call(writer: FunctionWriter, call: Instr, typed_args: list[str]) -> None:
    """Store the pointers that are live across `call` in the frame record, and register the record."""
    live = [
        operand
        for value in writer.live_at_precise_calls[call]
        for leaf, operand in zip(writer.get_leaves(value), writer.get_operands(value), strict=True)
        if leaf.scalar == "ptr"
    ]
    roots = dict.fromkeys(live + _find_pointers_passed_in_frame(typed_args))
    for index, root in enumerate(roots):
        writer.emit_effect(f"store ptr {root}, ptr {writer.emit_offset('%.roots', WORD * index)}, align 8")
    writer.max_root_count = max(writer.max_root_count, len(roots))
    writer.lines += _format_begin_call(writer, len(roots), call.aux)


def end_precise_call(writer: FunctionWriter) -> None:
    """Unregister the frame record after the call has returned."""
    writer.emit_effect(f"call void {writer.module.declare_function('runtime.endPreciseCall')}()")


def format_panic_prologue(writer: FunctionWriter) -> list[str]:
    """Return the lines that register a precise frame with no roots, before a failed check panics.

    Deferred calls will run on top of the frame, in which no value is live any more.
    """
    return _format_begin_call(writer, 0, PreciseCall.WIPED) if writer.live_at_precise_calls else []


def format_frame_record(writer: FunctionWriter) -> list[str]:
    """Return the entry-block lines that allocate and initialize the frame record.

    Its size is known only after the whole function has been emitted.
    """
    objects = [word for slot, size in writer.stack_objects for word in (f"ptr {slot}", f"i64 {size}")]
    roots = PRECISE_FRAME_SIZE + WORD * len(objects)
    lines = [
        f"  %.exact = alloca [{roots + WORD * writer.max_root_count} x i8], align 8",
        f"  %.roots = getelementptr i8, ptr %.exact, i64 {roots}",
        f"  store i64 {len(writer.stack_objects)}, ptr %.exact, align 8",
    ]
    for index, word in enumerate(objects):
        offset = PRECISE_FRAME_SIZE + WORD * index
        lines.append(f"  %.object{index} = getelementptr i8, ptr %.exact, i64 {offset}")
        lines.append(f"  store {word}, ptr %.object{index}, align 8")
    return lines


def _find_pointers_passed_in_frame(typed_args: list[str]) -> list[str]:
    """Return the pointers in `typed_args` that are result slots, or are passed on the stack."""
    words = [arg for arg in typed_args if not arg.startswith(("float", "double", "ptr nest"))]
    return [
        arg.rpartition(" ")[2]
        for index, arg in enumerate(words)
        if arg.startswith("ptr noalias" if index < _ARGUMENT_REGISTERS else "ptr")
    ]


def _format_begin_call(writer: FunctionWriter, root_count: int, kind: PreciseCall) -> list[str]:
    """Return the lines that register the record with `root_count` roots, and clear stale pointers."""
    sp, fp = writer.make_name("%sp"), writer.make_name("%fp")
    begin = writer.module.declare_function("runtime.beginPreciseCall", "void", "ptr, i64, ptr, ptr")
    # This convention preserves no register, so the prologue saves all callee-saved ones at known offsets.
    clear = writer.module.declare_function(_CLEARING_FUNCTIONS[kind], "preserve_nonecc void")
    instructions = (
        f"{sp} = call ptr @llvm.stacksave.p0()",
        f"{fp} = call ptr @llvm.frameaddress.p0(i32 0)",
        f"call void {begin}(ptr %.exact, i64 {root_count}, ptr {sp}, ptr {fp})",
        f"call preserve_nonecc void {clear}()",
    )
    return [f"  {instruction}{writer.location}" for instruction in instructions]
