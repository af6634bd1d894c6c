"""Channel operations and select statements, which call the runtime. Elements pass through stack temporaries.

c <- x          p = alloc T; store p, x; runtime.chansend(c, p)
x, ok = <-c     p = alloc T; ok = runtime.chanrecv(c, p); x = load p
select {...}    index, ok = runtime.selectgo(cases, isBlocking); then a chain of tests of index
"""

from ..abi.representation import VOID
from ..ssa.ir import Block, Const, Op, Value
from ..syntax import nodes
from ..types.model import Array, Chan, Field, Slice, Struct, Tuple, Type
from ..types.universe import BOOL, INT, UNSAFE_POINTER
from . import assignments, expressions, order, slices, statements
from .builder import make_int
from .function_builder import FunctionBuilder, Operand

# The layout of runtime.selectCase.
SELECT_CASE = Struct([Field("c", UNSAFE_POINTER), Field("elem", UNSAFE_POINTER), Field("send", BOOL)])


def get_element_type(t: Type) -> Type:
    assert isinstance(t.underlying, Chan)
    return t.underlying.elem


def lower_receive(builder: FunctionBuilder, expr: nodes.Unary) -> tuple[Value, Value]:
    """Lower `<-c`, and return the element and the comma-ok flag."""
    channel = expressions.lower_expression(builder, expr.x)
    builder.pos = expr.pos
    return emit_receive(builder, channel, get_element_type(builder.get_type(expr.x)))


def emit_receive(builder: FunctionBuilder, channel: Value, elem: Type) -> tuple[Value, Value]:
    """Receive an `elem` from `channel`, and return it and the comma-ok flag."""
    slot = builder.emit_alloc(elem)
    ok = builder.call_runtime("chanrecv", BOOL, channel, slot)
    return builder.emit_load(slot, elem), ok


def _lower_send_operands(builder: FunctionBuilder, stmt: nodes.Send) -> tuple[Value, Value]:
    """Return the channel of `stmt`, and the address of a copy of the element to send."""
    order.lower_side_effects(builder, (stmt.channel, stmt.value))
    channel = expressions.lower_value(builder, stmt.channel)
    elem = get_element_type(builder.get_type(stmt.channel))
    element = expressions.lower_value_as_type(builder, stmt.value, elem)
    builder.pos = stmt.pos
    return channel, builder.spill_value(element)


def lower_send(builder: FunctionBuilder, stmt: nodes.Send) -> None:
    builder.call_runtime("chansend", VOID, *_lower_send_operands(builder, stmt))


def _get_receive_expression(comm: nodes.Stmt) -> nodes.Unary:
    """Return the `<-c` in `comm`, the communication of a receive case."""
    assert isinstance(comm, nodes.Assign | nodes.ExprStmt)
    expr = nodes.strip_parentheses(comm.values[0] if isinstance(comm, nodes.Assign) else comm.x)
    assert isinstance(expr, nodes.Unary)
    return expr


def lower_select(builder: FunctionBuilder, stmt: nodes.Select, done: Block) -> None:
    """Lower `stmt`. Each case ends with a jump to `done`. The default case has the index -1."""
    comms = [case.comm for case in stmt.cases if case.comm]
    table = builder.emit_alloc(Array(SELECT_CASE, len(comms)))
    slots: dict[nodes.Stmt, tuple[int, Value]] = {}
    for i, comm in enumerate(comms):
        if isinstance(comm, nodes.Send):
            channel, slot = _lower_send_operands(builder, comm)
        else:
            source = _get_receive_expression(comm).x
            channel = expressions.lower_expression(builder, source)
            slot = builder.emit_alloc(get_element_type(builder.get_type(source)))
        entry = builder.emit_pack(SELECT_CASE, channel, slot, Const(BOOL, isinstance(comm, nodes.Send)))
        builder.emit_store(builder.emit_index(table, SELECT_CASE, make_int(i)), entry)
        slots[comm] = i, slot
    builder.pos = stmt.pos
    cases = slices.slice_whole_array(builder, Slice(SELECT_CASE), table, len(comms))
    is_blocking = Const(BOOL, len(comms) == len(stmt.cases))
    chosen, ok = builder.emit_unpack(builder.call_runtime("selectgo", Tuple([INT, BOOL]), cases, is_blocking))
    for case in stmt.cases:
        index, slot = slots[case.comm] if case.comm else (-1, table)
        next_test = Block("select.next")
        builder.branch_unless(builder.emit_compare(Op.EQ, chosen, make_int(index)), next_test, "select.case")
        if isinstance(case.comm, nodes.Assign):
            elem = get_element_type(builder.get_type(_get_receive_expression(case.comm).x))
            results = [Operand(builder.emit_load(slot, elem), elem), Operand(ok, BOOL)]
            assignments.assign_operands(builder, case.comm.targets, results)
        statements.lower_statements(builder, case.body)
        builder.emit_jump(done)
        builder.start_block(next_test)
    builder.emit_terminator(Op.UNREACHABLE, [])
