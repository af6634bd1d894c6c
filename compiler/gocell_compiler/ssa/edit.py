"""Utilities that transform a function and keep its edges and phis consistent."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..abi.representation import VOID
from ..types.model import Basic, Type
from ..types.predicates import is_boolean, is_float, is_integer, is_string
from . import ops
from .dominators import compute_reverse_postorder
from .ir import Block, Const, Function, Instr, Op, Value

# Maps each removed instruction to its replacement, which may have been replaced in turn.
type Replacements = dict[Value, Value]


class Builder:
    """Appends instructions to the list `instrs`, with the source position of the instruction `at`."""

    __slots__ = ("at", "instrs")

    def __init__(self, instrs: list[Instr], at: Instr) -> None:
        self.instrs = instrs
        self.at = at

    def emit(self, op: Op, result: Type, *args: Value, aux: Any = None) -> Instr:
        """Append and return an instruction whose value has the type `result`."""
        instr = Instr(result, op, list(args), aux, self.at.origin, self.at.pos)
        self.instrs.append(instr)
        return instr

    def emit_effect(self, op: Op, *args: Value, aux: Any = None) -> Instr:
        """Append and return an instruction that defines no value."""
        return self.emit(op, VOID, *args, aux=aux)


def instructions(function: Function) -> list[Instr]:
    """Return all instructions of `function` as a new list, in block order."""
    return [instr for block in function.blocks for instr in block.instrs]


def count_instructions(*functions: Function) -> int:
    return sum(len(block.instrs) for function in functions for block in function.blocks)


def iter_phis(block: Block) -> Iterator[Instr]:
    for instr in block.instrs:
        if instr.op is not Op.PHI:
            return
        yield instr


def make_zero(t: Type) -> Const:
    """Return the zero value of `t`."""
    underlying = t.underlying
    if not isinstance(underlying, Basic):
        return Const(t, None)
    if is_integer(underlying):
        return Const(t, 0)
    if is_float(underlying):
        return Const(t, 0.0)
    if is_string(underlying):
        return Const(t, b"")
    return Const(t, False if is_boolean(underlying) else None)


def is_pure(instr: Instr) -> bool:
    """Return whether `instr` has no side effect and its result depends only on its operands."""
    return instr.op in ops.PURE or (instr.op is Op.INTRINSIC and instr.aux.pure)


def resolve_value(value: Value, replacements: Replacements) -> Value:
    """Return the value at the end of the chain of `replacements` that starts at `value`."""
    while value in replacements:
        value = replacements[value]
    return value


def replace_operands(instr: Instr, replacements: Replacements) -> None:
    """Apply `replacements` to the operands of `instr`."""
    for arg in instr.args:
        if arg in replacements:
            instr.args = [resolve_value(arg, replacements) for arg in instr.args]
            return


def apply_replacements(function: Function, replacements: Replacements) -> None:
    """Remove each replaced instruction from `function` and redirect its uses, in one sweep."""
    if replacements:
        for block in function.blocks:
            block.instrs = [instr for instr in block.instrs if instr not in replacements]
            for instr in block.instrs:
                replace_operands(instr, replacements)


type Rule = Callable[[Instr, Builder], Value | None]
DELETE = Const(VOID, None)


def rewrite_instructions(function: Function, rule: Rule, only: Iterable[Op] = Op) -> None:
    """Call `rule` on each instruction whose operation is in `only`, in reverse postorder.

    Operands are therefore visited before their uses, except along back edges. `rule` may mutate the
    instruction and emit others before it. It returns the replacement value, DELETE to remove an instruction
    that has no value, or None to keep the instruction.
    """
    offered_ops = frozenset(only)
    replacements: Replacements = {}
    order = compute_reverse_postorder(function)
    builder = Builder([], order[0].instrs[0])
    for block in order:
        kept = builder.instrs = []
        for instr in block.instrs:
            if replacements:
                replace_operands(instr, replacements)
            if instr.op in offered_ops:
                builder.at = instr
                value = rule(instr, builder)
                if value is not None:
                    replacements[instr] = value
                    continue
            kept.append(instr)
        block.instrs = kept
    if replacements:
        for block in order:
            if len(block.preds) > 1:
                for phi in iter_phis(block):
                    replace_operands(phi, replacements)


def add_edge(source: Block, target: Block) -> None:
    source.succs.append(target)
    target.preds.append(source)


def remove_edge(source: Block, target: Block) -> None:
    """Remove the edge and its phi operands in `target`. The caller updates the terminator of `source`."""
    index = target.preds.index(source)
    del target.preds[index]
    for phi in iter_phis(target):
        del phi.args[index]
    source.succs.remove(target)


def replace_branch_with_jump(block: Block, target: Block) -> None:
    """Replace the branch that ends `block` with a jump to its successor `target`."""
    remove_edge(block, block.succs[block.succs[0] is target])
    terminator = block.instrs[-1]
    terminator.op, terminator.args = Op.JUMP, []


def move_successors(source: Block, target: Block) -> None:
    """Move the outgoing edges of `source` to `target`, which has taken over its terminator."""
    target.succs, source.succs = source.succs, []
    for succ in target.succs:
        succ.preds[succ.preds.index(source)] = target


def split_block(block: Block, index: int, label: str) -> Block:
    """Move the instructions from `index` on to a new block and return it. The caller terminates `block`."""
    rest = Block(label, block.instrs[index:])
    del block.instrs[index:]
    move_successors(block, rest)
    return rest


def split_after_phis(block: Block) -> Block:
    """Split `block` after its phis, and return the second half. The caller terminates `block`."""
    rest = split_block(block, len(list(iter_phis(block))), block.label)
    rest.kind, rest.is_cold = block.kind, block.is_cold
    return rest


@contextmanager
def split_edge(source: Block, target: Block, label: str) -> Iterator[Builder]:
    """Insert a block on the edge from `source` to `target`, and yield a builder for its instructions."""
    middle = Block(label, [], [source], [target])
    source.succs[source.succs.index(target)] = middle
    target.preds[target.preds.index(source)] = middle
    builder = Builder(middle.instrs, source.instrs[-1])
    yield builder
    builder.emit_effect(Op.JUMP)


def remove_unreachable_blocks(function: Function) -> None:
    """Set `function.blocks` to the reachable blocks in reverse postorder. This also adds new blocks."""
    order = compute_reverse_postorder(function)
    reachable = set(order)
    for block in order:
        if not reachable.issuperset(block.preds):
            for pred in [pred for pred in block.preds if pred not in reachable]:
                remove_edge(pred, block)
    function.blocks = order
