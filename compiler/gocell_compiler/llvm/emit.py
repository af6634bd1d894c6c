"""Translates SSA functions to LLVM IR text, which is many times faster to build than llvmlite's objects."""

import re
from collections.abc import Iterable

from ..datagen.builder import DataBuilder
from ..passes.optimization_budget import UNOPTIMIZED
from ..source.files import NO_POS
from ..ssa.dominators import compute_reverse_postorder
from ..ssa.ir import Block, Function, Instr, Op
from . import arithmetic, calls, checks, memory, stack_maps
from .copy_elision import find_required_copies
from .debug import DebugInfo, LocationTable
from .intrinsics import emit_intrinsic
from .keepalive import KeepAlivePoints, emit_keep_alive, find_keep_alive_points
from .module import ModuleWriter
from .optimization_budget import exceeds_optimization_budget
from .targets import HOST, Target
from .writer import Emitter, FunctionWriter

_DIRECTIVES = {
    "go:noinline": "noinline",
    "gocell:inline": "alwaysinline",
    "gocell:noreturn": checks.NEVER_RETURNS,
}
_PLAIN_LABEL = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)


def emit_module(
    functions: Iterable[Function],
    data: DataBuilder,
    assembly: str = "",
    target: Target = HOST,
    replaceable: bool = False,
) -> str:
    """Return the LLVM IR of `functions` for `target`, requesting the data that they refer to from `data`.

    `assembly` is included as module-level assembly if `target` is the host. `replaceable` means that later
    objects may redefine the functions, as in a notebook.
    """
    module = ModuleWriter(data, target, replaceable)
    debug = DebugInfo(module)
    for function in functions:
        if function.blocks:
            module.definitions[function.symbol] = _emit_function(module, debug, function)
    return module.format_module(assembly if target == HOST else "", debug.named_metadata)


def _emit_function(module: ModuleWriter, debug: DebugInfo, function: Function) -> str:
    """Return the LLVM definition of `function`."""
    writer = FunctionWriter(module, function)
    locations = LocationTable(debug, function.origin)
    writer.location = locations.get_debug_suffix(function.origin, NO_POS)
    writer.copied = find_required_copies(function, writer.layouts)
    stack_maps.compute_live_values(writer)
    result, params = calls.emit_prologue(writer)
    _emit_blocks(writer, locations)

    # weak_odr: other modules may define it too, all alike, so LLVM may still inline it.
    linkage = "weak_odr " * function.shared
    attributes = "".join(f" {text}" for name, text in _DIRECTIVES.items() if name in function.directives)
    if writer.live_at_precise_calls:
        attributes = " noinline"  # its stack map describes this frame alone
        writer.slots += stack_maps.format_frame_record(writer)
    if UNOPTIMIZED in function.directives or exceeds_optimization_budget(function, len(writer.lines)):
        attributes = " noinline optnone"
    header = (
        f"\ndefine {linkage}hidden {result} {module.get_global_name(function.symbol)}({params})"
        f"{attributes} #1 !dbg {locations.subprogram} {{\nentry:"
    )
    return "\n".join([header, *writer.slots, *writer.lines, *writer.cold_lines, "}"])


def _emit_blocks(writer: FunctionWriter, locations: LocationTable) -> None:
    """Emit the blocks in reverse postorder, so that definitions precede uses. Phis are filled in last."""
    order = compute_reverse_postorder(writer.function)
    for block in order[1:]:
        prefix = block.label if _PLAIN_LABEL.fullmatch(block.label) else "block"
        writer.labels[block] = writer.make_name(f"{prefix}.")
    kept = find_keep_alive_points(writer.function)
    edge_sources: dict[tuple[Block, Block], str] = {}  # the LLVM block that each edge leaves
    phis: list[tuple[Block, Instr, int]] = []
    origin, pos = None, NO_POS
    for block in order:
        if block.preds:
            writer.start_block(writer.labels[block])
        final_call = block.instrs[-2] if _ends_in_unreachable(block) else None
        for instr in block.instrs:
            if instr.op is Op.PHI:
                phis.append((block, instr, len(writer.lines)))
                writer.values[instr] = [writer.make_local_name(instr.name) for _ in writer.get_leaves(instr)]
                writer.lines += writer.values[instr]  # placeholders
                continue
            if instr.pos != pos or instr.origin is not origin:
                origin, pos = instr.origin, instr.pos
                writer.location = locations.get_debug_suffix(origin, pos)
            if block.succs and instr is block.instrs[-1]:
                _emit_edges(writer, block, kept, edge_sources)
                break
            writer.call_attributes = f" {checks.NEVER_RETURNS}" if instr is final_call else ""
            writer.values[instr] = _EMITTERS[instr.op](writer, instr)
            for value in kept.after.get(instr, ()):
                emit_keep_alive(writer, value)
    for block, instr, line in phis:
        _emit_phi(writer, instr, [edge_sources[pred, block] for pred in block.preds], line)


