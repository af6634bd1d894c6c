"""Expression switches and type switches, as chains of tests in source order.

    switch x {              branch (eq x, 1) -> A, next
    case 1, 2: A            next: branch (eq x, 2) -> A, B
    default: B
    }

LLVM turns a chain on integers into a decision tree or a jump table.
"""

from ..ssa.ir import Block, Op
from ..syntax import nodes
from ..types.model import Nil
from ..types.predicates import is_interface
from ..types.universe import BOOL
from . import equality, expressions, interfaces, statements
from .builder import NIL, TRUE
from .function_builder import FunctionBuilder, Operand


def _find_default_block(stmt: nodes.Switch | nodes.TypeSwitch, bodies: list[Block], done: Block) -> Block:
    """Return the block in `bodies` of the default clause, or `done` if `stmt` has none."""
    return next((body for case, body in zip(stmt.cases, bodies, strict=True) if not case.values), done)


def _lower_full_operand(builder: FunctionBuilder, expr: nodes.Expr) -> Operand:
    """Lower the complete expression `expr`, and return it with its source type."""
    return Operand(expressions.lower_expression(builder, expr), builder.get_type(expr))


def lower_expression_switch(builder: FunctionBuilder, stmt: nodes.Switch, done: Block) -> None:
    statements.lower_statement(builder, stmt.init)
    tag = _lower_full_operand(builder, stmt.tag) if stmt.tag else None
    bodies = [Block("case" if case.values else "default") for case in stmt.cases]
    for case, body in zip(stmt.cases, bodies, strict=True):
        for expr in case.values:
            next_test = Block("switch.next")
            builder.pos = expr.pos
            if tag or is_interface(builder.get_type(expr)):
                subject = tag or Operand(TRUE, BOOL)
                matches = equality.compare_operands(builder, subject, _lower_full_operand(builder, expr))
                builder.emit_branch(matches, body, next_test)
            else:
                expressions.lower_condition(builder, expr, body, next_test)
            builder.start_block(next_test)
    builder.emit_jump(_find_default_block(stmt, bodies, done))
    outer_fallthrough = builder.fallthrough_block
    for case, body, next_body in zip(stmt.cases, bodies, [*bodies[1:], done], strict=False):
        builder.start_block(body)
        builder.fallthrough_block = next_body
        statements.lower_statements(builder, case.body)
        builder.emit_jump(done)
    builder.fallthrough_block = outer_fallthrough


def lower_type_switch(builder: FunctionBuilder, stmt: nodes.TypeSwitch, done: Block) -> None:
    statements.lower_statement(builder, stmt.init)
    x = _lower_full_operand(builder, stmt.x)
    dynamic = interfaces.load_dynamic_type(builder, x)
    bodies = [Block("case" if case.values else "default") for case in stmt.cases]
    narrowed: dict[nodes.Case, interfaces.TypeTest] = {}  # where the variable has the case's type
    for case, body in zip(stmt.cases, bodies, strict=True):
        for expr in case.values:
            next_test = Block("switch.next")
            name = nodes.strip_parentheses(expr)
            if isinstance(name, nodes.Name) and isinstance(builder.info.uses[name], Nil):
                builder.emit_branch(builder.emit_compare(Op.EQ, dynamic, NIL), body, next_test)
            else:
                test = interfaces.TypeTest(builder, x, dynamic, builder.get_type(expr))
                builder.emit_branch(test.matches, body, next_test)
                if len(case.values) == 1:
                    narrowed[case] = test
            builder.start_block(next_test)
    builder.emit_jump(_find_default_block(stmt, bodies, done))
    for case, body in zip(stmt.cases, bodies, strict=True):
        builder.start_block(body)
        if var := builder.info.case_vars.get(case):
            builder.declare_variable(var, narrowed[case].extract_value() if case in narrowed else x.value)
        statements.lower_statements(builder, case.body)
        builder.emit_jump(done)
