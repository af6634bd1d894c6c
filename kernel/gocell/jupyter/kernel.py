"""The Go kernel: IPython's kernel, in which a cell is Go unless it starts with `%%python`."""

import re
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets import Type

from gocell_compiler.cache import Store
from gocell_compiler.load.goroot import GO_RELEASE, find_installed_goroot
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.execution.interrupts import (
    CancelScope,
    check_cancelled,
    mark_uninterruptible,
    raise_interrupt,
)

from ..editor.escaped_lines import COMMAND_LINE, find_escaped_lines, get_line_prefix
from ..notebook import GoError, GoResult
from ..version import __version__
from . import gonb
from .magics import GO_LINE, NO_DEBUGGER_MESSAGE, install_magics
lazy from ..editor.analysis import classify_completeness
lazy from ..editor.completion import complete_code
lazy from ..editor.help import describe_code

_PYTHON_LINE = re.compile(r"\s*%%python3?[ \t\r]*$", re.MULTILINE)
_LEADING_ESCAPED_LINE = re.compile(r"\s*([!%](?:.*\\\n)*.*)")
_IPYTHON_LINE = re.compile(r"\s*(?:%[a-z]|!)")
_DEBUG_LINE = re.compile(r"\s*%%?debug\b")

# As in GoNB. IPython's own %rm deletes files.
_ALIASES = {
    "%ls": "%go ls",
    "%list": "%go ls",
    "%rm": "%go rm",
    "%remove": "%go rm",
    "%reset": "%go reset",
    "%help": "%go help",
}


class _CellState(threading.local):
    """Thread-local, since each subshell runs its own cell."""

    is_python = False  # then the code that %time and its like run is Python too


class GoShell(ZMQInteractiveShell):
    """Rewrites each Go cell as a Python call to `run_go_cell`, so that history and magics work as usual."""

    cell = _CellState()
    go_error = GoError  # used by the Python source that `transform_cell` generates

    def transform_cell(self, raw_cell: str) -> str:
        """Return Python that runs the magics and shell commands of `raw_cell`, and then its Go code."""
        if python_line := _PYTHON_LINE.match(raw_cell):
            return self._transform_python(raw_cell[python_line.end() :])
        if self.cell.is_python:
            return self._transform_python(raw_cell)

        python_lines, options, code = list[str](), "", gonb.uncomment_commands(raw_cell)
        while (escaped := _LEADING_ESCAPED_LINE.match(code)) and not gonb.SPECIAL_COMMAND.match(escaped[1]):
            if go_line := GO_LINE.match(code):
                options, code = go_line[1], _blank_match(code, go_line)
                break
            if escaped[1].startswith("%%"):
                return "".join([*python_lines, self._transform_python(code)])
            python_lines.append(self._transform_magic(escaped[1]))
            code = _blank_match(code, escaped)
        magics = [line for line in find_escaped_lines(code) if _IPYTHON_LINE.match(line[0])]
        magics = [line for line in magics if not gonb.SPECIAL_COMMAND.match(line[0].lstrip())]
        python_lines += [self._transform_magic(line[0].strip()) for line in magics]
        for line in reversed(magics):
            code = _blank_match(code, line)
        if code.strip() or options.strip():
            python_lines.append(f"get_ipython().run_go_cell({options!r}, {code!r})\n")
        return "".join(python_lines)

    def _transform_magic(self, line: str) -> str:
        name, *rest = line.split(maxsplit=1)
        return self._transform_python(" ".join([_ALIASES[name], *rest]) if name in _ALIASES else line)

    def _transform_python(self, cell: str) -> str:
        if not self.cell.is_python and _DEBUG_LINE.match(cell):
            return f"raise get_ipython().go_error({NO_DEBUGGER_MESSAGE!r})\n"
        return str(super().transform_cell(cell))  # type: ignore[no-untyped-call]

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run `code_obj` in a cancel scope, unless the cell has already been interrupted."""
        try:
            check_cancelled()  # a shell command swallows the exception, but no more of a Go cell may run
        except KeyboardInterrupt:
            raise GoError("interrupted") from None
        # Python code that awaits is cancelled by ipykernel's own handler.
        with nullcontext() if async_ else CancelScope(raise_interrupt, is_sticky=not self.cell.is_python):
            return bool(await super().run_code(code_obj, result, async_=async_))  # type: ignore[no-untyped-call]

    @mark_uninterruptible
    def showtraceback(self, *args: Any, **options: Any) -> None:
        """Show a Go cell's interrupt without a traceback. A second interrupt must not suppress the error."""
        if isinstance(sys.exception(), KeyboardInterrupt) and not self.cell.is_python:
            args = ((GoError, GoError("interrupted"), None),)  # instead of IPython's frames and ours
        super().showtraceback(*args, **options)

    def user_expressions(self, expressions: dict[str, str]) -> dict[str, dict[str, Any]]:
        """Evaluate the `user_expressions` of an execute request as Go."""
        return {key: self._evaluate_user_expression(expression) for key, expression in expressions.items()}

    def _evaluate_user_expression(self, expression: str) -> dict[str, Any]:
        try:
            result = install_magics(self).notebook.evaluate_expression(expression)
        except GoError as error:
            traceback = error._render_traceback_()
            return {"status": "error", "ename": "GoError", "evalue": str(error), "traceback": traceback}
        return {"status": "ok", "data": result._repr_mimebundle_() if result else {}, "metadata": {}}

    def run_go_cell(self, options: str, code: str) -> GoResult | None:
        return install_magics(self).runner.run_cell(options, code)


