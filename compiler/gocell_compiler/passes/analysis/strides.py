"""Stride analysis: how much each value of a counted loop changes from one iteration to the next.

This is a linear form of scalar evolution. Strides start at the basic induction variables, and propagate
through additions, constant multiples and address arithmetic. A stride of 0 means that the value is invariant.

A load from an invariant address is invariant only if no store in the loop clobbers it, and that store's
address may depend on the same load. So the analysis is optimistic. It assumes that such loads are invariant,
retracts one that no run-time overlap test can protect, and repeats until none is retracted.
"""

from collections.abc import Hashable

from ...abi.representation import is_memory_type
from ...ssa import ops
from ...ssa.dominators import DominatorTree
from ...ssa.edit import is_pure
from ...ssa.ir import Bounds, Instr, Op, Value
from ...ssa.loops import Loop
from ...types.formatting import get_type_key
from ...types.predicates import is_integer
from ...types.sizes import get_type_size
from .addresses import defined_by, get_pointee_type, split_field_offset
from .aliasing import may_clobber
from .constant_folding import get_value_key, integer
from .induction_variables import CountedLoop, get_loop_definitions
from .speculation import is_safe_to_speculate

_MAX_STRIDE = 1 << 16
_MAX_OVERLAP_TESTS = 24
_MAX_KEY_DEPTH = 8


