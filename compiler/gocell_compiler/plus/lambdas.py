"""Lambda expressions, n => n+1 and (a, b) => { ... }, whose signature is the expected type."""

from ..check import expressions, scopes, statements
from ..check.assignability import assign_default_type
from ..check.context import Checker, FunctionContext
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import OPERANDS, parse_bracketed_expression
from ..syntax.lists import iter_comma_list
from ..syntax.parser_state import Parser
from ..syntax.statements import parse_function_body
from ..syntax.tokens import NAME
from ..types.model import Signature, Var
from ..types.typesets import get_core_type
from .inference import get_expected_type
from .rewrites import get_rewrite_table, register_rewrite
from .writer import Writer


@record
class Lambda(nodes.DialectExpr):
    params: list[nodes.Name]
    values: list[nodes.Expr]  # where there is no block
    block: nodes.Block | None


def parse_lambda_or_operand(p: Parser) -> nodes.Expr:
    """Lambda = [ identifier | "(" [ IdentifierList ] ")" ] "=>" LambdaBody .
    LambdaBody = Block | Expression | "(" ExpressionList ")" .

    If no "=>" follows, parse Go's operand instead.
    """
    arrow = {"=>": 0, NAME: 1}.get(p.kind)
    if p.peek_token(_find_offset_after_parameters(p) if arrow is None else arrow) != "=>":
        return OPERANDS[p.kind](p)
    pos = p.pos
    params = [p.parse_name()] if p.kind == NAME else []
    if p.accept_token("("):
        params = [p.parse_name() for _ in iter_comma_list(p, "parameter list", ")")]
    p.expect_token("=>")
    block = parse_function_body(p) if p.kind == "{" else None
    values = [] if block else _parse_result_expressions(p)
    return Lambda(pos, p.end, p.source, params, values, block)


def _find_offset_after_parameters(p: Parser) -> int:
    """Return the offset of the token after the parenthesized identifier list here, or 0 if it is not one."""
    offset = 1
    while p.peek_token(offset) in (NAME, ","):
        offset += 1
    return offset + 1 if p.peek_token(offset) == ")" else 0


def _parse_result_expressions(p: Parser) -> list[nodes.Expr]:
    """LambdaBody = ... | Expression | "(" ExpressionList ")" ."""
    offset = 1
    while p.kind == "(" and (kind := p.peek_token(offset)) not in (",", ")", "EOF"):
        offset = p.find_offset_after_brackets(offset) if kind in "([{" else offset + 1
    if p.kind != "(" or p.peek_token(offset) != ",":
        return [parse_bracketed_expression(p)]
    p.consume_token()
    return [parse_bracketed_expression(p) for _ in iter_comma_list(p, "result list", ")")]


def check_lambda(c: Checker, node: Lambda) -> Operand:
    """Check `node` against its expected function type. Only a lambda without parameters needs none."""
    table = get_rewrite_table(c)
    table.lambdas.add(node)
    expected = get_expected_type(c, node)
    expected_signature = expected and get_core_type(expected)
    is_open = node in table.inferred_results
    if not isinstance(expected_signature, Signature):
        if node.params:
            if expected or not c.state.errors:
                cause = t"{expected} is not a function type" if expected else "nothing gives them"
                c.report_error(node, t"cannot infer the parameter types of {node}: {cause}")
            return create_invalid_operand(node)
        expected_signature, is_open = Signature([], []), True
    if len(node.params) != len(expected_signature.params):
        return c.reject_expression(
            node,
            t"cannot use {node} as {expected_signature}: wrong number of parameters",
        )
    params = [
        scopes.create_variable(c, name, p.type)
        for name, p in zip(node.params, expected_signature.params, strict=True)
    ]
    signature = Signature(
        params,
        [] if is_open else [Var("", r.type) for r in expected_signature.results],
        expected_signature.variadic,
    )
    function = FunctionContext(signature, literal_pos=node.pos)
    if is_open:
        table.inferred_results.add(function)
    body = node.block or _wrap_in_block(node, returns=is_open or bool(expected_signature.results))
    outer = c.open_scope()
    for param in params:
        scopes.declare_object(c, param)
    errors = len(c.state.errors)
    statements.check_function_body(c, function, body)
    c.scope = outer
    register_rewrite(
        c,
        node,
        lambda w: w.write_function(
            [r.type for r in signature.results], lambda: _write_lambda(w, node, signature, body)
        ),
    )
    return (
        create_invalid_operand(node)
        if is_open and len(c.state.errors) > errors
        else Operand("value", node, signature)
    )


def _wrap_in_block(node: Lambda, returns: bool) -> nodes.Block:
    """Return a function body for the expression-bodied `node`: a return statement if `returns` is set."""
    pos, end = node.values[0].pos, node.values[-1].end
    if returns or len(node.values) > 1:
        return nodes.Block(pos, end, [nodes.Return(pos, end, node.values)])
    return nodes.Block(pos, end, [nodes.ExprStmt(pos, end, node.values[0])])


def check_return(c: Checker, stmt: nodes.Return) -> None:
    """Check `stmt`. In a lambda whose result types are unknown, the first return statement defines them."""
    function, open_results = statements.get_current_function(c), get_rewrite_table(c).inferred_results
    if function not in open_results:
        statements.check_return(c, stmt)
        return
    open_results.remove(function)
    for expr in stmt.values:
        x = expressions.check_expression(c, expr)
        for result in [] if x.mode == "no value" else expressions.expand_values(c, x):
            assign_default_type(c, result, "return statement")
            function.signature.results.append(Var("", result.type))


def _write_lambda(w: Writer, node: Lambda, signature: Signature, body: nodes.Block) -> str:
    head = f"func{w.namer.format_signature(signature, [name.name for name in node.params])}"
    if node.block:
        return f"{head} {w.write_node(node.block)}"
    only = body.stmts[0] if isinstance(body.stmts[0], nodes.ExprStmt) else node.values[0]
    text = w.write_return(*node.values) if signature.results else w.write_statement("%s", only)
    return f"{head} {{\n{text}\n}}" if "\n" in text else f"{head} {{ {text} }}"
