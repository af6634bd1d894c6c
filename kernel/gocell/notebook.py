"""One notebook's Go state: its workspace, and the output router to which that workspace writes."""

import atexit
import os
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from IPython.core.interactiveshell import InteractiveShell

from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.options import DEFAULT_OPTIONS, CellOptions, CompileMode
from gocell_compiler.workspace.results import CellResult
from gocell_compiler.workspace.workspace import Workspace
lazy from gocell_compiler.driver.artifacts import Artifacts

from .errors import format_failure
from .library import fetch_library, get_common_packages
from .output.destinations import Bundle, Destination
from .output.router import OutputRouter
from .output.status_line import StatusLine
from .progress import ProgressListener
from .system import require_supported_system


class GoError(Exception):
    """The failure of a cell or of a call to a Go function. IPython shows the message, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@dataclass(frozen=True, repr=False)
class GoResult:
    """The value of a cell's final expression, as formatted by Go."""

    text: str
    rich_forms: Bundle

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Bundle:
        return {**self.rich_forms, "text/plain": self.text}


@dataclass
class ProcessEnvironment:
    """A working directory, environment variables and arguments."""

    directory: str | None  # None if it has been deleted
    variables: dict[bytes, bytes]
    args: list[str] = field(default_factory=list)


def capture_environment() -> ProcessEnvironment:
    """Return the kernel's current working directory and environment variables, with no arguments."""
    try:
        directory = os.getcwd()
    except FileNotFoundError:
        directory = None
    return ProcessEnvironment(directory, dict(os.environb))


class WorkspaceListener(ProgressListener, Protocol):
    def report_lock_wait(self, is_waiting: bool) -> None:
        """Handle the start or the end of a wait for the workspace's lock. Raising aborts the wait."""


class _ThreadState(threading.local):
    """Thread-local, since each subshell serves its requests on its own thread."""

    listener: WorkspaceListener | None = None  # overrides the status line


class Notebook:
    """Owns the workspace, which it starts on first use, and runs Go code in it."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.output = OutputRouter(shell)
        self.status_line = StatusLine()
        self.socket_address = f"gocell-{secrets.token_hex(8)}"  # for exchanging values with the worker
        self.uses_flags = False  # whether a cell has called a function of package flag
        self._thread_state = _ThreadState()
        self._start_lock = threading.Lock()
        self._workspace: Workspace | None = None

    @property
    def workspace(self) -> Workspace:
        return self._workspace or self.start_workspace()

    @property
    def _listener(self) -> WorkspaceListener:
        return self._thread_state.listener or self.status_line

    def start_workspace(self) -> Workspace:
        """Start the processes that compile and run Go, unless they are already running."""
        if self._workspace is None:
            require_supported_system()
            fetch_library(self._listener)
            with self._start_lock:
                if self._workspace is None:
                    workspace = Workspace(
                        lambda progress: self._listener.report_progress(progress),
                        get_common_packages(),
                        lambda is_waiting: self._listener.report_lock_wait(is_waiting),
                    )
                    atexit.register(workspace.close)
                    self._start_worker(workspace)
                    self._workspace = workspace
        return self._workspace

    def reset_workspace(self) -> None:
        """Interrupt any running Go code, discard all declarations, and start a new worker."""

        def restart_worker() -> None:
            self.workspace.reset()
            self.output.discard_partial_frame()
            self.uses_flags = False
            self._start_worker(self.workspace)

        self.workspace.lock.preempt_holder(restart_worker)

    def _start_worker(self, workspace: Workspace) -> None:
        self.worker_environment = capture_environment()  # the worker inherits it
        workspace.start_processes()

    def list_names(self) -> list[str]:
        """Return the declared names, without starting the workspace."""
        return self._workspace.list_names() if self._workspace else []

    def run_code(
        self,
        code: str,
        mode: CompileMode,
        options: CellOptions = DEFAULT_OPTIONS,
        cell_number: int | None = None,
        on_compiled: Callable[[Artifacts], None] | None = None,
        widget: Destination | None = None,
    ) -> CellResult:
        """Compile and run `code`. Its output goes to `widget` if given, and else to the current request."""
        with self.workspace.lock, self.output.open_job_streams(widget) as streams:
            result = self.workspace.run_cell(code, options, streams, cell_number, on_compiled, mode)
            self.output.end_job(was_aborted=result.error is not None)
        return result

    def run_hidden(self, code: str, widget: Destination | None = None) -> CellResult:
        """Run `code`, which the kernel generated, as a cell with no number."""
        return self.run_code(code, CompileMode.HIDDEN, widget=widget)

    def evaluate_expression(self, expression: str) -> GoResult | None:
        """Return the value of `expression`, without declaring anything. Raise GoError if it fails."""
        with self.serve_request():
            result = self.run_code(expression, CompileMode.TRANSIENT)
            if result.error:
                raise GocellError(result.error.message)
        return self.build_result(result)

    def build_result(self, result: CellResult) -> GoResult | None:
        """Combine the text of `result` with the rich forms that the calling thread's last job wrote."""
        return None if result.value is None else GoResult(result.value, self.output.result_bundle)

    @contextmanager
    def serve_request(self) -> Iterator[None]:
        """Enable the status line within the block, convert any failure to GoError, and flush the output."""
        was_enabled, self.status_line.is_enabled = self.status_line.is_enabled, True
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            raise GoError(format_failure(error, excerpts=True)) from None
        finally:
            self.status_line.is_enabled = was_enabled
            self.output.flush()  # earlier cells' goroutines may have printed during a measurement
            self.status_line.show_status("")

    @contextmanager
    def redirect_progress(self, listener: WorkspaceListener) -> Iterator[None]:
        """Report the calling thread's builds and lock waits to `listener`, instead of the status line."""
        self._thread_state.listener = listener
        try:
            yield
        finally:
            self._thread_state.listener = None
