"""Operator overloading: `func (a V) + (b V) V` declares the method Gop_Add, which `a + b` then calls."""

from ..check import assignments, expressions, lvalues, operators, rules, statements
from ..check.assignability import assign_to_target, check_assignable
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.operands import Operand, create_invalid_operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.parser_state import Parser
from ..syntax.statements import parse_function_body
from ..syntax.type_expressions import parse_parameters, parse_signature
from ..types.model import Builtin, Signature
from ..types.predicates import is_boolean
from ..types.universe import UNTYPED_INT, UNTYPED_NIL
from . import big_numbers, error_handling
from .inference import find_method
from .rewrites import Rewrite, register_rewrite
from .source_map import mark_copied
from .writer import Writer

_BINARY = {
    "+": "Add", "-": "Sub", "*": "Mul", "/": "Quo", "%": "Rem",
    "&": "And", "|": "Or", "^": "Xor", "&^": "AndNot", "<<": "Lsh", ">>": "Rsh",
    "==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE",
}  # fmt: skip
_UNARY = {"-": "Neg", "+": "Dup", "^": "Not", "!": "LNot"}
_PREFIXES = ("Gop_", "XGo_")  # an operator declaration gets the first


@record
class OperatorDecl(nodes.FuncDecl):
    pass


def parse_declaration(p: Parser) -> nodes.Decl | None:
    """OperatorDecl = "func" ( Receiver binary_op Parameters | unary_op Receiver ) Result FunctionBody .

    Return None, consuming nothing, if the tokens are not an operator declaration.
    """
    if p.kind != "func":
        return None
    is_binary = p.peek_token() == "("
    offset = p.find_offset_after_brackets(1) if is_binary else 1
    names = _BINARY if is_binary else _UNARY
    op = p.peek_token(offset)
    if op not in names or p.peek_token(offset + 1) != "(":
        return None
    pos = p.consume_token()
    receivers = parse_parameters(p) if is_binary else []
    name = nodes.Name(p.pos, p.pos + len(op), _PREFIXES[0] + names[op])
    p.expect_token(op)
    declared = parse_signature(p, p.pos)
    if not is_binary:
        receivers, declared.params = declared.params, []
    counts = [
        sum(len(group.names) or 1 for group in groups)
        for groups in (receivers, declared.params, declared.results)
    ]
    if counts != [1, is_binary, 1] or p.kind != "{":
        operands = "one receiver, one parameter" if is_binary else "one parameter"
        p.report_syntax_error(name.pos, f"an operator must have {operands}, one result and a body")
    body = parse_function_body(p) if p.kind == "{" else None
    return OperatorDecl(pos, p.end, receivers[0] if receivers else None, name, [], declared, body)


def write_declaration(w: Writer, decl: OperatorDecl) -> str:
    """Return the Go method declaration for `decl`."""
    assert decl.receiver
    assert decl.body
    params, result = w.write_list(decl.type.params), w.write_node(decl.type.results[0])
    result = f"({result})" if decl.type.results[0].names else result
    keyword = mark_copied(w.source, decl.pos, decl.pos + len("func"))
    receiver, body = w.write_node(decl.receiver), w.write_node(decl.body)
    return f"{keyword} ({receiver}) {decl.name.name}({params}) {result} {body}"


def find_operator_method(
    c: Checker, x: Operand, name: str | None, param_count: int
) -> tuple[str, Signature] | None:
    """Return the full name and the signature of `x`'s method Gop_`name` or XGo_`name`."""
    for prefix in _PREFIXES if name else ():
        if method := find_method(c, x, f"{prefix}{name}", param_count):
            return f"{prefix}{name}", method
    return None


def _resolve_overload(
    c: Checker, node: nodes.Binary, x: Operand, y: Operand
) -> tuple[Operand, Rewrite] | None:
    """Return the result and the rewrite of `node` if its operator is overloaded for `x` and `y`.

    Without a method for !=, the negation of the method for == is used.
    """
    if x.mode == "invalid" or y.mode == "invalid":
        return None
    if big_numbers.get_big_kind(x.type) or big_numbers.get_big_kind(y.type):
        return big_numbers.check_binary_operation(c, node, x, y)
    overload, negation = find_operator_method(c, x, _BINARY.get(node.op), 1), ""
    if (
        overload is None
        and node.op == "!="
        and (equal := find_operator_method(c, x, "EQ", 1))
        and is_boolean(equal[1].results[0].type)
    ):
        overload, negation = equal, "!"
    if overload is None or y.type is UNTYPED_NIL:
        return None
    name, method = overload
    valid = check_assignable(c, y, method.params[0].type, f"operand of {node.op}")
    result = Operand("value", node, method.results[0].type) if valid else create_invalid_operand(node)
    return result, lambda w: f"{negation}{w.write_primary(node.x)}.{name}({w.write_node(node.y)})"


