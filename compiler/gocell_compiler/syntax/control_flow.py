"""Parsing of if, for, switch and select statements.

A header is first read as a list of optional simple statements that semicolons separate. Each statement then
matches that list against the shapes that its production allows, and the other shapes are its errors.
"""

from collections.abc import Callable
from itertools import pairwise

from ..support.limits import MAX_ELSE_IFS
from .expressions import parse_expression, parse_expression_list
from .lists import define_list, parse_line_list
from .nodes import (
    Assign,
    BadExpr,
    Block,
    Case,
    CommCase,
    Expr,
    ExprStmt,
    For,
    If,
    Name,
    Range,
    Select,
    Send,
    Stmt,
    Switch,
    TypeAssert,
    TypeSwitch,
)
from .parser_state import ParseError, Parser
from .printer import describe_simple_statement
from .statements import (
    AFTER_STATEMENT,
    finish_simple_statement,
    parse_block,
    parse_simple_statement,
    parse_statement,
)

_CLAUSES = define_list("}", separator_error=None)
_CLAUSE_STATEMENTS = define_list(
    "case", "default", "}", separator_error=AFTER_STATEMENT, allows_empty_items=True
)
_CLAUSE_FOLLOWERS = "case or default or }"
_MISSING_CONDITION = "missing condition in if statement"


# Headers


def _enter_header(p: Parser) -> int:
    """Consume the keyword before a header, set `p.in_header`, and return the keyword's position."""
    keyword = p.kind
    pos = p.consume_token()
    if p.kind == "var":
        p.raise_syntax_error(p.starts[p.index + 1], f"var declaration not allowed in {keyword} initializer")
    p.in_header = True
    return pos


def _finish_header(p: Parser, first: Stmt | None, max_length: int) -> list[Stmt | None]:
    """Header = [ SimpleStmt ] { ";" [ SimpleStmt ] } .

    Return up to `max_length` parts, with None for an empty one. The part `first` is already parsed.
    """
    parts = [first]
    if p.kind == "{":
        return parts
    if p.kind != ";":
        p.raise_unexpected(", expected {")
    while len(parts) < max_length and p.accept_token(";"):
        is_empty = p.kind == "{" or (p.kind == ";" and len(parts) + 1 < max_length)
        try:
            parts.append(None if is_empty else parse_simple_statement(p))
        except ParseError:
            if len(parts) == 2 and parts[1]:
                _require_expression(p, parts[1])  # a loop condition, whose error may be on an earlier line
            raise
    return parts


def _require_expression(p: Parser, part: Stmt) -> Expr:
    """Return the expression that the header's `part` consists of, or else report it at its operator."""
    match part:
        case ExprStmt():
            return part.x
        case Assign():
            pos = part.op_pos
        case Send():
            pos = p.starts[p.find_token_index(part.channel.end)]
        case _:
            pos = part.end - len("++")
    p.report_syntax_error(pos, f"cannot use {describe_simple_statement(part)} as value")
    return BadExpr(part.pos, part.end)


def parse_controlled_block(p: Parser, keyword: str) -> Block:
    """ControlledBlock = Block .

    End the header of the if or for statement that `keyword` names, and parse its body.
    """
    p.in_header = False
    if p.kind != "{":
        p.raise_unexpected(f", expected {{ after {keyword} clause")
    return parse_block(p)


# if


def parse_if_statement(p: Parser) -> Stmt:
    """IfStmt = IfArm { "else" IfArm } [ "else" Block ] .

    This is the spec's production with its tail recursion unrolled. The arms are linked afterwards.
    """
    arms = [_parse_if_arm(p)]
    while p.kind == "else" and p.peek_token() == "if":
        p.consume_token()
        p.else_if_count += 1
        if p.else_if_count > MAX_ELSE_IFS:
            p.abort_parse(f"if statement has more than {MAX_ELSE_IFS} else if arms in a row")
        arms.append(_parse_if_arm(p))
    last = arms[-1]
    if p.accept_token("else"):
        if p.kind != "{":
            p.raise_syntax_error(p.pos, "else must be followed by if or statement block")
        last.otherwise = parse_block(p)
        last.end = p.end
    for arm, next_arm in pairwise(arms):
        arm.otherwise, arm.end = next_arm, last.end
        p.else_if_count -= 1
    return arms[0]


def _parse_if_arm(p: Parser) -> If:
    """IfArm = "if" [ SimpleStmt ";" ] Expression Block ."""
    pos = _enter_header(p)
    if p.kind == "{" and "{" not in p.grammar.operands:
        p.raise_syntax_error(p.pos, _MISSING_CONDITION)
    *init, test = _finish_header(p, None if p.kind == ";" else parse_simple_statement(p), max_length=2)
    if test is None:
        ends_in_newline = not p.texts[p.index - 1]
        message = "unexpected newline, expected { after if clause" if ends_in_newline else _MISSING_CONDITION
        p.raise_syntax_error(p.starts[p.index - 1], message)
    cond = _require_expression(p, test)
    then = parse_controlled_block(p, "if")
    return If(pos, then.end, init[0] if init else None, cond, then, None)


# for


