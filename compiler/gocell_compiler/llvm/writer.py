"""The state of one function's translation to LLVM IR.

Each SSA value becomes a list of LLVM operands, one for each of its leaves, so PACK and EXTRACT emit nothing.
The single operand of a memory value is its address. A *typed operand* is preceded by its type: "i64 %v1".
"""

from collections.abc import Callable

from ..abi.convention import Leaf
from ..ssa.ir import Block, Const, Function, GlobalRef, Instr, Value
from ..types.model import Pointer, Type
from ..types.sizes import WORD, get_type_alignment, get_type_size
from .formatting import format_float, format_zero
from .module import ModuleWriter


class FunctionWriter:
    """Accumulates the lines of one LLVM function, and maps SSA values to their operands."""

    def __init__(self, module: ModuleWriter, function: Function) -> None:
        self.module = module
        self.function = function
        self.layouts = module.layouts
        self.values: dict[Value, list[str]] = {}
        self.slots: list[str] = []  # the allocas, which belong in the entry block
        self.lines: list[str] = []
        self.cold_lines: list[str] = []  # the blocks that panic, which are written last
        self.panic_labels: dict[str, str] = {}  # their labels, by the text of the call
        self.location = ""  # the !dbg suffix of each instruction
        self.call_attributes = ""  # the suffix of the call being written
        self.label = "entry"  # of the LLVM block being written: a check splits an SSA block in two
        self.labels: dict[Block, str] = {}
        self.copied: set[Value] = set()  # the memory values that need a copy: see `copy_elision`
        self.result_slots: dict[int, str] = {}  # by size
        # For `stack_maps`.
        self.live_at_precise_calls: dict[Instr, list[Value]] = {}
        self.stack_objects: list[tuple[str, int]] = []  # the slots that may hold pointers, and their sizes
        self.max_root_count = 0
        self._count = 0

    def make_name(self, prefix: str) -> str:
        """Return a unique local name or label that starts with `prefix`."""
        self._count += 1
        return f"{prefix}{self._count}"

    def make_local_name(self, hint: str) -> str:
        """Return a unique local name, based on the source variable `hint` if that is an ASCII identifier."""
        return self.make_name(f"%{hint}." if hint.isascii() and hint.isidentifier() else "%v")

    def emit_value(self, instruction: str) -> str:
        """Append `instruction`, and return the name of the value that it defines."""
        self._count += 1
        name = f"%v{self._count}"
        self.lines.append(f"  {name} = {instruction}{self.location}")
        return name

    def emit_effect(self, instruction: str) -> None:
        """Append `instruction`, which defines no value."""
        self.lines.append(f"  {instruction}{self.location}")

    def start_block(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def allocate_slot(self, size: int, align: int = WORD, has_pointers: bool = False) -> str:
        """Return a new stack slot of `size` bytes. In a precise frame, one that `has_pointers` is scanned."""
        name = self.make_name("%slot")
        if has_pointers and self.live_at_precise_calls:
            self.stack_objects.append((name, size))
            size += WORD  # padding, so that a pointer past this slot's end differs from one to the next slot
        self.slots.append(f"  {name} = alloca [{size} x i8], align {align}")
        return name

    def emit_offset(self, address: str, offset: int) -> str:
        """Return `address` plus `offset` bytes."""
        if not offset:
            return address
        return self.emit_value(f"getelementptr inbounds i8, ptr {address}, i64 {offset}")

    def call_llvm(self, result: str, intrinsic: str, *typed_operands: str) -> str:
        """Call `llvm.intrinsic`, and return its value, or "" if `result` is void.

        LLVM declares its intrinsics implicitly, and infers the type suffix of an overloaded one.
        """
        call = f"call {result} @llvm.{intrinsic}({', '.join(typed_operands)})"
        if result != "void":
            return self.emit_value(call)
        self.emit_effect(call)
        return ""

    def clear_memory(self, address: str, size: int | str, align: int = 1) -> None:
        self.call_llvm("void", "memset.p0.i64", f"ptr align {align} {address}", "i8 0", f"i64 {size}", "i1 0")

    def get_leaves(self, value: Value) -> tuple[Leaf, ...]:
        return self.layouts[value.type].leaves

    def get_scalar_type(self, value: Value) -> str:
        """Return the LLVM type of the first leaf of `value`."""
        return self.layouts[value.type].leaves[0].scalar

    def get_operands(self, value: Value) -> list[str]:
        """Return an LLVM operand for each leaf of `value`."""
        operands = self.values.get(value)
        if operands is not None:
            return operands
        if type(value) is Const:
            return self._get_constant_operands(value)
        return [self._get_symbol_address(value)]

    def get_scalar(self, value: Value) -> str:
        """Return the operand of the first leaf of `value`."""
        return self.get_operands(value)[0]

    def format_typed(self, value: Value) -> str:
        """Return the first leaf of `value` as a typed operand."""
        return f"{self.get_scalar_type(value)} {self.get_operands(value)[0]}"

    def _get_constant_operands(self, constant: Const) -> list[str]:
        value = constant.value
        if isinstance(value, int):
            return [str(int(value))]
        if isinstance(value, float):
            return [format_float(value)]
        if value:
            return [self.module.intern_string(value), str(len(value))]
        return [
            self._allocate_zeroed_slot(leaf.memory_type) if leaf.memory_type else format_zero(leaf.scalar)
            for leaf in self.get_leaves(constant)
        ]

    def _allocate_zeroed_slot(self, t: Type) -> str:
        slot = self.allocate_slot(get_type_size(t))
        self.clear_memory(slot, get_type_size(t), WORD)
        return slot

    def _get_symbol_address(self, value: Value) -> str:
        """Declare the symbol of the global, descriptor, itab or func value `value`, and return its name."""
        size = align = WORD
        if type(value) is GlobalRef:
            t = value.type.underlying
            size, align = 0, 1
            if type(t) is Pointer:
                size, align = get_type_size(t.elem), get_type_alignment(t.elem)
        return self.module.declare_variable(self.module.data.request_symbol(value), size, align)


# Writes the LLVM instructions for an SSA instruction, and returns the operands of its value.
type Emitter = Callable[[FunctionWriter, Instr], list[str]]