def _check_binary_operands(c: Checker, node: nodes.Binary, x: Operand, y: Operand) -> Operand:
    """Apply the operator of `node`, overloaded or built in, to the checked operands `x` and `y`."""
    if found := _resolve_overload(c, node, x, y):
        register_rewrite(c, node, found[1])
        return found[0]
    if node.op in ("&&", "||"):
        error_handling.preserve_short_circuit(c, node)
    return operators.apply_binary(c, node, x, y)


def check_binary(c: Checker, node: nodes.Binary) -> Operand:
    return operators.check_binary(c, node, _check_binary_operands)


def check_unary(c: Checker, node: nodes.Unary) -> Operand:
    if node.op not in _UNARY:
        return operators.check_unary(c, node)
    x = expressions.check_value(c, node.x)
    if found := big_numbers.check_unary_operation(c, node, x):
        register_rewrite(c, node, found[1])
        return found[0]
    if overload := find_operator_method(c, x, _UNARY[node.op], 0):
        name, method = overload
        register_rewrite(c, node, lambda w: f"{w.write_primary(node.x)}.{name}()")
        return Operand("value", node, method.results[0].type)
    return operators.apply_unary(c, node, x)


def check_switch(c: Checker, stmt: nodes.Switch) -> None:
    """Check `stmt`, and reject a tag with an overloaded ==, which Go's switch would not call."""
    rules.GO.statements[nodes.Switch](c, stmt)
    if stmt.tag is None or (t := c.info.types.get(stmt.tag)) is None:
        return
    if big_numbers.get_big_kind(t) or find_operator_method(c, Operand("variable", stmt.tag, t), "EQ", 1):
        tag = c.to_text(stmt.tag)
        c.report_error(stmt.tag, f"cannot switch on {tag}, whose == is overloaded: write case {tag} == ...")


def check_assignment(c: Checker, stmt: nodes.Assign) -> None:
    if stmt.op in ("=", ":=") or len(stmt.targets) != 1 or len(stmt.values) != 1:
        assignments.check_assignment(c, stmt)
        return
    x, y = expressions.check_value(c, stmt.targets[0]), check_value_as(c, stmt.values[0], None)
    if not _check_overloaded_update(c, stmt, stmt.op[:-1], x, y):
        assignments.check_compound_assignment(c, stmt, x, y)


def check_increment(c: Checker, stmt: nodes.IncDec) -> None:
    x = expressions.check_value(c, stmt.x)
    one = nodes.BasicLit(stmt.end - 1, stmt.end, "int", "1")
    register_rewrite(c, one, lambda _: "1")
    if not (
        big_numbers.get_big_kind(x.type)
        and _check_overloaded_update(c, stmt, stmt.op[0], x, Operand("constant", one, UNTYPED_INT, 1))
    ):
        statements.apply_inc_dec(c, stmt, x)


def _check_overloaded_update(c: Checker, stmt: nodes.Stmt, op: str, x: Operand, y: Operand) -> bool:
    """Check `x op= y` and rewrite `stmt` as `x = x op y`. Return False if `op` is not overloaded."""
    found = _resolve_overload(c, nodes.Binary(stmt.pos, stmt.end, op, x.expr.end, x.expr, y.expr), x, y)
    if found is None:
        return False
    result, write = found
    assign_to_target(c, result, lvalues.require_lvalue(c, x), "assignment")
    if any(_may_have_side_effects(c, part) for part in nodes.walk_tree(x.expr)):
        c.report_error(x.expr, t"{x.expr} would be evaluated twice: give its index or pointer a name first")
    register_rewrite(c, stmt, lambda w: f"{w.write_node(x.expr)} = {write(w)}")
    return True


def _may_have_side_effects(c: Checker, part: nodes.Node) -> bool:
    """Return whether evaluating the node `part` itself may call a function or receive from a channel."""
    if isinstance(part, nodes.Call):
        return not (
            part in c.info.conversions or isinstance(expressions.get_denoted_object(c, part.func), Builtin)
        )
    return isinstance(part, nodes.DialectExpr) or (isinstance(part, nodes.Unary) and part.op == "<-")
