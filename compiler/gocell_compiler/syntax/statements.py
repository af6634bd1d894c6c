"""Parsing of statements. Those with a header (if, for, switch, select) are in `control_flow`."""

from collections.abc import Callable
from typing import Any

from . import declarations, expressions
from .lists import define_list, parse_line_list
from .nodes import (
    Assign,
    Block,
    Branch,
    DeclStmt,
    Defer,
    Empty,
    Expr,
    ExprStmt,
    Go,
    IncDec,
    Labeled,
    Name,
    Results,
    Return,
    Send,
    Stmt,
)
from .parser_state import Parser
from .tokens import COMPOUND_ASSIGNMENTS, EOF, NAME

AFTER_STATEMENT = " at end of statement"
_BLOCK_STATEMENTS = define_list("}", separator_error=AFTER_STATEMENT, allows_empty_items=True)


def parse_function_body(p: Parser) -> Block:
    """FunctionBody = Block ."""
    in_header, p.in_header = p.in_header, False
    body = parse_block(p)
    p.in_header = in_header
    if p.last_label_pos > body.pos:
        p.labeled_bodies[body.pos] = body
    return body


def parse_block(p: Parser) -> Block:
    """Block = "{" { Statement ";" } "}" .

    The current token must be the "{".
    """
    pos = p.consume_token()
    p.enter_nesting()
    stmts = parse_line_list(p, _BLOCK_STATEMENTS, parse_statement)
    p.depth -= 1
    p.expect_token("}")
    return Block(pos, p.end, stmts)


def parse_statement(p: Parser, expected: str = "}") -> Stmt:
    """Statement = Declaration | LabeledStmt | SimpleStmt | Block | IfStmt | ForStmt | ReturnStmt | ... .

    If the current token starts no statement, the error says that `expected` was expected.
    """
    parse = p.grammar.statements.get(p.kind)
    if parse is not None:
        return parse(p)
    if p.kind == NAME and p.kinds[p.index + 1] == ":":
        return parse_labeled_statement(p)
    if p.kind not in p.grammar.operands:
        p.raise_unexpected(f", expected {expected}")
    return finish_simple_statement(p, expressions.parse_expression_list(p))


def parse_labeled_statement(p: Parser) -> Stmt:
    """LabeledStmt = Label ":" Statement ."""
    label = _parse_label(p)
    following = p.peek_token()
    is_empty = following in (";", "}")
    if not (is_empty or following in p.grammar.statements or following in p.grammar.operands):
        p.raise_syntax_error(label.end, "missing statement after label")
    p.consume_token()
    p.enter_nesting()
    stmt = Empty(p.pos, p.pos) if is_empty else parse_statement(p)
    p.depth -= 1
    return Labeled(label.pos, p.end, label, stmt)


def _parse_label(p: Parser) -> Name:
    """Label = identifier ."""
    p.last_label_pos = p.pos
    return p.parse_name()


def parse_simple_statement(p: Parser) -> Stmt:
    """SimpleStmt = ExpressionStmt | SendStmt | IncDecStmt | Assignment | ShortVarDecl ."""
    return finish_simple_statement(p, expressions.parse_expression_list(p))


def finish_simple_statement(p: Parser, operands: list[Expr]) -> Stmt:
    """SimpleStmt = ExpressionList ( "=" | ":=" ) ExpressionList
    | Expression [ assign_op Expression | "<-" Expression | "++" | "--" ] .

    This is the left-factored form. `operands` are the leading expressions, which are already parsed.
    """
    op: Any = p.kind
    first = operands[0]
    if op == "=" or op == ":=":
        op_pos = p.consume_token()
        values = expressions.parse_expression_list(p)
        return Assign(first.pos, values[-1].end, op, op_pos, operands, values)
    if len(operands) > 1:
        return _make_cell_results(p, operands)
    if op in COMPOUND_ASSIGNMENTS or op == "<-":
        op_pos = p.consume_token()
        value = expressions.parse_expression(p)
        if op == "<-":
            return Send(first.pos, value.end, first, value)
        return Assign(first.pos, value.end, op, op_pos, operands, [value])
    if op == "++" or op == "--":
        return IncDec(first.pos, p.consume_token() + len(op), op, first)
    return ExprStmt(first.pos, first.end, first)


def _make_cell_results(p: Parser, values: list[Expr]) -> Results:
    """Return the list `values` as a statement. Raise ParseError unless it is the last line of a cell."""
    if p.depth or p.in_header or not set(p.kinds[p.index :]) <= {";", EOF}:
        p.raise_unexpected(", expected := or = or comma")
    return Results(values[0].pos, p.end, values)


def _parse_declaration_statement(p: Parser) -> Stmt:
    """Declaration = ConstDecl | TypeDecl | VarDecl ."""
    pos = p.pos
    decls = declarations.parse_declaration_group(p)
    return DeclStmt(pos, p.end, decls)


def parse_go_or_defer(p: Parser, parse_call: Callable[[Parser], Expr] | None = None) -> Stmt:
    """GoStmt = "go" Expression .
    DeferStmt = "defer" Expression .

    A dialect passes `parse_call` to parse the expression.
    """
    node = Go if p.kind == "go" else Defer
    pos = p.consume_token()
    call = (parse_call or expressions.parse_unary_expression)(p)
    return node(pos, call.end, call)


def _parse_return_statement(p: Parser) -> Stmt:
    """ReturnStmt = "return" [ ExpressionList ] ."""
    pos = p.consume_token()
    values = [] if p.kind in (";", "}") else expressions.parse_expression_list(p)
    return Return(pos, p.end, values)


def _parse_branch_statement(p: Parser) -> Stmt:
    """BranchStmt = ( "break" | "continue" ) [ Label ] | "goto" Label | "fallthrough" ."""
    keyword: Any = p.kind
    pos = p.consume_token()
    has_label = keyword == "goto" or (keyword != "fallthrough" and p.kind == NAME)
    label = _parse_label(p) if has_label else None
    return Branch(pos, p.end, keyword, label)


STATEMENTS: dict[str, Callable[[Parser], Stmt]] = {
    "{": parse_block,
    "return": _parse_return_statement,
    **dict.fromkeys(("const", "type", "var"), _parse_declaration_statement),
    **dict.fromkeys(("go", "defer"), parse_go_or_defer),
    **dict.fromkeys(("break", "continue", "goto", "fallthrough"), _parse_branch_statement),
}
