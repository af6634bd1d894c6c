"""The interface between the linker and each processor architecture."""

import os
from collections.abc import Iterable
from typing import Protocol

from . import amd64, arm64


class Machine(Protocol):
    """An architecture, implemented as a module. Relocations are identified by their ELF numbers."""

    ELF_MACHINE: int
    INTERPRETER: str  # the dynamic loader
    ABSOLUTE: int  # the relocation that stores an address
    KINDS: dict[int, int]  # maps each supported ELF relocation to the kind that the loader applies
    CALLS: frozenset[int]
    GOT_RELOCATIONS: frozenset[int]
    RELATIVE: frozenset[int]  # unchanged when site and target move together
    DEBUG_WIDTHS: dict[int, int]
    STUB: bytes  # jumps to the address that a slot holds
    STUB_RELOCATIONS: tuple[tuple[int, int, int], ...]  # the offset, kind and addend of each use of the slot

    def apply_relocations(
        self, memory: memoryview | bytearray, kind: int, start: int, sites: Iterable[tuple[int, int]]
    ) -> None:
        """Apply relocation `kind` to `sites`: pairs of an offset from `start` and a target in `memory`."""

    def encode_string_call(self, function: int, address: int, length: int) -> bytes:
        """Return code that tail-calls the Go `function` with the string of `length` bytes at `address`."""

    def encode_entry_point(self, function: int, argument: int) -> bytes:
        """Return an entry point that calls the Go `function` with the stack pointer and `argument`."""

    def flush_instruction_cache(self, start: int, end: int) -> None:
        """Make the code that was just written from address `start` to `end` safe to execute."""


MACHINES: dict[str, Machine] = {"amd64": amd64, "arm64": arm64}
HOST = MACHINES["arm64" if os.uname().machine == "aarch64" else "amd64"]


def get_machine(elf_machine: int) -> Machine:
    """Return the architecture whose ELF header has `elf_machine` as its e_machine."""
    return next(machine for machine in MACHINES.values() if elf_machine == machine.ELF_MACHINE)
