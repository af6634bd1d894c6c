"""Formatting of expressions for error messages: on one line, with function bodies and elements elided."""

from collections.abc import Iterable

from . import nodes as n

CHANNEL_PREFIXES = {"both": "chan ", "send": "chan<- ", "recv": "<-chan "}


def format_expression(x: n.Expr) -> str:
    match x:
        case n.Name():
            return x.name
        case n.BasicLit():
            return x.text
        case n.Selector():
            return f"{format_expression(x.x)}.{x.name.name}"
        case n.Call():
            return f"{format_expression(x.func)}({_format_list(x.args)}{'...' if x.spread else ''})"
        case n.Index():
            return f"{format_expression(x.x)}[{_format_list(x.indices)}]"
        case n.Unary():
            return f"{x.op}{format_expression(x.x)}"
        case n.Binary():
            return f"{format_expression(x.x)} {x.op} {format_expression(x.y)}"
        case n.Paren():
            return f"({format_expression(x.x)})"
        case n.KeyValue():
            return f"{format_expression(x.key)}: {format_expression(x.value)}"
        case n.CompositeLit():
            return f"{_format_optional(x.type)}{{{'…' if x.elements else ''}}}"
        case n.FuncLit():
            return f"{format_expression(x.type)} {{{'…' if x.body.stmts else ''}}}"
        case n.SliceExpr():
            bounds = [x.low, x.high, x.max] if x.max else [x.low, x.high]
            return f"{format_expression(x.x)}[{':'.join(map(_format_optional, bounds))}]"
        case n.TypeAssert():
            return f"{format_expression(x.x)}.({_format_optional(x.type) or 'type'})"
        case n.DialectExpr():
            return " ".join(x.source.text[x.pos : x.end].split())
    return _format_type_expression(x)


def _format_type_expression(x: n.Expr) -> str:
    match x:
        case n.Dots():
            return f"...{_format_optional(x.elem)}"
        case n.ArrayType():
            return f"[{format_expression(x.length)}]{format_expression(x.elem)}"
        case n.SliceType():
            return f"[]{format_expression(x.elem)}"
        case n.MapType():
            return f"map[{format_expression(x.key)}]{format_expression(x.elem)}"
        case n.ChanType():
            return CHANNEL_PREFIXES[x.direction] + format_expression(x.elem)
        case n.StructType():
            return f"struct{{{'; '.join(map(_format_field, x.fields))}}}"
        case n.InterfaceType():
            return f"interface{{{'; '.join(map(_format_interface_element, x.elements))}}}"
        case n.FuncType():
            return f"func{_format_signature(x)}"
    return "<bad expr>"


def describe_simple_statement(stmt: n.Stmt) -> str:
    """Return the text by which a message refers to `stmt`, which was found in place of an expression."""
    match stmt:
        case n.Assign(op="="):
            # A side that is one binary expression is parenthesized, as in Go's message.
            left, right = (
                f"({_format_list(side)})" if [*map(type, side)] == [n.Binary] else _format_list(side)
                for side in (stmt.targets, stmt.values)
            )
            return f"assignment {left} = {right}"
        case n.Assign():
            return f"{_format_list(stmt.targets)} {stmt.op} {_format_list(stmt.values)}"
        case n.IncDec():
            return f"{format_expression(stmt.x)}{stmt.op}"
    assert isinstance(stmt, n.Send)
    return f"{format_expression(stmt.channel)} <- {format_expression(stmt.value)}"


def _format_optional(x: n.Expr | None) -> str:
    return "" if x is None else format_expression(x)


def _format_list(exprs: Iterable[n.Expr]) -> str:
    return ", ".join([format_expression(x) for x in exprs])


def _format_field(field: n.Field) -> str:
    return " ".join(
        filter(None, (_format_list(field.names), format_expression(field.type), _format_optional(field.tag)))
    )


def _format_interface_element(element: n.Field) -> str:
    if element.names and isinstance(element.type, n.FuncType):
        return element.names[0].name + _format_signature(element.type)
    return format_expression(element.type)


def _format_signature(x: n.FuncType) -> str:
    params = f"({', '.join(map(_format_field, x.params))})"
    results = ", ".join(map(_format_field, x.results))
    if len(x.results) == 1 and not x.results[0].names:
        return f"{params} {results}"
    return f"{params} ({results})" if results else params
