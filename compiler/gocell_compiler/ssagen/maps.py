"""Map operations, which call the runtime.

Strings, pointers and integers of 4 or 8 bytes are passed by value to specialized routines. Any other key is
passed by the address of a copy.

    m[k] = v       store runtime.mapassign_fast64(type, m, k), v
    v, ok = m[k]   p, ok = runtime.mapaccess2_fast64(type, m, k); v = ok ? load p : zero
    len(m)         m != nil ? load m : 0
"""

from ..abi.representation import VOID, get_component_types
from ..abi.runtime_layout import MAP_MAX_INLINE_SIZE
from ..ssa.edit import make_zero
from ..ssa.ir import Op, Value
from ..syntax import nodes
from ..types.model import Map, Pointer, Tuple, Type
from ..types.predicates import is_integer, is_string
from ..types.sizes import WORD, get_type_size, has_pointers
from ..types.universe import BOOL, INT, UINT32, UINT64, UINTPTR
from . import conversions, expressions, interfaces
from .builder import NIL, IRBuilder, make_int
from .function_builder import FunctionBuilder


def _call_map_routine(builder: IRBuilder, routine: str, result: Type, t: Map, m: Value, key: Value) -> Value:
    """Call the variant of the runtime's `routine` that suits the key and element types of `t`."""
    fast = get_type_size(t.elem) <= MAP_MAX_INLINE_SIZE  # these routines handle only inline elements
    if fast and is_string(t.key):
        routine += "_faststr"
    elif fast and is_integer(t.key) and get_type_size(t.key) >= 4:
        routine += f"_fast{get_type_size(t.key) * 8}"
        key = builder.emit_convert(key, UINT32 if get_type_size(t.key) == 4 else UINT64)
    elif fast and has_pointers(t.key) and get_type_size(t.key) == WORD and get_component_types(t.key) is None:
        # A key that the map retains must stay a pointer, so that escape analysis tracks it.
        is_retained = routine == "mapassign"
        routine += "_fast64ptr" if is_retained else "_fast64"
        key = key if is_retained else builder.emit_convert(key, UINTPTR)
    else:
        key = builder.spill_value(key)
    return builder.call_runtime(routine, result, interfaces.make_type_ref(t), m, key)


def get_map_type(t: Type) -> Map:
    assert isinstance(t.underlying, Map)
    return t.underlying


def emit_make(builder: IRBuilder, t: Type, hint: Value) -> Value:
    return builder.call_runtime("makemap", t, interfaces.make_type_ref(get_map_type(t)), hint)


def emit_length(builder: IRBuilder, m: Value) -> Value:
    """Emit `len(m)`. The count is the first word of the map's header (`runtime_layout.MAP_LENGTH`)."""
    is_allocated = builder.emit_compare(Op.NE, m, NIL)
    return builder.emit_conditional(is_allocated, lambda: builder.emit_load(m, INT), make_int(0))


def lower_lookup(builder: FunctionBuilder, expr: nodes.Index) -> tuple[Value, Value]:
    """Lower `m[k]`, and return the element and the comma-ok flag."""
    t = get_map_type(builder.get_type(expr.x))
    m, index = expressions.lower_value(builder, expr.x), expr.indices[0]
    if is_string(t.key):
        key = conversions.lower_borrowed(builder, index)
    else:
        key = expressions.lower_value_as_type(builder, index, t.key)
    builder.pos = expr.x.end
    results = _call_map_routine(builder, "mapaccess2", Tuple([Pointer(t.elem), BOOL]), t, m, key)
    address, found = builder.emit_unpack(results)
    element = builder.emit_conditional(found, lambda: builder.emit_load(address, t.elem), make_zero(t.elem))
    return element, found


def emit_insert(builder: IRBuilder, t: Map, m: Value, key: Value) -> Value:
    """Return the address of the element for `key`, zeroed if `key` is new. It is valid until `m` changes."""
    return _call_map_routine(builder, "mapassign", Pointer(t.elem), t, m, key)


def lower_element_address(builder: FunctionBuilder, expr: nodes.Index) -> Value:
    """Lower `m[k]` as an assignment target: insert k, and return the address of its element."""
    t = get_map_type(builder.get_type(expr.x))
    m = expressions.lower_value(builder, expr.x)
    key = expressions.lower_value_as_type(builder, expr.indices[0], t.key)
    builder.pos = expr.x.end
    return emit_insert(builder, t, m, key)


def emit_delete(builder: IRBuilder, t: Map, m: Value, key: Value) -> Value:
    return _call_map_routine(builder, "mapdelete", VOID, t, m, key)
