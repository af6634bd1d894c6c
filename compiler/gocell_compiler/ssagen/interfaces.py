"""Interface values, conversions to interfaces, and type assertions.

An interface value is two words. The *type word* is the dynamic type's descriptor or, if the interface has
methods, an itab that points to it. The *data word* is the value if that is pointer-shaped, and otherwise
points to a copy.

    var e error = p     e = pack itab(*T, error), p
    var a any = n       box = alloc {heap}; store box, n; a = pack type(int), box
    a.(int)             if extract a {0} != type(int) { runtime.panicAssert(...) }; load (extract a {1})
"""

from collections.abc import Iterable

from ..abi.representation import get_component_types, is_pointer_shaped
from ..abi.runtime_layout import ITAB_TYPE
from ..ssa.edit import make_zero
from ..ssa.ir import Block, ItabRef, Op, Storage, TypeRef, Value
from ..syntax import nodes
from ..types.formatting import get_type_key
from ..types.identity import are_identical, get_type_set
from ..types.model import Pointer, Type
from ..types.predicates import is_interface
from ..types.sizes import WORD, get_type_size
from ..types.universe import BOOL, UNSAFE_POINTER
from . import expressions, init_targets
from .builder import FALSE, NIL, IRBuilder, make_int
from .function_builder import FunctionBuilder, Operand

type InterfaceKey = tuple[tuple[str, str], ...]  # each method's name, and the key of its signature


def collect_interface_keys(interfaces: Iterable[Type]) -> set[InterfaceKey]:
    """Return the method set of each of `interfaces`, in a hashable form that refers to no type."""
    return {
        tuple((method.name, get_type_key(method.type)) for method in get_type_set(t).methods)
        for t in interfaces
    }


def make_type_ref(t: Type) -> TypeRef:
    """Return the address of the descriptor of `t`."""
    return TypeRef(UNSAFE_POINTER, t)


def has_methods(interface: Type) -> bool:
    return bool(get_type_set(interface.underlying).methods)


def load_dynamic_type(builder: IRBuilder, x: Operand) -> Value:
    """Return the descriptor of the dynamic type of the interface value `x`, or nil if `x` is nil."""
    word = builder.emit_extract(x.value, 0)
    if not has_methods(x.type):
        return word

    def load_from_itab() -> Value:
        address = builder.emit_index(word, UNSAFE_POINTER, make_int(ITAB_TYPE // WORD))
        return builder.emit_load(address, UNSAFE_POINTER)

    return builder.emit_conditional(builder.emit_compare(Op.NE, word, NIL), load_from_itab, NIL)


def _find_type_word(builder: IRBuilder, dynamic: Value, interface: Type) -> Value:
    """Return the type word of `interface` for the type `dynamic`, or nil if that does not implement it."""
    if has_methods(interface):
        return builder.call_runtime("findItab", UNSAFE_POINTER, make_type_ref(interface), dynamic)
    return dynamic


def convert_to_interface(builder: FunctionBuilder, x: Operand, interface: Type) -> Value:
    """Convert `x`, a concrete value or another interface value, to `interface`."""
    if not is_interface(x.type):
        builder.generator.converted_interfaces.add(interface)
        if type(x.type) is Pointer and is_interface(x.type.elem):  # as for errors.As and reflect's Implements
            builder.generator.asserted_interfaces.add(x.type.elem)
        word = ItabRef(UNSAFE_POINTER, x.type, interface) if has_methods(interface) else make_type_ref(x.type)
        return builder.emit_pack(interface, word, _make_data_word(builder, x))
    if are_identical(x.type.underlying, interface.underlying):
        return x.value
    first = _find_type_word(builder, load_dynamic_type(builder, x), interface)
    return builder.emit_pack(interface, first, builder.emit_extract(x.value, 1))


def _make_data_word(builder: FunctionBuilder, x: Operand) -> Value:
    """Return the data word for `x`: itself if it is pointer-shaped, else the address of a boxed copy."""
    if is_pointer_shaped(x.type):
        word = x.value
        while parts := get_component_types(word.type):
            word = builder.emit_extract(word, _find_nonempty_component(parts))
        return word
    value = x.value if get_type_size(x.type) else make_zero(x.type)
    if static := init_targets.create_constant_data(builder, value, x.type):
        return static
    box = builder.emit_alloc(x.type, Storage.HEAP)
    builder.emit_store(box, x.value)
    return box


def _find_nonempty_component(parts: list[Type]) -> int:
    """Return the index of the first of `parts` whose size is not zero."""
    return next(i for i, part in enumerate(parts) if get_type_size(part))


def unbox_value(builder: IRBuilder, data: Value, t: Type) -> Value:
    """Return the value of type `t` that the data word `data` represents."""
    if not is_pointer_shaped(t):
        return builder.emit_load(data, t)
    parts = get_component_types(t)
    if parts is None:
        return data
    values = [unbox_value(builder, data, part) if get_type_size(part) else make_zero(part) for part in parts]
    return builder.emit_pack(t, *values)


class TypeTest:
    """A run-time test of whether the interface value `x`, with the descriptor `dynamic`, holds a `t`."""

    def __init__(self, builder: FunctionBuilder, x: Operand, dynamic: Value, t: Type) -> None:
        self.builder, self.data, self.type = builder, builder.emit_extract(x.value, 1), t
        self.type_word = _find_type_word(builder, dynamic, t) if is_interface(t) else None
        if self.type_word:
            builder.generator.asserted_interfaces.add(t)
            self.matches = builder.emit_compare(Op.NE, self.type_word, NIL)
        else:
            self.matches = builder.emit_compare(Op.EQ, dynamic, make_type_ref(t))

    def extract_value(self) -> Value:
        """Return the value as a `t`. The emitted code must run only where `matches` is true."""
        if self.type_word:
            return self.builder.emit_pack(self.type, self.type_word, self.data)
        return unbox_value(self.builder, self.data, self.type)


def emit_comma_ok_assertion(builder: FunctionBuilder, x: Operand, t: Type) -> tuple[Value, Value]:
    """Emit `v, ok := x.(t)`, and return v and ok."""
    test = TypeTest(builder, x, load_dynamic_type(builder, x), t)
    return builder.emit_conditional(test.matches, test.extract_value, make_zero(t)), test.matches


def lower_assertion(builder: FunctionBuilder, expr: nodes.TypeAssert) -> Value:
    """Lower the type assertion `expr`, which panics on a mismatch."""
    x, t = expressions.lower_operand(builder, expr.x), builder.get_type(expr)
    builder.pos = expr.x.end
    dynamic = load_dynamic_type(builder, x)
    test = TypeTest(builder, x, dynamic, t)
    passed, failed = Block("assert.ok"), Block("assert.failed")
    builder.emit_branch(test.matches, passed, failed)
    builder.start_block(failed)
    builder.emit_panic("panicAssert", dynamic, make_type_ref(t), make_type_ref(x.type))
    builder.start_block(passed)
    return test.extract_value()


def compare_interfaces(builder: IRBuilder, x: Operand, y: Operand) -> Value:
    """Emit `x == y` for two interface values: equal dynamic types, and then equal data."""
    t = load_dynamic_type(builder, x)

    def compare_data() -> Value:
        x_data, y_data = builder.emit_extract(x.value, 1), builder.emit_extract(y.value, 1)
        return builder.call_runtime("efaceEqual", BOOL, t, x_data, y_data)

    same_type = builder.emit_compare(Op.EQ, t, load_dynamic_type(builder, y))
    return builder.emit_conditional(same_type, compare_data, FALSE)
