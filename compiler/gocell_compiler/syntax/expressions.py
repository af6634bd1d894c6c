"""Parsing of expressions. A type is accepted as an operand too, and the checker tells the two apart."""

from collections.abc import Callable
from typing import Any

from ..support.limits import MAX_OPERATORS, MAX_SUFFIXES
from . import statements, type_expressions
from .lists import iter_comma_list
from .nodes import (
    ArrayType,
    BadExpr,
    BasicLit,
    Binary,
    Call,
    ChanType,
    CompositeLit,
    Expr,
    FuncLit,
    Index,
    KeyValue,
    MapType,
    Name,
    Paren,
    Selector,
    SliceExpr,
    SliceType,
    StructType,
    TypeAssert,
    Unary,
    strip_parentheses,
)
from .parser_state import Parser
from .tokens import LITERALS, NAME, PRECEDENCE

_ITEM_ENDS = frozenset(",)]")
_LITERAL_TYPES = (StructType, ArrayType, SliceType, MapType)


def parse_expression_list(p: Parser) -> list[Expr]:
    """ExpressionList = Expression { "," Expression } ."""
    exprs = [parse_expression(p)]
    while p.kind == ",":
        p.consume_token()
        exprs.append(parse_expression(p))
    return exprs


def parse_expression(p: Parser, outer_precedence: int = 0) -> Expr:
    """Expression = UnaryExpr | Expression binary_op Expression .

    Use precedence climbing: consume only operators with a higher precedence than `outer_precedence`.
    """
    x = parse_unary_expression(p)
    count = 0
    while p.kind in PRECEDENCE and (level := PRECEDENCE[op := p.kind]) > outer_precedence:
        if (count := count + 1) > MAX_OPERATORS:
            p.abort_parse(f"expression has more than {MAX_OPERATORS} operators in a row")
        op_pos = p.consume_token()
        y = parse_expression(p, level)
        x = Binary(x.pos, y.end, op, op_pos, x, y)
    if p.kind in p.grammar.infixes and not outer_precedence:
        return p.grammar.infixes[p.kind](p, x)
    return x


def parse_bracketed_expression(p: Parser) -> Expr:
    """BracketedExpr = Expression .

    The caller consumes the brackets. Inside them, a composite literal is allowed even in a header.
    """
    if p.kind == NAME and p.kinds[p.index + 1] in _ITEM_ENDS:  # fast path: half of them are a single name
        return p.parse_name()
    in_header, p.in_header = p.in_header, False
    p.enter_nesting()
    x = parse_expression(p)
    p.depth -= 1
    p.in_header = in_header
    return x


def parse_unary_expression(p: Parser) -> Expr:
    """UnaryExpr = PrimaryExpr | unary_op UnaryExpr .
    PrimaryExpr = Operand { Selector | Index | Slice | TypeAssertion | Arguments | LiteralValue } .
    """
    grammar = p.grammar
    x = grammar.operands.get(p.kind, _report_missing_operand)(p)
    suffixes = grammar.suffixes
    count = 0
    while p.kind in suffixes:
        if (count := count + 1) > MAX_SUFFIXES:
            p.abort_parse(f"expression has more than {MAX_SUFFIXES} selectors, indices and calls in a row")
        extended = suffixes[p.kind](p, x)
        if extended is None:
            break
        x = extended
    return x


# Operands


def _report_missing_operand(p: Parser) -> Expr:
    return p.insert_placeholder(p.describe_unexpected(", expected expression"))


def _parse_prefix_operation(p: Parser) -> Unary:
    """UnaryExpr = ... | unary_op UnaryExpr ."""
    op = p.kind
    p.enter_nesting()
    pos = p.consume_token()
    x = parse_unary_expression(p)
    p.depth -= 1
    return Unary(pos, x.end, op, x)


def _parse_arrow(p: Parser) -> Expr:
    """UnaryExpr = ... | ChannelType | "<-" UnaryExpr .

    The alternatives are tried in that order.
    """
    start = p.index
    if p.peek_token() == "chan" and (channel_type := p.try_parse(_parse_whole_type)):
        return channel_type
    receive = _parse_prefix_operation(p)
    if type(receive.x) is ChanType:
        _report_stray_arrow(p, start)
    return receive


