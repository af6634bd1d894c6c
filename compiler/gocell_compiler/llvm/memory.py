"""The emitters of addresses, loads and stores. A value moves leaf by leaf, and a memory value by memmove."""

from ..abi.convention import Leaf
from ..abi.representation import is_memory_type
from ..ssa.ir import Const, FuncRef, Instr, Storage, Value
from ..types.model import Pointer, Type
from ..types.sizes import WORD, get_type_alignment, get_type_size, has_pointers
from .formatting import get_storage_type
from .writer import FunctionWriter

_ALIGNMENTS = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "float": 4, "double": 8, "ptr": 8}


def emit_alloc(writer: FunctionWriter, instr: Instr) -> list[str]:
    assert instr.aux is Storage.STACK, "heap variables are lowered to calls before this stage"
    size = get_type_size(_get_pointee_type(instr))
    slot = writer.allocate_slot(size, has_pointers=has_pointers(_get_pointee_type(instr)))
    writer.clear_memory(slot, size, WORD)
    return [slot]


def emit_field(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [writer.emit_offset(writer.get_scalar(instr.args[0]), instr.aux.offset)]


def emit_index(writer: FunctionWriter, instr: Instr) -> list[str]:
    base, i = map(writer.get_scalar, instr.args)
    stride = get_type_size(_get_pointee_type(instr))
    return [writer.emit_value(f"getelementptr inbounds [{stride} x i8], ptr {base}, i64 {i}")]


def emit_load(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit a LOAD. Loading from a FuncRef gives the address of its code."""
    (source,) = instr.args
    if type(source) is FuncRef:
        code = writer.module.declare_function(source.symbol)
        return [code if writer.get_scalar_type(instr) == "ptr" else f"ptrtoint (ptr {code} to i64)"]
    operands = load_leaves(writer, writer.get_scalar(source), writer.get_leaves(instr))
    return [copy_to_slot(writer, operands[0], instr.type)] if instr in writer.copied else operands


def emit_store(writer: FunctionWriter, instr: Instr) -> list[str]:
    target, value = instr.args
    store_value(writer, writer.get_scalar(target), value)
    return []


def emit_move(writer: FunctionWriter, instr: Instr) -> list[str]:
    target, source, count = map(writer.get_scalar, instr.args)
    size = writer.emit_value(f"mul i64 {count}, {get_type_size(instr.aux)}")
    emit_memmove(writer, target, source, size, _get_type_alignment(writer, instr.aux))
    return []


def load_leaves(writer: FunctionWriter, address: str, leaves: tuple[Leaf, ...]) -> list[str]:
    """Load `leaves` from the value at `address`. A memory value is not copied: its operand is its address."""
    operands = []
    for leaf in leaves:
        operand = writer.emit_offset(address, leaf.offset)
        if not leaf.memory_type:
            t = leaf.scalar
            metadata = writer.module.length_range if leaf.is_length else ""
            annotations = f"align {_get_leaf_alignment(writer, leaf)}{metadata}"
            loaded = writer.emit_value(f"load {get_storage_type(t)}, ptr {operand}, {annotations}")
            operand = narrow_from_storage(writer, t, loaded)
        operands.append(operand)
    return operands


def store_value(writer: FunctionWriter, address: str, value: Value) -> None:
    """Store all leaves of `value` at `address`."""
    if type(value) is Const and value.value is None and is_memory_type(value.type):
        writer.clear_memory(address, get_type_size(value.type), _get_type_alignment(writer, value.type))
        return
    for leaf, operand in zip(writer.get_leaves(value), writer.get_operands(value), strict=True):
        target = writer.emit_offset(address, leaf.offset)
        if t := leaf.memory_type:
            emit_memmove(writer, target, operand, get_type_size(t), _get_type_alignment(writer, t))
        else:
            typed = widen_for_storage(writer, leaf.scalar, operand)
            writer.emit_effect(f"store {typed}, ptr {target}, align {_get_leaf_alignment(writer, leaf)}")


def _get_leaf_alignment(writer: FunctionWriter, leaf: Leaf) -> int:
    """Return the alignment to declare for an access to `leaf`.

    Through package unsafe, a number may lie at any offset of a byte buffer. A pointer may not.
    """
    is_aligned = leaf.scalar == "ptr" or leaf.is_length or not writer.module.target.allows_unaligned_access
    return _ALIGNMENTS[leaf.scalar] if is_aligned else 1


def _get_type_alignment(writer: FunctionWriter, t: Type) -> int:
    """Return the alignment to declare for a `t` in memory, by the rule of `_get_leaf_alignment`."""
    return get_type_alignment(t) if has_pointers(t) or not writer.module.target.allows_unaligned_access else 1


def copy_to_slot(writer: FunctionWriter, address: str, t: Type) -> str:
    """Copy the `t` at `address` to a new stack slot, and return the slot."""
    slot = writer.allocate_slot(get_type_size(t), has_pointers=has_pointers(t))
    emit_memmove(writer, slot, address, get_type_size(t), _get_type_alignment(writer, t))
    return slot


def emit_memmove(writer: FunctionWriter, target: str, source: str, size: int | str, align: int = 1) -> None:
    """Copy `size` bytes, which may overlap. LLVM uses memcpy where it can prove that they do not."""
    ends = f"ptr align {align} {target}", f"ptr align {align} {source}"
    writer.call_llvm("void", "memmove.p0.p0.i64", *ends, f"i64 {size}", "i1 0")


def widen_for_storage(writer: FunctionWriter, scalar: str, operand: str) -> str:
    """Return `operand` as a typed operand of its storage type: a boolean becomes a byte."""
    return f"i8 {writer.emit_value(f'zext i1 {operand} to i8')}" if scalar == "i1" else f"{scalar} {operand}"


def narrow_from_storage(writer: FunctionWriter, scalar: str, operand: str) -> str:
    """Convert `operand` from its storage type to `scalar`: the inverse of `widen_for_storage`."""
    return writer.emit_value(f"trunc i8 {operand} to i1") if scalar == "i1" else operand


def _get_pointee_type(value: Value) -> Type:
    pointer = value.type.underlying
    assert type(pointer) is Pointer
    return pointer.elem
