"""Parsing of types, signatures and type parameters."""

from collections.abc import Callable

from . import expressions
from .lists import define_bracketed_list, iter_comma_list, parse_line_list
from .nodes import (
    ArrayType,
    BadExpr,
    Binary,
    ChanDir,
    ChanType,
    Dots,
    Expr,
    Field,
    FuncType,
    Index,
    InterfaceType,
    MapType,
    Name,
    Paren,
    Selector,
    SliceType,
    StructType,
    Unary,
)
from .parser_state import Parser
from .tokens import LITERALS, NAME

# An item of a parameter list: its name and its type. A lone identifier is first taken for a type, because
# only the whole list shows whether it is a name.
type _Entry = tuple[Name | None, Expr]

_STRUCT_FIELDS = define_bracketed_list("struct type", "}")
_INTERFACE_ELEMENTS = define_bracketed_list("interface type", "}")


def parse_type(p: Parser, error_suffix: str = ", expected type") -> Expr:
    """Type = TypeName [ TypeArgs ] | TypeLit | "(" Type ")" .

    If no type starts here, the message is "unexpected TOKEN" followed by `error_suffix`.
    """
    parse = p.grammar.types.get(p.kind)
    if parse is None:
        return p.insert_placeholder(p.describe_unexpected(error_suffix))
    p.enter_nesting()
    parsed = parse(p)
    p.depth -= 1
    return parsed


def parse_optional_type(p: Parser) -> Expr | None:
    """OptionalType = [ Type ] ."""
    return parse_type(p) if p.kind in p.grammar.types else None


def _parse_type_name(p: Parser) -> Expr:
    """NamedType = ( identifier | PackageName "." identifier ) [ TypeArgs ] ."""
    x: Expr = p.parse_name()
    if p.accept_token("."):
        name = p.parse_name()
        x = Selector(x.pos, name.end, x, name)
    if p.kind != "[":
        return x
    args = parse_type_arguments(p)
    return Index(x.pos, p.end, x, args)


def parse_type_arguments(p: Parser) -> list[Expr]:
    """TypeArgs = "[" Type { "," Type } [ "," ] "]" ."""
    p.consume_token()
    expected = "type argument list" if p.kind == "]" else "type"
    return finish_type_arguments(p, parse_type(p, f", expected {expected}"))


def finish_type_arguments(p: Parser, first: Expr) -> list[Expr]:
    """Parse the rest of TypeArgs after the argument `first`, and return all the arguments."""
    args = [first]
    while p.kind == "," and p.peek_token() in p.grammar.types:
        p.consume_token()
        args.append(parse_type(p))
    p.accept_token(",")
    p.expect_token("]")
    return args


def _parse_parenthesized_type(p: Parser) -> Expr:
    """Type = ... | "(" Type ")" ."""
    pos = p.consume_token()
    inner = parse_type(p)
    p.expect_token(")")
    return Paren(pos, p.end, inner)


def _parse_pointer_type(p: Parser) -> Expr:
    """PointerType = "*" BaseType ."""
    pos = p.consume_token()
    base = parse_type(p)
    return Unary(pos, base.end, "*", base)


def _parse_array_or_slice_type(p: Parser) -> Expr:
    """ArrayType = "[" ( ArrayLength | "..." ) "]" ElementType .
    SliceType = "[" "]" ElementType .
    """
    pos = p.consume_token()
    if p.accept_token("]"):
        elem = parse_type(p)
        return SliceType(pos, elem.end, elem)
    length = (
        Dots(p.consume_token(), p.end, None) if p.kind == "..." else expressions.parse_bracketed_expression(p)
    )
    if not p.accept_token("]"):
        p.raise_unexpected("; expected ]" if p.kind == "," else ", expected ]")
    elem = parse_type(p)
    return ArrayType(pos, elem.end, length, elem)


def _parse_map_type(p: Parser) -> Expr:
    """MapType = "map" "[" KeyType "]" ElementType ."""
    pos = p.consume_token()
    p.expect_token("[")
    key = parse_type(p)
    p.expect_token("]")
    elem = parse_type(p)
    return MapType(pos, elem.end, key, elem)


