"""Literals without a type, [2, 4] and {"a": 2}, which get the expected type, or infer one."""

from collections.abc import Sequence

from ..check import composites, expressions
from ..check.assignability import check_assignable
from ..check.context import Checker
from ..check.duplicates import DuplicateDetector
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import parse_bracketed_expression, parse_type_literal
from ..syntax.parser_state import Parser
from ..syntax.statements import parse_block, parse_simple_statement
from ..syntax.tokens import NAME
from ..types.model import Array, Map, Pointer, Slice, Struct, Type
from ..types.predicates import get_default_type, is_comparable
from ..types.typesets import get_core_type
from ..types.universe import ANY, STRING
from . import comprehensions
from .inference import find_common_type, get_expected_type
from .rewrites import register_rewrite
from .scanner import skip_inserted_semicolon
from .writer import Writer


@record
class ListLit(nodes.DialectExpr):
    elements: list[nodes.Expr]


@record
class BraceLit(nodes.DialectExpr):
    """A literal {...} of the expected composite type, or else a map."""

    elements: list[nodes.Expr]


def parse_brackets(p: Parser) -> nodes.Expr:
    """ListLit = "[" [ ExpressionList ] "]" .

    If a type follows the brackets, parse Go's array or slice type instead.
    """
    offset = 0
    while p.peek_token(offset) == "[":
        offset = p.find_offset_after_brackets(offset)
    return parse_type_literal(p) if p.peek_token(offset) in p.grammar.types else _parse_elements(p, "]")


def parse_braces(p: Parser) -> nodes.Expr:
    """BraceLit = LiteralValue ."""
    return _parse_elements(p, "}")


def _parse_elements(p: Parser, closer: str) -> nodes.Expr:
    """Elements = [ KeyedElement { "," KeyedElement } [ "," ] ] .

    Parse from the opening bracket to `closer`. A "for" after at most one element starts a comprehension.
    """
    pos = p.consume_token()
    elements: list[nodes.Expr] = []
    while p.kind not in (closer, "for"):
        element = parse_bracketed_expression(p)
        if closer == "}" and p.accept_token(":"):
            value = parse_bracketed_expression(p)
            element = nodes.KeyValue(element.pos, value.end, element, value)
        elements.append(element)
        skip_inserted_semicolon(p)
        if not p.accept_token(","):
            break
    if p.kind == "for" and len(elements) <= 1:
        return comprehensions.parse_comprehension(p, pos, elements[0] if elements else None, closer)
    p.expect_token(closer)
    return (ListLit if closer == "]" else BraceLit)(pos, p.end, p.source, elements)


def parse_block_or_literal(p: Parser) -> nodes.Stmt:
    """Statement = ... | Block | BraceLit | Comprehension .

    A "{" starts a block unless only an expression is possible, as in a cell's final {"a": 1}.
    """
    may_be_literal = p.peek_token() == "for" or p.peek_token(2) in (":", "for")
    return (p.try_parse(_parse_unambiguous_literal) if may_be_literal else None) or parse_block(p)


def _parse_unambiguous_literal(p: Parser) -> nodes.Stmt | None:
    """LiteralStmt = SimpleStmt .

    Return None if it is also a block with a labeled statement, as {name: x} is.
    """
    may_be_label = p.peek_token() == NAME
    stmt = parse_simple_statement(p)
    return None if may_be_label and isinstance(stmt, nodes.ExprStmt) and type(stmt.x) is BraceLit else stmt


def infer_element_type(operands: Sequence[Operand]) -> Type:
    """Return the default common type of `operands`, or `any` if they have none."""
    return get_default_type(find_common_type(operands) or ANY)


def check_list(c: Checker, node: ListLit) -> Operand:
    t = get_expected_type(c, node)
    core = t and get_core_type(t)
    elem = core.elem if isinstance(core, Slice | Array) else None
    operands = [check_value_as(c, element, elem) for element in node.elements]
    if t is None or elem is None:
        elem = infer_element_type(operands)
        t = Slice(elem)
    if isinstance(core, Array) and len(operands) > core.length:
        return c.reject_expression(node.elements[core.length], t"too many values for {t}")
    if not all([check_assignable(c, x, elem, "list") for x in operands]):  # noqa: C419
        return create_invalid_operand(node)
    return _rewrite_as_composite_literal(c, node, t)


def check_braces(c: Checker, node: BraceLit) -> Operand:
    t = get_expected_type(c, node)
    core = t and get_core_type(t)
    base = core.elem if isinstance(core, Pointer) else t
    if t and base and isinstance(get_core_type(base), Struct | Slice | Array):
        composites.check_elements(c, nodes.CompositeLit(node.pos, node.end, None, node.elements), base)
        return _rewrite_as_composite_literal(c, node, t)
    entries = [element for element in node.elements if isinstance(element, nodes.KeyValue)]
    if len(entries) < len(node.elements):
        expressions.mark_used(c, node.elements)
        return c.reject_expression(node, "missing key in map literal (a list is written [a, b])")
    expected_map = core if isinstance(core, Map) else None
    keys = [check_value_as(c, entry.key, expected_map and expected_map.key) for entry in entries]
    values = [check_value_as(c, entry.value, expected_map and expected_map.elem) for entry in entries]
    if t is None or expected_map is None:
        t = expected_map = Map(infer_element_type(keys) if keys else STRING, infer_element_type(values))
    return (
        _rewrite_as_composite_literal(c, node, t)
        if check_entries(c, expected_map, keys, values)
        else create_invalid_operand(node)
    )


def check_entries(c: Checker, t: Map, keys: Sequence[Operand], values: Sequence[Operand]) -> bool:
    """Check that `keys` are distinct and that they and `values` are assignable for `t`. Return whether so."""
    errors = len(c.state.errors)
    if keys and not is_comparable(t.key):
        c.report_error(keys[0].expr, t"invalid map key type {t.key}")
    seen = DuplicateDetector()
    for key, value in zip(keys, values, strict=True):
        check_assignable(c, key, t.key, "map literal")
        check_assignable(c, value, t.elem, "map literal")
        if key.value is not None and seen.add_entry(key.value, key.type, key.expr):
            c.report_error(key.expr, t"duplicate key {key.expr} in map literal")
    return len(c.state.errors) == errors and all(x.mode != "invalid" for x in (*keys, *values))


def check_composite(c: Checker, node: nodes.CompositeLit) -> Operand:
    """Check `node`. A nested {...}, which Go's parser reads as an elided type, is treated as a BraceLit."""
    if node.type:
        return composites.check_composite_literal(c, node)
    braces = BraceLit(node.pos, node.end, c.file, node.elements)
    c.expectation = braces, get_expected_type(c, node)
    x = check_braces(c, braces)
    register_rewrite(c, node, lambda w: w.write_node(braces))
    return Operand(x.mode, node, x.type)


def _rewrite_as_composite_literal(c: Checker, node: ListLit | BraceLit, t: Type) -> Operand:
    """Register the rewrite of `node` as a Go composite literal of type `t`, and return its operand."""

    def write_literal(w: Writer) -> str:
        core = get_core_type(t)
        prefix = f"&{w.namer.format_type(core.elem)}" if isinstance(core, Pointer) else w.namer.format_type(t)
        last = node.elements[-1].end if node.elements else node.end - 1
        rest = w.write_range(node, last, node.end - 1)
        after = w.source.text[last : node.end - 1]
        comma = "," if "\n" in after and not after.lstrip().startswith(",") else ""
        return f"{prefix}{{{w.write_range(node, node.pos + 1, last)}{comma}{rest}}}"

    register_rewrite(c, node, write_literal)
    return Operand("value", node, t)
