"""The `Machine` for arm64: its relocations, and the three code sequences that the linker generates."""

import ctypes
import struct
from collections.abc import Iterable

from .format import ADDRESS

ELF_MACHINE = 183
INTERPRETER = "/lib/ld-linux-aarch64.so.1"

ABSOLUTE, _ABS32, _PREL32 = 257, 258, 261
_LITERAL19, _ADR21, _PAGE21, _BRANCH19, _JUMP26, _CALL26 = 273, 274, 275, 280, 282, 283
_GOT_PAGE21, _GOT_LOW12 = 311, 312
_LOAD64_LOW12 = 286
# An address's low 12 bits go in an add, or in a load or store, which scales them by its size.
_LOW12_SHIFTS = {277: 0, 278: 0, 284: 1, 285: 2, _LOAD64_LOW12: 3, 299: 4}

CALLS = frozenset({_JUMP26, _CALL26})
GOT_RELOCATIONS = frozenset({_GOT_PAGE21, _GOT_LOW12})
RELATIVE = CALLS | {_PREL32, _LITERAL19, _ADR21, _BRANCH19}
KINDS = {kind: kind for kind in (*RELATIVE, _PAGE21, *_LOW12_SHIFTS)}
KINDS |= {ABSOLUTE: ADDRESS, _GOT_PAGE21: _PAGE21, _GOT_LOW12: _LOAD64_LOW12}
DEBUG_WIDTHS = {ABSOLUTE: 8, _ABS32: 4}

_X16 = 16  # the register that linkers may use between a caller and its callee
_BR_X16 = 0xD61F0200

STUB = struct.pack(
    "<3I", 0x90000010, 0xF9400210, _BR_X16
)  # adrp x16, slot; ldr x16, [x16, :lo12:slot]; br x16
STUB_RELOCATIONS: tuple[tuple[int, int, int], ...] = ((0, _PAGE21, 0), (4, _LOAD64_LOW12, 0))


def apply_relocations(
    memory: memoryview | bytearray, kind: int, start: int, sites: Iterable[tuple[int, int]]
) -> None:
    word = struct.Struct("<I")
    for offset, target in sites:
        site = start + offset
        word.pack_into(
            memory, site, word.unpack_from(memory, site)[0] | _encode_immediate(kind, site, target)
        )


def _encode_immediate(kind: int, site: int, target: int) -> int:
    """Return the bits that the relocation `kind` sets in the instruction at `site`, to refer to `target`.

    The arena is page-aligned, so offsets in it can stand for addresses.
    """
    if kind in _LOW12_SHIFTS:
        return (target & 0xFFF) >> _LOW12_SHIFTS[kind] << 10
    distance = (target >> 12) - (site >> 12) if kind == _PAGE21 else target - site
    if kind in CALLS:
        return distance >> 2 & 0x3FFFFFF
    if kind == _PREL32:
        return distance & 0xFFFFFFFF
    return (distance & 3) << 29 | (distance >> 2 & 0x7FFFF) << 5


def encode_string_call(function: int, address: int, length: int) -> bytes:
    code = _encode_literal_load(0, 16), _encode_literal_load(1, 20), _encode_literal_load(_X16, 24), _BR_X16
    return struct.pack("<4I3Q", *code, address, length, function)


def encode_entry_point(function: int, argument: int) -> bytes:
    sp_to_x0, call_x16 = 0x910003E0, 0xD63F0200
    return struct.pack(
        "<4I2Q",
        sp_to_x0,
        _encode_literal_load(1, 12),
        _encode_literal_load(_X16, 16),
        call_x16,
        argument,
        function,
    )


def _encode_literal_load(register: int, distance: int) -> int:
    """Return an instruction that loads into `register` the word that lies `distance` bytes after it."""
    return 0x58000000 | distance // 4 << 5 | register


def flush_instruction_cache(start: int, end: int) -> None:
    ctypes.CDLL("libgcc_s.so.1")["__clear_cache"](ctypes.c_void_p(start), ctypes.c_void_p(end))
