"""Composite literals. A small struct is packed from its fields, and other values are initialized in memory.

Point{x, y}        pack x, y
[]int{x, y}        a = alloc [2]int {heap}; a[0] = x; a[1] = y; pack a, 2, 2
map[K]V{k: v}      m = runtime.makemap(type, 1); store runtime.mapassign(type, m, &k), v
"""

from collections.abc import Iterator

from ..abi.representation import is_memory_type
from ..ssa.edit import make_zero
from ..ssa.ir import Value
from ..syntax import nodes
from ..types.model import Array, Map, Pointer, Slice, Struct, Type
from . import expressions, maps, slices
from .builder import make_int
from .function_builder import FunctionBuilder
from .init_targets import InitTarget, MemoryTarget, StaticTarget, allocate_target

# Beyond this many elements, a literal is initialized from a table, not by code for each element.
_MAX_UNROLLED = 8


def lower_composite(builder: FunctionBuilder, literal: nodes.CompositeLit) -> Value:
    t = builder.get_type(literal)
    if isinstance(t.underlying, Pointer):  # the & is elided with the type
        return allocate_composite(builder, literal, t.underlying.elem)
    return _lower_composite_value(builder, literal, t)


def allocate_composite(builder: FunctionBuilder, literal: nodes.CompositeLit, t: Type) -> Value:
    """Lower `&literal`: allocate a `t`, initialize it, and return its address."""
    target = allocate_target(builder, t)
    _initialize_from_literal(builder, target, literal, t)
    return target.address


def _lower_composite_value(builder: FunctionBuilder, literal: nodes.CompositeLit, t: Type) -> Value:
    """Return the value of `literal` as a `t`, which is not a pointer type."""
    underlying = t.underlying
    if isinstance(underlying, Map):
        return _lower_map_literal(builder, literal, t, underlying)
    if isinstance(underlying, Slice):
        length = max((index + 1 for index, _ in _iter_elements(builder, literal)), default=0)
        array = allocate_composite(builder, literal, Array(underlying.elem, length))
        return slices.slice_whole_array(builder, t, array, length)
    if not literal.elements:
        return make_zero(t)
    if isinstance(underlying, Struct) and not is_memory_type(underlying):
        parts: list[Value] = [make_zero(field.type) for field in underlying.fields]
        for index, expr in _iter_fields(literal, underlying):
            parts[index] = expressions.lower_value_as_type(builder, expr, underlying.fields[index].type)
        return builder.emit_pack(t, *parts)
    target = MemoryTarget(builder, builder.emit_alloc(t))
    _initialize_from_literal(builder, target, literal, t)
    return builder.emit_load(target.address, t)


def initialize_target(builder: FunctionBuilder, target: InitTarget, expr: nodes.Expr, t: Type) -> None:
    """Initialize `target` with `expr` as a `t`. A struct or array literal is built in place."""
    if isinstance(expr, nodes.CompositeLit) and isinstance(t.underlying, Struct | Array):
        _initialize_from_literal(builder, target, expr, t)
    else:
        target.store_value(expressions.lower_value_as_type(builder, expr, t))


def _initialize_from_literal(
    builder: FunctionBuilder, target: InitTarget, literal: nodes.CompositeLit, t: Type
) -> None:
    match t.underlying:
        case Struct(fields) as struct:
            for index, expr in _iter_fields(literal, struct):
                initialize_target(builder, target.select_field(struct, index), expr, fields[index].type)
        case Array() as array:
            _initialize_array(builder, target, array, list(_iter_elements(builder, literal)))
        case _:
            target.store_value(_lower_composite_value(builder, literal, t))


def _initialize_array(
    builder: FunctionBuilder, target: InitTarget, array: Array, elements: list[tuple[int, nodes.Expr]]
) -> None:
    """Initialize the `array` at `target`. Many constant `elements` are copied from static data."""
    large = isinstance(target, MemoryTarget) and len(elements) > _MAX_UNROLLED
    if large and all(_is_constant(builder, expr) for _, expr in elements):
        table = StaticTarget(builder, builder.create_global(array))
        _initialize_array(builder, table, array, elements)
        builder.emit_move(target.address, table.address, make_int(array.length), array.elem)
        return
    for index, expr in elements:
        initialize_target(builder, target.select_element(array.elem, index), expr, array.elem)


def _is_constant(builder: FunctionBuilder, expr: nodes.Expr) -> bool:
    """Return whether `expr` is constant, and has no slice, map or pointer that its copies would share."""
    if isinstance(expr, nodes.KeyValue):
        return _is_constant(builder, expr.value)
    if isinstance(expr, nodes.CompositeLit):
        flat = isinstance(builder.get_type(expr).underlying, Struct | Array)
        return flat and all(_is_constant(builder, element) for element in expr.elements)
    return expr in builder.info.values


def _iter_fields(literal: nodes.CompositeLit, struct: Struct) -> Iterator[tuple[int, nodes.Expr]]:
    """Yield the field index and expression of each element of a struct `literal`."""
    if literal.elements and isinstance(literal.elements[0], nodes.KeyValue):
        indices = {field.name: i for i, field in enumerate(struct.fields)}
        for pair in _get_key_value_pairs(literal):
            assert isinstance(pair.key, nodes.Name)
            yield indices[pair.key.name], pair.value
    else:  # a blank field stays zero
        yield from ((i, expr) for i, expr in enumerate(literal.elements) if struct.fields[i].name != "_")


def _iter_elements(builder: FunctionBuilder, literal: nodes.CompositeLit) -> Iterator[tuple[int, nodes.Expr]]:
    """Yield the index and expression of each element of an array or slice `literal`."""
    index = 0
    for element in literal.elements:
        if isinstance(element, nodes.KeyValue):
            key = builder.info.values[element.key]
            assert isinstance(key, int)
            index, element = key, element.value
        yield index, element
        index += 1


def _get_key_value_pairs(literal: nodes.CompositeLit) -> list[nodes.KeyValue]:
    return [element for element in literal.elements if isinstance(element, nodes.KeyValue)]


def _lower_map_literal(
    builder: FunctionBuilder, literal: nodes.CompositeLit, t: Type, underlying: Map
) -> Value:
    """Make the map and insert each entry. A large `literal` loops over arrays of its keys and elements."""
    pairs = _get_key_value_pairs(literal)
    key_type, elem_type = underlying.key, underlying.elem
    builder.pos = literal.pos
    m = maps.emit_make(builder, t, make_int(len(pairs)))

    def insert_entry(key: Value, elem: Value) -> None:
        builder.emit_store(maps.emit_insert(builder, underlying, m, key), elem)

    def build_table(column: list[nodes.Expr], elem: Type) -> Value:
        array = Array(elem, len(column))
        target = allocate_target(builder, array)
        _initialize_array(builder, target, array, list(enumerate(column)))
        return target.address

    if len(pairs) <= _MAX_UNROLLED:
        for pair in pairs:
            key = expressions.lower_value_as_type(builder, pair.key, key_type)
            insert_entry(key, expressions.lower_value_as_type(builder, pair.value, elem_type))
        return m
    keys = build_table([pair.key for pair in pairs], key_type)
    elems = build_table([pair.value for pair in pairs], elem_type)
    with builder.emit_counted_loop(make_int(len(pairs))) as i:
        key = builder.emit_load(builder.emit_index(keys, key_type, i), key_type)
        insert_entry(key, builder.emit_load(builder.emit_index(elems, elem_type, i), elem_type))
    return m
