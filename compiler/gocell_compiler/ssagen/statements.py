"""Statements: dispatch on the node, and the lowering of if, return and the branch statements.

    if c { A } else { B }       branch c -> if.then, if.else
                                if.then: A; jump -> if.done
                                if.else: B; jump -> if.done

break, continue, goto and fallthrough are jumps, unless they leave the body of a range-over-func loop.
"""

from collections.abc import Iterable
from functools import partial

from ..ssa.ir import Block
from ..syntax import nodes
from . import assignments, channels, conversions, defers, expressions, loops, range_functions, switches
from .function_builder import BranchTarget, FunctionBuilder


def lower_statements(builder: FunctionBuilder, stmts: Iterable[nodes.Stmt]) -> None:
    for stmt in stmts:
        lower_statement(builder, stmt)


def lower_statement(builder: FunctionBuilder, stmt: nodes.Stmt | None, label: str | None = None) -> None:
    """Lower `stmt`, if any. `label` is the label that precedes it."""
    if stmt is None:
        return
    builder.pos = stmt.pos
    match stmt:
        case nodes.Assign():
            assignments.lower_assignment(builder, stmt)
        case nodes.If():
            _lower_if(builder, stmt)
        case nodes.Return():
            _lower_return(builder, stmt)
        case nodes.ExprStmt():
            expressions.lower_expression(builder, stmt.x)
        case nodes.Block():
            lower_statements(builder, stmt.stmts)
        case nodes.IncDec():
            assignments.lower_inc_dec(builder, stmt)
        case nodes.DeclStmt():
            assignments.lower_declaration(builder, stmt)
        case nodes.Branch():
            lower_branch(stmt, builder)
        case nodes.For():
            loops.lower_for(builder, stmt, label)
        case nodes.Range():
            loops.lower_range(builder, stmt, label)
        case nodes.Switch() | nodes.TypeSwitch() | nodes.Select():
            _lower_switch_or_select(builder, stmt, label)
        case nodes.Labeled():
            builder.fall_through_to_block(_get_label_block(builder, stmt.label.name))
            lower_statement(builder, stmt.stmt, stmt.label.name)
        case nodes.Defer():
            defers.lower_defer(builder, stmt)
        case nodes.Go():
            defers.lower_go(builder, stmt)
        case nodes.Send():
            channels.lower_send(builder, stmt)


def _lower_if(builder: FunctionBuilder, stmt: nodes.If) -> None:
    lower_statement(builder, stmt.init)
    then, done = Block("if.then"), Block("if.done")
    otherwise = Block("if.else") if stmt.otherwise else done
    expressions.lower_condition(builder, stmt.cond, then, otherwise)
    builder.start_block(then)
    lower_statements(builder, stmt.then.stmts)
    if stmt.otherwise:
        builder.emit_jump(done)
        builder.start_block(otherwise)
        lower_statement(builder, stmt.otherwise)
    builder.fall_through_to_block(done)


def _lower_switch_or_select(
    builder: FunctionBuilder, stmt: nodes.Switch | nodes.TypeSwitch | nodes.Select, label: str | None
) -> None:
    done = Block("select.done" if isinstance(stmt, nodes.Select) else "switch.done")
    builder.branch_targets.append(BranchTarget(label, done, None))
    match stmt:
        case nodes.Switch():
            switches.lower_expression_switch(builder, stmt, done)
        case nodes.TypeSwitch():
            switches.lower_type_switch(builder, stmt, done)
        case nodes.Select():
            channels.lower_select(builder, stmt, done)
    builder.branch_targets.pop()
    builder.start_block(done)


def _get_label_block(builder: FunctionBuilder, name: str) -> Block:
    """Return the block that starts at the label `name`, creating it on first use."""
    if name == "_":
        return Block(name)
    return builder.labels.setdefault(name, Block(name))


def lower_branch(stmt: nodes.Branch, builder: FunctionBuilder) -> None:
    """Lower a break, continue, goto or fallthrough statement."""
    if destination := _find_branch_destination(builder, stmt):
        builder.emit_jump(destination)
    else:
        range_functions.exit_loop(builder, partial(lower_branch, stmt))


def _find_branch_destination(builder: FunctionBuilder, stmt: nodes.Branch) -> Block | None:
    """Return the block that `stmt` jumps to, or None if it is outside the current range-over-func body."""
    label = stmt.label.name if stmt.label else None
    if stmt.keyword == "fallthrough":
        return builder.fallthrough_block
    if stmt.keyword == "goto":
        assert label
        return _get_label_block(builder, label) if range_functions.is_local_label(builder, label) else None
    for target in reversed(builder.branch_targets):
        destination = target.break_block if stmt.keyword == "break" else target.continue_block
        if destination and label in (None, target.label):
            return destination
    return None


def _lower_return(builder: FunctionBuilder, stmt: nodes.Return) -> None:
    activation = builder.activation
    if stmt.values:
        pairs = zip(expressions.lower_operands(builder, stmt.values), activation.results, strict=True)
        values = [
            conversions.convert_implicitly(builder, x, builder.substitute_type(result.type))
            for x, result in pairs
        ]
        builder.pos = stmt.pos
        if not activation.results_declared:
            builder.emit_return(*values)
            return
        for result, x in zip(activation.results, values, strict=True):
            builder.write_variable(result, x)
    emit_function_exit(builder)


def emit_function_exit(builder: FunctionBuilder) -> None:
    """Run the deferred calls, and return from the Go function with its current result variables."""
    activation = builder.activation
    if builder.range_func_body:
        range_functions.exit_loop(builder, emit_function_exit)
        return
    defers.emit_deferred_calls(builder)
    results = [] if builder is activation.protected_body else activation.results
    builder.emit_return(*map(builder.read_variable, results))
