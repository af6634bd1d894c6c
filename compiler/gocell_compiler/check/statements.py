"""Function bodies and the simpler statements. See also assignments.py, switches.py and loops.py."""

from ..syntax import nodes
from ..types.model import Builtin, Signature, Var
from ..types.predicates import holds_for_all_types, is_boolean, is_numeric
from ..types.universe import INVALID
from . import arity, assignments, channels, expressions, lvalues, untyped
from .assignability import check_assignable
from .context import Checker, FunctionContext
from .operands import Operand
from .termination import ends_in_terminator


def check_function_body(c: Checker, function: FunctionContext, body: nodes.Block) -> None:
    """Check `body` in the current scope, which holds the parameters. Spec: "Function declarations"."""
    outer, c.function = c.function, function
    check_statement_list(c, body.stmts)
    if function.signature.results and not ends_in_terminator(body.stmts, c.info):
        c.report_error(body.end - 1, "missing return")
    report_unused(c, function)
    c.function = outer


def report_unused(c: Checker, function: FunctionContext) -> None:
    """Report the variables that `function` declares but never reads. Spec: "Variable declarations"."""
    used = c.state.used
    for variable in function.variables:
        if variable not in used:
            c.report_error(variable.pos, t"declared and not used: {variable.name}")


def get_current_function(c: Checker) -> FunctionContext:
    assert c.function, "statements stand only in functions"
    return c.function


def check_statement(c: Checker, stmt: nodes.Stmt | None) -> None:
    if stmt:
        c.state.dialect.statements[type(stmt)](c, stmt)


def check_statement_list(c: Checker, stmts: list[nodes.Stmt]) -> None:
    rules = c.state.dialect.statements
    for stmt in stmts:
        rules[type(stmt)](c, stmt)


def check_block(c: Checker, stmt: nodes.Block) -> None:
    """Spec: "Blocks"."""
    outer = c.open_scope()
    check_statement_list(c, stmt.stmts)
    c.scope = outer


def check_empty_statement(c: Checker, stmt: nodes.Empty) -> None:
    pass


def check_labeled_statement(c: Checker, stmt: nodes.Labeled) -> None:
    """Check the statement after the label. The label itself is checked in `syntax.labels`."""
    check_statement(c, stmt.stmt)


def check_expression_statement(c: Checker, stmt: nodes.ExprStmt) -> None:
    """Spec: "Expression statements"."""
    check_discarded_operand(c, expressions.check_expression(c, stmt.x))


def check_result_list(c: Checker, stmt: nodes.Results) -> None:
    """Reject a bare list of values, which only the end of a cell allows."""
    expressions.mark_used(c, stmt.values)
    c.report_error(stmt, "a list of values can stand alone only at the end of a cell")


def check_discarded_operand(c: Checker, x: Operand) -> None:
    """Require that `x` may stand as a statement. Spec: "Expression statements"."""
    if x.mode == "no value" or x.mode == "invalid":
        return
    if x.mode == "built-in":
        c.report_error(x.expr, t"{x} must be called")
    elif x.mode == "type":
        c.report_error(x.expr, t"{x} is not an expression")
    elif not _is_valid_statement(c, nodes.strip_parentheses(x.expr)):
        c.report_error(x.expr, t"{x} is not used")


def _is_valid_statement(c: Checker, expr: nodes.Expr) -> bool:
    """Return whether `expr` is a receive, or a call other than a conversion or a pure built-in."""
    if isinstance(expr, nodes.Call):
        callee = expressions.get_denoted_object(c, expr.func)
        if isinstance(callee, Builtin):
            return c.state.dialect.builtins[callee.name].is_statement
        return expr not in c.info.conversions
    return isinstance(expr, nodes.Unary) and expr.op == "<-"


