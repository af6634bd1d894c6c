"""Lvalues: variables, fields, elements and pointer indirections, lowered to addresses.

Selecting part of an lvalue is address arithmetic, and only the final part is loaded or stored.

    p.items[i].x = 1      nil_check p; s = load (field p {items}); bounds_check i, len(s)
                          store (field (index s.ptr, i) {x}), 1
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..abi.representation import is_memory_type
from ..ssa.ir import Bounds, Value
from ..syntax import nodes
from ..types.model import Array, Map, Pointer, Slice, Struct, Type, Var
from ..types.universe import INT, UINT8, UINTPTR, UNSAFE_POINTER
from . import conversions, expressions, maps, order, slices
from .builder import IRBuilder, make_int
from .function_builder import FunctionBuilder, Operand


class LValue(NamedTuple):
    """An operand that has not been loaded yet, so that selecting a part of it copies nothing.

    If it is not `in_memory`, it wraps a plain value and cannot be assigned.
    """

    value: Value  # its address, if it is in memory
    type: Type
    in_memory: bool
    is_header_data: bool = False  # a uintptr field that aliases the data pointer of a slice or string

    def load_value(self, builder: IRBuilder) -> Value:
        if self.is_header_data:
            return builder.emit_convert(builder.emit_load(self.value, UNSAFE_POINTER), self.type)
        return builder.emit_load(self.value, self.type) if self.in_memory else self.value

    def store_value(self, builder: IRBuilder, value: Value) -> None:
        assert self.in_memory, "the variable is not marked as reassigned or addressed"
        if self.is_header_data:
            value = builder.emit_convert(value, UNSAFE_POINTER)
        builder.emit_store(self.value, value)

    def materialize_address(self, builder: IRBuilder) -> Value:
        """Return the operand's address, spilling it to a temporary if it is not in memory."""
        return self.value if self.in_memory else builder.spill_value(self.value)

    def dereference_pointer(self, builder: IRBuilder) -> LValue:
        """Return the nil-checked variable that this operand points to, or the operand if it is no pointer."""
        pointer = self.type.underlying
        if not isinstance(pointer, Pointer):
            return self
        return LValue(builder.emit_nil_check(self.load_value(builder)), pointer.elem, True)

    def select_field(self, builder: IRBuilder, path: Iterable[int]) -> LValue:
        """Return the field at the index `path`, dereferencing pointers along the way."""
        lvalue = self
        for index in path:
            lvalue = lvalue.dereference_pointer(builder)
            struct = lvalue.type.underlying
            assert isinstance(struct, Struct)
            t = struct.fields[index].type
            if lvalue.in_memory or is_memory_type(struct):
                field_address = builder.emit_field(lvalue.materialize_address(builder), struct, index)
                lvalue = LValue(field_address, t, True, index == 0 and _is_reflect_header(struct))
            else:
                lvalue = LValue(builder.emit_extract(lvalue.value, index), t, False)
        return lvalue


def _is_reflect_header(struct: Struct) -> bool:
    """Return whether `struct` starts like reflect.SliceHeader or StringHeader, or a copy of either."""
    fields = struct.fields
    return (
        fields[0].type is UINTPTR and len(fields) > 1 and (fields[0].name, fields[1].name) == ("Data", "Len")
    )


def lower_lvalue(builder: FunctionBuilder, expr: nodes.Expr) -> LValue:
    """Lower `expr` without loading it. An expression that is not an lvalue is evaluated and wrapped."""
    if expr not in builder.evaluated:
        match expr:
            case nodes.Name() if isinstance(var := builder.info.uses[expr], Var):
                return _lower_variable(builder, var)
            case nodes.Selector():
                selection = builder.info.selections.get(expr)
                if selection is None and isinstance(var := builder.info.uses[expr.name], Var):
                    return _lower_variable(builder, var)
                if selection and selection.kind == "field":
                    base = lower_lvalue(builder, expr.x)
                    builder.pos = expr.name.pos
                    return base.select_field(builder, selection.path)
            case nodes.Index() if not isinstance(builder.get_type(expr.x).underlying, Map):
                return _lower_element(builder, expr)
            case nodes.Unary(op="*"):
                pointer = lower_lvalue(builder, expr.x)
                builder.pos = expr.pos
                return pointer.dereference_pointer(builder)
            case nodes.Paren():
                return lower_lvalue(builder, expr.x)
    return LValue(expressions.lower_value(builder, expr), builder.get_type(expr), False)


