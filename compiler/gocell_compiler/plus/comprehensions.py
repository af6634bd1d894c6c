"""Comprehensions: lists [f(x) for x <- xs], maps {k: v for ...}, first match {x for ...}, any {for ...}.

Each becomes a loop nest in an immediately called function literal.
"""

from collections.abc import Callable

from ..check.assignability import assign_default_type, check_assignable
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.parser_state import Parser
from ..types.model import Map, Slice, Type
from ..types.typesets import get_core_type
from ..types.universe import BOOL
from . import literals, loops
from .inference import get_expected_type
from .rewrites import register_statement_rewrite
from .scanner import skip_inserted_semicolon
from .writer import Writer


@record
class Comprehension(nodes.DialectExpr):
    is_list: bool
    element: nodes.Expr | None  # a KeyValue in a map
    clauses: list[loops.ForIn]  # the last is the outermost


def parse_comprehension(p: Parser, pos: int, element: nodes.Expr | None, closer: str) -> nodes.Expr:
    """Comprehension = "[" Expression ForClause { ForClause } "]"
    | "{" [ Expression [ ":" Expression ] ] ForClause { ForClause } "}" .

    The opening bracket at `pos` and the `element` are already parsed.
    """
    if element is None and closer == "]":
        p.raise_unexpected(", expected expression")
    in_header, p.in_header = p.in_header, False
    p.enter_nesting()
    clauses = []
    while p.kind == "for":
        clauses.append(loops.parse_clause(p))
        skip_inserted_semicolon(p)
    p.depth -= 1
    p.in_header = in_header
    p.expect_token(closer)
    return Comprehension(pos, p.end, p.source, closer == "]", element, clauses)


def check_comprehension(c: Checker, node: Comprehension) -> Operand:
    expected = get_expected_type(c, node)
    outer = c.scope
    for clause in reversed(node.clauses):
        loops.check_clause(c, clause)
    if node.element is None:
        x = _check_existence_test(c, node)
    elif isinstance(node.element, nodes.KeyValue):
        x = _check_map_comprehension(c, node, node.element, expected)
    elif node.is_list:
        x = _check_list_comprehension(c, node, node.element, expected)
    else:
        x = _check_first_match(c, node, node.element)
    c.scope = outer
    return x


def _write_loop_nest(w: Writer, node: Comprehension, innermost: Callable[[], str]) -> list[str]:
    """Return the Go lines for the loops of `node`, around the statement that `innermost` writes."""
    written = [loops.write_clause(w, clause) for clause in reversed(node.clauses)]
    return [*(opening for opening, _ in written), innermost(), *(closing for _, closing in written)]


def _check_list_comprehension(
    c: Checker, node: Comprehension, element: nodes.Expr, expected: Type | None
) -> Operand:
    core = expected and get_core_type(expected)
    elem = core.elem if isinstance(core, Slice) else None
    x = check_value_as(c, element, elem)
    if not (check_assignable(c, x, elem, "list") if elem else assign_default_type(c, x, "list")):
        return create_invalid_operand(node)
    t = expected if expected and elem else Slice(x.type)

    def write_body(w: Writer) -> list[str]:
        name = w.namer.generate_variable_name("list")
        loop = _write_loop_nest(w, node, lambda: w.write_statement(f"{name} = append({name}, %s)", element))
        return [f"var {name} {w.namer.format_type(t)}", *loop, w.write_return(name)]

    register_statement_rewrite(c, node, write_body)
    return Operand("value", node, t)


def _check_map_comprehension(
    c: Checker, node: Comprehension, entry: nodes.KeyValue, expected: Type | None
) -> Operand:
    core = expected and get_core_type(expected)
    expected_map = core if isinstance(core, Map) else None
    key, value = (
        check_value_as(c, entry.key, expected_map and expected_map.key),
        check_value_as(c, entry.value, expected_map and expected_map.elem),
    )
    map_type = expected_map or Map(literals.infer_element_type([key]), literals.infer_element_type([value]))
    if not literals.check_entries(c, map_type, [key], [value]):
        return create_invalid_operand(node)
    t = expected if expected and expected_map else map_type

    def write_body(w: Writer) -> list[str]:
        name = w.namer.generate_variable_name("entries")
        loop = _write_loop_nest(
            w, node, lambda: w.write_statement(f"{name}[%s] = %s", entry.key, entry.value)
        )
        return [f"{name} := {w.namer.format_type(t)}{{}}", *loop, w.write_return(name)]

    register_statement_rewrite(c, node, write_body)
    return Operand("value", node, t)


def _check_first_match(c: Checker, node: Comprehension, element: nodes.Expr) -> Operand:
    """Check {element for ...}, which yields the first `element` or the zero value, with an optional ok."""
    x = check_value_as(c, element, None)
    if not assign_default_type(c, x, "comprehension"):
        return create_invalid_operand(node)

    def write_body(w: Writer) -> list[str]:
        with_ok = node in w.comma_ok_expressions
        loop = _write_loop_nest(w, node, lambda: w.write_return(element, *["true"] * with_ok))
        return [*loop, w.write_return(w.namer.format_zero_value(x.type), *["false"] * with_ok)]

    register_statement_rewrite(c, node, write_body)
    return Operand("comma, ok expression", node, x.type)


def _check_existence_test(c: Checker, node: Comprehension) -> Operand:
    """Check {for ...}, which is true if any iteration passes the filters."""

    def write_body(w: Writer) -> list[str]:
        return [*_write_loop_nest(w, node, lambda: w.write_return("true")), w.write_return("false")]

    register_statement_rewrite(c, node, write_body)
    return Operand("value", node, BOOL)
