"""The activation record of an interpreted call, and the evaluation loop."""

from time import monotonic
from typing import Any, Protocol

from ..abi.mangling import is_in_package
from ..ssa import ops
from ..ssa.edit import iter_phis
from ..ssa.ir import Block, Instr, Op, Value
from ..support.process_memory import ProcessMemory
from .prepared_functions import YIELD, PreparedFunction, get_variable_operands

# The collector and the other goroutines wait while the interpreter runs, so it yields after this long.
_TIME_SLICE_SECONDS = 0.002


class StepRecorder(Protocol):
    """Observes each executed instruction: see `traces.Trace`."""

    def record_step(
        self, activation: Activation, instr: Instr, edge: int | None = None, is_result: bool = False
    ) -> None: ...


class Activation:
    """One call in progress: its SSA values, its program counter, and a copy of its stub's frame."""

    def __init__(
        self, prepared: PreparedFunction, memory: ProcessMemory, frame_address: int, depth: int
    ) -> None:
        self.prepared, self.memory, self.frame_address, self.depth = prepared, memory, frame_address, depth
        self.frame = bytearray(memory.read_bytes(frame_address, prepared.frame_size))  # a local copy
        self.frame[:8] = bytes(8)  # clear the function id, which marks a call's first request
        self.values: dict[Value, Any] = dict(prepared.constants)
        for value in prepared.inputs:
            offset, codec = prepared.slots[value]
            self.values[value] = codec.decode(self.frame, offset)
        self.block, self.index = prepared.function.blocks[0], 0
        self.pending_native_instr: Instr | None = None
        self.time_slice_end = monotonic() + _TIME_SLICE_SECONDS

    def run_until_native(self, trace: StepRecorder | None) -> int:
        """Run until the stub must execute an instruction. Return that instruction's index, or YIELD."""
        if instr := self.pending_native_instr:
            offset, codec = self.prepared.slots[instr]
            self._set_value(
                instr, codec.decode(self.memory.read_bytes(self.frame_address + offset, codec.size), 0)
            )
            if trace and codec.size:
                trace.record_step(self, instr, is_result=True)
        self.pending_native_instr = instr = self._evaluate_instructions(trace)
        for operand in get_variable_operands(instr) if instr else ():
            self._set_value(operand, self.values[operand])
        self.memory.write_bytes(self.frame_address, self.frame)
        return self.prepared.native_indices[instr] if instr else YIELD

    def _evaluate_instructions(self, trace: StepRecorder | None) -> Instr | None:
        """Evaluate up to the next native instruction and return it, or None if the time slice ends first."""
        prepared, values = self.prepared, self.values
        while True:
            instr = self.block.instrs[self.index]
            self.index += 1
            if operation := prepared.pure_operations.get(instr):
                result = operation(*[values[arg] for arg in instr.args])
                self._set_value(instr, result)
            elif operation := prepared.memory_operations.get(instr):
                operands = [instr] if instr.op is Op.ALLOC else instr.args
                self._set_value(instr, operation(self.memory, *[values[arg] for arg in operands]))
            if trace:
                trace.record_step(self, instr)
            if instr.op is Op.JUMP or instr.op is Op.BRANCH:
                source = self.block
                self._enter_block(
                    source.succs[0 if instr.op is Op.JUMP or values[instr.args[0]] else 1], trace
                )
                # Yield only in the notebook's own loops: inlined library code may hold a lock.
                is_back_edge = prepared.block_indices[self.block] <= prepared.block_indices[source]
                if (
                    is_back_edge
                    and monotonic() > self.time_slice_end
                    and is_in_package(instr.origin.name, "main")
                ):
                    self.time_slice_end = monotonic() + _TIME_SLICE_SECONDS
                    return None
            elif instr in prepared.native_indices and not (instr.op in ops.CHECKS and result):
                return instr

    def _enter_block(self, target: Block, trace: StepRecorder | None) -> None:
        """Move to `target` and evaluate its phis in parallel: all read their operands before any is set."""
        edge = target.preds.index(self.block)
        incoming = [(phi, self.values[phi.args[edge]]) for phi in iter_phis(target)]
        self.block, self.index = target, len(incoming)
        for phi, value in incoming:
            self._set_value(phi, value)
            if trace:
                trace.record_step(self, phi, edge=edge)

    def _set_value(self, value: Value, content: Any) -> None:
        """Bind `value` to `content`, and write that to its frame slot if it has one."""
        self.values[value] = content
        slot = self.prepared.slots.get(value)
        if slot and slot.codec.size:
            slot.codec.encode(self.frame, slot.offset, content)
