"""The handle to one notebook: it owns the processes and the state, and serializes access to them."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import count
from typing import Concatenate, Self

from ..driver.artifacts import Artifacts
from ..driver.build.progress import ProgressCallback
from ..driver.session import Session
from ..llvm.server import LlvmServer
from ..load import Loader
from ..source.files import SourceFile
from ..types.model import Object
from ..worker.streams import Streams
from .execution.lock import WaitCallback, WorkspaceLock
from .executor import apply_edit, attach_streams, execute_request
from .jit.compiler_lock import CompilerLock
from .library import Library
from .options import DEFAULT_OPTIONS, CellOptions, CompileMode
from .request import CompileRequest
from .results import CellResult
from .semantic.declarations import DeclarationEdit
from .state import NotebookState

STANDARD_STREAMS = Streams()


def lock_workspace[**Arguments, Result](
    function: Callable[Concatenate[Workspace, Arguments], Result],
) -> Callable[Concatenate[Workspace, Arguments], Result]:
    """Decorate `function` so that it excludes other threads' commands, and the JIT, from its workspace."""

    @wraps(function)
    def call_locked(workspace: Workspace, /, *args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with workspace.lock, workspace._compiler_lock.acquire_foreground():
            return function(workspace, *args, **keywords)

    return call_locked


class Workspace:
    """Runs the cells of one notebook. Any thread may call it."""

    def __init__(
        self,
        progress: ProgressCallback | None = None,
        background_packages: Sequence[str] = (),
        on_wait: WaitCallback | None = None,
    ) -> None:
        """`background_packages` are compiled in the background, once a cell has found the cache cold."""
        self.lock = WorkspaceLock(on_wait)
        self._compiler_lock = CompilerLock()
        self._library = Library(Session(progress, background_packages=background_packages))
        self._background_llvm = LlvmServer()
        self._cell_numbers = count(1)
        self.state = NotebookState(self._library, self._compiler_lock, self._background_llvm)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def loader(self) -> Loader:
        return self._library.session.loader

    @property
    def worker_pid(self) -> int:
        return self.state.supervisor.worker.pid

    def start_processes(self) -> None:
        """Start LLVM and the worker, without waiting for them."""
        self._library.session.llvm.start_process()
        _ = self.state.supervisor

    @lock_workspace
    def run_cell(
        self,
        code: str,
        options: CellOptions = DEFAULT_OPTIONS,
        streams: Streams = STANDARD_STREAMS,
        number: int | None = None,
        on_compiled: Callable[[Artifacts], None] | None = None,
        mode: CompileMode = CompileMode.CELL,
    ) -> CellResult:
        """Compile and run `code` as cell `number`. Errors and KeyboardInterrupt are reported in the result.

        If `mode` keeps artifacts, `on_compiled` gets them before the cell runs, even after a compile error.
        """
        if number is None and mode in (CompileMode.TRANSIENT, CompileMode.HIDDEN):
            source = SourceFile("command", code)
        else:
            source = SourceFile(f"cell {next(self._cell_numbers) if number is None else number}", code)
        return execute_request(self.state, CompileRequest(source, mode, options), streams, on_compiled)

    @lock_workspace
    def remove_declarations(self, names: Iterable[str], streams: Streams = STANDARD_STREAMS) -> None:
        """Remove the declarations of `names`, and the methods of those that are types."""
        declarations = self.state.declarations
        keys = [declarations.resolve_name(name).key for name in names]
        keys += [user for key in keys for user in declarations.get_users(key) if user.startswith(key + ".")]
        attach_streams(self.state, streams)
        apply_edit(self.state, DeclarationEdit(removed=list(dict.fromkeys(keys))))

    def interrupt_cell(self) -> None:
        """Stop the running cell. Call this from another thread."""
        self.state.supervisor.worker.interrupt_job()

    def set_program_args(self, args: Sequence[str]) -> None:
        """Set the command line of whole programs, after their name."""
        self.state.programs.args = args

    def list_names(self) -> list[str]:
        """Return the names that the notebook declares, without its methods."""
        return [old.key for old in self.state.declarations.list_visible() if "." not in old.key]

    def lookup_object(self, name: str) -> Object | None:
        return self.state.declarations.lookup_object(name)

    def reset(self) -> None:
        """Discard all declarations and values, after interrupting any thread that holds the lock."""
        self.lock.preempt_holder(self._discard_state)

    def close(self) -> None:
        self.reset()
        self._library.session.close()
        self._background_llvm.close()

    @lock_workspace
    def _discard_state(self) -> None:
        self.state.close()
        self.state = NotebookState(self._library, self._compiler_lock, self._background_llvm)
