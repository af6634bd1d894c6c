"""Execution traces: each interpreted instruction with its value, for the stepper to replay."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..abi.representation import get_component_types, is_memory_type
from ..ssa.ir import Block, Function, Instr, Value
from ..ssa.printer import has_value
from ..support.process_memory import InvalidAddressError, ProcessMemory
from ..types.formatting import quote_string
from ..types.model import Array, Interface, Slice, Struct, Type
from ..types.predicates import is_numeric, is_string
from ..types.sizes import get_type_size
from .activations import Activation
from .values import build_codec

MAX_STEPS = 20_000
_MAX_STRING_BYTES = 24
_MAX_ELEMENTS = 6


@dataclass(eq=False)
class Call:
    """One traced call, at `depth` in its goroutine's stack of interpreted calls."""

    function: Function
    depth: int
    inputs: dict[Value, str]  # its parameters and captures


class Step(NamedTuple):
    """One executed instruction."""

    call: Call
    block: Block
    instr: Instr
    value: str | None  # the instruction's result, if it is known at this step
    edge: int | None  # of a phi: the index of the predecessor that control came from


@dataclass
class Trace:
    """The first MAX_STEPS steps of a run."""

    steps: list[Step] = field(default_factory=list)
    is_truncated: bool = False
    _calls: dict[Activation, Call] = field(default_factory=dict)

    def record_entry(self, activation: Activation) -> None:
        """Record the start of the call `activation`, with its arguments."""
        if not self.is_truncated:
            function = activation.prepared.function
            inputs: dict[Value, str] = {
                param: format_value(activation.values[param], param.type, activation.memory)
                for param in (*function.params, *function.captures)
            }
            self._calls[activation] = Call(function, activation.depth, inputs)

    def record_step(
        self, activation: Activation, instr: Instr, edge: int | None = None, is_result: bool = False
    ) -> None:
        """Record that `activation` executed `instr`. For a phi, `edge` is the index of the predecessor.

        A native instruction is recorded twice: as it begins, and again with `is_result`.
        """
        call = self._calls.get(activation)
        if call is None or self.is_truncated:  # the call began before the trace, or the trace is full
            return
        if len(self.steps) == MAX_STEPS:
            self.is_truncated = True
            return
        is_known = has_value(instr) and (is_result or instr not in activation.prepared.native_indices)
        value = format_value(activation.values[instr], instr.type, activation.memory) if is_known else None
        self.steps.append(Step(call, activation.block, instr, value, edge))


def format_value(value: Any, t: Type, memory: ProcessMemory, is_nested: bool = False) -> str:
    """Return a short text for `value` of type `t`, with the current contents of a string or a slice."""
    underlying = t.underlying
    try:
        if is_string(t):
            address, length = value
            text = quote_string(memory.read_bytes(address, min(length, _MAX_STRING_BYTES)))
            return f"{text}…" if length > _MAX_STRING_BYTES else text
        if isinstance(underlying, Slice) and not is_nested:
            address, length, _ = value
            content = memory.read_bytes(address, min(length, _MAX_ELEMENTS) * get_type_size(underlying.elem))
            return _format_elements(content, underlying.elem, length, memory)
    except InvalidAddressError:  # the value was built ahead of a check that will fail
        return "?"
    if isinstance(underlying, Slice):
        return "[…]"
    if is_memory_type(t):
        return (
            _format_elements(value, underlying.elem, underlying.length, memory)
            if isinstance(underlying, Array)
            else "{…}"
        )
    if isinstance(underlying, Interface):
        return f"interface({value[1]:#x})" if value[0] else "nil"
    if (parts := get_component_types(t)) is not None:
        texts = (
            format_value(part, part_type, memory, is_nested)
            for part, part_type in zip(value, parts, strict=True)
        )
        return f"{{{' '.join(texts)}}}" if isinstance(underlying, Struct) else f"({', '.join(texts)})"
    if isinstance(value, bool):
        return str(value).lower()
    if is_numeric(t):
        return f"{value:g}" if isinstance(value, float) else str(value)
    return f"{value:#x}" if value else "nil"


def _format_elements(content: bytes, elem: Type, length: int, memory: ProcessMemory) -> str:
    """Return a text for the first few of the `length` elements of type `elem` that `content` encodes."""
    codec, size = build_codec(elem), get_type_size(elem)
    elements = (codec.decode(content, index * size) for index in range(min(length, _MAX_ELEMENTS)))
    texts = [format_value(element, elem, memory, is_nested=True) for element in elements]
    return f"[{' '.join(texts + ['…'] * (length > _MAX_ELEMENTS))}]"
