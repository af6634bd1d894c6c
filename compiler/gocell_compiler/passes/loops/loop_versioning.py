"""Loop versioning (`version`): adds a copy of a counted loop without checks, behind a run-time guard.

An index with a constant stride is in bounds throughout if it is so in the first and the last iteration,
which the guard tests. The copy exits into the original loop, which then has no iteration left. If the guard
fails, the original does all the work, and panics in the right iteration. The copy has a single exit, so LLVM
can vectorize it.

The copy also loads slice headers only once, if the guard shows that no store in the loop overlaps them.

Example of `version`, after `mem2reg,simplify,cfg,dce,licm`:

    func f(s []int, n int) { for i := 0; i < n; i++ { s[i] = 0 } }

    Before:                            After:
    ...                                ...
    b1: for.head <- b0, b2             b6: pretest <- b5
        t2 = phi 0, t5 : int  // i         t17 = convert t13 : uint
        t3 = lt t2, %n : bool              t18 = convert t1 : uint
        branch t3 -> b2, b3                t19 = lt t17, t18 : bool
    b2: for.body <- b1                     branch t19 -> b7, b10
        bounds_check t2, t1 {index}    ...
        t4 = index t0, t2 : *int       b8: for.head <- b7, b9
        store t4, 0                        t20 = phi 0, t23 : int  // i
        t5 = add t2, 1 : int  // i         t21 = lt t20, %n : bool
        jump -> b1                         branch t21 -> b9, b11
    b3: for.done <- b1                 b9: for.body <- b8
        return                             t22 = index t0, t20 : *int
                                           store t22, 0
                                           t23 = add t20, 1 : int  // i
                                           jump -> b8
                                       b10: cold.pretest.failed <- b1, b2, b3, b4, b5, b6
                                           jump -> b11
                                       b11: pretest.done <- b10, b8
                                           t24 = phi 0, t20 : int
                                           jump -> b12
                                       b12: for.head <- b11, b13
                                           t25 = phi t24, t28 : int  // i
                                           t26 = lt t25, %n : bool
                                           branch t26 -> b13, b14
                                       b13: cold.checked <- b12
                                           bounds_check t25, t1 {index}
                                           t27 = index t0, t25 : *int
                                           store t27, 0
                                           t28 = add t25, 1 : int  // i
                                           jump -> b12
                                       ...
"""

from ...ssa import ops
from ...ssa.clone import clone_blocks
from ...ssa.edit import Builder, add_edge, iter_phis, remove_unreachable_blocks, replace_operands
from ...ssa.ir import Block, Bounds, Const, Function, Instr, Op, Value
from ...ssa.loops import Loop
from ...types.model import Type
from ...types.predicates import is_unsigned
from ...types.sizes import get_type_size
from ...types.universe import BOOL, UINT
from ..analysis.addresses import get_pointee_type, split_field_offset
from ..analysis.induction_variables import is_simple_loop, match_counted_loop
from ..analysis.strides import StrideAnalysis
from ..context import Context

_MAX_INSTRUCTIONS = 1000
_MAX_MAGNITUDE = 1 << 62
_MAX_TRIP_COUNT = 1 << 32  # so that an index cannot wrap around and back into bounds


def version_loops(function: Function, context: Context) -> None:
    if len(function.blocks) == 1:
        return
    dominators = context.get_dominator_tree(function)
    changed = False
    for loop in context.get_loops(function):
        counted_loop = match_counted_loop(loop) if _is_candidate(loop) else None
        if not counted_loop:
            continue
        strides = StrideAnalysis(loop, counted_loop, dominators)
        has_varying_check = any(
            strides.get_stride(arg) for check in strides.hoistable_checks for arg in check.args
        )
        if _get_convergence_rate(strides) and (has_varying_check or strides.assumed_disjoint):
            context.remark(
                loop.header.instrs[-1], f"tests {len(strides.hoistable_checks)} checks once, before the loop"
            )
            _add_unchecked_version(loop, _VersioningGuard(strides))
            changed = True
    if changed:
        remove_unreachable_blocks(function)


def _get_convergence_rate(strides: StrideAnalysis) -> int:
    """Return how much `high - low` of the loop's condition shrinks in each iteration, or 0 if it may not."""
    low, high = strides.get_stride(strides.counted_loop.low), strides.get_stride(strides.counted_loop.high)
    if low is None or high is None or low < 0 or high > 0:
        return 0
    return 0 if high and is_unsigned(strides.counted_loop.high.type) else low - high  # it could wrap below 0


