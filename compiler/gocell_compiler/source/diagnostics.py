"""Diagnostics: errors in the user's program, each with its position."""

from dataclasses import dataclass

from ..support.errors import GocellError
from .files import SourceFile


@dataclass(frozen=True, slots=True)
class Diagnostic:
    file: SourceFile
    pos: int
    message: str

    def __str__(self) -> str:
        return f"{self.file.get_position(self.pos)}: {self.message}"


class CompileError(GocellError):
    """The program is invalid. `diagnostics` holds each error that was found."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
