"""Composite literals. Spec: "Composite literals".

A literal is checked in two passes. The first looks only at the keys: it assigns each element to an index, a
map key or a field, and finds those that are missing or repeated. The second checks the values.
"""

from collections.abc import Callable, Hashable, Mapping
from itertools import accumulate
from typing import Any

from ..syntax import nodes
from ..types.constants import format_constant
from ..types.identity import has_name
from ..types.model import Array, Field, Map, Pointer, Slice, Struct, Type
from ..types.typesets import get_core_type
from ..types.universe import INVALID
from . import expressions, indexing, selectors, type_expressions
from .assignability import check_assignable
from .context import Checker
from .duplicates import DuplicateDetector
from .messages import Message
from .operands import Operand, create_invalid_operand


def check_composite_literal(c: Checker, expr: nodes.CompositeLit) -> Operand:
    """Check a literal whose type is written, including `[...]T{...}`."""
    match expr.type:
        case None:
            expressions.mark_used(c, expr.elements)
            return c.reject_expression(expr, "missing type in composite literal")
        case nodes.ArrayType(length=nodes.Dots(), elem=elem_expr) as type_expr:
            elem = type_expressions.check_value_type(c, elem_expr)
            length = max(_assign_indices(c, expr.elements, None).values(), default=-1) + 1
            _check_indexed_values(c, expr.elements, elem)
            t = c.info.types[type_expr] = Array(elem, length)
            return Operand("value", expr, t)
        case type_expr:
            literal_type = type_expressions.check_type(c, type_expr)
    is_valid = check_elements(c, expr, literal_type)
    return Operand("value", expr, literal_type) if is_valid else create_invalid_operand(expr)


def check_elements(c: Checker, expr: nodes.CompositeLit, t: Type) -> bool:
    """Check the elements of `expr` as a literal of type `t`, and return whether `t` permits literals."""
    core = get_core_type(t)
    if rule := _LITERAL_RULES.get(type(core)):
        rule(c, expr, t, core)
        return True
    expressions.mark_used(c, expr.elements)
    if core is not INVALID:
        role, reason = "" if expr.type else "element ", "" if core else " (no common underlying type)"
        c.report_error(expr, t"invalid composite literal {role}type {t}{reason}")
    return core is INVALID and t is not INVALID


def _check_element(c: Checker, expr: nodes.Expr, t: Type, site: str) -> Operand:
    """Check an element or key of type `t`, which may omit `T` or `&T`. Spec: "Elision of element types"."""
    if type(expr) is nodes.CompositeLit and expr.type is None:
        core = get_core_type(t)
        c.info.types[expr] = t
        if rule := _LITERAL_RULES.get(type(core)):
            rule(c, expr, t, core)
            return Operand("value", expr, t)
        is_valid = check_elements(c, expr, core.elem if type(core) is Pointer else t)
        return Operand("value", expr, t) if is_valid else create_invalid_operand(expr)
    x = expressions.check_value_as(c, expr, t)
    return x if check_assignable(c, x, t, site) else create_invalid_operand(expr)


def _find_repeats(slots: Mapping[nodes.Expr, Hashable]) -> list[nodes.Expr]:
    """Return the elements that `slots` assigns to the same index or field as an earlier element."""
    owners = dict(zip(reversed([*slots.values()]), reversed([*slots]), strict=True))
    if len(owners) == len(slots):
        return []
    return [element for element, slot in slots.items() if owners[slot] is not element]


# Arrays and slices


def _check_indexed_literal(c: Checker, expr: nodes.CompositeLit, t: Type, core: Array | Slice) -> None:
    """Spec: "Array and slice literals"."""
    length = core.length if type(core) is Array else None
    indices = _assign_indices(c, expr.elements, length)
    if length is not None and max(indices.values(), default=-1) >= length:
        for element, index in indices.items():
            if index >= length:
                c.report_error(element, t"index {index} is out of bounds (>= {length})")
    _check_indexed_values(c, expr.elements, core.elem)


def _assign_indices(c: Checker, elements: list[nodes.Expr], length: int | None) -> dict[nodes.Expr, int]:
    """Return the index of each element whose key is absent or valid, and report duplicate indices."""
    keys = {e: _check_index_key(c, e.key, length) for e in elements if type(e) is nodes.KeyValue}
    if not keys:
        return {element: index for index, element in enumerate(elements)}

    def get_next_index(previous: int, element: nodes.Expr) -> int:
        key = keys.get(element) if type(element) is nodes.KeyValue else None
        return previous + 1 if key is None else key

    indices = dict(zip(elements, [*accumulate(elements, get_next_index, initial=-1)][1:], strict=True))
    for element, key in keys.items():
        if key is None:
            del indices[element]
    for repeat in _find_repeats(indices):
        c.report_error(repeat, t"duplicate index {indices[repeat]} in array or slice literal")
    return indices


def _check_index_key(c: Checker, key: nodes.Expr, length: int | None) -> int | None:
    """Return the value of `key`, or None unless it is a constant index below `length`."""
    x = indexing.check_index(c, key, length)
    if x.value is None and x.mode != "invalid":
        c.report_error(key, t"index {key} must be integer constant")
    return x.value if type(x.value) is int else None


