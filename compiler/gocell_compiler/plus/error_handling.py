"""Error-handling operators: f()! panics with the error, f()? returns it, and f()?:x yields x instead."""

from ..check import expressions
from ..check.assignability import check_assignable
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import parse_unary_expression
from ..syntax.parser_state import Parser
from ..types.model import Tuple, Type
from ..types.universe import ERROR
from .rewrites import get_rewrite_table, register_rewrite, register_statement_rewrite
from .scanner import MUST
from .writer import Writer


@record
class Must(nodes.DialectExpr):
    call: nodes.Expr


@record
class Try(nodes.DialectExpr):
    call: nodes.Expr


@record
class OrElse(nodes.DialectExpr):
    call: nodes.Expr
    default: nodes.Expr


def parse_must_or_try(p: Parser, call: nodes.Expr) -> nodes.Expr:
    """PrimaryExpr = ... | PrimaryExpr ( "!" | "?" ) .

    No space may precede the operator.
    """
    node = Must if p.kind == MUST else Try
    return node(call.pos, p.consume_token() + 1, p.source, call)


def parse_or_else(p: Parser, call: nodes.Expr) -> nodes.Expr:
    """PrimaryExpr = ... | PrimaryExpr "?:" UnaryExpr ."""
    p.enter_nesting()
    p.consume_token()
    default = parse_unary_expression(p)
    p.depth -= 1
    return OrElse(call.pos, default.end, p.source, call, default)


def _check_fallible_call(c: Checker, node: Must | Try | OrElse, operator: str) -> list[Type] | None:
    """Check `node.call`, and return its result types before the final error, or None if it is invalid."""
    x = expressions.check_expression(c, node.call)
    types = x.type.types if isinstance(x.type, Tuple) else [x.type]
    if x.mode != "type" and types[-1:] == [ERROR]:
        get_rewrite_table(c).statement_expressions.add(node)
        return types[:-1]
    if x.mode != "invalid":
        c.report_error(node, t"cannot use {operator} on {x}: its last result is not an error")
    return None


def _make_result_operand(node: nodes.Expr, types: list[Type]) -> Operand:
    """Return the operand for `node`, which yields zero, one or several values of `types`."""
    return Operand("value" if types else "no value", node, types[0] if len(types) == 1 else Tuple(types))


def check_must(c: Checker, node: Must) -> Operand:
    types = _check_fallible_call(c, node, "!")
    if types is None:
        return create_invalid_operand(node)

    def write_body(w: Writer) -> list[str]:
        error = w.namer.generate_variable_name("err")
        values = [w.namer.generate_variable_name("result", unique=len(types) > 1) for _ in types]
        call = w.write_statement("%s := %s", ", ".join([*values, error]), node.call)
        lines = [call, f"if {error} != nil {{", f"panic({error})", "}", w.write_return(*values)]
        return lines[:-1] if lines[-1] == "return" else lines

    register_statement_rewrite(c, node, write_body)
    return _make_result_operand(node, types)


def check_try(c: Checker, node: Try) -> Operand:
    types = _check_fallible_call(c, node, "?")
    if types is None:
        return create_invalid_operand(node)
    if not c.function or [result.type for result in c.function.signature.results[-1:]] != [ERROR]:
        c.report_error(
            node.end - 1, "cannot use ? outside a function whose last result is an error (use ! or ?:)"
        )
    get_rewrite_table(c).early_returns.add(node)
    register_rewrite(c, node, lambda w: w.hoist_error_check(w.write_node(node.call), len(types)))
    return _make_result_operand(node, types)


def check_or_else(c: Checker, node: OrElse) -> Operand:
    types = _check_fallible_call(c, node, "?:")
    if types is None or len(types) != 1:
        expressions.mark_used(c, [node.default])
        if types is not None:
            c.report_error(node, t"cannot use ?: on {node.call}: it must yield one value and an error")
        return create_invalid_operand(node)
    check_assignable(c, check_value_as(c, node.default, types[0]), types[0], "default of ?:")

    def write_body(w: Writer) -> list[str]:
        value, error = w.namer.generate_variable_name("result"), w.namer.generate_variable_name("err")
        test = w.write_statement(f"if {value}, {error} := %s; {error} == nil {{", node.call)
        return [test, w.write_return(value), "}", w.write_return(node.default)]

    register_statement_rewrite(c, node, write_body)
    return _make_result_operand(node, types)


def preserve_short_circuit(c: Checker, node: nodes.Binary) -> None:
    """Rewrite the && or || `node` as an if statement when its right operand contains an f()?.

    Otherwise that call would be hoisted before the statement, and evaluated unconditionally.
    """

    def write_body(w: Writer) -> list[str]:
        test, decided = ("if %s {", "true") if node.op == "||" else ("if !(%s) {", "false")
        return [w.write_statement(test, node.x), w.write_return(decided), "}", w.write_return(node.y)]

    if get_rewrite_table(c).has_early_return(node.y):
        register_statement_rewrite(c, node, write_body)
