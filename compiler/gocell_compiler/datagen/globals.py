"""The data of global variables, with the contents that are known at compile time."""

import struct
from collections.abc import Callable

from ..abi.data import Datum, Reference
from ..abi.mangling import get_strings_symbol
from ..ssa.ir import Const, Global, Value
from ..types.sizes import WORD, get_type_alignment, get_type_size, has_pointers


def build_global(variable: Global, request_symbol: Callable[[Value], str]) -> list[Datum]:
    """Return the data of `variable` and of its strings. `request_symbol` names each address in it."""
    content = bytearray()
    references: list[Reference] = []
    strings = bytearray()
    strings_symbol = get_strings_symbol(variable.symbol)
    for offset, value in variable.contents:
        if not isinstance(value, Const):
            references.append(Reference(offset, request_symbol(value)))
            encoded = bytes(WORD)
        elif isinstance(value.value, bytes):
            if value.value:
                references.append(Reference(offset, strings_symbol, addend=len(strings)))
            strings += value.value
            encoded = struct.pack("<QQ", 0, len(value.value))
        else:
            encoded = _encode_number(value.value, get_type_size(value.type))
        content += bytes(max(0, offset - len(content)))
        content[offset : offset + len(encoded)] = encoded
    t, shared = variable.type, variable.shared
    size, alignment = get_type_size(t), get_type_alignment(t)
    datum = Datum(variable.symbol, size, alignment, bytes(content), references, has_pointers(t), shared)
    if not strings:
        return [datum]
    return [Datum(strings_symbol, len(strings), 1, bytes(strings), shared=shared), datum]


def _encode_number(value: int | float | None, size: int) -> bytes:
    """Return `value` as `size` little-endian bytes. None, a zero value, needs no bytes."""
    if value is None:
        return b""
    if isinstance(value, float):
        return struct.pack("<f" if size == 4 else "<d", value)
    return int(value).to_bytes(size, "little", signed=value < 0)
