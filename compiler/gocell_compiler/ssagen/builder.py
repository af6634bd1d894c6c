"""Instruction emission and structured control flow for a function under construction, without any syntax."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..abi.representation import (
    MAX_STACK_VARIABLE_BYTES,
    VOID,
    get_component_types,
    get_result_type,
    is_memory_type,
)
from ..ssa.edit import add_edge
from ..ssa.intrinsics import get_intrinsic
from ..ssa.ir import Block, Bounds, Const, FieldRef, FuncRef, Function, GlobalRef, Instr, Op, Storage, Value
from ..types.model import Basic, Pointer, Signature, Struct, Tuple, Type, Var
from ..types.sizes import compute_field_offsets, get_type_size
from ..types.universe import BOOL, INT, UNSAFE_POINTER

TRUE = Const(BOOL, True)
FALSE = Const(BOOL, False)
NIL = Const(UNSAFE_POINTER, None)


def make_int(n: int) -> Const:
    return Const(INT, n)


def make_signature(params: Iterable[Type], results: Iterable[Type]) -> Signature:
    """Return a signature with unnamed parameters and results of the given types."""
    return Signature([Var("", t) for t in params], [Var("", t) for t in results])


def make_runtime_ref(name: str, params: Iterable[Type], result: Type) -> FuncRef:
    """Return a reference to `runtime.name`. `result` is a Tuple unless there is exactly one result."""
    results = result.types if isinstance(result, Tuple) else [result]
    return FuncRef(make_signature(params, results), f"runtime.{name}")


class IRBuilder:
    """Appends instructions to `block`, the insertion point in `function`, at the source position `pos`."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.origin = function.origin
        self.pos = function.origin.pos
        self.start_block(Block("entry"))

    def emit(self, op: Op, t: Type, args: list[Value], aux: object = None) -> Instr:
        """Append and return an instruction of type `t`."""
        instr = Instr(t, op, args, aux, self.origin, self.pos)
        self.block.instrs.append(instr)
        return instr

    # Control flow

    def start_block(self, block: Block) -> None:
        """Add `block` to the function and make it the insertion point."""
        self.block = block
        self.function.blocks.append(block)

    def emit_terminator(self, op: Op, args: list[Value], *targets: Block) -> None:
        """End the current block. Code emitted before the next `start_block` is dead, and is dropped."""
        self.emit(op, VOID, args)
        for target in targets:
            add_edge(self.block, target)
        self.block = Block("dead")

    def emit_jump(self, target: Block) -> None:
        self.emit_terminator(Op.JUMP, [], target)

    def fall_through_to_block(self, target: Block) -> None:
        """Jump to `target` and make it the insertion point."""
        self.emit_jump(target)
        self.start_block(target)

    def emit_branch(self, condition: Value, if_true: Block, if_false: Block) -> None:
        """Branch on `condition`. A constant condition gives a jump."""
        if isinstance(condition, Const):
            self.emit_jump(if_true if condition.value else if_false)
        else:
            self.emit_terminator(Op.BRANCH, [condition], if_true, if_false)

    def branch_unless(self, condition: Value, otherwise: Block, label: str = "next") -> None:
        """Branch to `otherwise` if `condition` is false, and continue in a new block named `label`."""
        passed = Block(label)
        self.emit_branch(condition, passed, otherwise)
        self.start_block(passed)

    def emit_return(self, *values: Value) -> None:
        self.emit_terminator(Op.RETURN, list(values))

    @contextmanager
    def emit_if(self, condition: Value, label: str = "if", then: Block | None = None) -> Iterator[None]:
        """Make the code emitted in the `with` body conditional on `condition`."""
        then, done = then or Block(f"{label}.then"), Block(f"{label}.done")
        self.emit_branch(condition, then, done)
        self.start_block(then)
        yield
        self.fall_through_to_block(done)

    def emit_conditional(self, condition: Value, compute: Callable[[], Value], otherwise: Value) -> Value:
        """Emit `condition ? compute() : otherwise`. The code of `compute` runs only if `condition` holds."""
        if isinstance(condition, Const):
            return compute() if condition.value else otherwise
        if is_memory_type(otherwise.type):
            slot = self.spill_value(otherwise)
            with self.emit_if(condition):
                self.emit_store(slot, compute())
            return self.emit_load(slot, otherwise.type)
        with self.emit_if(condition):
            computed = compute()
        return self.emit(Op.PHI, otherwise.type, [otherwise, computed])

    def emit_conjunction(self, tests: Iterable[Callable[[], Value]]) -> Value:
        """Emit the short-circuit && of the values that `tests` emit."""
        outcome: Value = TRUE
        for test in tests:
            outcome = self.emit_conditional(outcome, test, FALSE)
        return outcome

    @contextmanager
    def emit_counted_loop(self, limit: Value, done: Block | None = None) -> Iterator[Value]:
        """Loop over the code emitted in the `with` body, yielding the index from 0 to `limit` - 1.

        The loop exits to `done`, which becomes the insertion point.
        """
        head, done = Block("range.head"), done or Block("range.done")
        self.fall_through_to_block(head)
        index = self.emit(Op.PHI, limit.type, [Const(limit.type, 0)])
        self.branch_unless(self.emit_compare(Op.LT, index, limit), done, "range.body")
        yield index
        index.args.append(self.emit_binary(Op.ADD, index, Const(limit.type, 1)))
        self.emit_jump(head)
        self.start_block(done)

    def finish_function(self) -> Function:
        """Remove the unreachable blocks, keeping the others in source order, and return the function."""
        function = self.function
        reached = {function.blocks[0]}
        stack = [function.blocks[0]]
        while stack:
            for successor in stack.pop().succs:
                if successor not in reached:
                    reached.add(successor)
                    stack.append(successor)
        function.blocks = [block for block in function.blocks if block in reached]
        for block in function.blocks:
            if not reached.issuperset(block.preds):
                live = [i for i, pred in enumerate(block.preds) if pred in reached]
                block.preds = [block.preds[i] for i in live]
                for instr in block.instrs:
                    if instr.op is Op.PHI:
                        instr.args = [instr.args[i] for i in live]
        return function

    # Values

    def emit_binary(self, op: Op, x: Value, y: Value) -> Instr:
        return self.emit(op, x.type, [x, y])

    def emit_compare(self, op: Op, x: Value, y: Value) -> Instr:
        return self.emit(op, BOOL, [x, y])

    def emit_not(self, condition: Value) -> Instr:
        return self.emit(Op.NOT, BOOL, [condition])

    def emit_convert(self, x: Value, t: Type) -> Value:
        """Convert `x` to `t`, unless both have the same basic kind."""
        source, target = x.type.underlying, t.underlying
        if isinstance(source, Basic) and isinstance(target, Basic) and source.kind is target.kind:
            return x
        return self.emit(Op.CONVERT, t, [x])

    def emit_select(self, condition: Value, x: Value, y: Value) -> Instr:
        return self.emit(Op.SELECT, x.type, [condition, x, y])

    def emit_pack(self, t: Type, *parts: Value) -> Instr:
        return self.emit(Op.PACK, t, list(parts))

    def emit_extract(self, x: Value, index: int) -> Value:
        """Return component `index` of `x`, folding it for a PACK and for the length of a constant string."""
        if isinstance(x, Instr) and x.op is Op.PACK:
            return x.args[index]
        if index == 1 and isinstance(x, Const) and isinstance(x.value, bytes):
            return make_int(len(x.value))
        parts = get_component_types(x.type)
        assert parts is not None
        return self.emit(Op.EXTRACT, parts[index], [x], index)

    def emit_unpack(self, x: Value) -> list[Value]:
        """Return all components of the aggregate `x`."""
        return [self.emit_extract(x, i) for i in range(len(get_component_types(x.type) or ()))]

    # Memory

    def emit_alloc(self, t: Type, storage: Storage = Storage.STACK) -> Instr:
        """Allocate a zeroed `t` and return its address. A very large one goes on the heap in any case."""
        too_large = get_type_size(t) > MAX_STACK_VARIABLE_BYTES
        return self.emit(Op.ALLOC, Pointer(t), [], Storage.HEAP if too_large else storage)

    def emit_load(self, address: Value, t: Type) -> Instr:
        return self.emit(Op.LOAD, t, [address])

    def emit_store(self, address: Value, x: Value) -> None:
        self.emit(Op.STORE, VOID, [address, x])
        if type(address) is GlobalRef and address.symbol == "runtime.MemProfileRate":
            self.call_runtime("applyMemProfileRate", VOID)  # the allocator's fast path does not read it

    def spill_value(self, x: Value, storage: Storage = Storage.STACK) -> Instr:
        """Store `x` in a new variable and return its address."""
        address = self.emit_alloc(x.type, storage)
        self.emit_store(address, x)
        return address

    def emit_field(self, address: Value, struct: Struct, index: int) -> Instr:
        """Return the address of field `index` of the `struct` at `address`."""
        field = struct.fields[index]
        reference = FieldRef(index, compute_field_offsets(struct)[index], field.name)
        return self.emit(Op.FIELD, Pointer(field.type), [address], reference)

    def emit_index(self, address: Value, elem: Type, index: Value) -> Instr:
        """Return the address of element `index` of the array of `elem` at `address`, with no bounds check."""
        return self.emit(Op.INDEX, Pointer(elem), [address, index])

    def emit_move(self, target: Value, source: Value, count: Value, elem: Type) -> None:
        """Copy `count` values of type `elem` from `source` to `target`, which may overlap."""
        self.emit(Op.MOVE, VOID, [target, source, count], elem)

    # Checks

    def emit_nil_check(self, pointer: Value) -> Value:
        """Panic if `pointer` is nil, and return it."""
        if not (isinstance(pointer, Instr) and pointer.op is Op.ALLOC):
            self.emit(Op.NIL_CHECK, VOID, [pointer])
        return pointer

    def emit_bounds_check(self, index: Value, limit: Value, kind: Bounds) -> None:
        self.emit(Op.BOUNDS_CHECK, VOID, [index, limit], kind)

    def emit_guard(self, condition: Value, panic: str) -> None:
        """Call the runtime function named `panic` unless `condition` holds."""
        self.emit(Op.GUARD, VOID, [condition], f"runtime.{panic}")

    # Calls

    def emit_call(self, callee: FuncRef, args: Sequence[Value]) -> Instr:
        """Emit a direct call of `callee`, or the intrinsic that replaces it."""
        assert isinstance(callee.type, Signature)
        result = get_result_type(callee.type)
        if intrinsic := get_intrinsic(callee.symbol):
            if intrinsic.needs_nil_check:
                self.emit_nil_check(args[0])
            return self.emit(Op.INTRINSIC, result, list(args), intrinsic)
        return self.emit(Op.CALL, result, [callee, *args])

    def call_runtime(self, name: str, result: Type, *args: Value) -> Instr:
        """Emit a call of `runtime.name`, whose signature is inferred from `args` and `result`."""
        return self.emit_call(make_runtime_ref(name, [arg.type for arg in args], result), args)

    def emit_panic(self, name: str, *args: Value) -> None:
        """End the block with a call of `runtime.name`, which never returns."""
        self.call_runtime(name, VOID, *args)
        self.emit_terminator(Op.UNREACHABLE, [])

    def unpack_results(self, call: Value) -> list[Value]:
        """Return the results of `call` as a list."""
        return self.emit_unpack(call) if isinstance(call.type, Tuple) else [call]
