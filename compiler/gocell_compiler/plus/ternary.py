"""The conditional operator c ? x : y, which evaluates only one of its arms."""

from ..check import statements
from ..check.assignability import check_assignable
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import parse_expression
from ..syntax.parser_state import Parser
from ..types.predicates import is_untyped
from ..types.relations import is_assignable
from ..types.universe import ANY
from .inference import find_common_type, get_expected_type
from .rewrites import register_statement_rewrite
from .writer import Writer


@record
class Ternary(nodes.DialectExpr):
    cond: nodes.Expr
    then: nodes.Expr
    otherwise: nodes.Expr


def parse_ternary(p: Parser, cond: nodes.Expr) -> nodes.Expr:
    """Ternary = Expression "?" Expression ":" Expression ."""
    p.enter_nesting()
    p.consume_token()
    then = parse_expression(p)
    p.expect_token(":")
    otherwise = parse_expression(p)
    p.depth -= 1
    return Ternary(cond.pos, otherwise.end, p.source, cond, then, otherwise)


def check_ternary(c: Checker, node: Ternary) -> Operand:
    expected = get_expected_type(c, node)
    statements.check_condition(c, node.cond, "? :")
    arms = [check_value_as(c, node.then, expected), check_value_as(c, node.otherwise, expected)]
    if any(arm.mode == "invalid" for arm in arms):
        return create_invalid_operand(node)
    t = find_common_type(arms)
    if expected and not is_assignable(ANY, expected) and (t is None or is_untyped(t)):
        t = expected if all(is_assignable(arm.type, expected) for arm in arms) else t
    if t is None:
        both = t"{arms[0]} and {arms[1]}"
        return c.reject_expression(node, t"the arms of ? : have no type in common: {both}")
    if not is_untyped(t):
        for arm in arms:
            check_assignable(c, arm, t, "? :")
    register_statement_rewrite(c, node, lambda w: write_ternary(w, node))
    return Operand("value", node, t)


def write_ternary(w: Writer, node: Ternary) -> list[str]:
    return [
        w.write_statement("if %s {", node.cond),
        w.write_return(node.then),
        "}",
        w.write_return(node.otherwise),
    ]