def _parse_whole_type(p: Parser) -> Expr | None:
    """WholeType = Type .

    Return None if a suffix follows, because <-chan T(x) means <-(chan T(x)) (spec: Conversions).
    """
    parsed = type_expressions.parse_type(p)
    return None if p.kind in ("(", "[", ".") else parsed


def _report_stray_arrow(p: Parser, start: int) -> None:
    """Report the first "<-" that no "chan" follows, in the malformed channel type from token `start` on."""
    for index in range(start + 1, p.index):
        if p.kinds[index - 1] == "<-" and p.kinds[index] != "chan":
            rest = " ".join(p.source.text[p.starts[index] : p.end].split())
            found = "<-" if p.kinds[index] == "<-" else rest
            p.raise_syntax_error(p.pos, f"unexpected {found}, expected chan")


def parse_basic_literal(p: Parser) -> BasicLit:
    """BasicLit = int_lit | float_lit | imaginary_lit | rune_lit | string_lit ."""
    kind: Any = p.kind
    text = p.texts[p.index]
    pos = p.consume_token()
    return BasicLit(pos, pos + len(text), kind, text)


def _parse_parenthesized(p: Parser) -> Expr:
    """Operand = "(" Expression ")" ."""
    pos = p.consume_token()
    x = parse_bracketed_expression(p)
    p.expect_token(")")
    if p.kind == "{" and (type(inner := strip_parentheses(x)) in _LITERAL_TYPES or _is_type_name(p, inner)):
        p.raise_syntax_error(p.pos, "cannot parenthesize type in composite literal")
    return Paren(pos, p.end, x)


def _parse_function_literal(p: Parser) -> Expr:
    """FunctionLit = "func" Signature FunctionBody .

    Without a body, return the function type.
    """
    signature = type_expressions.parse_function_type(p)
    if p.kind != "{":
        return signature
    body = statements.parse_function_body(p)
    return FuncLit(signature.pos, body.end, signature, body)


def parse_type_literal(p: Parser) -> Expr:
    """Operand = TypeLit | ( StructType | ArrayType | SliceType | MapType ) LiteralValue ."""
    parsed = type_expressions.parse_type(p)
    return _parse_literal_value(p, parsed) if p.kind == "{" and type(parsed) in _LITERAL_TYPES else parsed


# Suffixes


def _parse_selector(p: Parser, x: Expr) -> Expr:
    """Selector = "." identifier .
    TypeAssertion = "." "(" ( Type | "type" ) ")" .
    """
    p.consume_token()
    if p.kind == NAME:
        name = p.parse_name()
        return Selector(x.pos, name.end, x, name)
    if not p.accept_token("("):
        p.raise_unexpected(", expected name or (")
    asserted = None if p.accept_token("type") else type_expressions.parse_type(p)
    p.expect_token(")")
    return TypeAssert(x.pos, p.end, x, asserted)


def _parse_subscript(p: Parser, x: Expr) -> Expr:
    """Subscript = "[" [ Expression ] { ":" [ Expression ] } "]" | "[" Expression { "," Type } [ "," ] "]" .

    This covers Index, Slice and TypeArgs. The number of colons, at most two, tells them apart.
    """
    bracket = p.consume_token()
    parts: list[Expr | None] = []
    colons: list[int] = []
    while True:
        is_omitted = p.kind == "]" or (p.kind == ":" and len(colons) < 2)
        parts.append(None if is_omitted else parse_bracketed_expression(p))
        if p.kind != ":" or len(colons) == 2:
            break
        colons.append(p.consume_token())
    if colons:
        return _finish_slice(p, x, bracket, parts, colons)
    first = parts[0] or p.insert_placeholder(p.describe_unexpected(", expected operand"))
    if p.accept_token("]"):
        return Index(x.pos, p.end, x, [first], bracket)
    if p.kind != ",":
        p.raise_unexpected(", expected comma, : or ]")
    indices = type_expressions.finish_type_arguments(p, first)
    return Index(x.pos, p.end, x, indices, bracket)


