"""The table of intrinsics: Go functions whose calls the back end replaces with machine instructions.

An intrinsic's name identifies the operation. The types of its operands and result give the width.
"""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Intrinsic:
    name: str
    pure: bool = False  # its result depends on its operands alone, and it has no effect
    leaks: bool = False  # its operands escape; otherwise only what they point to may
    needs_nil_check: bool = False  # of its first operand, which is a pointer from user code

    def __str__(self) -> str:
        return self.name


_WIDTHS = ("", "8", "16", "32", "64")
_BITS = {
    "LeadingZeros": "leading_zeros",
    "TrailingZeros": "trailing_zeros",
    "OnesCount": "ones_count",
    "Len": "bit_length",
    "RotateLeft": "rotate_left",
    "Reverse": "reverse_bits",
    "ReverseBytes": "reverse_bytes",
    "Bswap": "reverse_bytes",
}
_WIDE_ARITHMETIC = {"Add": "add_carry", "Sub": "sub_borrow", "Mul": "mul_wide"}
_MATH = {
    "Sqrt": "sqrt",
    "sqrt": "sqrt",
    "Floor": "floor",
    "Ceil": "ceil",
    "Trunc": "trunc",
    "RoundToEven": "roundeven",
    "Abs": "fabs",
    "Copysign": "copysign",
    "FMA": "fma",
    "Float32bits": "bitcast",
    "Float32frombits": "bitcast",
    "Float64bits": "bitcast",
    "Float64frombits": "bitcast",
}
# Each operation's name in sync/atomic and in internal/runtime/atomic, to which both add a type.
_ATOMICS = {
    "atomic_load": ("Load", "Load"),
    "atomic_store": ("Store", "Store"),
    "atomic_swap": ("Swap", "Xchg"),
    "atomic_compare_swap": ("CompareAndSwap", "Cas"),
    "atomic_add": ("Add", "Xadd"),
    "atomic_and": ("And", "And"),
    "atomic_or": ("Or", "Or"),
}
_SYNC_TYPES = ("Int32", "Int64", "Uint32", "Uint64", "Uintptr")
_RUNTIME_TYPES = ("", "8", "32", "64", "int32", "int64", "uint", "uintptr")
_RUNTIME_POINTERS = ("p", "p1", "pNoWB")
_ORDERED_ATOMICS = {
    "LoadAcq": "atomic_load",
    "StoreRel": "atomic_store_release",
    "CasRel": "atomic_compare_swap",
}
_RUNTIME_INTRINSICS = {
    "runtime.threadLoad": Intrinsic("thread_load"),
    "runtime.threadLoadVolatile": Intrinsic("thread_load_volatile"),
    "runtime.threadStore": Intrinsic("thread_store", leaks=True),
    "runtime.frameAddress": Intrinsic("frame_address"),
    "runtime.returnAddress": Intrinsic("return_address"),
    "runtime.memmove": Intrinsic("memmove"),
    "runtime.memclr": Intrinsic("memclr"),
    "runtime.memcmp": Intrinsic("memcmp"),
    "runtime.rawSyscall": Intrinsic("syscall"),
    "runtime.spinPause": Intrinsic("spin_pause"),
    "runtime.trap": Intrinsic("trap"),
    "runtime.prefetch": Intrinsic("prefetch"),
    "runtime.compilerBarrier": Intrinsic("compiler_barrier"),
    "runtime.KeepAlive": Intrinsic("keep_alive"),
    "internal/runtime/hashing.Match16": Intrinsic("match_bytes"),
    "internal/runtime/hashing.Match32": Intrinsic("match_bytes"),
    "math/bits.divWide": Intrinsic("div_wide"),  # may trap
    "internal/runtime/sys.GetCallerPC": Intrinsic("return_address"),
    "internal/abi.FuncPCABI0": Intrinsic("code_address"),
    "internal/abi.FuncPCABIInternal": Intrinsic("code_address"),
}


def _iter_intrinsics() -> Iterator[tuple[str, Intrinsic]]:
    """Yield the symbol of each Go function that is an intrinsic, with its `Intrinsic`."""
    for package in ("math/bits", "internal/runtime/sys"):
        for function, name in _BITS.items():
            for width in _WIDTHS:
                yield f"{package}.{function}{width}", Intrinsic(name, pure=True)
    for function, name in _WIDE_ARITHMETIC.items():
        for prefix in ("math/bits.", "internal/runtime/math."):
            yield f"{prefix}{function}64", Intrinsic(name, pure=True)
        yield f"math/bits.{function}", Intrinsic(name, pure=True)
    for function, name in _MATH.items():
        yield f"math.{function}", Intrinsic(name, pure=True)
    for name, (in_sync, in_runtime) in _ATOMICS.items():
        for suffix in (*_SYNC_TYPES, "Pointer"):
            intrinsic = Intrinsic(name, leaks=suffix == "Pointer", needs_nil_check=True)
            yield f"sync/atomic.{in_sync}{suffix}", intrinsic
        for suffix in (*_RUNTIME_TYPES, *_RUNTIME_POINTERS):
            leaks = suffix in _RUNTIME_POINTERS
            yield f"internal/runtime/atomic.{in_runtime}{suffix}", Intrinsic(name, leaks=leaks)
    for function, name in _ORDERED_ATOMICS.items():
        for suffix in ("", "64", "uintptr"):
            yield f"internal/runtime/atomic.{function}{suffix}", Intrinsic(name)
    yield "internal/runtime/atomic.storePointer", Intrinsic("atomic_store", leaks=True)
    yield "internal/runtime/atomic.casPointer", Intrinsic("atomic_compare_swap", leaks=True)
    yield from _RUNTIME_INTRINSICS.items()


_BY_SYMBOL = dict(_iter_intrinsics())


def get_intrinsic(symbol: str) -> Intrinsic | None:
    """Return the intrinsic that replaces calls of the function `symbol`, if any."""
    return _BY_SYMBOL.get(symbol)