def _parse_channel_type(p: Parser) -> Expr:
    """ChannelType = ( "chan" | "chan" "<-" | "<-" "chan" ) ElementType ."""
    pos = p.pos
    receives = p.accept_token("<-")
    p.expect_token("chan")
    direction: ChanDir = "recv" if receives else "send" if p.accept_token("<-") else "both"
    elem = parse_optional_type(p) or p.insert_placeholder("missing channel element type")
    return ChanType(pos, elem.end, direction, elem)


def _precedes_array_type(p: Parser) -> bool:
    """At `a[`, report whether `a` is the name in `a [n]T`, as opposed to the generic type in `a[T]`."""
    return p.peek_token(2) == "]" or p.peek_token(p.find_offset_after_brackets(1)) in p.grammar.types


# Structs and interfaces


def _parse_struct_type(p: Parser) -> Expr:
    """StructType = "struct" "{" { FieldDecl ";" } "}" ."""
    pos = p.consume_token()
    p.expect_token("{")
    fields = parse_line_list(p, _STRUCT_FIELDS, _parse_field)
    p.expect_token("}")
    return StructType(pos, p.end, fields)


def _parse_field(p: Parser) -> Field:
    """FieldDecl = ( IdentifierList Type | EmbeddedField ) [ Tag ] ."""
    pos = p.pos
    following = p.peek_token()
    is_embedded = (
        p.kind != NAME
        or following in (".", ";", "}")
        or following in LITERALS
        or (following == "[" and not _precedes_array_type(p))
    )
    names = [] if is_embedded else p.parse_name_list()
    field_type = _parse_embedded_field(p) if is_embedded else parse_type(p)
    tag = expressions.parse_basic_literal(p) if p.kind in LITERALS else None
    if tag and tag.kind != "string":
        p.report_syntax_error(tag.pos, "struct field tag must be a string")
    return Field(pos, p.end, names, field_type, tag)


def _parse_embedded_field(p: Parser) -> Expr:
    """EmbeddedField = [ "*" ] TypeName [ TypeArgs ] ."""
    offset = int(p.kind == "*")
    if p.peek_token(offset) == "(":
        p.report_syntax_error(p.starts[p.index + offset], "cannot parenthesize embedded type")
        return parse_type(p)
    if p.kind == NAME:
        return _parse_type_name(p)
    if p.kind != "*":
        p.raise_unexpected(", expected field name or embedded type")
    pos = p.consume_token()
    base = _parse_type_name(p)
    return Unary(pos, base.end, "*", base)


def _parse_interface_type(p: Parser) -> Expr:
    """InterfaceType = "interface" "{" { InterfaceElem ";" } "}" ."""
    pos = p.consume_token()
    p.expect_token("{")
    elements = parse_line_list(p, _INTERFACE_ELEMENTS, _parse_interface_element)
    p.expect_token("}")
    return InterfaceType(pos, p.end, elements)


def _parse_interface_element(p: Parser) -> Field:
    """InterfaceElem = MethodName Signature | TypeElem ."""
    after_name = p.find_offset_after_brackets(1) if p.peek_token() == "[" else 1
    if p.kind == NAME and p.peek_token(after_name) == "(":
        name = p.parse_name()
        if p.kind == "[" and p.peek_token() != "]":
            p.report_soft_error(p.pos, "interface method must have no type parameters")
        parse_type_parameters(p)
        method = parse_signature(p, p.pos)
        return Field(name.pos, method.end, [name], method)
    union = parse_union(p)
    return Field(union.pos, union.end, [], union)


def parse_union(p: Parser) -> Expr:
    """TypeElem = TypeTerm { "|" TypeTerm } ."""
    x = _parse_term(p)
    while p.kind == "|":
        op_pos = p.consume_token()
        y = _parse_term(p)
        x = Binary(x.pos, y.end, "|", op_pos, x, y)
    return x


def _parse_term(p: Parser) -> Expr:
    """TypeTerm = Type | "~" Type ."""
    if p.kind != "~":
        return parse_type(p, ", expected ~ term or type")
    pos = p.consume_token()
    underlying = parse_type(p)
    return Unary(pos, underlying.end, "~", underlying)


# Signatures


def parse_function_type(p: Parser) -> FuncType:
    """FunctionType = "func" Signature ."""
    pos = p.consume_token()
    reject_type_parameters(p, "function type")
    return parse_signature(p, pos)


