"""Conversions: the implicit ones of assignability, and the explicit T(x).

float64(i)      convert i
string(b)       runtime.bytesToString(b)
[4]byte(b)      bounds_check 4, len(b) {to_array}; load (extract b {0})
Celsius(f)      f, since types with the same representation are interchangeable in SSA
"""

from ..ssa.edit import make_zero
from ..ssa.ir import Bounds, Value
from ..syntax import nodes
from ..types.model import Array, Basic, Interface, Pointer, Slice, Type
from ..types.predicates import is_complex, is_integer, is_numeric, is_string
from ..types.sizes import get_type_size
from ..types.universe import INT64, UNTYPED_NIL
from . import expressions, interfaces, operators
from .builder import make_int
from .function_builder import FunctionBuilder, Operand


def convert_implicitly(builder: FunctionBuilder, source: Operand, t: Type) -> Value:
    """Convert `source` to `t`, a type to which it is assignable."""
    if source.type is t:
        return source.value
    if source.type is UNTYPED_NIL:
        return make_zero(t)
    if isinstance(t.underlying, Interface):
        return interfaces.convert_to_interface(builder, source, t)
    return source.value


def lower_conversion(builder: FunctionBuilder, expr: nodes.Expr, t: Type) -> Value:
    """Lower the explicit conversion of `expr` to `t`."""
    if is_numeric(t) and (constant_value := builder.info.values.get(expr)) is not None:
        return expressions.lower_constant(builder, constant_value, t)
    source = expressions.lower_operand(builder, expr)
    x, old, new = source.value, source.type.underlying, t.underlying
    builder.pos = expr.pos
    if is_complex(new):
        return operators.convert_complex(builder, x, t)
    if is_string(new) and is_integer(old):
        return builder.call_runtime("runeToString", t, builder.emit_convert(x, INT64))
    if is_string(new) and isinstance(old, Slice):
        return builder.call_runtime("bytesToString" if _is_byte_slice(old) else "runesToString", t, x)
    if is_string(old) and isinstance(new, Slice):
        return builder.call_runtime("stringToBytes" if _is_byte_slice(new) else "stringToRunes", t, x)
    if isinstance(old, Slice) and isinstance(new, Array):
        start = _convert_to_array_pointer(builder, x, new)
        return builder.emit_load(start, t) if get_type_size(t) else make_zero(t)
    if isinstance(old, Slice) and isinstance(new, Pointer):
        return _convert_to_array_pointer(builder, x, new.elem.underlying)
    if is_numeric(new) or (is_numeric(old) and isinstance(new, Basic | Pointer)):
        return builder.emit_convert(x, t)
    return convert_implicitly(builder, source, t)


def lower_borrowed(builder: FunctionBuilder, expr: nodes.Expr) -> Value:
    """Lower an operand that is read at once and not retained, so that `string(bytes)` need not copy."""
    if isinstance(expr, nodes.Call) and expr in builder.info.conversions and expr not in builder.evaluated:
        source = builder.get_type(expr.args[0]).underlying
        if isinstance(source, Slice) and _is_byte_slice(source) and is_string(t := builder.get_type(expr)):
            start, length, _ = builder.emit_unpack(expressions.lower_value(builder, expr.args[0]))
            return builder.emit_pack(t, start, length)
    return expressions.lower_value(builder, expr)


def _is_byte_slice(t: Slice) -> bool:
    return get_type_size(t.elem) == 1


def _convert_to_array_pointer(builder: FunctionBuilder, x: Value, array: Type) -> Value:
    """Check that the slice `x` is as long as `array`, and return its data pointer."""
    assert isinstance(array, Array)
    builder.emit_bounds_check(make_int(array.length), builder.emit_extract(x, 1), Bounds.TO_ARRAY)
    return builder.emit_extract(x, 0)