def _check_indexed_values(c: Checker, elements: list[nodes.Expr], elem: Type) -> None:
    for element in elements:
        value = element.value if type(element) is nodes.KeyValue else element
        _check_element(c, value, elem, "array or slice literal")


# Maps


def _check_map_literal(c: Checker, expr: nodes.CompositeLit, t: Type, core: Map) -> None:
    """Spec: "Map literals"."""
    elements = _select_elements(c, expr, keyed=True, message="missing key in map literal")
    entries = [element for element in elements if type(element) is nodes.KeyValue]
    keys = [_check_element(c, entry.key, core.key, "map literal") for entry in entries]
    detector = DuplicateDetector()
    for key in keys:
        if key.value is not None and detector.add_entry(key.value, key.type, key.expr):
            c.report_error(key.expr, t"duplicate key {format_constant(key.value)} in map literal")
    for entry in entries:
        _check_element(c, entry.value, core.elem, "map literal")


def _select_elements(c: Checker, expr: nodes.CompositeLit, keyed: bool, message: str) -> list[nodes.Expr]:
    """Return the elements that have a key, or that have none, and report `message` at each of the others."""
    selected = [e for e in expr.elements if (type(e) is nodes.KeyValue) is keyed]
    if len(selected) < len(expr.elements):
        others = [e for e in expr.elements if (type(e) is nodes.KeyValue) is not keyed]
        for element in others:
            c.report_error(element, message)
        expressions.mark_used(c, others)
    return selected


# Structs


def _check_struct_literal(c: Checker, expr: nodes.CompositeLit, t: Type, core: Struct) -> None:
    """Spec: "Struct literals"."""
    if not expr.elements:
        return
    keyed = type(expr.elements[0]) is nodes.KeyValue
    elements = _select_elements(c, expr, keyed, "mixture of field:value and value elements in struct literal")
    fields = _assign_by_name(c, elements, t, core) if keyed else _assign_by_position(c, expr, t, core)
    for element in elements:
        if element in fields:
            field_type = fields[element].type
            value = element.value if type(element) is nodes.KeyValue else element
            check_assignable(
                c, expressions.check_value_as(c, value, field_type), field_type, "struct literal"
            )
        else:
            expressions.mark_used(c, [element])


def _assign_by_name(c: Checker, elements: list[nodes.Expr], t: Type, core: Struct) -> dict[nodes.Expr, Field]:
    """Return the field that the key of each element names, and report unknown and duplicate keys."""
    accessible = {f.name: f for f in core.fields if f.name != "_" and has_name(f, f.name, c.state.package)}
    fields: dict[nodes.Expr, Field] = {}
    for element in elements:
        assert isinstance(element, nodes.KeyValue)
        match element.key:
            case nodes.Name(name=name) as key if name in accessible:
                c.info.uses[key] = fields[element] = accessible[name]
            case nodes.Name(name=name) as key:
                c.report_error(key, _explain_unknown_field(c, name, t, core))
            case key:
                c.report_error(element, t"invalid field name {key} in struct literal")
    for repeat in _find_repeats(fields):
        c.report_error(repeat, t"duplicate field name {fields[repeat].name} in struct literal")
    return fields


def _explain_unknown_field(c: Checker, name: str, t: Type, core: Struct) -> Message:
    """Say that the struct type `t` has no accessible field `name`, and suggest a similar one."""
    where = t"in struct literal of type {t}"
    other = selectors.find_similar_member(c, core.fields, name)
    if other is None:
        return t"unknown field {name} {where}"
    if other.name == name:
        return t"cannot refer to unexported field {name} {where}"
    unexported = "" if selectors.is_visible(c, other) else "unexported "
    return t"unknown field {name} {where}, but does have {unexported}{other.name}"


def _assign_by_position(
    c: Checker, expr: nodes.CompositeLit, t: Type, core: Struct
) -> dict[nodes.Expr, Field]:
    """Return the field at the position of each element, and report a wrong count and inaccessible fields."""
    elements, package = expr.elements, c.state.package
    if len(elements) > len(core.fields):
        c.report_error(elements[len(core.fields)], t"too many values in struct literal of type {t}")
    elif len(elements) < len(core.fields):
        c.report_error(expr.end - 1, t"too few values in struct literal of type {t}")
    fields = {}
    for index, field in enumerate(core.fields[: len(elements)]):
        if field.package is package or selectors.is_visible(c, field):
            fields[elements[index]] = field
        else:
            message = t"implicit assignment to unexported field {field.name} in struct literal of type {t}"
            c.report_error(elements[index], message)
    return fields


# By the class of the literal's core type.
_LITERAL_RULES: dict[type, Callable[[Checker, nodes.CompositeLit, Type, Any], None]] = {
    Array: _check_indexed_literal,
    Slice: _check_indexed_literal,
    Map: _check_map_literal,
    Struct: _check_struct_literal,
}