def _finish_slice(p: Parser, x: Expr, bracket: int, bounds: list[Expr | None], colons: list[int]) -> Expr:
    """Consume the "]" of a slice of `x`, whose `bounds` are separated by colons at the positions `colons`.

    Of three bounds, only the first may be omitted (spec: Full slice expressions).
    """
    closer = p.pos
    p.expect_token("]")
    if len(bounds) == 2:
        return SliceExpr(x.pos, p.end, x, bounds[0], bounds[1], None, bracket)
    low, high, capacity = bounds
    for bound, name, pos in ((high, "middle", colons[1]), (capacity, "final", closer)):
        if bound is None:
            p.report_soft_error(pos, f"{name} index required in 3-index slice")
    return SliceExpr(x.pos, p.end, x, low, high, capacity or BadExpr(closer, closer), bracket)


def _parse_call(p: Parser, func: Expr) -> Expr:
    """Arguments = "(" [ ExpressionList [ "..." ] [ "," ] ] ")" ."""
    p.consume_token()
    args = []
    spread = False
    for _ in iter_comma_list(p, "argument list", ")"):
        if spread:
            p.raise_unexpected(", expected )")
        args.append(parse_bracketed_expression(p))
        spread = p.kind == "..." and p.accept_token("...")
    return Call(func.pos, p.end, func, args, spread)


def _parse_named_literal(p: Parser, x: Expr) -> Expr | None:
    """CompositeLit = TypeName [ TypeArgs ] LiteralValue .

    Return None if the "{" after `x` starts no literal.
    """
    return _parse_literal_value(p, x) if _is_type_name(p, x) else None


def _is_type_name(p: Parser, x: Expr) -> bool:
    """Return whether a "{" after `x` makes it the name of a composite literal's type.

    In a header it does not: the "{" starts the block (spec: Composite literals). A subscript qualifies if its
    tokens can be parsed again as type arguments.
    """
    if p.in_header:
        return False
    while type(x) is Index:
        if not p.is_parsable(p.find_token_index(x.bracket), type_expressions.parse_type_arguments):
            return False
        x = x.x
    return type(x) is Name or type(x) is Selector


def _parse_literal_value(p: Parser, literal_type: Expr | None) -> Expr:
    """LiteralValue = "{" [ KeyedElement { "," KeyedElement } [ "," ] ] "}" .
    KeyedElement = [ Element ":" ] Element .
    Element = Expression | LiteralValue .
    """
    in_header, p.in_header = p.in_header, False
    p.enter_nesting()
    pos = p.consume_token()
    elements = []
    for _ in iter_comma_list(p, "composite literal", "}"):
        element = _parse_literal_value(p, None) if p.kind == "{" else parse_expression(p)
        if p.kind == ":":
            p.consume_token()
            value = _parse_literal_value(p, None) if p.kind == "{" else parse_expression(p)
            element = KeyValue(element.pos, value.end, element, value)
        elements.append(element)
    p.depth -= 1
    p.in_header = in_header
    return CompositeLit(literal_type.pos if literal_type else pos, p.end, literal_type, elements)


OPERANDS: dict[str, Callable[[Parser], Expr]] = {
    NAME: Parser.parse_name,
    "(": _parse_parenthesized,
    "func": _parse_function_literal,
    "<-": _parse_arrow,
    **dict.fromkeys(LITERALS, parse_basic_literal),
    **dict.fromkeys(("+", "-", "!", "^", "*", "&", "~"), _parse_prefix_operation),
    **dict.fromkeys(("[", "chan", "map", "struct", "interface"), parse_type_literal),
}

SUFFIXES: dict[str, Callable[[Parser, Expr], Expr | None]] = {
    ".": _parse_selector,
    "[": _parse_subscript,
    "(": _parse_call,
    "{": _parse_named_literal,
}
