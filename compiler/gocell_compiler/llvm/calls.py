"""The caller's and the callee's side of the calling convention in `abi.convention`."""

from ..abi.convention import Leaf, compute_struct_size
from ..abi.mangling import PINNED_PREFIX
from ..abi.representation import get_result_type
from ..abi.runtime_layout import ITAB_METHODS
from ..passes.analysis.function_attributes import Attribute, get_attributes
from ..ssa.ir import FuncRef, Instr, Storage, Value
from ..types.model import Tuple
from ..types.sizes import WORD, compute_offsets
from ..types.universe import UINTPTR
from . import stack_maps
from .formatting import get_storage_type
from .memory import copy_to_slot, load_leaves, narrow_from_storage, store_value, widen_for_storage
from .writer import FunctionWriter

_RESULT_POINTER = "ptr noalias captures(none)"
_LENGTH_RANGE = f"range(i64 0, {-(1 << 63)})"
_LLVM_ATTRIBUTES = {
    Attribute.RETURNS_TWICE: "returns_twice",
    Attribute.READS_ONLY: "memory(read)",
    Attribute.READS_ARGUMENTS_ONLY: "memory(argmem: read) willreturn",
    Attribute.WRITES_HIDDEN_STATE_ONLY: "memory(read, inaccessiblemem: readwrite)",
}


