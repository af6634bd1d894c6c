"""The interface between a command and the terminal or notebook in which it runs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

lazy from gocell_compiler.workspace.execution.programs import Program

from ..progress import ProgressListener
lazy from ..notebook import Notebook
lazy from ..views.view import View


class Frontend(ProgressListener, Protocol):
    @property
    def notebook(self) -> Notebook | None:
        """The notebook's Go state, or None in a terminal."""

    def display_view(self, view: View) -> None: ...

    def run_program(self, program: Program, args: Sequence[str]) -> int:
        """Run `program` with `args` in a child process, and return its exit status."""

    def open_stdout(self) -> AbstractContextManager[Callable[[str], None]]:
        """Return a context manager that yields a function to which a child's output can be written."""


class NotebookFrontend(Frontend, Protocol):
    @property
    def notebook(self) -> Notebook: ...
