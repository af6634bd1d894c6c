"""Source files and their line tables. A position is a character offset into one file."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..support.records import record

NO_POS = -1


class Position(NamedTuple):
    """A position as messages print it: file name, line and column, both counted from 1."""

    name: str
    line: int
    column: int  # 0 where it is unknown

    def __str__(self) -> str:
        return f"{self.name}:{self.line}:{self.column}" if self.column else f"{self.name}:{self.line}"


@record
class SourceFile:
    name: str
    text: str  # empty in export data, which keeps only the line table
    line_starts: Sequence[int] = ()
    # The offset at which each //line directive takes effect, and the position that it assigns.
    position_overrides: Sequence[tuple[int, Position]] = ()
    absolute_path: str = ""  # for tracebacks and runtime.Caller; cells and the library's files have none

    def __post_init__(self) -> None:
        if not self.line_starts:
            self.line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    @property
    def traceback_name(self) -> str:
        return self.absolute_path or self.name

    def get_line_number(self, pos: int) -> int:
        """Return the physical line of offset `pos`, counted from 1."""
        return bisect_right(self.line_starts, pos)

    def get_column(self, pos: int) -> int:
        """Return the physical column of offset `pos`, counted in UTF-8 bytes from 1, as Go counts it."""
        start = self.line_starts[self.get_line_number(pos) - 1]
        return len(self.text[start:pos].encode(errors="surrogateescape")) + 1

    def get_position(self, pos: int) -> Position:
        """Return the position that messages give for offset `pos`, after applying //line directives."""
        index = bisect_right(self.position_overrides, pos, key=lambda renaming: renaming[0])
        if index == 0:
            return Position(self.name, self.get_line_number(pos), self.get_column(pos))
        start, (name, line, column) = self.position_overrides[index - 1]
        lines_below = self.get_line_number(pos) - self.get_line_number(start)
        if column:
            column = self.get_column(pos) + (0 if lines_below else column - self.get_column(start))
        return Position(name, line + lines_below, column)

    def get_line_text(self, line: int) -> str:
        """Return the text of physical line `line`, counted from 1, without its line ending."""
        start = self.line_starts[line - 1]
        end = self.line_starts[line] if line < len(self.line_starts) else len(self.text)
        return self.text[start:end].rstrip("\r\n")


def decode_source(data: bytes) -> str:
    """Decode `data` as UTF-8. Invalid bytes become lone surrogates, which the scanner reports."""
    return data.decode(errors="surrogateescape")


def read_source(path: str | os.PathLike[str]) -> SourceFile:
    """Read and decode the file at `path`. Raise OSError if it cannot be read."""
    with open(path, "rb") as file:
        return SourceFile(os.fspath(path), decode_source(file.read()))