def parse_for_statement(p: Parser) -> Stmt:
    """ForStmt = "for" [ Condition | ForClause | RangeClause ] Block .
    ForClause = [ InitStmt ] ";" [ Condition ] ";" [ PostStmt ] .
    """
    pos = _enter_header(p)
    if p.kind == "range":
        return _finish_range_statement(p, pos, [], define=False)
    first = None
    if p.kind not in (";", "{"):
        operands = parse_expression_list(p)
        if (op := p.kind) in ("=", ":=") and p.peek_token() == "range":
            p.consume_token()
            return _finish_range_statement(p, pos, operands, define=op == ":=")
        first = finish_simple_statement(p, operands)
    match _finish_header(p, first, max_length=3):
        case [test]:
            init = post = None
        case [init, test, post]:
            if isinstance(post, Assign) and post.op == ":=":
                p.report_syntax_error(post.op_pos, "cannot declare in post statement of for loop")
        case [_, None]:
            p.raise_unexpected(", expected for loop condition")
        case _:
            p.raise_unexpected(", expected semicolon or newline")
    cond = _require_expression(p, test) if test else None
    body = parse_controlled_block(p, "for")
    return For(pos, body.end, init, cond, post, body)


def _finish_range_statement(p: Parser, pos: int, targets: list[Expr], define: bool) -> Range:
    """RangeClause = [ ExpressionList "=" | IdentifierList ":=" ] "range" Expression .

    Parse from "range" to the end of the loop that starts at `pos`. `define` is set for ":=".
    """
    p.consume_token()
    x = parse_expression(p)
    body = parse_controlled_block(p, "for")
    return Range(pos, body.end, targets, define, x, body)


# switch and select


def _parse_switch_statement(p: Parser) -> Stmt:
    """SwitchStmt = "switch" [ SimpleStmt ";" ] [ Expression | TypeSwitchGuard ] "{" { CaseClause } "}" .
    TypeSwitchGuard = [ identifier ":=" ] PrimaryExpr "." "(" "type" ")" .
    """
    pos = _enter_header(p)
    parts = _finish_header(p, None if p.kind in (";", "{") else parse_simple_statement(p), max_length=2)
    init = parts[0] if len(parts) == 2 else None
    switch: Switch | TypeSwitch
    match parts[-1]:
        case None:
            switch = Switch(pos, pos, init, None, [])
        case ExprStmt(x=TypeAssert(x=x, type=None)):
            switch = TypeSwitch(pos, pos, init, None, x, [])
        case Assign(op=":=", targets=[Name() as name], values=[TypeAssert(x=x, type=None)]):
            switch = TypeSwitch(pos, pos, init, name, x, [])
        case tag:
            switch = Switch(pos, pos, init, _require_expression(p, tag), [])
    p.in_header = False
    switch.cases = _parse_clause_block(p, "switch", _parse_case_clause)
    switch.end = p.end
    return switch


def _parse_select_statement(p: Parser) -> Stmt:
    """SelectStmt = "select" "{" { CommClause } "}" ."""
    pos = p.consume_token()
    cases = _parse_clause_block(p, "select", _parse_comm_clause)
    return Select(pos, p.end, cases)


def _parse_clause_block[T](p: Parser, keyword: str, parse_clause: Callable[[Parser], T]) -> list[T]:
    """ClauseBlock = "{" { Clause } "}" ."""
    if not p.accept_token("{"):
        p.raise_syntax_error(p.pos, f"missing {{ after {keyword} clause")
    clauses = parse_line_list(p, _CLAUSES, parse_clause)
    p.expect_token("}")
    return clauses


def _parse_case_clause(p: Parser) -> Case:
    """CaseClause = ( "case" ExpressionList | "default" ) ClauseBody ."""
    pos, values = _parse_clause_head(p, parse_expression_list)
    body = _parse_clause_body(p)
    return Case(pos, body[-1].end if body else p.end, values or [], body)


def _parse_comm_clause(p: Parser) -> CommCase:
    """CommClause = ( "case" ( SendStmt | RecvStmt ) | "default" ) ClauseBody ."""
    pos, comm = _parse_clause_head(p, parse_simple_statement)
    body = _parse_clause_body(p)
    return CommCase(pos, body[-1].end if body else p.end, comm, body)


def _parse_clause_head[T](p: Parser, parse_guard: Callable[[Parser], T]) -> tuple[int, T | None]:
    """ClauseHead = "case" Guard | "default" .

    Return its position and the result of `parse_guard`, which is None for "default".
    """
    keyword = p.kind
    if keyword not in ("case", "default"):
        p.raise_unexpected(f", expected {_CLAUSE_FOLLOWERS}")
    return p.consume_token(), parse_guard(p) if keyword == "case" else None


def _parse_clause_body(p: Parser) -> list[Stmt]:
    """ClauseBody = ":" { Statement ";" } ."""
    p.expect_token(":")
    p.enter_nesting()
    stmts = parse_line_list(p, _CLAUSE_STATEMENTS, lambda p: parse_statement(p, _CLAUSE_FOLLOWERS))
    p.depth -= 1
    return stmts


STATEMENTS: dict[str, Callable[[Parser], Stmt]] = {
    "for": parse_for_statement,
    "if": parse_if_statement,
    "select": _parse_select_statement,
    "switch": _parse_switch_statement,
}
