"""The `Machine` for x86-64: its relocations, and the three code sequences that the linker generates."""

import struct
from collections.abc import Iterable

from .format import ADDRESS

ELF_MACHINE = 62
INTERPRETER = "/lib64/ld-linux-x86-64.so.2"

ABSOLUTE, _PC32, _PLT32, _GOTPCREL, _32, _GOTPCRELX, _REX_GOTPCRELX = 1, 2, 4, 9, 10, 41, 42

CALLS = frozenset({_PLT32})
GOT_RELOCATIONS = frozenset({_GOTPCREL, _GOTPCRELX, _REX_GOTPCRELX})
RELATIVE = frozenset({_PC32, _PLT32})
KINDS = {ABSOLUTE: ADDRESS} | dict.fromkeys(RELATIVE | GOT_RELOCATIONS, _PC32)
DEBUG_WIDTHS = {ABSOLUTE: 8, _32: 4}

STUB = bytes.fromhex("ff25 00000000")  # jmp *slot(%rip)
STUB_RELOCATIONS: tuple[tuple[int, int, int], ...] = ((2, _PC32, -4),)

_TO_RDI, _TO_RSI, _TO_RAX = b"\x48\xbf", b"\x48\xbe", b"\x48\xb8"  # movabs


def apply_relocations(
    memory: memoryview | bytearray, kind: int, start: int, sites: Iterable[tuple[int, int]]
) -> None:
    assert kind == _PC32
    store = struct.Struct("<i").pack_into
    for offset, target in sites:
        site = start + offset
        store(memory, site, target - site)


def encode_string_call(function: int, address: int, length: int) -> bytes:
    jump_to_rax = b"\xff\xe0"
    return struct.pack("<2sQ2sQ2sQ", _TO_RDI, address, _TO_RSI, length, _TO_RAX, function) + jump_to_rax


def encode_entry_point(function: int, argument: int) -> bytes:
    rsp_to_rdi, call_rax = b"\x48\x89\xe7", b"\xff\xd0"
    return rsp_to_rdi + struct.pack("<2sQ2sQ", _TO_RSI, argument, _TO_RAX, function) + call_rax


def flush_instruction_cache(start: int, end: int) -> None:
    """Do nothing: x86-64 keeps its instruction cache coherent in hardware."""
