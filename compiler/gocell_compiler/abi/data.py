"""Static data in the form that the linker takes. It bypasses LLVM, which sees only code."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Reference(NamedTuple):
    """A relocation at `offset` in a datum: an 8-byte address, or a 4-byte offset from the image base."""

    offset: int
    symbol: str
    width: Literal[4, 8] = 8
    addend: int = 0


@dataclass(slots=True)
class Datum:
    """The definition of one data symbol."""

    symbol: str
    size: int
    align: int
    content: bytes = b""  # the rest is zero
    references: list[Reference] = field(default_factory=list)
    scanned: bool = False  # a garbage collection root: it may hold pointers into the heap
    shared: bool = False  # any module may define it, and the first one linked wins
