"""The entry point of the `gocell` shell command."""

import atexit
import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn

lazy from gocell_compiler.driver.build.progress import Progress
lazy from gocell_compiler.workspace.execution.programs import Program

from ..errors import UsageError, format_failure
from ..progress import format_progress
from ..system import require_supported_system
from ..version import __version__
lazy from ..views.view import View
lazy from .registry import SHELL_COMMANDS, dispatch_command  # an unsupported system may fail to import it

_LOG_INTERVAL_SECONDS = 3.0  # between progress lines, if stderr is not a terminal
_OBJECTS_PER_COLLECTION = 200_000  # importing the compiler allocates fewer, and no garbage


class TerminalFrontend:
    """A `Frontend`. If stderr is not a terminal, it shows progress only if `logs_progress`."""

    notebook = None

    def __init__(self, logs_progress: bool) -> None:
        self._logs_progress = logs_progress
        self._status_message = ""
        self._next_log_time = 0.0

    def display_view(self, view: View) -> None:
        print(view.text.rstrip("\n"), flush=True)

    def show_status(self, message: str) -> None:
        if message == self._status_message:
            return
        self._status_message = message
        if sys.stderr.isatty():
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(f"\r\x1b[K{message[: width - 1]}", end="", file=sys.stderr, flush=True)
        elif message and self._logs_progress and time.monotonic() >= self._next_log_time:
            self._next_log_time = time.monotonic() + _LOG_INTERVAL_SECONDS
            print(message, file=sys.stderr, flush=True)

    def report_progress(self, progress: Progress) -> None:
        self.show_status(format_progress(progress))

    def run_program(self, program: Program, args: Sequence[str]) -> int:
        return program.run_process(args)

    @contextmanager
    def open_stdout(self) -> Iterator[Callable[[str], None]]:
        yield partial(print, end="", flush=True)


def run_command(words: Sequence[str]) -> int:
    """Run the command line `words`, print any failure to stderr, and return the exit status."""
    if list(words) in (["--version"], ["version"]):
        print(f"gocell {__version__}")
        return 0
    # Except for setup, a redirected stderr receives only diagnostics and the program's own output.
    terminal = TerminalFrontend(logs_progress="setup" in words[:1])
    try:
        require_supported_system()
        status = dispatch_command("gocell", SHELL_COMMANDS, terminal, words)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `gocell show ssa x.go | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (Exception, KeyboardInterrupt) as error:
        print(format_failure(error, excerpts=sys.stderr.isatty()), file=sys.stderr)
        if isinstance(error, KeyboardInterrupt):
            return 128 + signal.SIGINT
        return 2 if isinstance(error, UsageError) else 1
    return status


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = run_command(sys.argv[1:])
    # Skip the interpreter's finalization, which would free every object of the compiler.
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
