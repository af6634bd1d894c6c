"""Index and slice expressions."""

from ..syntax import nodes
from ..types.identity import are_identical
from ..types.model import Array, Map, Pointer, Signature, Slice, Type
from ..types.predicates import holds_for_all_types, is_byte, is_integer, is_string, is_untyped
from ..types.typesets import get_core_type, get_underlying_types
from ..types.universe import BYTE, INT, INVALID, STRING
from . import expressions, generics, lvalues, type_expressions, untyped
from .assignability import check_assignable
from .context import Checker
from .messages import explain_missing_core_type, has_invalid_declaration
from .operands import Operand, OperandMode, create_invalid_operand

INT_RANGE = range(-1 << 63, 1 << 63)
INDEX_RANGE = range(INT_RANGE.stop)


def check_index_expression(c: Checker, expr: nodes.Index) -> Operand:
    """Check `a[i]`, or an instantiation, which has the same syntax. Spec: "Index expressions"."""
    x = expressions.dispatch_expression(c, expr.x)
    if x.mode == "type":
        generic = type_expressions.check_generic_type(c, x, expr)
        t = type_expressions.instantiate_type(c, generic, expr) if generic else INVALID
        return create_invalid_operand(expr) if t is INVALID else Operand("type", expr, t)
    if type(x.type) is Signature and x.type.type_params:
        return generics.check_explicit_instantiation(c, expr, x.type)
    if x.mode not in ("variable", "built-in") and expressions.require_single_value(c, x).mode == "invalid":
        expressions.mark_used(c, expr.indices)
        return create_invalid_operand(expr)
    if len(expr.indices) > 1:
        c.report_error(expr.indices[1], "invalid operation: more than one index")
    container = x.type.underlying
    if type(container) is Slice:
        check_index(c, expr.indices[0])
        return Operand("variable", expr, container.elem)
    if type(mapping := get_core_type(x.type)) is Map:
        check_assignable(c, expressions.check_value(c, expr.indices[0]), mapping.key, "map index")
        return Operand("map index expression", expr, mapping.elem)
    elements = [_get_element_info(x, t) for t in get_underlying_types(x.type)]
    found = [element for element in elements if element]
    if not found or len(found) < len(elements) or not all(are_identical(found[0][0], t) for t, _, _ in found):
        expressions.mark_used(c, expr.indices)
        if x.mode == "built-in" or not has_invalid_declaration(x.type):
            c.report_error(expr.x.end, t"cannot index {x}")
        return create_invalid_operand(expr)
    check_index(
        c, expr.indices[0], min((length for _, _, length in found if length is not None), default=None)
    )
    untyped.use_default_type(c, x)
    return Operand("value" if any(mode == "value" for _, mode, _ in found) else "variable", expr, found[0][0])


def _get_element_info(x: Operand, container: Type) -> tuple[Type, OperandMode, int | None] | None:
    """Return the type and mode of an element of `x`, and the length if known. None if it has none."""
    if type(container) is Slice:
        return container.elem, "variable", None
    if type(container) is Array:
        return container.elem, "variable" if x.mode == "variable" else "value", container.length
    if type(container) is Pointer and type(array := container.elem.underlying) is Array:
        return array.elem, "variable", array.length
    if is_string(container):
        return BYTE, "value", len(x.value) if isinstance(x.value, bytes) else None
    return None


def check_index(c: Checker, expr: nodes.Expr, length: int | None = None) -> Operand:
    """Check `expr` as an index. If it is constant and `length` is known, it must be less than that."""
    x = expressions.check_value(c, expr)
    is_valid = check_integer_operand(c, x, "index", INDEX_RANGE if length is None else range(length))
    return x if is_valid else create_invalid_operand(expr)


def check_integer_operand(c: Checker, x: Operand, role: str, allowed: range = INDEX_RANGE) -> bool:
    """Require that `x` has an integer type, and lies in `allowed` if constant. Spec: "Index expressions"."""
    if x.type is not INT and (x.mode == "invalid" or not _require_integer_type(c, x, role)):
        return False
    if type(x.value) is not int or x.value in allowed:
        return True
    if x.value < 0:
        message = t"{x} must not be negative"
    else:
        message = (
            t"{x.value} out of bounds [0:{allowed.stop}]" if x.value in INT_RANGE else t"{x} overflows int"
        )
    c.report_error(x.expr, t"invalid argument: {role} {message}")
    return False


def _require_integer_type(c: Checker, x: Operand, role: str) -> bool:
    """Convert an untyped `x` to int, and accept a typed one of any integer type."""
    if is_untyped(x.type):
        return untyped.convert_or_report(c, x, INT)
    is_valid = holds_for_all_types(x.type, is_integer)
    if not is_valid:
        c.report_error(x.expr, t"invalid argument: {role} {x} must be integer")
    return is_valid


def check_slice_expression(c: Checker, expr: nodes.SliceExpr) -> Operand:
    """Spec: "Slice expressions"."""
    x = expressions.check_value(c, expr.x)
    bounds = [bound for bound in (expr.low, expr.high, expr.max) if bound]
    sliced = None if x.mode == "invalid" else _check_sliced_operand(c, expr, x)
    if sliced is None:
        expressions.mark_used(c, bounds)
        return create_invalid_operand(expr)
    t, length = sliced
    largest = 0
    for bound in bounds:
        value = check_index(c, bound, None if length is None else length + 1).value
        if type(value) is int:
            if value < largest:
                c.report_error(bound, t"invalid slice indices: {value} < {largest}")
                break
            largest = value
    return Operand("value", expr, t)


def is_bytes_or_string(t: Type) -> bool:
    underlying = t.underlying
    return is_string(underlying) or (isinstance(underlying, Slice) and is_byte(underlying.elem))


def _check_sliced_operand(c: Checker, expr: nodes.SliceExpr, x: Operand) -> tuple[Type, int | None] | None:
    """Return the type of a slice of `x`, and the length of `x` if known. Return None after an error."""
    core = get_core_type(x.type) or (STRING if holds_for_all_types(x.type, is_bytes_or_string) else None)
    if type(core) is Slice:
        return x.type, None
    if core and is_string(core):
        if expr.max:
            c.report_error(expr.max, "invalid operation: 3-index slice of string")
            return None
        untyped.use_default_type(c, x)
        return x.type, len(x.value) if isinstance(x.value, bytes) else None
    if type(core) is Array:
        if x.mode != "variable":
            c.report_error(expr, t"cannot slice unaddressable value {x}")
            return None
        lvalues.mark_addressed(c, expr.x)
        return Slice(core.elem), core.length
    if type(core) is Pointer and type(array := core.elem.underlying) is Array:
        return Slice(array.elem), array.length
    if not has_invalid_declaration(x.type):
        c.report_error(
            expr, t"cannot slice {x}" + (t"" if core else t": {explain_missing_core_type(x.type)}")
        )
    return None
