"""String interpolation: "a ${x} b" is "a " + fmt.Sprint(x) + " b", and $$ is a dollar sign."""

from ..check import expressions
from ..check.assignability import assign_default_type
from ..check.context import Checker
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import parse_basic_literal, parse_bracketed_expression
from ..syntax.literals import decode_string
from ..syntax.parser_state import Parser
from ..types.universe import STRING, UNTYPED_STRING
from .inference import find_method
from .rewrites import Rewrite, register_rewrite
from .scanner import STRING_MIDDLE, STRING_TAIL
from .writer import Writer


@record
class Interpolation(nodes.DialectExpr):
    segments: list[str]  # Go string literals: one before each value, and one after the last
    values: list[nodes.Expr]
    is_indexed: bool  # so the concatenation needs parentheses


def parse_string(p: Parser) -> nodes.Expr:
    """Operand = string_lit .

    Parse a literal without ${...}. In an interpreted literal, $$ is an escaped dollar sign.
    """
    literal = parse_basic_literal(p)
    if literal.text[0] == "`" or "$$" not in literal.text:
        return literal
    return Interpolation(literal.pos, literal.end, p.source, [literal.text.replace("$$", "$")], [], False)


def parse_interpolation(p: Parser) -> nodes.Expr:
    """Interpolation = string_head Expression { string_middle Expression } string_tail ."""
    pos = p.pos
    segments: list[str] = []
    values: list[nodes.Expr] = []
    while not values or p.kind == STRING_MIDDLE:
        segments.append(p.texts[p.index][1:-2])
        p.consume_token()
        values.append(parse_bracketed_expression(p))
    segments.append(p.texts[p.index][1:-1])
    if not p.accept_token(STRING_TAIL):
        p.raise_unexpected(" in string interpolation, expected }")
    literals = [f'"{segment.replace("$$", "$")}"' for segment in segments]
    return Interpolation(pos, p.end, p.source, literals, values, is_indexed=p.kind == "[")


def check_interpolation(c: Checker, node: Interpolation) -> Operand:
    if not node.values:
        register_rewrite(c, node, lambda _: node.segments[0])
        return Operand("constant", node, UNTYPED_STRING, decode_string(node.segments[0]))
    operands = [expressions.check_value(c, value) for value in node.values]
    if not all([assign_default_type(c, x, "string interpolation") for x in operands]):  # noqa: C419
        return create_invalid_operand(node)
    conversions = [_select_conversion(c, x) for x in operands]

    def write_concatenation(w: Writer) -> str:
        terms = [node.segments[0]]
        for convert, segment in zip(conversions, node.segments[1:], strict=True):
            terms += [convert(w), segment]
        text = " + ".join(term for term in terms if term != '""')
        return f"({text})" if node.is_indexed else text

    register_rewrite(c, node, write_concatenation)
    return Operand("value", node, STRING)


def _select_conversion(c: Checker, x: Operand) -> Rewrite:
    """Return the rewrite that converts `x` to a string.

    An explicit String call comes first, because fmt.Sprint misses a variable's pointer-receiver method.
    """
    if x.type is STRING and x.value is None:
        return lambda w: w.write_node(x.expr)
    method = find_method(c, x, "String", param_count=0)
    if method and method.results[0].type is STRING:
        return lambda w: f"{w.write_primary(x.expr)}.String()"
    return lambda w: f"{w.namer.qualify_package(w.table.importer('fmt'))}.Sprint({w.write_node(x.expr)})"
