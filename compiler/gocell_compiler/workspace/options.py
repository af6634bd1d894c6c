"""The options and the mode with which a cell is compiled."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from ..driver.options import CodegenOptions


@dataclass(frozen=True, slots=True)
class CellOptions(CodegenOptions):
    """What the user may choose for a cell."""

    engine: Literal["native", "interp"] = "native"
    plus: bool = False  # the cell is in the Go+ dialect
    run: bool = True  # if False, the cell is compiled and rolled back

    @property
    def codegen_options(self) -> CellOptions:
        """The part that affects the code, and stays with the functions that it was applied to."""
        return self if self.run and not self.plus else replace(self, plus=False, run=True)


DEFAULT_OPTIONS = CellOptions()


class CompileMode(Enum):
    """What a compilation is for."""

    CELL = auto()  # a user's cell
    SHOW = auto()  # a user's cell with views, so all that it declares is compiled and optimized
    HIDDEN = auto()  # a tool's cell whose declarations stay. It cannot be exported.
    TRANSIENT = auto()  # a tool's cell that only runs
    INSPECT = auto()  # earlier declarations, for views or completion
    BENCHMARK = auto()  # statements and all that they reach, linked only for the length of a run

    @property
    def is_transient(self) -> bool:
        """Whether the cell's names replace nothing, and neither they nor its options stay."""
        return self in (CompileMode.TRANSIENT, CompileMode.BENCHMARK)

    @property
    def keeps_artifacts(self) -> bool:
        """Whether each stage's output is kept for the views."""
        return self in (CompileMode.SHOW, CompileMode.INSPECT, CompileMode.BENCHMARK)

    @property
    def can_commit(self) -> bool:
        return self not in (CompileMode.INSPECT, CompileMode.BENCHMARK)
