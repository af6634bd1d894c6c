"""The target-independent emitters of the intrinsics in `ssa.intrinsics`, and dispatch to all emitters."""

from ..ssa.ir import Instr
from ..types.sizes import WORD
from . import amd64, arm64
from .arithmetic import resize_integer
from .calls import emit_direct_call
from .formatting import get_bit_width
from .memory import emit_memmove
from .writer import Emitter, FunctionWriter

# Where a target lacks one of the intrinsics that depend on the processor, it calls the runtime.
_BY_TARGET = {"amd64": amd64.INTRINSICS, "arm64": arm64.INTRINSICS}


def emit_intrinsic(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit `instr` with the target's emitter, else the portable one, else as a call of the runtime."""
    name = instr.aux.name
    emit = _BY_TARGET.get(writer.module.target.name, {}).get(name) or _EMITTERS.get(name)
    return emit(writer, instr) if emit else emit_direct_call(writer, f"runtime.{name}", instr.args, instr)


def _make_direct_emitter(llvm_name: str) -> Emitter:
    """Return an emitter that passes its operands unchanged to the LLVM intrinsic `llvm_name`."""
    return lambda writer, instr: [
        writer.call_llvm(writer.get_scalar_type(instr), llvm_name, *map(writer.format_typed, instr.args))
    ]


def _emit_bitcast(writer: FunctionWriter, instr: Instr) -> list[str]:
    operand = writer.format_typed(instr.args[0])
    return [writer.emit_value(f"bitcast {operand} to {writer.get_scalar_type(instr)}")]


# Bits and wide arithmetic


def _make_bit_count_emitter(llvm_name: str, *flags: str) -> Emitter:
    """Return an emitter that calls `llvm_name` with the extra `flags`, and widens the count to 64 bits."""

    def emit_bit_count(writer: FunctionWriter, instr: Instr) -> list[str]:
        t = writer.get_scalar_type(instr.args[0])
        count = writer.call_llvm(t, llvm_name, writer.format_typed(instr.args[0]), *flags)
        return [resize_integer(writer, count, t, "i64")]

    return emit_bit_count


_ZERO_IS_DEFINED = "i1 0"
_emit_leading_zeros = _make_bit_count_emitter("ctlz", _ZERO_IS_DEFINED)


def _emit_bit_length(writer: FunctionWriter, instr: Instr) -> list[str]:
    (zeros,) = _emit_leading_zeros(writer, instr)
    return [writer.emit_value(f"sub i64 {get_bit_width(writer.get_scalar_type(instr.args[0]))}, {zeros}")]


def _emit_rotate_left(writer: FunctionWriter, instr: Instr) -> list[str]:
    x, count = instr.args
    t = writer.get_scalar_type(x)
    operand, amount = writer.format_typed(x), resize_integer(writer, writer.get_scalar(count), "i64", t)
    return [writer.call_llvm(t, "fshl", operand, operand, f"{t} {amount}")]


def _make_carry_emitter(llvm_name: str) -> Emitter:
    """Return an emitter for bits.Add64 or Sub64, from two calls of the overflow intrinsic `llvm_name`."""

    def emit_with_carry(writer: FunctionWriter, instr: Instr) -> list[str]:
        result, *terms = map(writer.get_scalar, instr.args)
        carries = []
        for term in terms:
            pair = writer.call_llvm("{ i64, i1 }", llvm_name, f"i64 {result}", f"i64 {term}")
            result = writer.emit_value(f"extractvalue {{ i64, i1 }} {pair}, 0")
            carries.append(writer.emit_value(f"extractvalue {{ i64, i1 }} {pair}, 1"))
        carry = writer.emit_value(f"or i1 {carries[0]}, {carries[1]}")
        return [result, resize_integer(writer, carry, "i1", "i64")]

    return emit_with_carry


def _emit_mul_wide(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Return the high and low words of a 128-bit product."""
    x, y = (resize_integer(writer, writer.get_scalar(arg), "i64", "i128") for arg in instr.args)
    product = writer.emit_value(f"mul nuw i128 {x}, {y}")
    high = writer.emit_value(f"lshr i128 {product}, 64")
    return [resize_integer(writer, half, "i128", "i64") for half in (high, product)]


# Atomics. Go's memory model makes them sequentially consistent.


def _get_atomic_alignment(t: str) -> int:
    return WORD if t == "ptr" else get_bit_width(t) // 8


def _emit_atomic_load(writer: FunctionWriter, instr: Instr) -> list[str]:
    t = writer.get_scalar_type(instr)
    address = writer.format_typed(instr.args[0])
    return [writer.emit_value(f"load atomic {t}, {address} seq_cst, align {_get_atomic_alignment(t)}")]


def _make_atomic_store_emitter(ordering: str) -> Emitter:
    def emit_atomic_store(writer: FunctionWriter, instr: Instr) -> list[str]:
        address, value = map(writer.format_typed, instr.args)
        align = _get_atomic_alignment(writer.get_scalar_type(instr.args[1]))
        writer.emit_effect(f"store atomic {value}, {address} {ordering}, align {align}")
        return []

    return emit_atomic_store


def _make_atomic_rmw_emitter(operation: str) -> Emitter:
    """Return an emitter of `atomicrmw operation`. It yields the old value, which some callers ignore."""
    return lambda writer, instr: [
        writer.emit_value(f"atomicrmw {operation} {', '.join(map(writer.format_typed, instr.args))} seq_cst")
    ]


def _emit_atomic_add(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit an atomic addition, and return the new value, as Go's functions do."""
    (old,) = _make_atomic_rmw_emitter("add")(writer, instr)
    return [writer.emit_value(f"add {writer.format_typed(instr.args[1])}, {old}")]


def _emit_atomic_compare_swap(writer: FunctionWriter, instr: Instr) -> list[str]:
    pair = writer.emit_value(f"cmpxchg {', '.join(map(writer.format_typed, instr.args))} seq_cst seq_cst")
    return [writer.emit_value(f"extractvalue {{ {writer.get_scalar_type(instr.args[1])}, i1 }} {pair}, 1")]


# For the runtime


def _emit_memmove(writer: FunctionWriter, instr: Instr) -> list[str]:
    target, source, size = map(writer.get_scalar, instr.args)
    emit_memmove(writer, target, source, size)
    return []


def _emit_memclr(writer: FunctionWriter, instr: Instr) -> list[str]:
    address, size = map(writer.get_scalar, instr.args)
    writer.clear_memory(address, size)
    return []


def _emit_memcmp(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Call C's memcmp. LLVM recognizes it by name, and expands it if the size is a small constant."""
    return emit_direct_call(writer, "memcmp", instr.args, instr)


def _emit_match_bytes(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Compare a vector of bytes in memory with one byte, and return a mask with a bit for each."""
    address, byte = map(writer.format_typed, instr.args)
    mask = writer.get_scalar_type(instr)
    count = get_bit_width(mask)
    vector = f"<{count} x i8>"
    first = writer.emit_value(f"insertelement {vector} poison, {byte}, i64 0")
    splat = writer.emit_value(
        f"shufflevector {vector} {first}, {vector} poison, <{count} x i32> zeroinitializer"
    )
    loaded = writer.emit_value(f"load {vector}, {address}, align 1")
    matches = writer.emit_value(f"icmp eq {vector} {loaded}, {splat}")
    return [writer.emit_value(f"bitcast <{count} x i1> {matches} to {mask}")]


def _emit_frame_address(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [writer.call_llvm("ptr", "frameaddress.p0", "i32 0")]


def _emit_return_address(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [writer.emit_value(f"ptrtoint ptr {writer.call_llvm('ptr', 'returnaddress', 'i32 0')} to i64")]


def _emit_code_address(writer: FunctionWriter, instr: Instr) -> list[str]:
    _, closure = writer.get_operands(instr.args[0])  # a func value in an interface
    return [writer.emit_value(f"load i64, ptr {closure}, align 8")]


def _emit_prefetch(writer: FunctionWriter, instr: Instr) -> list[str]:
    read_access, high_locality, data_cache = "i32 0", "i32 3", "i32 1"
    address = writer.format_typed(instr.args[0])
    writer.call_llvm("void", "prefetch.p0", address, read_access, high_locality, data_cache)
    return []


def _emit_trap(writer: FunctionWriter, instr: Instr) -> list[str]:
    writer.call_llvm("void", "trap")
    return []


def _emit_compiler_barrier(writer: FunctionWriter, instr: Instr) -> list[str]:
    writer.emit_effect('fence syncscope("singlethread") seq_cst')
    return []


def _emit_keep_alive(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit runtime.KeepAlive: empty inline assembly that uses the pointer and clobbers memory."""
    pointer = writer.get_operands(instr.args[0])[-1]
    writer.emit_effect(f'call void asm sideeffect "", "r,~{{memory}}"(ptr {pointer})')
    return []


_EMITTERS: dict[str, Emitter] = {
    **{
        name: _make_direct_emitter(name)
        for name in ("sqrt", "floor", "ceil", "trunc", "roundeven", "fabs", "copysign", "fma")
    },
    "bitcast": _emit_bitcast,
    "leading_zeros": _emit_leading_zeros,
    "trailing_zeros": _make_bit_count_emitter("cttz", _ZERO_IS_DEFINED),
    "ones_count": _make_bit_count_emitter("ctpop"),
    "bit_length": _emit_bit_length,
    "rotate_left": _emit_rotate_left,
    "reverse_bits": _make_direct_emitter("bitreverse"),
    "reverse_bytes": _make_direct_emitter("bswap"),
    "add_carry": _make_carry_emitter("uadd.with.overflow"),
    "sub_borrow": _make_carry_emitter("usub.with.overflow"),
    "mul_wide": _emit_mul_wide,
    "atomic_load": _emit_atomic_load,
    "atomic_store": _make_atomic_store_emitter("seq_cst"),
    "atomic_store_release": _make_atomic_store_emitter("release"),
    "atomic_swap": _make_atomic_rmw_emitter("xchg"),
    "atomic_and": _make_atomic_rmw_emitter("and"),
    "atomic_or": _make_atomic_rmw_emitter("or"),
    "atomic_add": _emit_atomic_add,
    "atomic_compare_swap": _emit_atomic_compare_swap,
    "memmove": _emit_memmove,
    "memclr": _emit_memclr,
    "memcmp": _emit_memcmp,
    "match_bytes": _emit_match_bytes,
    "frame_address": _emit_frame_address,
    "return_address": _emit_return_address,
    "code_address": _emit_code_address,
    "prefetch": _emit_prefetch,
    "trap": _emit_trap,
    "compiler_barrier": _emit_compiler_barrier,
    "keep_alive": _emit_keep_alive,
}