def check_go_or_defer(c: Checker, stmt: nodes.Go | nodes.Defer) -> None:
    """Spec: "Go statements", "Defer statements"."""
    keyword = "go" if isinstance(stmt, nodes.Go) else "defer"
    call = nodes.strip_parentheses(stmt.call)
    if call is not stmt.call:
        c.report_error(stmt.call, t"expression in {keyword} must not be parenthesized")
    x = expressions.check_expression(c, call)
    if not isinstance(call, nodes.Call):
        c.report_error(call, t"expression in {keyword} must be function call")
    elif x.mode != "invalid" and not _is_valid_statement(c, call):
        problem = (
            "requires function call, not conversion" if call in c.info.conversions else "discards result of"
        )
        c.report_error(call, t"{keyword} {problem} {x}")


def check_send(c: Checker, stmt: nodes.Send) -> None:
    """Spec: "Send statements"."""
    channel = expressions.check_value(c, stmt.channel)
    elem = None if channel.mode == "invalid" else channels.check_channel_operand(c, channel, "send")
    x = expressions.check_value_as(c, stmt.value, elem)
    if elem:
        check_assignable(c, x, elem, "send")


def check_inc_dec(c: Checker, stmt: nodes.IncDec) -> None:
    apply_inc_dec(c, stmt, expressions.check_value(c, stmt.x))


def apply_inc_dec(c: Checker, stmt: nodes.IncDec, x: Operand) -> None:
    """Check `x++` or `x--`, given the checked operand `x`. Spec: "IncDec statements"."""
    if x.mode == "invalid":
        return
    if holds_for_all_types(x.type, is_numeric):
        lvalues.require_lvalue(c, x)
    else:
        c.report_error(stmt, t"invalid operation: {stmt.x}{stmt.op} (non-numeric type {x.type})")


def check_return(c: Checker, stmt: nodes.Return) -> None:
    """Spec: "Return statements"."""
    signature = get_current_function(c).signature
    if not stmt.values:
        _check_bare_return(c, stmt, signature)
    elif signature.results:
        assignments.check_return_values(c, stmt, signature.results)
    else:
        operands = [expressions.check_expression(c, value) for value in stmt.values]
        arity.report_result_count(c, stmt, operands, [])


def _check_bare_return(c: Checker, stmt: nodes.Return, signature: Signature) -> None:
    """Require that the results are named and not shadowed. Spec: "Return statements"."""
    if signature.results and not signature.results[0].name:
        assignments.check_return_values(c, stmt, signature.results)
        return
    for result in signature.results:
        inner = c.scope.lookup_name(result.name)
        if inner and inner is not result:
            kind = t"var {inner.name} {inner.type}" if isinstance(inner, Var) else inner.name
            note = (
                t"\n\t{c.format_position(inner.pos)}: inner declaration of {kind}"
                if inner.type is not INVALID
                else ""
            )
            c.report_error(stmt, t"result parameter {result.name} not in scope at return{note}")


def check_branch(c: Checker, stmt: nodes.Branch) -> None:
    """Spec: "Break statements", "Continue statements", "Fallthrough statements"."""
    function = get_current_function(c)
    if stmt.label:
        return  # the parser has checked it
    if stmt.keyword == "break" and not function.breakable_depth:
        c.report_error(stmt, "break is not in a loop, switch, or select")
    elif stmt.keyword == "continue" and not function.loop_depth:
        c.report_error(stmt, "continue is not in a loop")
    elif stmt.keyword == "fallthrough" and stmt not in function.final_fallthroughs:
        c.report_error(stmt, "fallthrough statement out of place")


def check_condition(c: Checker, expr: nodes.Expr, keyword: str) -> None:
    """Require that `expr`, the condition of a `keyword` statement, is boolean."""
    x = expressions.check_value(c, expr)
    if x.mode == "invalid":
        return
    if holds_for_all_types(x.type, is_boolean):
        untyped.use_default_type(c, x)
    else:
        c.report_error(expr, t"non-boolean condition in {keyword} statement")


def check_if_statement(c: Checker, stmt: nodes.If) -> None:
    """Spec: "If statements"."""
    outer = c.scope
    if stmt.init:
        c.open_scope()
        check_statement(c, stmt.init)
    check_condition(c, stmt.cond, "if")
    check_block(c, stmt.then)
    check_statement(c, stmt.otherwise)
    c.scope = outer
