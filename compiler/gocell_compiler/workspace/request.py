"""The input of one compilation in a notebook."""

from dataclasses import dataclass

from ..source.files import SourceFile
from .options import DEFAULT_OPTIONS, CellOptions, CompileMode
from .semantic.declarations import NO_EDIT, DeclarationEdit


@dataclass(frozen=True, slots=True)
class CompileRequest:
    source: SourceFile  # as the user wrote it, in Go or Go+
    mode: CompileMode = CompileMode.CELL
    options: CellOptions = DEFAULT_OPTIONS
    edit: DeclarationEdit = NO_EDIT

    @property
    def compiles_all_reached(self) -> bool:
        """Whether to compile every function that the cell reaches with its options, and no other."""
        if self.mode is CompileMode.INSPECT:
            return self.options.codegen_options != DEFAULT_OPTIONS
        return self.mode is CompileMode.BENCHMARK


def make_edit_request(
    edit: DeclarationEdit, mode: CompileMode = CompileMode.CELL, options: CellOptions = DEFAULT_OPTIONS
) -> CompileRequest:
    """Return a request that applies `edit`, and has no source text."""
    return CompileRequest(SourceFile("notebook", ""), mode, options, edit)