def _lower_variable(builder: FunctionBuilder, var: Var) -> LValue:
    return LValue(builder.get_binding(var), builder.substitute_type(var.type), builder.is_in_memory(var))


def _lower_element(builder: FunctionBuilder, expr: nodes.Index) -> LValue:
    """Lower the index expression `expr` on an array, slice or string, with its bounds check."""
    base = lower_lvalue(builder, expr.x)
    index = slices.lower_index(builder, expr.indices[0])
    builder.pos = expr.bracket
    base = base.dereference_pointer(builder)
    container = base.type.underlying
    length: Value
    if isinstance(container, Array):
        start, length, elem = base.materialize_address(builder), make_int(container.length), container.elem
    else:
        header = base.load_value(builder)
        start, length = builder.emit_extract(header, 0), builder.emit_extract(header, 1)
        elem = container.elem if isinstance(container, Slice) else UINT8
    builder.emit_bounds_check(index, length, Bounds.INDEX)
    return LValue(builder.emit_index(start, elem, builder.emit_convert(index, INT)), elem, True)


def lower_address(builder: FunctionBuilder, expr: nodes.Expr) -> Value:
    """Lower `&expr`."""
    lvalue = lower_lvalue(builder, expr)
    assert lvalue.in_memory, "the variable is not marked as reassigned or addressed"
    return lvalue.value


def are_same_lvalue(builder: FunctionBuilder, a: nodes.Expr, b: nodes.Expr) -> bool:
    """Return whether `a` and `b` are syntactically equal, and consist of names, fields, indices and `*`."""
    match a, b:
        case nodes.Name(), nodes.Name():
            return a.name == b.name
        case nodes.Selector(), nodes.Selector():
            return a.name.name == b.name.name and are_same_lvalue(builder, a.x, b.x)
        case nodes.Index(), nodes.Index() if not match_map_element(builder, a):
            return are_same_lvalue(builder, a.x, b.x) and are_same_lvalue(builder, a.indices[0], b.indices[0])
        case (nodes.Unary(op="*", x=x), nodes.Unary(op="*", x=y)) | (nodes.Paren(x=x), nodes.Paren(x=y)):
            return are_same_lvalue(builder, x, y)
    return False


def match_map_element(builder: FunctionBuilder, target: nodes.Expr) -> nodes.Index | None:
    """Return `target`, without parentheses, if it is an index expression on a map."""
    target = nodes.strip_parentheses(target)
    is_element = isinstance(target, nodes.Index) and isinstance(builder.get_type(target.x).underlying, Map)
    return target if is_element and isinstance(target, nodes.Index) else None


def evaluate_target_operands(builder: FunctionBuilder, target: nodes.Expr) -> None:
    """Evaluate the index and pointer operands of `target`, without checks: phase one of an assignment."""
    match nodes.strip_parentheses(target):
        case nodes.Index(x=x, indices=[index]):
            _evaluate_container(builder, x)
            order.evaluate_early(builder, index)
        case nodes.Selector(x=x) as selector if selector in builder.info.selections:
            _evaluate_container(builder, x)
        case nodes.Unary(x=x):
            order.evaluate_early(builder, x)


def _evaluate_container(builder: FunctionBuilder, container: nodes.Expr) -> None:
    """Evaluate the operand of an index or selector. An array or struct stays an lvalue, and is not copied."""
    if isinstance(builder.get_type(container).underlying, Array | Struct):
        evaluate_target_operands(builder, container)
    else:
        order.evaluate_early(builder, container)


def assign_to_target(builder: FunctionBuilder, target: nodes.Expr, source: Operand) -> None:
    """Assign `source` to `target`, or declare `target` with that value if it is a new variable."""
    target = nodes.strip_parentheses(target)
    if isinstance(target, nodes.Name):
        if target.name == "_":
            return
        declared = builder.info.defs.get(target)
        var = declared or builder.info.uses[target]
        assert isinstance(var, Var)
        converted = conversions.convert_implicitly(builder, source, builder.substitute_type(var.type))
        if declared and not (var in builder.info.shared_loop_variables and builder.is_declared(var)):
            builder.declare_variable(var, converted)
        else:
            builder.write_variable(var, converted)
        return
    converted = conversions.convert_implicitly(builder, source, builder.get_type(target))
    if element := match_map_element(builder, target):
        builder.emit_store(maps.lower_element_address(builder, element), converted)
    else:
        lower_lvalue(builder, target).store_value(builder, converted)
