"""Runs a Go cell or a `%go` line: parses its options, transfers its variables and reports its result."""

import os
import re
import sys

from IPython.core.interactiveshell import InteractiveShell

from gocell_compiler.support.errors import GocellError
from gocell_compiler.syntax.tokens import KEYWORDS
from gocell_compiler.workspace.execution.interrupts import CancelScope
from gocell_compiler.workspace.options import CompileMode
lazy from gocell_compiler.driver.artifacts import Artifacts

from ..commands.options import Arguments, HelpRequested, build_cell_options, get_cell_parser
from ..commands.show import check_view_names, show_views
from ..commands.words import split_words
from ..editor.service import EditorService
from ..errors import UsageError
from ..notebook import GoResult, Notebook
from . import gonb
from .environment import sync_environment
from .frontend import JupyterFrontend
lazy from ..commands.registry import NOTEBOOK_COMMANDS, dispatch_command
lazy from ..editor.suggestions import add_suggestions
lazy from ..interop.variables import fetch_from_go, send_to_go  # imports NumPy

_FLAG_CALL = re.compile(r"\bflag\.[A-Z]\w*\(")


class CellRunner:
    """Its public methods report every failure as a GoError."""

    def __init__(self, shell: InteractiveShell, notebook: Notebook, editor: EditorService) -> None:
        self._shell, self._notebook, self._editor = shell, notebook, editor
        self._frontend = JupyterFrontend(notebook)
        self._last_prompt_number = self._cell_number = 0

    def run_cell(self, option_line: str, code: str) -> GoResult | None:
        """Run `code` with the options in `option_line`, the text after %%go, and return its final value."""
        notebook = self._notebook
        with notebook.serve_request(), CancelScope():
            try:
                arguments = get_cell_parser().parse_words(split_words(option_line))
            except HelpRequested as help_text:
                print(help_text)
                return None
            notebook.uses_flags |= bool(_FLAG_CALL.search(code))
            cell = gonb.translate_cell(code, notebook.uses_flags)
            with notebook.workspace.lock:
                _validate_arguments(arguments)
                if not arguments.no_run:
                    sync_environment(notebook, cell.args)
                for name in arguments.inputs:
                    send_to_go(notebook, name, self._shell.user_ns)
                result = self._compile_and_run(cell.code, arguments)
                for name in arguments.outputs:
                    fetch_from_go(notebook, name, self._shell.user_ns)
            if cell.test_args is not None:
                self._dispatch_words(["test", *cell.test_args])
            return result

    def run_command(self, line: str) -> None:
        """Run the command in `line`, the text after %go."""
        with self._notebook.serve_request(), CancelScope():
            command = NOTEBOOK_COMMANDS.get(line.strip().partition(" ")[0])
            words = command.split_line(line) if command else split_words(line)
            words = [os.path.expanduser(word) if word.startswith("~/") else word for word in words]
            self._dispatch_words(words)

    def _dispatch_words(self, words: list[str]) -> None:
        if status := dispatch_command("%go", NOTEBOOK_COMMANDS, self._frontend, words):
            raise GocellError(f"exit status {status}")

    def _compile_and_run(self, code: str, arguments: Arguments) -> GoResult | None:
        """Compile `code`, show the requested views, and run it. An error gets spelling suggestions."""

        def show_requested_views(artifacts: Artifacts) -> None:
            show_views(self._frontend, arguments.show, artifacts, arguments)

        options = build_cell_options(arguments, run=not arguments.no_run)
        mode = CompileMode.SHOW if arguments.show else CompileMode.CELL
        on_compiled = show_requested_views if arguments.show else None
        result = self._notebook.run_code(code, mode, options, self._allocate_cell_number(), on_compiled)
        if arguments.time:
            print(result.timings, file=sys.stderr)
        if result.error is not None:
            message = result.error.message
            with self._editor.run_without_blocking(code):
                message = add_suggestions(self._notebook.workspace, code, message)
            raise GocellError(message)
        return self._notebook.build_result(result)

    def _allocate_cell_number(self) -> int:
        """Return the number in the prompt, or the next number for a cell that Jupyter does not count."""
        prompt_number: int = self._shell.displayhook.prompt_count
        is_counted = prompt_number != self._last_prompt_number
        self._cell_number = prompt_number if is_counted else self._cell_number + 1
        self._last_prompt_number = prompt_number
        return self._cell_number


def _validate_arguments(arguments: Arguments) -> None:
    """Raise UsageError for an invalid use of --show, -i or -o."""
    if arguments.show:
        check_view_names(arguments.show)
    for name in (*arguments.inputs, *arguments.outputs):
        if not name.isidentifier() or name in KEYWORDS or name == "_":
            raise UsageError(f"{name!r} is not a name that Go and Python can share")
        if arguments.no_run:
            raise UsageError("-i and -o change the notebook, which --no-run forbids")