class GoKernel(IPythonKernel):
    """Answers completion, inspection and completeness requests for Go, and starts the workspace early."""

    shell: GoShell
    shell_class = Type(GoShell)
    implementation = "gocell"
    implementation_version = __version__
    language_info = {  # noqa: RUF012
        "name": "go",
        "version": GO_RELEASE,
        "mimetype": "text/x-go",
        "file_extension": ".go",
        "codemirror_mode": "go",
        "pygments_lexer": "go",
    }
    banner = f"gocell {__version__}: Go {GO_RELEASE}. `%go help` lists the commands."
    help_links = [  # noqa: RUF012
        {"text": "The Go specification", "url": "https://go.dev/ref/spec"},
        {"text": "Go's library", "url": "https://pkg.go.dev/std"},
    ]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._magics = install_magics(self.shell)
        for message_type in ("comm_open", "comm_msg", "comm_close"):
            self.shell_handlers[message_type] = partial(_run_callback, self.shell_handlers[message_type])

    def start(self) -> None:
        # A failure here recurs in the first cell, which reports it.
        with suppress(GocellError, OSError):
            if find_installed_goroot(Store()):
                self._magics.notebook.start_workspace()
        super().start()  # type: ignore[no-untyped-call]

    def pre_handler_hook(self) -> None:
        """Leave SIGINT to the cancel scopes. A KeyboardInterrupt in ipykernel would drop the reply."""

    def post_handler_hook(self) -> None:
        pass

    async def execute_request(self, *request: Any) -> None:
        with CancelScope(lambda: None):  # records an interrupt that comes before the cell's code runs
            await super().execute_request(*request)  # type: ignore[no-untyped-call]

    async def do_execute(self, code: str, *args: Any, **options: Any) -> dict[str, Any]:
        self.shell.cell.is_python = bool(_PYTHON_LINE.match(code))
        return dict(await super().do_execute(code, *args, **options))  # type: ignore[no-untyped-call]

    async def do_complete(self, code: str, cursor_pos: int) -> dict[str, Any]:
        is_go = not _is_for_ipython(code, cursor_pos)
        completions = complete_code(self._magics.editor, code, cursor_pos) if is_go else None
        if completions is None:
            return dict(super().do_complete(code, cursor_pos))  # type: ignore[no-untyped-call]
        start, matches = completions
        return {
            "status": "ok",
            "matches": matches,
            "cursor_start": start,
            "cursor_end": cursor_pos,
            "metadata": {},
        }

    async def do_inspect(self, code: str, cursor_pos: int, *args: Any) -> dict[str, Any]:
        if _is_for_ipython(code, cursor_pos):
            return dict(super().do_inspect(code, cursor_pos, *args))  # type: ignore[no-untyped-call]
        text = describe_code(self._magics.editor, code, cursor_pos)
        return {
            "status": "ok",
            "found": bool(text),
            "data": {"text/plain": text} if text else {},
            "metadata": {},
        }

    async def do_is_complete(self, code: str) -> dict[str, Any]:
        if _LEADING_ESCAPED_LINE.match(code) and not GO_LINE.match(code):
            return dict(super().do_is_complete(code))  # type: ignore[no-untyped-call]
        status = classify_completeness(code)
        return {"status": status, "indent": "\t"} if status == "incomplete" else {"status": status}


def _run_callback(handler: Callable[..., None], *request: Any) -> None:
    """Call `handler` for a widget's message in a cancel scope, since it may run arbitrary code."""
    with CancelScope():
        handler(*request)


def _blank_match(code: str, match: re.Match[str]) -> str:
    """Return `code` without the text of `match`, except for its newlines, so line numbers are preserved."""
    return code[: match.start()] + "\n" * match[0].count("\n") + code[match.end() :]


def _is_for_ipython(code: str, cursor: int) -> bool:
    """Return whether `cursor` is in Python code, a shell command, or a magic other than `%go`."""
    line = get_line_prefix(code, cursor)
    return not COMMAND_LINE.match(line) and bool(
        _PYTHON_LINE.match(code) or _LEADING_ESCAPED_LINE.match(line)
    )