def parse_signature(p: Parser, pos: int) -> FuncType:
    """Signature = Parameters [ Parameters | Type ] .

    The resulting node starts at `pos`.
    """
    params = parse_parameters(p)
    if p.kind == "(":
        results = parse_parameters(p)
    elif result := parse_optional_type(p):
        results = [Field(result.pos, result.end, [], result)]
    else:
        results = []
    return FuncType(pos, p.end, params, results)


def parse_parameters(p: Parser) -> list[Field]:
    """Parameters = "(" [ ParameterDecl { "," ParameterDecl } [ "," ] ] ")" ."""
    p.expect_token("(")
    entries = [_parse_parameter(p) for _ in iter_comma_list(p, "parameter list", ")")]
    if not any(name for name, _ in entries):
        return [Field(entry.pos, entry.end, [], entry) for _, entry in entries]
    return _group_by_type(p, entries, "parameter name", "parameter type")


def parse_type_parameters(p: Parser) -> list[Field]:
    """[ TypeParameters ], where TypeParameters = "[" TypeParamDecl { "," TypeParamDecl } [ "," ] "]" ."""
    if not p.accept_token("["):
        return []
    if p.kind == "]":
        p.report_syntax_error(p.pos, "empty type parameter list")
    entries = [_parse_type_parameter(p) for _ in iter_comma_list(p, "parameter list", "]")]
    return _group_by_type(p, entries, "type parameter name", "type constraint")


def reject_type_parameters(p: Parser, owner: str) -> None:
    """Report and skip a type parameter list, which a method or function type (`owner`) must not have."""
    if p.kind == "[":
        p.report_syntax_error(p.pos, f"{owner} must have no type parameters")
        parse_type_parameters(p)


def _parse_parameter(p: Parser) -> _Entry:
    """ParameterEntry = [ identifier ] ( VariadicType | Type ) ."""
    name = p.parse_name() if _is_at_declared_name(p) else None
    return name, _parse_variadic_type(p) if p.kind == "..." else parse_type(p, ", expected )")


def _parse_type_parameter(p: Parser) -> _Entry:
    """TypeParamEntry = [ identifier ] TypeConstraint .

    A VariadicType is accepted too, and the checker reports it.
    """
    is_named = _is_at_declared_name(p) or (p.kind == NAME and p.peek_token() == "~")
    name = p.parse_name() if is_named else None
    if p.kind == "...":
        return name, _parse_variadic_type(p)
    if p.kind != "~" and p.kind not in p.grammar.types:
        p.raise_unexpected(", expected ]")
    return name, parse_union(p)


def _is_at_declared_name(p: Parser) -> bool:
    """Return whether the current token is a parameter's name that its type follows."""
    if p.kind != NAME:
        return False
    following = p.kinds[p.index + 1]
    return _precedes_array_type(p) if following == "[" else following in p.grammar.types or following == "..."


def _parse_variadic_type(p: Parser) -> Expr:
    """VariadicType = "..." Type ."""
    pos = p.consume_token()
    elem = parse_optional_type(p) or p.insert_placeholder("... is missing type")
    return Dots(pos, p.end, elem)


def _group_by_type(p: Parser, entries: list[_Entry], name_role: str, type_role: str) -> list[Field]:
    """Return one field for each run `a, b, c T` of `entries`.

    `name_role` and `type_role` name the missing part in an error message.
    """
    fields = []
    pending: list[Name] = []
    for name, entry in entries:
        if name is not None:
            names = [*pending, name]
            fields.append(Field(names[0].pos, entry.end, names, entry))
            pending = []
        elif isinstance(entry, Name):
            pending.append(entry)
        elif not isinstance(entry, BadExpr):
            p.report_syntax_error(entry.pos, f"missing {name_role}")
            return fields
    if pending:
        p.report_syntax_error(pending[-1].end, f"missing {type_role}")
    return fields


TYPES: dict[str, Callable[[Parser], Expr]] = {
    NAME: _parse_type_name,
    "(": _parse_parenthesized_type,
    "*": _parse_pointer_type,
    "[": _parse_array_or_slice_type,
    "<-": _parse_channel_type,
    "chan": _parse_channel_type,
    "func": parse_function_type,
    "interface": _parse_interface_type,
    "map": _parse_map_type,
    "struct": _parse_struct_type,
}
