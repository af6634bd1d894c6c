"""The for statement, with clauses or with range. Range-over-func loops are in `range_functions`.

    for init; cond; post { body }       init
                                        for.head:  branch cond -> for.body, for.done
                                        for.body:  body
                                        for.next:  post; jump -> for.head

A range over an integer, slice or array is a counted loop whose index is a phi. A range over a string decodes
ASCII inline, one over a map calls the runtime's iterator, and one over a channel receives until it closes.
"""

from collections.abc import Callable

from ..abi import runtime_layout as layout
from ..abi.representation import VOID
from ..ssa.ir import Block, Const, Op, Value
from ..syntax import nodes
from ..types.model import Array, Chan, Map, Pointer, Signature, Slice, Tuple, Type, Var
from ..types.predicates import is_string
from ..types.sizes import WORD
from ..types.universe import BOOL, INT, RUNE, UINT8, UNSAFE_POINTER
from . import assignments, channels, expressions, interfaces, lvalues, order, range_functions, statements
from .builder import FALSE, NIL, TRUE, make_int
from .function_builder import BranchTarget, FunctionBuilder, Operand

_MAP_ITERATOR = Array(UNSAFE_POINTER, layout.MAP_ITERATOR_MAX_SIZE // WORD)


def lower_loop_body(builder: FunctionBuilder, body: nodes.Block, label: str | None, done: Block) -> None:
    """Lower `body` with `done` as the target of break. End in the latch, which is the target of continue."""
    latch = Block("for.next")
    builder.branch_targets.append(BranchTarget(label, done, latch))
    statements.lower_statements(builder, body.stmts)
    builder.branch_targets.pop()
    builder.pos = body.pos
    builder.fall_through_to_block(latch)


def lower_for(builder: FunctionBuilder, stmt: nodes.For, label: str | None) -> None:
    statements.lower_statement(builder, stmt.init)
    # Each iteration has its own copy of the loop variables, which matters only if one can outlive it.
    # Those are declared anew in the loop header, from their values at the end of the previous iteration.
    carried = {
        var: builder.spill_value(builder.read_variable(var))
        for var in _find_per_iteration_variables(builder, stmt)
    }
    head, body, done = Block("for.head"), Block("for.body"), Block("for.done")
    builder.fall_through_to_block(head)
    if carried:
        repeated = builder.emit(Op.PHI, BOOL, [FALSE, TRUE])
        for var, slot in carried.items():
            builder.declare_variable(var, builder.emit_load(slot, builder.substitute_type(var.type)))
        with builder.emit_if(repeated, "for.post"):
            statements.lower_statement(builder, stmt.post)
    if stmt.cond:
        expressions.lower_condition(builder, stmt.cond, body, done)
    else:
        builder.emit_jump(body)
    builder.start_block(body)
    lower_loop_body(builder, stmt.body, label, done)
    for var, slot in carried.items():
        builder.emit_store(slot, builder.read_variable(var))
    if not carried:
        statements.lower_statement(builder, stmt.post)
    builder.emit_jump(head)
    builder.start_block(done)


def _find_per_iteration_variables(builder: FunctionBuilder, stmt: nodes.For) -> list[Var]:
    """Return the loop variables of `stmt` whose per-iteration copies a pointer or closure can observe."""
    if not isinstance(stmt.init, nodes.Assign):
        return []
    declared = [builder.info.defs.get(name) for name in stmt.init.targets if isinstance(name, nodes.Name)]
    fresh = [v for v in declared if isinstance(v, Var) and v not in builder.info.shared_loop_variables]
    return [var for var in fresh if var.addressed or (var.captured and var.reassigned)]


class _RangeLowering:
    """Lowers one range statement, with a method for each kind of operand."""

    def __init__(self, builder: FunctionBuilder, stmt: nodes.Range, label: str | None) -> None:
        self.builder, self.stmt, self.label = builder, stmt, label
        self.done = Block("range.done")
        second = nodes.strip_parentheses(stmt.targets[1]) if len(stmt.targets) == 2 else None
        is_blank = isinstance(second, nodes.Name) and second.name == "_"
        self.needs_element = second is not None and not is_blank

    def lower_iteration(self, *values: Operand) -> None:
        """Assign `values` to the iteration variables, and lower the loop body."""
        assignments.assign_operands(self.builder, self.stmt.targets, values)
        lower_loop_body(self.builder, self.stmt.body, self.label, self.done)

    def lower_integer_range(self, limit: Value, t: Type) -> None:
        with self.builder.emit_counted_loop(limit, self.done) as index:
            self.lower_iteration(Operand(index, t))

    def lower_element_range(self, length: Value, elem: Type, start: Callable[[], Value]) -> None:
        """Loop over `length` values of type `elem`. `start` emits the address of the first, in the loop."""
        builder = self.builder
        with builder.emit_counted_loop(length, self.done) as index:
            element = builder.emit_load(builder.emit_index(start(), elem, index), elem)
            self.lower_iteration(Operand(index, INT), Operand(element, elem))

    def lower_sequence_range(self, t: Array | Slice | Pointer) -> None:
        """Lower a range over a slice, an array or a pointer to an array."""
        builder, expr = self.builder, self.stmt.x
        if isinstance(t, Slice):
            start, length, _ = builder.emit_unpack(expressions.lower_expression(builder, expr))
            if self.needs_element:
                self.lower_element_range(length, t.elem, lambda: start)
            else:
                self.lower_integer_range(length, INT)
            return
        array = t.elem.underlying if isinstance(t, Pointer) else t
        assert isinstance(array, Array)
        if not self.needs_element:
            evaluated = len(builder.evaluated)
            order.lower_side_effects(builder, (expr,))
            if len(builder.evaluated) > evaluated:  # with no call in it, the operand is not evaluated at all
                lvalues.lower_lvalue(builder, expr)
            self.lower_integer_range(make_int(array.length), INT)
        elif isinstance(t, Pointer):
            pointer = expressions.lower_expression(builder, expr)
            self.lower_element_range(
                make_int(array.length), array.elem, lambda: builder.emit_nil_check(pointer)
            )
        else:
            copy = builder.spill_value(expressions.lower_expression(builder, expr))
            self.lower_element_range(make_int(array.length), array.elem, lambda: copy)

    def emit_loop(self, step: Callable[[], None]) -> None:
        """Emit a loop around the code of `step`, which must contain the branch to `self.done`."""
        head = Block("range.head")
        self.builder.fall_through_to_block(head)
        step()
        self.builder.emit_jump(head)
        self.builder.start_block(self.done)

    def lower_string_range(self, text: Value) -> None:
        builder = self.builder
        start, length = builder.emit_unpack(text)
        position = builder.spill_value(make_int(0))

        def emit_iteration() -> None:
            index = builder.emit_load(position, INT)
            builder.branch_unless(builder.emit_compare(Op.LT, index, length), self.done, "range.body")
            address = builder.emit_index(start, UINT8, index)
            byte = builder.emit_convert(builder.emit_load(address, UINT8), RUNE)
            builder.emit_store(position, builder.emit_binary(Op.ADD, index, make_int(1)))

            def decode_rune() -> Value:
                results = builder.call_runtime("decodeRune", Tuple([RUNE, INT]), text, index)
                rune, next_index = builder.emit_unpack(results)
                builder.emit_store(position, next_index)
                return rune

            is_multibyte = builder.emit_compare(Op.GE, byte, Const(RUNE, 0x80))
            rune = builder.emit_conditional(is_multibyte, decode_rune, byte)
            self.lower_iteration(Operand(index, INT), Operand(rune, RUNE))

        self.emit_loop(emit_iteration)

    def lower_map_range(self, m: Value, t: Map) -> None:
        builder = self.builder
        iterator = builder.emit_alloc(_MAP_ITERATOR)
        builder.call_runtime("mapIterStart", VOID, interfaces.make_type_ref(t), m, iterator)

        def load_iterator_word(offset: int) -> Value:
            address = builder.emit_index(iterator, UNSAFE_POINTER, make_int(offset // WORD))
            return builder.emit_load(address, UNSAFE_POINTER)

        def emit_iteration() -> None:
            key = load_iterator_word(layout.MAP_ITERATOR_KEY)
            builder.branch_unless(builder.emit_compare(Op.NE, key, NIL), self.done, "range.body")
            values = [Operand(builder.emit_load(key, t.key), t.key)]
            if self.needs_element:
                element = load_iterator_word(layout.MAP_ITERATOR_ELEM)
                values.append(Operand(builder.emit_load(element, t.elem), t.elem))
            self.lower_iteration(*values)
            builder.call_runtime("mapIterNext", VOID, iterator)

        self.emit_loop(emit_iteration)

    def lower_channel_range(self, channel: Value, t: Chan) -> None:
        def emit_iteration() -> None:
            element, ok = channels.emit_receive(self.builder, channel, t.elem)
            self.builder.branch_unless(ok, self.done, "range.body")
            self.lower_iteration(Operand(element, t.elem))

        self.emit_loop(emit_iteration)


def lower_range(builder: FunctionBuilder, stmt: nodes.Range, label: str | None) -> None:
    for target in stmt.targets:
        var = builder.info.defs.get(target) if isinstance(target, nodes.Name) else None
        if isinstance(var, Var) and var in builder.info.shared_loop_variables:
            builder.declare_variable(var)
    t = builder.get_type(stmt.x)
    underlying, loop = t.underlying, _RangeLowering(builder, stmt, label)
    if isinstance(underlying, Slice | Array | Pointer):
        loop.lower_sequence_range(underlying)
        return
    x = expressions.lower_expression(builder, stmt.x)
    builder.pos = stmt.pos
    if isinstance(underlying, Map):
        loop.lower_map_range(x, underlying)
    elif isinstance(underlying, Chan):
        loop.lower_channel_range(x, underlying)
    elif isinstance(underlying, Signature):
        range_functions.lower_range_over_function(builder, stmt, label, x, underlying)
    elif is_string(t):
        loop.lower_string_range(x)
    else:
        loop.lower_integer_range(x, t)
