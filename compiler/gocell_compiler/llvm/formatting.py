"""The lexical syntax of LLVM IR: names, constants and scalar types."""

import struct

_ESCAPES = {byte: f"\\{byte:02X}" for byte in range(256) if not 32 <= byte < 127 or chr(byte) in '"\\'}


def quote_string(text: str | bytes) -> str:
    """Return `text` as an LLVM string literal, with hexadecimal escapes."""
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return f'"{data.decode("latin-1").translate(_ESCAPES)}"'


def format_global_name(symbol: str) -> str:
    """Return the LLVM name of `symbol`.

    LLVM reserves the prefix "llvm.", which a Go package may have. A leading byte 1 makes the name literal.
    """
    return "@" + quote_string("\x01" + symbol if symbol.startswith("llvm.") else symbol)


def format_float(value: float) -> str:
    """Return `value` in hexadecimal, which is exact. A float32 is written as the equal float64."""
    return "0x" + struct.pack(">d", value).hex()


def format_zero(scalar: str) -> str:
    return "null" if scalar == "ptr" else "0.0" if scalar in ("float", "double") else "0"


def get_bit_width(integer: str) -> int:
    """Return the width of the LLVM type `integer`, such as 32 for "i32"."""
    return int(integer[1:])


def get_storage_type(scalar: str) -> str:
    """Return the type that represents `scalar` in memory and in calls."""
    return "i8" if scalar == "i1" else scalar