def emit_call(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit a CALL: direct, or through a func value, whose closure is passed as the last argument."""
    callee, *args = instr.args
    if type(callee) is FuncRef:
        return emit_direct_call(writer, callee.symbol, args, instr)
    closure = writer.get_scalar(callee)
    code = writer.emit_value(f"load ptr, ptr {closure}, align 8")
    site = _CallSite(writer, args, instr)
    site.args.append(f"{_format_closure_type(writer)} {closure}")
    return site.emit_call(code)


def emit_invoke(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit an INVOKE: load the method's address from the itab, and call it."""
    itab, *args = instr.args
    entry = writer.emit_offset(writer.get_scalar(itab), ITAB_METHODS + WORD * instr.aux)
    code = writer.emit_value(f"load ptr, ptr {entry}, align 8, !invariant.load {writer.module.empty_node}")
    return _CallSite(writer, args, instr).emit_call(code)


def emit_direct_call(writer: FunctionWriter, symbol: str, args: list[Value], instr: Instr) -> list[str]:
    """Declare the function `symbol` with its known attributes, and call it with `args` for `instr`."""
    site = _CallSite(writer, args, instr)
    if symbol not in writer.module.declarations:
        _declare_callee(writer, symbol, site)
    return site.emit_call(writer.module.get_global_name(symbol))


def _declare_callee(writer: FunctionWriter, symbol: str, site: _CallSite) -> None:
    """Declare the function `symbol` with the signature of `site`, and with its declared attributes."""
    attributes = get_attributes(symbol)
    params = ", ".join(arg.partition(" ")[0] for arg in site.args)
    noalias = "noalias " * (Attribute.RETURNS_NEW_MEMORY in attributes and site.result == "ptr")
    if Attribute.PURE_ON_NUMBERS in attributes and site.result == "double" and "ptr" not in params:
        text = "memory(none) willreturn"
    else:
        text = " ".join(name for attribute, name in _LLVM_ATTRIBUTES.items() if attribute in attributes)
    writer.module.declare_function(symbol, noalias + site.result, params, text)


class _CallSite:
    """The flattened arguments and the result convention of one call."""

    def __init__(self, writer: FunctionWriter, args: list[Value], instr: Instr) -> None:
        result = instr.type
        self.writer = writer
        self.precise_call = instr if instr in writer.live_at_precise_calls else None
        self.leaves = writer.layouts[result].leaves
        self.args: list[str] = []
        self.slot = ""
        if writer.layouts[result].fits_result_registers:
            self.result = _format_result_type(self.leaves)
        else:
            self.result = "void"
            size = compute_struct_size(result.types if type(result) is Tuple else [result])
            self.slot = self._allocate_result_slot(size)
            self.args.append(f"{_RESULT_POINTER} {self.slot}")
        for arg in args:
            for leaf, operand in zip(writer.get_leaves(arg), writer.get_operands(arg), strict=True):
                self.args.append(widen_for_storage(writer, leaf.scalar, operand))

    def _allocate_result_slot(self, size: int) -> str:
        """Return a stack slot of `size` bytes for results returned in memory.

        Scalar results are loaded immediately after the call, so such calls share one slot per size.
        """
        if self.precise_call:
            slot = self.writer.allocate_slot(size, has_pointers=True)
            self.writer.clear_memory(slot, size, WORD)
            return slot
        if any(leaf.memory_type for leaf in self.leaves):
            return self.writer.allocate_slot(size, has_pointers=True)
        if size not in self.writer.result_slots:
            self.writer.result_slots[size] = self.writer.allocate_slot(size)
        return self.writer.result_slots[size]

    def emit_call(self, code: str) -> list[str]:
        """Call the function at the operand `code`, and return the operands of its results."""
        writer = self.writer
        text = f"call {self.result} {code}({', '.join(self.args)}){writer.call_attributes}"
        if self.precise_call:
            stack_maps.begin_precise_call(writer, self.precise_call, self.args)
            text += " noinline"
        if self.result == "void":
            writer.emit_effect(text)
        else:
            operands = [writer.emit_value(text)]
        if self.precise_call:
            stack_maps.end_precise_call(writer)
        if self.result == "void":
            return load_leaves(writer, self.slot, self.leaves)
        if len(self.leaves) > 1:
            operands = [
                writer.emit_value(f"extractvalue {self.result} {operands[0]}, {i}")
                for i in range(len(self.leaves))
            ]
        return [
            narrow_from_storage(writer, leaf.scalar, x) for leaf, x in zip(self.leaves, operands, strict=True)
        ]


def emit_closure(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Build a closure in a stack slot: the code's address, followed by the captures."""
    assert instr.aux is Storage.STACK, "heap closures are lowered to calls before this stage"
    code, *captures = instr.args
    assert type(code) is FuncRef
    fields = [UINTPTR, *(capture.type for capture in captures)]
    slot = writer.allocate_slot(compute_struct_size(fields), has_pointers=True)
    # The closure is on the stack because this version of its code lets no capture escape. A later one might.
    symbol = PINNED_PREFIX + code.symbol if writer.module.replaceable else code.symbol
    writer.emit_effect(f"store ptr {writer.module.declare_function(symbol)}, ptr {slot}, align 8")
    for capture, offset in zip(captures, compute_offsets(fields)[1:], strict=True):
        store_value(writer, writer.emit_offset(slot, offset), capture)
    return [slot]


def emit_prologue(writer: FunctionWriter) -> tuple[str, str]:
    """Bind the parameters and captures to operands. Return the LLVM result type and parameter list."""
    function = writer.function
    results = writer.layouts[get_result_type(function.signature)]
    in_registers = results.fits_result_registers
    params = [] if in_registers else [f"{_RESULT_POINTER} %results"]
    for param in function.params:
        operands = []
        for leaf in writer.get_leaves(param):
            name = writer.make_local_name(param.name)
            param_type = f"i64 {_LENGTH_RANGE}" if leaf.is_length else get_storage_type(leaf.scalar)
            params.append(f"{param_type} {name}")
            operands.append(narrow_from_storage(writer, leaf.scalar, name))
        if param in writer.copied:
            operands = [copy_to_slot(writer, operands[0], param.type)]
        writer.values[param] = operands
    if function.captures:
        params.append(f"{_format_closure_type(writer)} %closure")
        offsets = compute_offsets([UINTPTR, *(capture.type for capture in function.captures)])[1:]
        for capture, offset in zip(function.captures, offsets, strict=True):
            address = writer.emit_offset("%closure", offset)
            writer.values[capture] = load_leaves(writer, address, writer.get_leaves(capture))
    return _format_result_type(results.leaves) if in_registers else "void", ", ".join(params)


def emit_return(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Return the results in registers, or store them through the caller's result pointer."""
    types = [value.type for value in instr.args]
    results = writer.layouts[get_result_type(writer.function.signature)] if types else None
    if results and not results.fits_result_registers:
        for value, offset in zip(instr.args, compute_offsets(types), strict=True):
            store_value(writer, writer.emit_offset("%results", offset), value)
    elif results and results.leaves:
        operands = [operand for value in instr.args for operand in writer.get_operands(value)]
        typed = [
            widen_for_storage(writer, leaf.scalar, x)
            for leaf, x in zip(results.leaves, operands, strict=True)
        ]
        result_type = _format_result_type(results.leaves)
        result = typed[0] if len(typed) == 1 else _build_aggregate(writer, result_type, typed)
        writer.emit_effect(f"ret {result}")
        return []
    writer.emit_effect("ret void")
    return []


def _build_aggregate(writer: FunctionWriter, t: str, typed_operands: list[str]) -> str:
    """Build an LLVM struct of type `t` from `typed_operands`, and return it as a typed operand."""
    aggregate = "poison"
    for index, operand in enumerate(typed_operands):
        aggregate = writer.emit_value(f"insertvalue {t} {aggregate}, {operand}, {index}")
    return f"{t} {aggregate}"


def _format_result_type(leaves: tuple[Leaf, ...]) -> str:
    """Return the LLVM type in which `leaves` are returned in registers."""
    if len(leaves) > 1:
        return f"{{ {', '.join(get_storage_type(leaf.scalar) for leaf in leaves)} }}"
    return get_storage_type(leaves[0].scalar) if leaves else "void"


def _format_closure_type(writer: FunctionWriter) -> str:
    """Return the type of the closure parameter, with the `nest` attribute if the target has that register."""
    return "ptr nest" if writer.module.target.has_nest_register else "ptr"
