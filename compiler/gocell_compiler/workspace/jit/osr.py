"""On-stack replacement (OSR): moves a running call from baseline code to optimized code at a loop header.

Baseline code keeps a copy of each value that is live at a loop header in one struct, its *state*. Each header
has an *OSR point*, which counts the iteration and looks in the function's loop table for an *OSR entry*: an
optimized function that takes the state and executes the rest of the call.

    header:  table.count++
             if table.entry != nil { return table.entry(&state) }

The baseline frame stays on the stack, so pointers to its variables stay valid.
"""

from dataclasses import replace
from functools import cache

from ...abi.representation import get_result_type
from ...ssa.clone import clone_function
from ...ssa.dominators import DominatorTree
from ...ssa.edit import Builder, add_edge, iter_phis, make_zero, remove_unreachable_blocks, split_after_phis
from ...ssa.ir import Block, Const, FieldRef, Function, GlobalRef, Instr, Op, Origin, Param, Storage, Value
from ...ssa.liveness import Liveness
from ...ssa.loops import find_loops, find_retreating_edges
from ...types.model import Field, Pointer, Signature, Struct, Var
from ...types.sizes import WORD, compute_field_offsets
from ...types.universe import BOOL, UINTPTR, UNSAFE_POINTER

WORDS_PER_LOOP = 2  # in a loop table: the iteration count, then the OSR entry's address

# An OSR entry recomputes these, and so knows a closure's code, an interface's type or a slice's length.
_RECOMPUTED = frozenset((Op.PACK, Op.CLOSURE, Op.FIELD, Op.ADD, Op.SUB, Op.MUL))
_HIDDEN_FRAME_NAME = "runtime.resumed"  # tracebacks omit the frame that appears to have inlined this


class OsrLayout:
    """A function's loops, indexed in reverse postorder, and the layout of its state.

    It is deterministic, so the baseline code and each OSR entry compute it separately.
    """

    def __init__(self, function: Function) -> None:
        dominators = DominatorTree(function)
        targets = {header for _, header in find_retreating_edges(dominators)}
        self.headers = [block for block in dominators.order if block in targets]
        loops = find_loops(dominators)[::-1] if targets else []
        indices = {header: index for index, header in enumerate(self.headers)}
        # For each loop, the indices of the loops around it from the outermost on, and then its own.
        self.nests: list[list[int]] = [[] for _ in self.headers]
        for loop in loops:
            for block in loop.blocks:
                if block in targets and block is not loop.header:
                    self.nests[indices[block]].append(indices[loop.header])
        for index, nest in enumerate(self.nests):
            nest.append(index)

        self.live = Liveness(function).live_in if targets else {}
        self.field_indices: dict[Value, int] = {}  # of the values that the state holds
        seen: set[Value] = set()
        work = [value for header in self.headers for value in (*iter_phis(header), *self.live[header])]
        for value in work:
            if value in seen:
                continue
            seen.add(value)
            if type(value) is Instr and value.op in _RECOMPUTED:
                work += value.args
            elif isinstance(value, Instr | Param):
                self.field_indices[value] = len(self.field_indices)
        self.state_type = Struct(
            [Field(f"V{index}", value.type) for value, index in self.field_indices.items()]
        )
        self._offsets = compute_field_offsets(self.state_type)

    def emit_field_address(self, value: Value, state: Value, builder: Builder) -> Value:
        """Emit the address of the field of `state` that holds `value`."""
        index = self.field_indices[value]
        field = FieldRef(index, self._offsets[index], self.state_type.fields[index].name)
        return builder.emit(Op.FIELD, Pointer(value.type), state, aux=field)


# Baseline code


def insert_call_counter(function: Function, counter: GlobalRef) -> None:
    """Increment `counter` on entry to `function`."""
    entry = function.blocks[0]
    builder = Builder([], entry.instrs[0])
    _emit_increment(counter, builder)
    entry.instrs[:0] = builder.instrs


def insert_osr_points(function: Function, layout: OsrLayout, table: GlobalRef) -> None:
    """Insert an OSR point at each loop header of `function`. `table` is its loop table."""
    bodies = [split_after_phis(header) for header in layout.headers]
    transfer = Block("cold.resume", is_cold=True)
    slots: list[Value] = []
    for loop_index, (header, body) in enumerate(zip(layout.headers, bodies, strict=True)):
        builder = Builder(header.instrs, body.instrs[0])
        counter, slot = (
            _emit_table_address(table, WORDS_PER_LOOP * loop_index + word, builder) for word in (0, 1)
        )
        _emit_increment(counter, builder)
        code = builder.emit(Op.LOAD, UINTPTR, slot)
        builder.emit_effect(Op.BRANCH, builder.emit(Op.EQ, BOOL, code, Const(UINTPTR, 0)))
        add_edge(header, body)
        add_edge(header, transfer)
        slots.append(slot)
    function.blocks += bodies
    state = _insert_state_stores(function, layout)

    builder = Builder(transfer.instrs, state)
    # A word that holds the address of code is a closure.
    osr_entry = builder.emit(Op.PHI, _make_osr_signature(function), *slots)
    call = builder.emit(Op.CALL, get_result_type(function.signature), osr_entry, state)
    call.origin = Origin(
        _HIDDEN_FRAME_NAME, function.origin.file, function.origin.pos, caller=function.origin
    )
    results = function.signature.results
    parts = [] if len(results) == 1 else results
    values = [builder.emit(Op.EXTRACT, part.type, call, aux=index) for index, part in enumerate(parts)]
    builder.emit_effect(Op.RETURN, *([call] if len(results) == 1 else values))
    remove_unreachable_blocks(function)


