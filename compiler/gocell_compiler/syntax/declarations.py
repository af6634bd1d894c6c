"""Parsing of declarations."""

from collections.abc import Callable
from itertools import count

from . import expressions, statements, type_expressions
from .lists import define_bracketed_list, parse_line_list
from .nodes import (
    ConstDecl,
    Decl,
    Expr,
    Field,
    FuncDecl,
    ImportDecl,
    Name,
    TypeDecl,
    VarDecl,
)
from .parser_state import Parser
from .tokens import LITERALS, NAME, PRECEDENCE

_GROUPED_SPECS = define_bracketed_list("grouped declaration", ")")
_EQUALS_SIGNS = ("=", ":=")  # the second is a common mistake, for which the message says "expected ="
_AMBIGUOUS_KINDS = frozenset({NAME, ".", "*", "|", "(", ")"})  # a constraint of these is an expression too


def parse_declaration_group(p: Parser) -> list[Decl]:
    """Declaration = ( "import" | "const" | "type" | "var" ) ( Spec | "(" { Spec ";" } ")" ) ."""
    parse_spec = _SPECS[p.kind]
    p.consume_token()
    if not p.accept_token("("):
        return [parse_spec(p, 0)]
    indices = count()
    specs = parse_line_list(p, _GROUPED_SPECS, lambda p: parse_spec(p, next(indices)))
    p.expect_token(")")
    return specs


def _parse_import_spec(p: Parser, _index: int) -> Decl:
    """ImportSpec = [ "." | PackageName ] ImportPath ."""
    pos = p.pos
    name = p.parse_name() if p.kind == NAME else Name(pos, pos + 1, ".") if p.accept_token(".") else None
    if p.kind != "string":
        message = "import path must be a string" if p.kind in LITERALS else "missing import path"
        p.raise_syntax_error(p.pos, message)
    path = expressions.parse_basic_literal(p)
    return ImportDecl(pos, path.end, name, path)


def _parse_const_spec(p: Parser, iota: int) -> Decl:
    """ConstSpec = IdentifierList [ [ Type ] "=" ExpressionList ] ."""
    names = p.parse_name_list()
    declared = type_expressions.parse_optional_type(p)
    values = _parse_initializers(p)
    return ConstDecl(names[0].pos, p.end, names, declared, values, iota)


def _parse_var_spec(p: Parser, _index: int) -> Decl:
    """VarSpec = IdentifierList ( Type [ "=" ExpressionList ] | "=" ExpressionList ) ."""
    names = p.parse_name_list()
    declared = None if p.kind in _EQUALS_SIGNS else type_expressions.parse_type(p)
    values = _parse_initializers(p)
    return VarDecl(names[0].pos, p.end, names, declared, values)


def _parse_initializers(p: Parser) -> list[Expr]:
    """Initializers = [ "=" ExpressionList ] ."""
    if p.kind not in _EQUALS_SIGNS:
        return []
    p.expect_token("=")
    return expressions.parse_expression_list(p)


def _parse_type_spec(p: Parser, _index: int) -> Decl:
    """TypeSpec = identifier [ TypeParameters ] [ "=" ] Type ."""
    name = p.parse_name()
    type_params = type_expressions.parse_type_parameters(p) if _is_at_type_parameters(p) else []
    is_alias = p.kind in _EQUALS_SIGNS
    if is_alias:
        p.expect_token("=")
    declared = type_expressions.parse_type(p, error_suffix=" in type declaration")
    return TypeDecl(name.pos, p.end, name, type_params, is_alias, declared)


def _is_at_type_parameters(p: Parser) -> bool:
    """Return whether type parameters follow `type T`, as opposed to an array length.

    `[P *C]` and `[P (C)]` can be read as either, and are then a length (spec: Type parameter declarations).
    """
    if p.kind != "[" or p.peek_token() != NAME:
        return False
    following = p.peek_token(2)
    if following not in ("*", "("):
        return following in (",", "~", "...") or following in p.grammar.types
    return p.is_parsable(p.index + 2, _parse_unambiguous_constraint)


def _parse_unambiguous_constraint(p: Parser) -> Expr | None:
    """TypeConstraint = TypeElem .

    Return None if its tokens can be, or can start, the rest of an array length.
    """
    start = p.index
    constraint = type_expressions.parse_union(p)
    if p.kind == ",":
        return constraint
    if p.kind in p.grammar.suffixes or p.kind in PRECEDENCE:
        return None  # an expression continues, as in [len([3]int{})]
    offset = start - p.index
    while offset < 0 and (kind := p.peek_token(offset)) in _AMBIGUOUS_KINDS:
        offset += 1
        if kind == NAME and p.peek_token(offset) == "[":  # type arguments, or an index
            offset = p.find_offset_after_brackets(offset)
    return constraint if offset < 0 else None


def parse_function_declaration(p: Parser) -> FuncDecl:
    """FunctionDecl = "func" FunctionName [ TypeParameters ] Signature [ FunctionBody ] .
    MethodDecl = "func" Receiver MethodName Signature [ FunctionBody ] .
    """
    pos = p.consume_token()
    if p.kind not in (NAME, "("):
        p.raise_unexpected(", expected name or (")
    receiver = _parse_receiver(p) if p.kind == "(" else None
    name = p.parse_name()
    if receiver:
        type_expressions.reject_type_parameters(p, "method")
    type_params = type_expressions.parse_type_parameters(p)
    signature = type_expressions.parse_signature(p, p.pos)
    if p.kind == ";" and p.peek_token() == "{":
        p.raise_syntax_error(p.starts[p.index + 1], "unexpected semicolon or newline before {")
    body = statements.parse_function_body(p) if p.kind == "{" else None
    return FuncDecl(pos, p.end, receiver, name, type_params, signature, body)


def _parse_receiver(p: Parser) -> Field | None:
    """Receiver = Parameters ."""
    fields = type_expressions.parse_parameters(p)
    if not fields:
        p.report_soft_error(p.pos, "method has no receiver")
        return None
    if len(fields) > 1 or len(fields[0].names) > 1:
        p.report_soft_error(p.pos, "method has multiple receivers")
    return fields[0]


# Each takes the spec's index in its group, which is the value of iota in a constant.
_SPECS: dict[str, Callable[[Parser, int], Decl]] = {
    "import": _parse_import_spec,
    "const": _parse_const_spec,
    "type": _parse_type_spec,
    "var": _parse_var_spec,
}
