"""The built-in functions of package unsafe. Spec: "Package unsafe"."""

from collections.abc import Callable

from ..syntax import nodes
from ..types.model import Pointer, Slice, Struct
from ..types.sizes import UnsizedError, compute_path_offset, get_type_alignment, get_type_size
from ..types.typesets import get_core_type
from ..types.universe import BYTE, STRING, UINTPTR, UNSAFE_POINTER
from . import indexing
from .assignability import assign_default_type, check_assignable
from .context import Checker
from .operands import Operand, create_invalid_operand

_SIZE_LIMIT = 1 << 63


def _create_size_operand(c: Checker, expr: nodes.Call, x: Operand, compute: Callable[[], int]) -> Operand:
    """Return the result of `compute` as a constant, or a plain value if it depends on a type parameter."""
    try:
        result = compute()
    except UnsizedError:
        return Operand("value", expr, UINTPTR)
    if result >= _SIZE_LIMIT:
        c.report_error(x.expr, t"{x} is too large")
        return create_invalid_operand(expr)
    return Operand("constant", expr, UINTPTR, result)


def check_sizeof_alignof(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `unsafe.Sizeof(x)` or `unsafe.Alignof(x)`."""
    x = args[0]
    if not assign_default_type(c, x, expr):
        return create_invalid_operand(expr)
    return _create_size_operand(
        c, expr, x, lambda: get_type_size(x.type) if name == "Sizeof" else get_type_alignment(x.type)
    )


def check_offsetof(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `unsafe.Offsetof(s.f)`, where no embedded pointer may lie between `s` and `f`."""
    selector = nodes.strip_parentheses(expr.args[0])
    if not isinstance(selector, nodes.Selector) or selector not in c.info.selections:
        c.report_error(selector, t"invalid argument: {selector} is not a selector expression")
        return create_invalid_operand(expr)
    selection = c.info.selections[selector]
    if selection.kind != "field":
        c.report_error(selector, t"invalid argument: {selector} is a method value")
        return create_invalid_operand(expr)
    t = c.info.types[selector.x]
    t = base = t.underlying.elem if isinstance(t.underlying, Pointer) else t
    for index in selection.path:
        if not isinstance(t.underlying, Struct):
            where = t"is embedded via a pointer in {base}"
            c.report_error(selector, t"invalid argument: field {selector.name.name} {where}")
            return create_invalid_operand(expr)
        t = t.underlying.fields[index].type
    return _create_size_operand(c, expr, args[0], lambda: compute_path_offset(base, selection.path))


def check_add(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `unsafe.Add(pointer, length)`."""
    is_valid = check_assignable(c, args[0], UNSAFE_POINTER, expr) and indexing.check_integer_operand(
        c, args[1], "length", indexing.INT_RANGE
    )
    return Operand("value", expr, UNSAFE_POINTER) if is_valid else create_invalid_operand(expr)


def check_slice(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `unsafe.Slice(pointer, length)`."""
    if not isinstance(pointer := get_core_type(args[0].type), Pointer):
        c.report_error(args[0].expr, t"invalid argument: {args[0]} is not a pointer")
        return create_invalid_operand(expr)
    is_valid = indexing.check_integer_operand(c, args[1], "length")
    return Operand("value", expr, Slice(pointer.elem)) if is_valid else create_invalid_operand(expr)


def check_slice_data(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    if not isinstance(t := get_core_type(args[0].type), Slice):
        c.report_error(args[0].expr, t"invalid argument: {args[0]} is not a slice")
        return create_invalid_operand(expr)
    return Operand("value", expr, Pointer(t.elem))


def check_string(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `unsafe.String(pointer, length)`."""
    is_valid = check_assignable(c, args[0], Pointer(BYTE), expr) and indexing.check_integer_operand(
        c, args[1], "length"
    )
    return Operand("value", expr, STRING) if is_valid else create_invalid_operand(expr)


def check_string_data(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    is_valid = check_assignable(c, args[0], STRING, expr)
    return Operand("value", expr, Pointer(BYTE)) if is_valid else create_invalid_operand(expr)
