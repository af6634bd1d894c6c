"""A pool of build processes. Jobs need processes because Python holds a global lock and LLVM may abort.

`multiprocessing`'s own pools would import the user's main module again, or fork a kernel that has threads.
"""

import gc
import os
import signal
import subprocess
from collections.abc import Iterator
from multiprocessing.connection import Connection, Pipe, wait
from typing import NamedTuple

from ...support.child_processes import start_python
from ...support.errors import GocellError
from ...support.resources import get_available_memory, get_processor_count
from ...support.system_errors import find_memory_limit
from ..exportdata.reader import ExportDataCache
from ..internal_errors import InternalCompilerError
from ..timings import Timings
from .jobs import BuildJob

_MAX_PROCESSES = 8  # more gain little, because the import graph is deep, and each costs memory
_PROCESS_MEMORY = 400 << 20  # bytes: a process peaks at about 300 MB on net/http, plus LLVM's own code


class JobOutcome(NamedTuple):
    """A job's result key or error, and the seconds that it spent in each stage."""

    result: str | GocellError | OSError
    seconds: dict[str, float]


def choose_pool_size(processor_count: int, available_memory: int | None) -> int:
    """Return the number of processes that fit `processor_count` and `available_memory`, which is in bytes."""
    size = min(processor_count, _MAX_PROCESSES)
    return size if available_memory is None else max(1, min(size, available_memory // _PROCESS_MEMORY))


class ProcessPool:
    """Starts processes on demand, up to the limits of the processors and the memory."""

    def __init__(self) -> None:
        self.size = choose_pool_size(get_processor_count(), get_available_memory())
        self.running: dict[Connection, BuildJob] = {}
        self._processes: dict[Connection, subprocess.Popen[bytes]] = {}

    def has_capacity(self) -> bool:
        return len(self.running) < self.size

    def submit_job(self, job: BuildJob) -> None:
        """Send `job` to an idle process, or to a new one. The caller checks `has_capacity` first."""
        connection = (
            next((idle for idle in self._processes if idle not in self.running), None)
            or self._start_process()
        )
        self.running[connection] = job
        connection.send(job)

    def wait_for_jobs(self) -> Iterator[tuple[BuildJob, JobOutcome]]:
        """Wait until a job ends, and yield each one that has. A process's death is its job's error."""
        ready = wait(self.running)
        for connection in [each for each in self.running if each in ready]:
            try:
                outcome = connection.recv()
            except EOFError, ConnectionError:
                status = self._processes.pop(connection).wait()
                connection.close()
                outcome = JobOutcome(_explain_exit(status), {})
            yield self.running.pop(connection), outcome

    def close(self) -> None:
        for connection, process in self._processes.items():
            process.kill()
            process.wait()
            connection.close()

    def _start_process(self) -> Connection:
        """Start a build process, and return the connection to it."""
        parent_end, child_end = Pipe()
        with child_end:
            self._processes[parent_end] = start_python(
                "-c",
                f"import {__name__} as pool; pool.serve_jobs({child_end.fileno()})",
                stdin=subprocess.DEVNULL,
                pass_fds=[child_end.fileno()],
                env=os.environ | {"PYTHONHASHSEED": "0"},  # sets of strings are pickled in one order
                process_group=0,  # an interrupt goes to the parent alone
            )
        return parent_end


def _explain_exit(status: int) -> GocellError:
    """Return the error for a build process that exited with `status` during a job."""
    if status == -signal.SIGKILL:
        return GocellError("a build process was killed by SIGKILL: the machine may be out of memory")
    if limit := find_memory_limit():  # LLVM aborts when an allocation fails
        return GocellError(f"a build process ended with status {status}: {limit} may be too low")
    return InternalCompilerError(f"a build process ended with status {status}")


def serve_jobs(descriptor: int) -> None:
    """In a build process, run the jobs that arrive on `descriptor` until the parent closes it."""
    gc.freeze()
    export_cache = ExportDataCache()
    with Connection(descriptor) as connection:
        try:
            while True:
                connection.send(_run_job(connection.recv(), export_cache))
        except EOFError, ConnectionError:
            return


def _run_job(job: BuildJob, export_cache: ExportDataCache) -> JobOutcome:
    """Run `job` in this build process. An error is returned in the outcome, for the parent to raise."""
    timings = Timings()
    try:
        with timings.measure_stage("cache"):
            return JobOutcome(job.run_job(export_cache, timings), timings.seconds)
    except (GocellError, OSError) as error:
        return JobOutcome(error, timings.seconds)