def _insert_state_stores(function: Function, layout: OsrLayout) -> Instr:
    """Allocate the state in `function`, and return its address.

    Each value is stored where it is defined, so a loop header has nothing to do for loop-invariant values.
    """
    builder = Builder([], function.blocks[0].instrs[0])
    state = builder.emit(Op.ALLOC, Pointer(layout.state_type), aux=Storage.STACK)
    pending: list[Value] = [
        value for value in (*function.params, *function.captures) if value in layout.field_indices
    ]
    for block in function.blocks:
        for instr in block.instrs:
            if pending and instr.op is not Op.PHI:
                builder.at = instr
                for value in pending:
                    builder.emit_effect(Op.STORE, layout.emit_field_address(value, state, builder), value)
                pending = []
            builder.instrs.append(instr)
            if instr in layout.field_indices:
                pending.append(instr)
        block.instrs, builder.instrs = builder.instrs, []
    return state


def _emit_table_address(table: GlobalRef, index: int, builder: Builder) -> Value:
    """Emit the address of word `index` of `table`."""
    return builder.emit(Op.FIELD, Pointer(UINTPTR), table, aux=FieldRef(index, WORD * index, str(index)))


def _emit_increment(counter: Value, builder: Builder) -> None:
    count = builder.emit(Op.LOAD, UINTPTR, counter)
    builder.emit_effect(Op.STORE, counter, builder.emit(Op.ADD, UINTPTR, count, Const(UINTPTR, 1)))


def _make_osr_signature(function: Function) -> Signature:
    """Return the signature of an OSR entry of `function`: it takes the state, and has the same results."""
    return Signature([Var("state", UNSAFE_POINTER)], function.signature.results)


# OSR entries


def build_osr_entry(original: Function, loop_index: int, symbol: str) -> Function:
    """Return a function named `symbol` that executes `original` from the header of loop `loop_index`.

    `original` is the function as it was before `insert_osr_points`, and is not modified.
    """
    function = clone_function(original)
    layout = OsrLayout(function)
    header, state = layout.headers[loop_index], Param(UNSAFE_POINTER, "state")
    entry = Block("resume")
    start = Builder(entry.instrs, header.instrs[-1])

    @cache
    def restore_value(value: Value) -> Value:
        if value in layout.field_indices:
            return start.emit(Op.LOAD, value.type, layout.emit_field_address(value, state, start))
        if type(value) is Instr:
            return start.emit(value.op, value.type, *map(restore_value, value.args), aux=value.aux)
        return value

    # The header's other live values are defined again if an enclosing loop repeats, so they become variables.
    nest = [layout.headers[outer] for outer in layout.nests[loop_index]]
    outer_phis = {phi for outer in nest[:-1] for phi in iter_phis(outer)}
    restored = {value: restore_value(value) for value in layout.live[header] if value not in outer_phis}
    first_operands = {
        phi: restore_value(phi) if block is header or phi in layout.live[header] else make_zero(phi.type)
        for block in nest
        for phi in iter_phis(block)
    }
    _demote_to_memory(function, restored, start)
    _connect_entry(nest, entry, start)
    for phi, operand in first_operands.items():
        phi.args.append(operand)

    function.blocks.insert(0, entry)
    remove_unreachable_blocks(function)
    return replace(
        function,
        symbol=symbol,
        signature=_make_osr_signature(function),
        params=[state],
        captures=[],
        shared=False,
    )


def _demote_to_memory(function: Function, initial: dict[Value, Value], start: Builder) -> None:
    """Replace each key of `initial` by a stack variable, to which `start` stores the initial value.

    mem2reg later restores SSA form, with the phis that the new entry block requires.
    """
    variables = {value: start.emit(Op.ALLOC, Pointer(value.type), aux=Storage.STACK) for value in initial}
    for value, variable in variables.items():
        start.emit_effect(Op.STORE, variable, initial[value])

    def load_value(value: Value, builder: Builder) -> Value:
        return builder.emit(Op.LOAD, value.type, variables[value]) if value in variables else value

    for block in function.blocks:
        builder = Builder([], block.instrs[0])
        unstored: list[Instr] = []
        for instr in block.instrs:
            builder.at = instr
            if instr.op is not Op.PHI:
                while unstored:
                    builder.emit_effect(Op.STORE, variables[unstored[-1]], unstored.pop())
                instr.args = [load_value(arg, builder) for arg in instr.args]
            if instr is block.instrs[-1]:
                for succ in block.succs:
                    index = succ.preds.index(block)
                    for phi in iter_phis(succ):
                        phi.args[index] = load_value(phi.args[index], builder)
            builder.instrs.append(instr)
            if instr in variables:
                unstored.append(instr)
        block.instrs = builder.instrs


def _connect_entry(nest: list[Block], entry: Block, start: Builder) -> None:
    """Lead from `entry` to the innermost header of `nest` through the outer headers, by way of a flag.

    Each loop then keeps a single entry, so the control flow graph stays reducible.
    """
    is_resuming = start.emit(Op.ALLOC, Pointer(BOOL), aux=Storage.STACK)
    start.emit_effect(Op.STORE, is_resuming, Const(BOOL, True))
    start.emit_effect(Op.JUMP)
    bodies = [split_after_phis(header) for header in nest]
    add_edge(entry, nest[0])
    for header, body, inner in zip(nest, bodies, [*nest[1:], None], strict=True):
        builder = Builder(header.instrs, body.instrs[0])
        if inner:
            builder.emit_effect(Op.BRANCH, builder.emit(Op.LOAD, BOOL, is_resuming))
            add_edge(header, inner)
        else:
            builder.emit_effect(Op.STORE, is_resuming, Const(BOOL, False))
            builder.emit_effect(Op.JUMP)
        add_edge(header, body)
