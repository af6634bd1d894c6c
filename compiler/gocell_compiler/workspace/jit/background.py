"""The thread that profiles baseline code, and replaces what is hot with optimized code."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...cache import Store
from ...driver.compile.backend import compile_object
from ...driver.compile.stages import configure_for_compilation
from ...driver.timings import Timings
from ...llvm.server import LlvmServer
from ...support.errors import GocellError
from ...worker.client import WorkerDiedError
from .baseline import BaselineTable
from .compiler_lock import CompilationCancelled, CompilerLock
from .hotness import HotnessProfiler
from .interfaces import FunctionIndex, JitHost
from .tier_up import build_tier_up_job, record_tier_up

# The interval between samples grows while they show nothing hot.
_MIN_INTERVAL_SECONDS = 0.01
_MAX_INTERVAL_SECONDS = 0.5
_BACKOFF_FACTOR = 1.1


class BackgroundOptimizer:
    """Owns a daemon thread that runs the cycle of sampling, optimizing and installing."""

    def __init__(
        self,
        baseline: BaselineTable,
        index: FunctionIndex,
        host: JitHost,
        lock: CompilerLock,
        llvm: LlvmServer,
        store: Store,
    ) -> None:
        """Start the thread. The foreground must not use `llvm`. `store` caches the machine code."""
        self._baseline, self._index, self._host = baseline, index, host
        self._lock, self._llvm, self._store = lock, llvm, store
        self._profiler = HotnessProfiler(baseline, index, host)
        self._run_started = threading.Event()
        self._is_closed = False
        llvm.start_process()
        threading.Thread(target=self._poll_counters, name="gocell optimizer", daemon=True).start()

    @contextmanager
    def monitor_run(self) -> Iterator[None]:
        """Sample at the highest rate, and lend the compiler to the thread, while the caller waits for Go."""
        self._profiler.restart_clock()
        self._run_started.set()
        with self._lock.suspend_foreground():
            yield

    def close(self) -> None:
        """Tell the thread to exit, without waiting for it. It installs no more code."""
        self._is_closed = True
        self._run_started.set()

    def _poll_counters(self) -> None:
        """Run the thread's loop. After a compiler failure, give up on all the present baseline code."""
        interval = _MIN_INTERVAL_SECONDS
        while not self._is_closed:
            if self._run_started.wait(interval if self._baseline.functions else None):
                self._run_started.clear()
                interval = _MIN_INTERVAL_SECONDS
                continue
            interval = min(interval * _BACKOFF_FACTOR, _MAX_INTERVAL_SECONDS)
            try:
                with suppress(CompilationCancelled, WorkerDiedError):
                    if self._optimize_hot_code():
                        interval = _MIN_INTERVAL_SECONDS
            except (GocellError, OSError) as error:
                with suppress(CompilationCancelled), self._acquire_compiler():
                    self._baseline.functions.clear()
                    self._host.report_failure(f"the code goes on unoptimized: {error}")

    def _optimize_hot_code(self) -> bool:
        """Take one sample, and compile and install what is hot. Return whether anything was hot.

        The lock is free while LLVM works. If the host links other code meanwhile, the result is discarded.
        """
        timings = Timings()
        with self._acquire_compiler():
            if self._run_started.is_set() or not (request := self._profiler.select_hot_code()):
                return False
            with configure_for_compilation(), timings.measure_stage("ssa"):
                job = build_tier_up_job(request, self._baseline, self._index)
                pending = self._host.optimize_job(job, timings, self._lock.check_cancelled)
            version = self._index.version
        run_llvm = self._llvm.compile_requests
        obj = compile_object(
            "optimized code", pending.requests, pending.data, timings, run_llvm, self._store, replaceable=True
        )
        with self._acquire_compiler():
            if self._index.version == version:
                pending.install_object(obj)
                record_tier_up(request, self._baseline)
                self._profiler.discard_samples()
        return True

    @contextmanager
    def _acquire_compiler(self) -> Iterator[None]:
        with self._lock.acquire_background():
            if self._is_closed:
                raise CompilationCancelled
            yield
