"""All that a notebook's cells have left behind, and that a reset discards."""

from contextlib import AbstractContextManager
from functools import cached_property

from ..llvm.server import LlvmServer
from ..source.files import SourceFile
from ..types.model import Var
from .codegen.code_cache import CellCodeCache
from .codegen.registry import FunctionRegistry
from .execution.history import HistoryEntry
from .execution.jit_host import NotebookJitHost
from .execution.supervisor import WorkerSupervisor
from .execution.whole_programs import WholeProgramRunner
from .jit.background import BackgroundOptimizer
from .jit.baseline import BaselineTable
from .jit.compiler_lock import CompilerLock
from .library import Library
from .semantic.declarations import DeclarationTable


class NotebookState:
    """The tables of each layer, and the worker process that holds the values."""

    def __init__(self, library: Library, compiler_lock: CompilerLock, background_llvm: LlvmServer) -> None:
        """The three arguments belong to the `Workspace`, and outlive this state."""
        self.library = library
        self.declarations = DeclarationTable()
        self.registry = FunctionRegistry()
        self.baseline = BaselineTable()
        self.code_cache = CellCodeCache(self.registry)
        self.sources: dict[str, SourceFile] = {}  # by name, for tracebacks
        self.history: list[HistoryEntry] = []
        self.retired_variables: list[Var] = []  # from the commit of the cell that retires them to its end
        self.programs = WholeProgramRunner(self.declarations)
        self._compiler_lock, self._background_llvm = compiler_lock, background_llvm
        self._optimizer: BackgroundOptimizer | None = None

    @cached_property
    def supervisor(self) -> WorkerSupervisor:
        """The first use starts the worker process."""
        return WorkerSupervisor(self.library, self.registry)

    def make_run_monitor(self) -> AbstractContextManager[None] | None:
        """Return the context in which to run Go code so that the JIT profiles it, if there is baseline code.

        The first baseline code starts the JIT's thread.
        """
        if self.baseline.functions and not self._optimizer:
            self._optimizer = BackgroundOptimizer(
                self.baseline,
                self.registry,
                NotebookJitHost(self.registry, self.library.imports, self.supervisor),
                self._compiler_lock,
                self._background_llvm,
                self.library.session.store,
            )
        return self._optimizer.monitor_run() if self._optimizer else None

    def close(self) -> None:
        """Stop the JIT's thread and the worker process, if they were started."""
        if self._optimizer:
            self._optimizer.close()
        if "supervisor" in vars(self):
            self.supervisor.worker.close()