def _is_candidate(loop: Loop) -> bool:
    """Return whether `loop` is small and simple, with a bounds check, a repeatable header, no cold block."""
    instrs = [instr for block in loop.blocks for instr in block.instrs]
    return (
        is_simple_loop(loop)
        and len(instrs) <= _MAX_INSTRUCTIONS
        and any(instr.op is Op.BOUNDS_CHECK for instr in instrs)
        and all(
            i.op in ops.PURE or i.op in _REPEATABLE for i in loop.header.instrs
        )  # the final exit test runs in both versions
        and not any(block.is_cold for block in loop.blocks)
    )


_REPEATABLE = ops.CHECKS | {Op.PHI, Op.LOAD, Op.BRANCH}


class _VersioningGuard:
    """The chain of blocks before a versioned loop. Each tests one condition, or else goes to `failed`."""

    def __init__(self, strides: StrideAnalysis) -> None:
        self.strides = strides
        header = strides.loop.header
        self.entry = self.passed = Block("pretest")
        self.failed = Block("cold.pretest.failed", is_cold=True)
        self.builder = Builder(self.entry.instrs, header.instrs[-1])
        # The values in the first and the last iteration.
        self.first_values = {
            phi: start for phi, (start, _) in strides.counted_loop.induction_variables.items()
        }
        self.last_values: dict[Value, Value] = {}

        # In program order, since a check may be what makes a later load safe.
        header_checks = [check for check in strides.hoistable_checks if check in header.instrs]
        for check in header_checks:
            self.emit_check_guard(check)
        self.emit_trip_count()
        for check in strides.hoistable_checks[len(header_checks) :]:
            self.emit_check_guard(check)
        for (_, store), loads in strides.assumed_disjoint.items():
            self.emit_alias_guard(loads, store)

    def require_condition(self, condition: Value) -> None:
        """End the current block with a branch on `condition`, and continue where it holds."""
        self.builder.emit_effect(Op.BRANCH, condition)
        block, self.passed = self.passed, Block("pretest")
        add_edge(block, self.passed)
        add_edge(block, self.failed)
        self.builder.instrs = self.passed.instrs

    def emit_unsigned(self, op: Op, result_type: Type, *args: Value) -> Value:
        """Emit `op` on `args` converted to uint."""
        return self.builder.emit(op, result_type, *[self.builder.emit(Op.CONVERT, UINT, arg) for arg in args])

    def emit_iteration_value(self, value: Value, iteration: dict[Value, Value]) -> Value:
        """Emit the computation of `value` in `iteration`, which is `first_values` or `last_values`."""
        if value not in self.strides.loop_definitions:
            return value
        assert isinstance(value, Instr)
        if self.strides.get_stride(value) == 0:
            iteration = self.first_values
        if value not in iteration:
            args = [self.emit_iteration_value(arg, iteration) for arg in value.args]
            iteration[value] = self.builder.emit(value.op, value.type, *args, aux=value.aux)
        return iteration[value]

    def emit_trip_count(self) -> None:
        """Require a positive and bounded trip count, and emit each induction variable's last value."""
        counted_loop, emit = self.strides.counted_loop, self.builder.emit
        low, high = (
            self.emit_iteration_value(counted_loop.low, self.first_values),
            self.emit_iteration_value(counted_loop.high, self.first_values),
        )
        self.require_condition(emit(Op.LE if counted_loop.is_inclusive else Op.LT, BOOL, low, high))
        # Each side stops within a step of the other's start, so neither wraps.
        self.require_condition(emit(Op.LT, BOOL, high, Const(high.type, _MAX_MAGNITUDE)))
        if not is_unsigned(low.type):
            self.require_condition(emit(Op.GT, BOOL, low, Const(low.type, -_MAX_MAGNITUDE)))
        gap = self.emit_unsigned(Op.SUB, UINT, high, low)
        gap = emit(Op.SUB, UINT, gap, Const(UINT, 0 if counted_loop.is_inclusive else 1))
        steps = emit(Op.DIV, UINT, gap, Const(UINT, _get_convergence_rate(self.strides)))
        self.require_condition(emit(Op.LT, BOOL, steps, Const(UINT, _MAX_TRIP_COUNT)))
        for phi, (start, step) in counted_loop.induction_variables.items():
            distance = emit(Op.MUL, phi.type, emit(Op.CONVERT, phi.type, steps), Const(phi.type, step))
            self.last_values[phi] = emit(Op.ADD, phi.type, start, distance)

    def emit_check_guard(self, check: Instr) -> None:
        """Require that `check` passes in the first iteration, and in the last if its operands vary."""
        is_varying = any(map(self.strides.get_stride, check.args))
        for iteration in (self.first_values, self.last_values) if is_varying else (self.first_values,):
            args = [self.emit_iteration_value(arg, iteration) for arg in check.args]
            if check.op is Op.BOUNDS_CHECK:
                if self.strides.get_stride(
                    check.args[1]
                ):  # a negative length must not pass as a huge unsigned one
                    self.require_condition(
                        self.emit_unsigned(Op.LT, BOOL, args[1], Const(UINT, _MAX_MAGNITUDE))
                    )
                self.require_condition(
                    self.emit_unsigned(Op.LT if check.aux is Bounds.INDEX else Op.LE, BOOL, *args)
                )
            elif check.op is Op.NIL_CHECK:
                self.require_condition(self.builder.emit(Op.NE, BOOL, args[0], Const(args[0].type, None)))
            else:
                self.require_condition(args[0])

    def emit_alias_guard(self, loads: list[Instr], store: Instr) -> None:
        """Require that the byte range which spans `loads` is disjoint from all the addresses of `store`."""
        lowest, span = self.emit_store_extent(store)
        offsets = {load: split_field_offset(load.args[0])[1] for load in loads}
        load = min(loads, key=offsets.__getitem__)
        margin = (
            max(offset + get_type_size(each_load.type) for each_load, offset in offsets.items())
            - offsets[load]
        )
        distance = self.emit_unsigned(
            Op.SUB, UINT, self.emit_iteration_value(load.args[0], self.first_values), lowest
        )
        emit = self.builder.emit
        distance = emit(Op.ADD, UINT, distance, Const(UINT, max(margin - 1, 0)))
        span = emit(Op.ADD, UINT, span, Const(UINT, max(margin - 1, 0)))
        self.require_condition(emit(Op.GE, BOOL, distance, span))

    def emit_store_extent(self, store: Instr) -> tuple[Value, Value]:
        """Emit the lowest address that `store` may write, and the size in bytes of the range from there."""
        target, stored = store.args
        stride, emit = self.strides.get_stride(target), self.builder.emit
        if stride is not None:
            ends = [
                self.emit_iteration_value(target, self.first_values),
                self.emit_iteration_value(target, self.last_values),
            ]
            lowest, highest = ends if stride >= 0 else ends[::-1]
            distance = self.emit_unsigned(Op.SUB, UINT, highest, lowest)
            return lowest, emit(Op.ADD, UINT, distance, Const(UINT, get_type_size(stored.type)))
        checked = self.strides.find_checked_element(store)
        assert checked
        element, limit = checked
        count = emit(Op.CONVERT, UINT, self.emit_iteration_value(limit, self.first_values))
        size = get_type_size(get_pointee_type(element))
        self.require_condition(emit(Op.LT, BOOL, count, Const(UINT, _MAX_MAGNITUDE // max(size, 1))))
        # A view through package unsafe may be wider than the element.
        overhang = max(split_field_offset(target)[1] + get_type_size(stored.type) - size, 0)
        span = emit(Op.ADD, UINT, emit(Op.MUL, UINT, count, Const(UINT, size)), Const(UINT, overhang))
        return self.emit_iteration_value(element.args[0], self.first_values), span


def _add_unchecked_version(loop: Loop, guard: _VersioningGuard) -> None:
    """Insert `guard` before `loop`, followed by a copy without the hoisted checks and invariants."""
    header, strides = loop.header, guard.strides
    entry_edge = 1 - header.preds.index(loop.latches[0])
    preheader = header.preds[entry_edge]
    values: dict[Value, Value] = {}
    copies = clone_blocks(loop.blocks, values)

    hoisted = {values[old]: new for old, new in guard.first_values.items() if strides.get_stride(old) == 0}
    dropped = {values[check] for check in strides.hoistable_checks}.union(hoisted)
    for copy in copies.values():
        copy.instrs = [instr for instr in copy.instrs if instr not in dropped]
        for instr in copy.instrs:
            replace_operands(instr, hoisted)

    fast_header, join = copies[header], Block("pretest.done")
    preheader.succs[preheader.succs.index(header)] = guard.entry
    guard.entry.preds = [preheader]
    guard.passed.succs = [fast_header]
    fast_header.preds[entry_edge] = guard.passed
    exit_edge = int(header.succs[0] in loop.blocks)
    fast_header.succs[exit_edge] = join
    guard.failed.succs = [join]
    join.preds, join.succs = [guard.failed, fast_header], [header]
    header.preds[entry_edge] = join
    checked_body = header.succs[1 - exit_edge]
    checked_body.label, checked_body.is_cold = "cold.checked", True

    builder = Builder(join.instrs, header.instrs[-1])
    for phi in iter_phis(header):
        phi.args[entry_edge] = builder.emit(Op.PHI, phi.type, phi.args[entry_edge], values[phi])
    for block in (join, guard.passed, guard.failed):
        Builder(block.instrs, builder.at).emit_effect(Op.JUMP)
