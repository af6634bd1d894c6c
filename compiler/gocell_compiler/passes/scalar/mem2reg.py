"""SSA construction (`mem2reg`): promotes variables from memory to SSA values.

1. A variable qualifies if its address is only loaded from and stored to, at constant offsets.
2. A variable that is accessed by field is split into one *slot* per scalar: scalar replacement of aggregates.
3. Each slot gets phis at the iterated dominance frontier of its stores.
4. A preorder walk of the dominator tree replaces each load with the value that reaches it.

See Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control Dependence Graph".

Example of `mem2reg`:

    func f(c bool) (x int) { if c { x = 1 }; return }

    Before:                                After:
    b0: entry                              b0: entry
        t0 = alloc {stack} : *int  // x        branch %c -> b1, b2
        branch %c -> b1, b2                b1: if.then <- b0
    b1: if.then <- b0                          jump -> b2
        store t0, 1                        b2: if.done <- b0, b1
        jump -> b2                             t0 = phi 0, 1 : int  // x
    b2: if.done <- b0, b1                      return t0
        t1 = load t0 : int
        return t1
"""

from dataclasses import dataclass, field

from ...abi.representation import get_component_types, is_memory_type
from ...ssa.dominators import DominatorTree
from ...ssa.edit import (
    DELETE,
    Builder,
    Replacements,
    apply_replacements,
    instructions,
    make_zero,
    resolve_value,
)
from ...ssa.ir import Block, Const, Function, Instr, Op, Value
from ...types.model import Type
from ...types.sizes import compute_offsets, get_type_size
from ..analysis.addresses import are_interchangeable, get_pointee_type
from ..analysis.trivial_phis import find_trivial_phis
from ..context import Context


@dataclass(slots=True, eq=False)
class _Slot:
    """A part of a variable that is always loaded and stored as a whole."""

    type: Type
    variable: _Variable
    store_blocks: dict[Block, None] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class _Variable:
    """An ALLOC and the uses of its address."""

    alloc: Instr
    block: Block
    # offset, type, load or store, block
    accesses: list[tuple[int, Type, Instr, Block]] = field(default_factory=list)
    addresses: list[Instr] = field(default_factory=list)  # address computations and nil checks
    is_address_taken: bool = False  # for more than loads and stores, so it stays in memory


# What a load or store accesses: one slot, or an aggregate of several.
type _SlotTree = _Slot | list[_SlotTree]


def promote_variables(function: Function, context: Context) -> None:
    if not any(instr.op is Op.ALLOC for instr in instructions(function)):
        return
    dominators = context.get_dominator_tree(function)
    accessed_slots: dict[Instr, _SlotTree] = {}
    slots: list[_Slot] = []
    replacements: Replacements = {}
    for variable in _find_variables(dominators.order):
        if not variable.is_address_taken and (parts := _split_variable(variable, accessed_slots)) is not None:
            slots += parts
            accessed_slots[variable.alloc] = list(parts)
            replacements.update(dict.fromkeys(variable.addresses, DELETE))
            if variable.alloc.name:
                context.remark(variable.alloc, f"{variable.alloc.name} lives in registers")
    if accessed_slots:
        phis = _insert_phis(slots, dominators)
        _Renamer(accessed_slots, phis, replacements).rename_blocks(dominators)
        inserted_phis = [phi for block_phis in phis.values() for phi in block_phis.values()]
        find_trivial_phis(inserted_phis, replacements)
        apply_replacements(function, replacements)


def _find_variables(order: list[Block]) -> list[_Variable]:
    """Collect each ALLOC in the blocks `order` with its uses. Definitions must precede uses in that order."""
    variables: list[_Variable] = []
    addresses: dict[Value, tuple[_Variable, int]] = {}
    phi_operands: list[Value] = []
    for block in order:
        for instr in block.instrs:
            op = instr.op
            if op is Op.ALLOC:
                variables.append(_Variable(instr, block))
                addresses[instr] = variables[-1], 0
            elif op is Op.PHI:
                phi_operands += instr.args
                continue
            is_first = True
            for arg in instr.args:
                if arg in addresses:
                    variable, offset = addresses[arg]
                    if not is_first:
                        variable.is_address_taken = True
                    elif op is Op.LOAD:
                        variable.accesses.append((offset, instr.type, instr, block))
                    elif op is Op.STORE:
                        variable.accesses.append((offset, instr.args[1].type, instr, block))
                    elif (step := _get_constant_offset(instr)) is not None:
                        addresses[instr] = variable, offset + step
                        variable.addresses.append(instr)
                    else:
                        variable.is_address_taken = True
                is_first = False
    for operand in phi_operands:
        if operand in addresses:
            addresses[operand][0].is_address_taken = True
    return variables


def _get_constant_offset(instr: Instr) -> int | None:
    """Return the constant byte offset that `instr` adds to its address: 0 for a nil check, or else None."""
    if instr.op is Op.FIELD:
        return int(instr.aux.offset)
    if instr.op is Op.INDEX and type(index := instr.args[1]) is Const and type(index.value) is int:
        return index.value * get_type_size(get_pointee_type(instr))
    return 0 if instr.op is Op.NIL_CHECK else None