def _ends_in_unreachable(block: Block) -> bool:
    """Return whether `block` ends in UNREACHABLE after another instruction: the call that never returns."""
    return not block.succs and len(block.instrs) > 1 and block.instrs[-1].op is Op.UNREACHABLE


def _emit_edges(
    writer: FunctionWriter, block: Block, kept: KeepAlivePoints, edge_sources: dict[tuple[Block, Block], str]
) -> None:
    """Emit the jump or branch that ends `block`, and record each edge's LLVM source block in `edge_sources`.

    An edge on which values are kept alive is split by a block of its own.
    """
    edge_blocks = {succ: writer.make_name("keep") for succ in block.succs if (block, succ) in kept.on_edge}
    targets = ", ".join(f"label %{edge_blocks.get(succ) or writer.labels[succ]}" for succ in block.succs)
    if len(block.succs) == 1:
        writer.emit_effect(f"br {targets}")
    else:
        first, second = (succ.is_cold for succ in block.succs)
        weights = ""
        if first != second:
            weights = writer.module.first_is_cold if first else writer.module.second_is_cold
        writer.emit_effect(f"br i1 {writer.get_scalar(block.instrs[-1].args[0])}, {targets}{weights}")
    for succ in block.succs:
        edge_sources[block, succ] = edge_blocks.get(succ) or writer.label
    for succ, edge_block in edge_blocks.items():
        writer.start_block(edge_block)
        for value in kept.on_edge[block, succ]:
            emit_keep_alive(writer, value)
        writer.emit_effect(f"br label %{writer.labels[succ]}")


def _emit_phi(writer: FunctionWriter, phi: Instr, sources: list[str], line_index: int) -> None:
    """Write one LLVM phi per leaf of `phi`, over the placeholders from `line_index` on."""
    incoming = list(zip(map(writer.get_operands, phi.args), sources, strict=True))
    for index, (leaf, name) in enumerate(zip(writer.get_leaves(phi), writer.values[phi], strict=True)):
        choices = ", ".join(f"[ {operands[index]}, %{source} ]" for operands, source in incoming)
        writer.lines[line_index + index] = f"  {name} = phi {leaf.scalar} {choices}"


def _emit_pack(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [operand for arg in instr.args for operand in writer.get_operands(arg)]


def _emit_extract(writer: FunctionWriter, instr: Instr) -> list[str]:
    (whole,) = instr.args
    starts = writer.layouts[whole.type].starts
    return writer.get_operands(whole)[starts[instr.aux] : starts[instr.aux + 1]]


def _emit_unreachable(writer: FunctionWriter, instr: Instr) -> list[str]:
    writer.emit_effect("unreachable")
    return []


_EMITTERS: dict[Op, Emitter] = {
    **dict.fromkeys(arithmetic.OPCODES, arithmetic.emit_binary),
    Op.DIV: arithmetic.emit_division,
    Op.REM: arithmetic.emit_division,
    Op.SHL: arithmetic.emit_shift,
    Op.SHR: arithmetic.emit_shift,
    Op.NEG: arithmetic.emit_negation,
    Op.NOT: arithmetic.emit_complement,
    Op.CONVERT: arithmetic.emit_convert,
    Op.SELECT: arithmetic.emit_select,
    Op.PACK: _emit_pack,
    Op.EXTRACT: _emit_extract,
    Op.ALLOC: memory.emit_alloc,
    Op.LOAD: memory.emit_load,
    Op.STORE: memory.emit_store,
    Op.FIELD: memory.emit_field,
    Op.INDEX: memory.emit_index,
    Op.MOVE: memory.emit_move,
    Op.NIL_CHECK: checks.emit_nil_check,
    Op.BOUNDS_CHECK: checks.emit_bounds_check,
    Op.GUARD: checks.emit_guard,
    Op.CALL: calls.emit_call,
    Op.INVOKE: calls.emit_invoke,
    Op.INTRINSIC: emit_intrinsic,
    Op.CLOSURE: calls.emit_closure,
    Op.RETURN: calls.emit_return,
    Op.UNREACHABLE: _emit_unreachable,
}
