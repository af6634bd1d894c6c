"""Strip mining: splits a counted loop into an outer loop, and an inner one of at most 65,536 iterations.

    for i < n { body }    becomes    for i < n { for range min(n-i, 65536) { body } }

The pass `polls` then puts its poll in the outer header, and LLVM can still vectorize the inner loop.

Example of `polls`, after `mem2reg,cfg,cse`:

    func f(n uint) (x uint) { for i := uint(0); i < n; i++ { x ^= i }; return }

    Before:                             After:
    ...                                 ...
    b1: for.head <- b0, b2              b1: for.head <- b0, b7
        t0 = phi 0, t3 : uint  // x     ...
        t1 = phi 0, t4 : uint  // i     b2: cold.poll <- b1
        t2 = lt t1, %n : bool               call runtime.pollSlow
        branch t2 -> b2, b3                 jump -> b3
    b2: for.body <- b1                  b3: for.head <- b1, b2
        t3 = xor t0, t1 : uint  // x    ...
        t4 = add t1, 1 : uint  // i     b4: strip.start <- b3
        jump -> b1                      ...
    ...                                     t12 = add t11, 1 : uint
                                            jump -> b5
                                        b5: strip.head <- b4, b7
                                            t13 = phi t0, t16 : uint  // x
                                            t14 = phi t1, t17 : uint  // i
                                            t15 = phi t12, t18 : uint
                                            jump -> b6
                                        b6: for.body <- b5
                                            t16 = xor t13, t14 : uint  // x
                                            t17 = add t14, 1 : uint  // i
                                            jump -> b7
                                        b7: strip.next <- b6
                                            t18 = sub t15, 1 : uint
                                            t19 = ne t18, 0 : bool
                                            branch t19 -> b5, b1
                                        b8: for.done <- b3
                                            return t0
"""

from ...ssa.edit import Builder, Replacements, iter_phis, replace_operands
from ...ssa.ir import Block, Const, Instr, Op, Value
from ...ssa.loops import Loop
from ...types.sizes import get_type_size
from ...types.universe import BOOL, UINT
from ..analysis.induction_variables import CountedLoop, get_loop_definitions, is_simple_loop

_MAX_STRIP_LENGTH = 1 << 16


def strip_mine_loop(loop: Loop, counted_loop: CountedLoop) -> None:
    """Strip-mine `loop` if it is simple, and its header only tests an induction variable."""
    step = _get_step_towards_limit(loop, counted_loop)
    if step <= 0 or not is_simple_loop(loop):
        return
    header, latch = loop.header, loop.latches[0]
    *outer_phis, test, branch = header.instrs
    body_blocks = [block for block in loop.blocks if block is not header]
    if outer_phis != list(iter_phis(header)) or any(test in i.args for b in body_blocks for i in b.instrs):
        return
    back_edge = header.preds.index(latch)
    if any(phi.args[back_edge] is test for phi in outer_phis):
        return

    body = body_blocks[0]
    start, head, tail = Block("strip.start"), Block("strip.head"), Block("strip.next")
    header.succs[header.succs.index(body)] = start
    start.preds, start.succs = [header], [head]
    head.preds, head.succs = [start, tail], [body]
    body.preds = [head]
    latch.succs[latch.succs.index(header)] = tail
    tail.preds, tail.succs = [latch], [head, header]
    header.preds[back_edge] = tail

    inner: Replacements = {
        phi: Instr(phi.type, Op.PHI, [], None, phi.origin, phi.pos, phi.name) for phi in outer_phis
    }
    for block in body_blocks:
        for instr in block.instrs:
            replace_operands(instr, inner)
    for phi in outer_phis:
        phi.args[back_edge] = inner.get(phi.args[back_edge], phi.args[back_edge])
        copy = inner[phi]
        assert isinstance(copy, Instr)
        copy.args = [phi, phi.args[back_edge]]
        head.instrs.append(copy)

    length = _emit_strip_length(counted_loop, step, Builder(start.instrs, branch))
    remaining = Builder(head.instrs, branch).emit(Op.PHI, UINT, length)
    builder = Builder(tail.instrs, branch)
    remaining.args.append(builder.emit(Op.SUB, UINT, remaining, Const(UINT, 1)))
    builder.emit_effect(Op.BRANCH, builder.emit(Op.NE, BOOL, remaining.args[1], Const(UINT, 0)))
    for block in (start, head):
        Builder(block.instrs, branch).emit_effect(Op.JUMP)


def _get_step_towards_limit(loop: Loop, counted_loop: CountedLoop) -> int:
    """Return the step of the tested induction variable towards an invariant limit, or at most 0."""
    loop_definitions = get_loop_definitions(loop)
    for counter, limit, sign in (
        (counted_loop.low, counted_loop.high, 1),
        (counted_loop.high, counted_loop.low, -1),
    ):
        if (
            counter in counted_loop.induction_variables
            and limit not in loop_definitions
            and get_type_size(counter.type) >= 4
        ):
            return sign * counted_loop.induction_variables[counter][1]
    return 0


def _emit_strip_length(counted_loop: CountedLoop, step: int, builder: Builder) -> Value:
    """Emit the trip count of the next strip. It is at least 1 where the loop's condition holds."""
    emit = builder.emit
    gap = emit(
        Op.SUB, UINT, emit(Op.CONVERT, UINT, counted_loop.high), emit(Op.CONVERT, UINT, counted_loop.low)
    )
    if not counted_loop.is_inclusive:
        gap = emit(Op.SUB, UINT, gap, Const(UINT, 1))
    extra_iterations, max_extra = (
        emit(Op.DIV, UINT, gap, Const(UINT, step)),
        Const(UINT, _MAX_STRIP_LENGTH - 1),
    )
    extra_iterations = emit(
        Op.SELECT, UINT, emit(Op.LT, BOOL, extra_iterations, max_extra), extra_iterations, max_extra
    )
    return emit(Op.ADD, UINT, extra_iterations, Const(UINT, 1))