def _split_variable(variable: _Variable, accessed_slots: dict[Instr, _SlotTree]) -> list[_Slot] | None:
    """Split `variable` into slots, and record in `accessed_slots` which of them each access touches.

    Return None if an access is too big, or if two accesses overlap in part or differ in representation.
    """
    accesses = variable.accesses
    variable_type = get_pointee_type(variable.alloc)
    if any(is_memory_type(t) for _, t, _, _ in accesses):
        return None
    is_accessed_whole = all(
        offset == 0 and are_interchangeable(t, variable_type) for offset, t, _, _ in accesses
    )
    slots: dict[int, _Slot] = {}

    def get_slots(offset: int, t: Type, store_block: Block | None) -> _SlotTree | None:
        """Return the slots of the `t` at `offset`, creating them as needed, or None on a type conflict."""
        if not is_accessed_whole and (parts := get_component_types(t)) is not None:
            pieces = [
                get_slots(offset + inner, part, store_block)
                for inner, part in zip(compute_offsets(parts), parts, strict=True)
            ]
            return None if None in pieces else [piece for piece in pieces if piece is not None]
        slot = slots.get(offset) or slots.setdefault(offset, _Slot(t, variable))
        if store_block:
            slot.store_blocks[store_block] = None
        return slot if are_interchangeable(slot.type, t) else None

    variable_accesses: dict[Instr, _SlotTree] = {}
    for offset, t, instr, block in accesses:
        slot_tree = get_slots(offset, t, block if instr.op is Op.STORE else None)
        if slot_tree is None:
            return None
        variable_accesses[instr] = slot_tree
    end = 0
    for offset in sorted(slots):
        if offset < end:
            return None
        end = offset + get_type_size(slots[offset].type)
    accessed_slots.update(variable_accesses)
    return list(slots.values())


def _insert_phis(slots: list[_Slot], dominators: DominatorTree) -> dict[Block, dict[_Slot, Instr]]:
    """Create phis for `slots` at the iterated dominance frontiers of their stores, with no operands yet."""
    phis: dict[Block, dict[_Slot, Instr]] = {}
    frontiers = dominators.compute_frontiers()
    for slot in slots:
        alloc, alloc_block = slot.variable.alloc, slot.variable.block
        worklist = list(slot.store_blocks)
        while worklist:
            for join in frontiers[worklist.pop()]:
                # Outside the blocks that its ALLOC dominates, the variable does not exist.
                if join is not alloc_block and dominators.dominates(alloc_block, join):
                    join_phis = phis.setdefault(join, {})
                    if slot not in join_phis:
                        operands: list[Value] = [DELETE] * len(join.preds)
                        join_phis[slot] = Instr(
                            slot.type, Op.PHI, operands, None, alloc.origin, alloc.pos, alloc.name
                        )
                        worklist.append(join)
    return phis


class _Renamer:
    """The renaming phase: tracks each slot's reaching value down the dominator tree."""

    def __init__(
        self,
        accessed_slots: dict[Instr, _SlotTree],
        phis: dict[Block, dict[_Slot, Instr]],
        replacements: Replacements,
    ) -> None:
        self.accessed_slots = accessed_slots
        self.phis = phis
        self.replacements = replacements
        self.reaching_values: dict[_Slot, Value] = {}
        self.undo_log: list[tuple[_Slot, Value]] = []  # overwritten values, restored on leaving a subtree

    def rename_blocks(self, dominators: DominatorTree) -> None:
        undo_log_lengths: dict[Block, int] = {}
        for block in dominators.preorder:
            length = undo_log_lengths[dominators.parent[block]] if block.preds else 0
            while len(self.undo_log) > length:
                slot, self.reaching_values[slot] = self.undo_log.pop()
            self.rename_block(block)
            undo_log_lengths[block] = len(self.undo_log)

    def rename_block(self, block: Block) -> None:
        """Remove the promoted accesses of `block`, add its phis, and fill in its successors' phis."""
        builder = Builder([], block.instrs[0])
        for slot, phi in self.phis.get(block, {}).items():
            builder.instrs.append(phi)
            self.write_slots(slot, phi, builder)
        for instr in block.instrs:
            slot_tree = self.accessed_slots.get(instr)
            if slot_tree is None:
                builder.instrs.append(instr)
                continue
            builder.at = instr
            if instr.op is Op.LOAD:
                self.replacements[instr] = self.read_slots(slot_tree, instr.type, builder)
            elif instr.op is Op.STORE:
                self.write_slots(slot_tree, resolve_value(instr.args[1], self.replacements), builder)
            else:
                self.zero_slots(slot_tree)
        block.instrs = builder.instrs
        for succ in block.succs:
            if succ in self.phis:
                index = succ.preds.index(block)
                for slot, phi in self.phis[succ].items():
                    phi.args[index] = self.reaching_values[slot]

    def zero_slots(self, slot_tree: _SlotTree) -> None:
        if isinstance(slot_tree, _Slot):
            self.reaching_values[slot_tree] = make_zero(slot_tree.type)
        else:
            for part in slot_tree:
                self.zero_slots(part)

    def read_slots(self, slot_tree: _SlotTree, t: Type, builder: Builder) -> Value:
        """Return the reaching value of `slot_tree`, packed into a `t` if it is an aggregate."""
        if isinstance(slot_tree, _Slot):
            return self.reaching_values[slot_tree]
        parts = zip(slot_tree, get_component_types(t) or [], strict=True)
        return builder.emit(
            Op.PACK, t, *[self.read_slots(part, part_type, builder) for part, part_type in parts]
        )

    def write_slots(self, slot_tree: _SlotTree, value: Value, builder: Builder) -> None:
        """Make `value`, or its components, the reaching value of `slot_tree`."""
        if isinstance(slot_tree, _Slot):
            self.undo_log.append((slot_tree, self.reaching_values[slot_tree]))
            self.reaching_values[slot_tree] = value
            if type(value) is Instr and not value.name:
                value.name = slot_tree.variable.alloc.name
            return
        for index, part_type in enumerate(get_component_types(value.type) or []):
            self.write_slots(slot_tree[index], builder.emit(Op.EXTRACT, part_type, value, aux=index), builder)
