"""Prepares a function for interpretation: assigns each instruction to the interpreter or the stub.

The *frame* lies on the goroutine's stack. It has a slot for each value that passes between the stub and the
interpreter, and for each value that brings in a pointer, so that the collector finds it there.
"""

from typing import Any, NamedTuple

from ..abi.representation import MAX_STACK_VARIABLE_BYTES
from ..ssa import ops
from ..ssa.ir import Const, FuncRef, Function, Instr, Op, Param, Storage, Value
from ..support.errors import GocellError
from ..types.model import Tuple, Type
from ..types.sizes import align_up, has_pointers
from .operations import Operation, get_memory_operation, get_pure_operation
from .values import Codec, build_codec

_NATIVE_OPS = frozenset({Op.CALL, Op.INVOKE, Op.INTRINSIC, Op.CLOSURE, Op.RETURN, Op.UNREACHABLE})
# Every other pointer is derived from one of these, which keeps its object alive.
_POINTER_SOURCE_OPS = frozenset({Op.LOAD, Op.PHI, Op.CONVERT})
_MAX_FRAME_BYTES = MAX_STACK_VARIABLE_BYTES  # a larger one would be put in the heap

# The interpreter's replies to a stub, apart from the index of an instruction to execute.
YIELD, TOO_DEEP, BAD_ADDRESS, INTERNAL_ERROR = -1, -2, -3, -4


class Slot(NamedTuple):
    """The location of a value in the frame."""

    offset: int
    codec: Codec


class PreparedFunction:
    """A function with the operation of each interpreted instruction, and the layout of its frame."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.pure_operations: dict[Instr, Operation] = {}
        self.memory_operations: dict[Instr, Operation] = {}
        # The index of each instruction that the stub executes. It repeats a failed check, in order to panic.
        self.native_indices: dict[Instr, int] = {}
        self.constants: dict[Value, Any] = {}
        # The values that the stub stores on entry: parameters, and addresses that only it knows.
        self.inputs: dict[Value, None] = dict.fromkeys((*function.params, *function.captures))
        self.slots: dict[Value, Slot] = {}
        self.frame_size = 8
        self.block_indices = {block: index for index, block in enumerate(function.blocks)}
        for block in function.blocks:
            for instr in block.instrs:
                self._prepare_instruction(instr)
        for value in self.inputs:
            self._allocate_slot(value)
        if self.frame_size > _MAX_FRAME_BYTES:
            raise GocellError(
                f"the interpreter cannot run {function.origin.name}: "
                f"the values that it passes to calls take more than {_MAX_FRAME_BYTES >> 10} KB"
            )

    def _prepare_instruction(self, instr: Instr) -> None:
        """Record how `instr` is executed, and allocate the slots, constants and inputs that it needs."""
        is_native = _is_native(instr)
        if is_native or instr.op in ops.CHECKS:
            self.native_indices[instr] = len(self.native_indices)
            for value in (instr, *get_variable_operands(instr)):
                self._allocate_slot(value)
        if is_native:
            return
        if operation := get_pure_operation(instr):
            self.pure_operations[instr] = operation
        elif operation := get_memory_operation(instr):
            self.memory_operations[instr] = operation
        if instr.op is Op.ALLOC:
            self.inputs[instr] = None
        elif instr.op in _POINTER_SOURCE_OPS and _holds_pointers(instr.type):
            self._allocate_slot(instr)
        for arg in instr.args:
            if isinstance(arg, Const) and not (isinstance(arg.value, bytes) and arg.value):
                self.constants[arg] = _get_zero_value(arg.type) if arg.value in (None, b"") else arg.value
            elif not isinstance(arg, Instr | Param):
                self.inputs[arg] = None

    def _allocate_slot(self, value: Value) -> None:
        if value not in self.slots:
            self.slots[value] = slot = Slot(self.frame_size, build_codec(value.type))
            self.frame_size = align_up(slot.offset + slot.codec.size, 8)


def get_variable_operands(instr: Instr) -> list[Value]:
    """Return the operands of `instr` that pass through the frame. The stub has the constant ones itself."""
    return [arg for arg in instr.args if isinstance(arg, Instr | Param)]


def _is_native(instr: Instr) -> bool:
    """Return whether the stub, and not the interpreter, must execute `instr`."""
    if instr.op is Op.LOAD:
        return isinstance(instr.args[0], FuncRef)  # the address of its code
    return instr.op in _NATIVE_OPS or instr.aux is Storage.HEAP


def _holds_pointers(t: Type) -> bool:
    return any(map(has_pointers, t.types)) if isinstance(t, Tuple) else has_pointers(t)


def _get_zero_value(t: Type) -> Any:
    codec = build_codec(t)
    return codec.decode(bytes(codec.size), 0)