class StrideAnalysis:
    """The strides in one counted loop, and the run-time tests on which they depend.

    An invariant may be computed before the loop, once the `hoistable_checks` that precede it have passed
    there. An invariant load also needs the overlap tests in `assumed_disjoint`.
    """

    def __init__(self, loop: Loop, counted_loop: CountedLoop, dominators: DominatorTree) -> None:
        self.loop = loop
        self.counted_loop = counted_loop
        self.loop_definitions = get_loop_definitions(loop)
        self.hoistable_checks: list[Instr] = []  # unconditional checks whose operands have strides
        # For a pointer and a store: the loads of that pointer's fields, which one overlap test covers.
        self.assumed_disjoint: dict[tuple[Hashable, Instr], list[Instr]] = {}
        self._strides: dict[Value, int] = {}
        self._dominators = dominators
        self._unconditional_blocks = {
            block for block in loop.blocks if dominators.dominates(block, loop.latches[0])
        }
        self._writers = [
            instr
            for block in loop.blocks
            for instr in block.instrs
            if instr.op in (Op.STORE, Op.MOVE, Op.ALLOC, Op.CLOSURE, Op.INTRINSIC) and not is_pure(instr)
        ]
        self._clobbered_loads: set[Instr] = set()
        while True:
            self._compute_strides()
            if not self._retract_clobbered_load():
                break

    def get_stride(self, value: Value) -> int | None:
        """Return the stride of `value`, or None if it has no constant stride."""
        return self._strides.get(value) if value in self.loop_definitions else 0

    def _compute_strides(self) -> None:
        """Compute all strides and `hoistable_checks`, in one pass over the loop."""
        self._strides = {
            phi: step
            for phi, (_, step) in self.counted_loop.induction_variables.items()
            if get_type_size(phi.type) == 8 and abs(step) <= _MAX_STRIDE
        }
        self.hoistable_checks = []
        are_checks_hoistable = True
        for block in self.loop.blocks:
            always_runs = block in self._unconditional_blocks
            for instr in block.instrs:
                if instr.op not in ops.CHECKS:
                    stride = self._compute_stride(instr, always_runs, are_checks_hoistable)
                    if stride is not None and abs(stride) <= _MAX_STRIDE:
                        self._strides[instr] = stride
                    continue
                strides = [self.get_stride(arg) for arg in instr.args]
                may_vary = instr.op is Op.BOUNDS_CHECK and block is not self.loop.header
                if always_runs and None not in strides and (may_vary or not any(strides)):
                    self.hoistable_checks.append(instr)
                elif always_runs:
                    are_checks_hoistable = False

    def _compute_stride(self, instr: Instr, always_runs: bool, are_checks_hoistable: bool) -> int | None:
        """Return the stride of `instr`, given those of its operands.

        `always_runs` says that every iteration executes it, and `are_checks_hoistable` that all the
        unconditional checks before it are hoistable.
        """
        op = instr.op
        strides = [stride for arg in instr.args if (stride := self.get_stride(arg)) is not None]
        if len(strides) < len(instr.args) or not (is_pure(instr) or op is Op.LOAD):
            return None
        if op is Op.LOAD:
            # A field is safe to load after its nil check, but an element may depend on any earlier check.
            is_safe = always_runs and (are_checks_hoistable or _is_variable_or_field(instr.args[0]))
            return (
                0
                if is_safe
                and strides == [0]
                and not is_memory_type(instr.type)
                and instr not in self._clobbered_loads
                else None
            )
        if op is Op.FIELD:
            return strides[0]
        if op is Op.INDEX:
            return strides[0] + strides[1] * get_type_size(get_pointee_type(instr))
        if not any(strides):
            return 0 if is_safe_to_speculate(instr) or (always_runs and are_checks_hoistable) else None
        if not all(
            is_integer(value.type) and get_type_size(value.type) == 8 for value in (instr, instr.args[0])
        ):
            return None
        if op is Op.ADD or op is Op.CONVERT:
            return sum(strides) or None
        if op is Op.SUB:
            return strides[0] - strides[1] or None
        factor = integer(instr.args[-1])
        if op is Op.MUL and factor:
            return strides[0] * factor
        return strides[0] << factor if op is Op.SHL and factor is not None and 0 <= factor < 64 else None

    def _retract_clobbered_load(self) -> bool:
        """Compute `assumed_disjoint` for the loads that the loop's bounds and hoistable checks depend on.

        If a load cannot be protected by an overlap test, mark it as clobbered and return True.
        """
        self.assumed_disjoint = {}
        worklist = [
            self.counted_loop.low,
            self.counted_loop.high,
            *(arg for check in self.hoistable_checks for arg in check.args),
        ]
        seen: set[Value] = set(self.counted_loop.induction_variables)
        while worklist:
            value = worklist.pop()
            if value in seen or value not in self._strides:
                continue
            assert isinstance(value, Instr)
            seen.add(value)
            worklist += value.args
            if value.op is not Op.LOAD:
                continue
            for writer in self._writers:
                if may_clobber(value, writer):
                    extent = self._get_extent_operands(writer)
                    key = self._get_expression_key(split_field_offset(value.args[0])[0]), writer
                    self.assumed_disjoint.setdefault(key, []).append(value)
                    if not extent or len(self.assumed_disjoint) > _MAX_OVERLAP_TESTS:
                        self._clobbered_loads.add(value)
                        return True
                    worklist += extent
        return False

    def _get_extent_operands(self, writer: Instr) -> list[Value]:
        """Return the values that bound the addresses which `writer` writes, or [] if none do."""
        if writer.op is not Op.STORE:
            return []
        if self.get_stride(writer.args[0]) is not None:
            return [writer.args[0]]
        checked_element = self.find_checked_element(writer)
        return [checked_element[0].args[0], checked_element[1]] if checked_element else []

    def find_checked_element(self, store: Instr) -> tuple[Instr, Value] | None:
        """Match a `store` to a[x] with a invariant. Return the INDEX, and x's invariant checked bound."""
        element = defined_by(split_field_offset(store.args[0])[0], Op.INDEX)
        if not element or self.get_stride(element.args[0]) != 0:
            return None
        store_block = next(block for block in self.loop.blocks if store in block.instrs)
        preceding = [
            instr
            for block in self.loop.blocks
            if self._dominators.dominates(block, store_block)
            for instr in (block.instrs[: block.instrs.index(store)] if block is store_block else block.instrs)
        ]
        for check in reversed(preceding):
            is_index_check = check.aux is Bounds.INDEX and check.args[0] is element.args[1]
            if is_index_check and self.get_stride(check.args[1]) == 0:
                return element, check.args[1]
        return None

    def _get_expression_key(self, invariant: Value, depth: int = 0) -> Hashable:
        """Return a key that is equal for structurally equal invariants, such as two loads of one field."""
        if type(invariant) is not Instr or invariant not in self.loop_definitions or depth == _MAX_KEY_DEPTH:
            return get_value_key(invariant)
        operands = [self._get_expression_key(arg, depth + 1) for arg in invariant.args]
        return invariant.op, invariant.aux, get_type_key(invariant.type), *operands


def _is_variable_or_field(address: Value) -> bool:
    """Return whether `address` is that of a variable or a field, and not of an element."""
    start, _ = split_field_offset(address)
    return type(start) is not Instr or start.op not in (Op.INDEX, Op.EXTRACT)
