"""Hash functions for map keys. Keys that are equal under == must have the same hash.

A basic type uses a runtime function, plain memory is hashed as bytes, and other aggregates chain the seed:

    struct { s string; f float64 }      runtime.f64hash(&p.f, runtime.strhash(&p.s, seed))
"""

from ..abi.mangling import get_hash_symbol
from ..ssa.ir import Const, FuncRef, Value
from ..types.formatting import get_type_key
from ..types.model import Array, Struct, Type
from ..types.predicates import is_complex, is_float, is_interface, is_string
from ..types.sizes import get_type_size
from ..types.universe import UINTPTR, UNSAFE_POINTER
from . import equality, interfaces, operators
from .builder import IRBuilder, make_int, make_signature
lazy from .generator import Generator

_SIGNATURE = make_signature([UNSAFE_POINTER, UINTPTR], [UINTPTR])


def request_hash_function(generator: Generator, t: Type) -> FuncRef:
    """Return the `func(p unsafe.Pointer, seed uintptr) uintptr` that hashes a `t`, and queue its body."""
    t = Array(operators.get_complex_part_type(t), 2) if is_complex(t) else t.underlying
    if name := _get_runtime_hash_name(t):
        return FuncRef(_SIGNATURE, f"runtime.{name}")

    def hash_bytes(builder: IRBuilder, p: Value, seed: Value) -> None:
        size = Const(UINTPTR, get_type_size(t))
        builder.emit_return(builder.call_runtime("memhash", UINTPTR, p, seed, size))

    def hash_fields(builder: IRBuilder, p: Value, seed: Value) -> None:
        assert isinstance(t, Struct)
        for i in equality.get_compared_fields(t):
            hash_field = request_hash_function(generator, t.fields[i].type)
            seed = builder.emit_call(hash_field, [builder.emit_field(p, t, i), seed])
        builder.emit_return(seed)

    def hash_elements(builder: IRBuilder, p: Value, seed: Value) -> None:
        assert isinstance(t, Array)
        state = builder.spill_value(seed)
        with builder.emit_counted_loop(make_int(t.length)) as index:
            args = [builder.emit_index(p, t.elem, index), builder.emit_load(state, UINTPTR)]
            builder.emit_store(state, builder.emit_call(request_hash_function(generator, t.elem), args))
        builder.emit_return(builder.emit_load(state, UINTPTR))

    if equality.is_plain_memory(t):
        ref = FuncRef(_SIGNATURE, get_hash_symbol(get_type_size(t)))
        return generator.synthesize_function(ref, hash_bytes)
    ref = FuncRef(_SIGNATURE, get_hash_symbol(get_type_key(t)))
    return generator.synthesize_function(ref, hash_fields if isinstance(t, Struct) else hash_elements)


def _get_runtime_hash_name(t: Type) -> str | None:
    """Return the name of the runtime function that hashes a `t`, if there is one."""
    if is_string(t):
        return "strhash"
    if is_float(t):
        return f"f{get_type_size(t) * 8}hash"
    if is_interface(t):
        return "interhash" if interfaces.has_methods(t) else "nilinterhash"
    if get_type_size(t) in (4, 8) and equality.is_plain_memory(t):
        return f"memhash{get_type_size(t) * 8}"
    return None
