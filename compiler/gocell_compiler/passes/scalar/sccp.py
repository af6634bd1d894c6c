r"""Sparse conditional constant propagation (`sccp`).

Each value moves only down this lattice:

                 undefined             not yet seen to execute
              /   /     \   \
           ...   0       1   ...       one constant on every executable path
              \   \     /   /
                overdefined            may vary

The solver is optimistic: at first only the entry block is executable, and every instruction is undefined.
A worklist evaluates an instruction again whenever an operand moves down. A phi meets only the operands of
executable edges, and a branch on a constant makes only one edge executable. So it finds constants that are
carried round loops, which folding alone cannot. See Wegman and Zadeck, "Constant Propagation with
Conditional Branches".

Example of `sccp`, after `mem2reg,cfg`:

    func f(n int) int { x := 1; for n > 0 { x *= x; n-- }; return x }

    Before:                            After:
    b0: entry                          b0: entry
        jump -> b1                         jump -> b1
    b1: for.head <- b0, b2             b1: for.head <- b0, b2
        t0 = phi %n, t4 : int  // n        t0 = phi %n, t2 : int  // n
        t1 = phi 1, t3 : int  // x         t1 = gt t0, 0 : bool
        t2 = gt t0, 0 : bool               branch t1 -> b2, b3
        branch t2 -> b2, b3            b2: for.body <- b1
    b2: for.body <- b1                     t2 = sub t0, 1 : int  // n
        t3 = mul t1, t1 : int  // x        jump -> b1
        t4 = sub t0, 1 : int  // n     b3: for.done <- b1
        jump -> b1                         return 1
    b3: for.done <- b1
        return t1
"""

from collections import defaultdict

from ...ssa.edit import apply_replacements, iter_phis, remove_unreachable_blocks, replace_branch_with_jump
from ...ssa.ir import Block, Const, Function, Instr, Op, Value
from ..analysis.constant_folding import FOLDABLE, fold_instruction, get_value_key
from ..context import Context


def propagate_constants(function: Function, context: Context) -> None:
    """Replace the constant values of `function`, fold its constant branches, and drop unreachable blocks."""
    if len(function.blocks) == 1 and "simplify" in context.options.passes:
        return  # without a phi or a branch, `simplify` finds the same constants
    solver = _Solver(function)
    solver.run_to_fixpoint()
    for block in function.blocks:
        taken = [succ for succ in block.succs if (block, succ) in solver.executable_edges]
        if len(taken) == 1 and len(block.succs) == 2:
            context.remark(
                block.instrs[-1], f"the condition is always {str(taken[0] is block.succs[0]).lower()}"
            )
            replace_branch_with_jump(block, taken[0])
    remove_unreachable_blocks(function)
    apply_replacements(
        function, {instr: value for instr, value in solver.values.items() if value is not instr}
    )


class _Solver:
    """The lattice value of each instruction, and the executable edges and blocks."""

    def __init__(self, function: Function) -> None:
        # The lattice: an instruction is absent if undefined, and maps to itself if overdefined.
        self.values: dict[Value, Value] = {}
        self.executable_edges: set[tuple[Block, Block]] = set()
        self.executable_blocks: set[Block] = set()
        self.users: dict[Value, list[tuple[Instr, Block]]] = defaultdict(list)
        self.worklist: list[tuple[Instr, Block]] = []
        self.mark_executable(function.blocks[0])

    def mark_executable(self, block: Block) -> None:
        """Mark `block` as executable, and queue its instructions."""
        self.executable_blocks.add(block)
        for instr in reversed(block.instrs):
            self.worklist.append((instr, block))
            if instr.op in FOLDABLE or instr.op is Op.PHI or instr.op is Op.BRANCH:
                for arg in instr.args:
                    self.users[arg].append((instr, block))

    def run_to_fixpoint(self) -> None:
        while self.worklist:
            instr, block = self.worklist.pop()
            old = self.values.get(instr)
            if instr is block.instrs[-1]:
                self.visit_terminator(instr, block)
            elif old is not instr:
                new = self.evaluate_instruction(instr, block)
                if new and (old is None or get_value_key(new) != get_value_key(old)):
                    self.values[instr] = new if old is None else instr
                    self.worklist += self.users.get(instr, ())

    def get_lattice_value(self, value: Value) -> Value | None:
        """Return None if `value` is undefined, its constant if it has one, and otherwise `value` itself."""
        return self.values.get(value) if type(value) is Instr else value

    def evaluate_instruction(self, instr: Instr, block: Block) -> Value | None:
        """Return the lattice value of `instr` in `block`, given those of its operands."""
        if instr.op is Op.PHI:
            incoming = [
                value
                for pred, arg in zip(block.preds, instr.args, strict=True)
                if (pred, block) in self.executable_edges and (value := self.get_lattice_value(arg))
            ]
            if not incoming:
                return None
            is_constant = (
                type(incoming[0]) is Const and len({get_value_key(value) for value in incoming}) == 1
            )
            return incoming[0] if is_constant else instr
        if instr.op not in FOLDABLE:
            return instr
        args = [value for arg in instr.args if (value := self.get_lattice_value(arg))]
        return fold_instruction(instr, args) or instr if len(args) == len(instr.args) else None

    def visit_terminator(self, terminator: Instr, block: Block) -> None:
        """Mark as executable the edges that `terminator` can take out of `block`."""
        targets = block.succs
        if terminator.op is Op.BRANCH:
            condition = self.get_lattice_value(terminator.args[0])
            if condition is None:
                return
            if type(condition) is Const:
                targets = [targets[0 if condition.value else 1]]
        for target in targets:
            if (block, target) not in self.executable_edges:
                self.executable_edges.add((block, target))
                if target in self.executable_blocks:
                    self.worklist += [(phi, target) for phi in iter_phis(target)]
                else:
                    self.mark_executable(target)
