"""The kernel's client for a notebook's worker process."""

import os
import select
import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from ..driver.cache_entries import DamagedEntryError
from ..link.format import MethodPatch
from ..support.errors import GocellError
from ..support.process_memory import InvalidAddressError, ProcessMemory
from ..support.resources import find_cgroup_memory_limit
from ..support.system_errors import require_facility
from .launch import launch_worker
from .protocol import (
    JobKind,
    Message,
    ObjectSource,
    Outcome,
    PointerStore,
    ProgramRequest,
    RetiredVariable,
    TransferredVariable,
    receive_message,
    send_message,
)
from .streams import InputTerminal, OutputPipe, OutputPipes, Streams

# How long after a first interrupt a second one may kill the worker. A responsive one stops much sooner.
GRACE_SECONDS = 10.0


class WorkerDiedError(GocellError):
    """The worker process has exited. The message is the cause."""


@dataclass(frozen=True, slots=True)
class JobResult:
    """How a job ended, with its exit status and the formatted value of its final expression."""

    outcome: Outcome
    status: int
    report: str  # of a panic or fatal error, with the traceback
    result: str | None


def describe_exit_status(status: int) -> str:
    """Format the return code `status` of a process, which is negative for a signal."""
    return f"signal: {signal.strsignal(-status)}".lower() if status < 0 else f"exit status {status}"


class Worker:
    """Starts a worker process and sends it requests.

    The thread that calls `run_job` forwards output until the job ends, and a background thread does so
    between jobs. Other threads may link objects and read memory during a job.
    """

    def __init__(self) -> None:
        self.streams = Streams()
        self.is_prompting = False
        self._has_run_job = False
        self._start_failure = ""  # why the runtime failed to start; a new worker would fail too
        with require_facility("eventfd"):
            self._interrupts = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._stdin = InputTerminal()
        self._output, self._job_output = OutputPipes(), OutputPipes()
        self._reports, self._input_requests = OutputPipe(), OutputPipe()
        pipes = [*self._output, *self._job_output, self._reports, self._input_requests]
        self._is_redirected = False  # whether the last job's own goroutines wrote to `_job_output`
        self._replies, child_replies = os.pipe()
        self._results, child_results = os.pipe()
        self.interpreter_fd, child_interpreter = (
            end.detach() for end in socket.socketpair(type=socket.SOCK_SEQPACKET)
        )
        self._process, self._requests = launch_worker(
            child_replies,
            child_results,
            self._reports.child_fd,
            self._input_requests.child_fd,
            child_interpreter,
            *(pipe.child_fd for pipe in self._job_output),
            stdin=self._stdin.child_fd,
            stdout=self._output.stdout.child_fd,
            stderr=self._output.stderr.child_fd,
            start_new_session=True,  # Jupyter sends its interrupt to the kernel's whole process group
        )
        for fd in (
            child_replies,
            child_results,
            child_interpreter,
            self._stdin.child_fd,
            *(pipe.child_fd for pipe in pipes),
        ):
            os.close(fd)
        self._fds = [self._stdin.fd, self._replies, self._results, self._requests]
        self._fds += [self._interrupts, self.interpreter_fd, *(pipe.fd for pipe in pipes)]
        self._output_lock, self._send_lock, self._reply_lock = (
            threading.Lock(),
            threading.Lock(),
            threading.Lock(),
        )
        self._forwarding_thread = threading.Thread(target=self._forward_between_jobs, daemon=True)
        self._forwarding_thread.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def link_objects(self, objects: Sequence[ObjectSource], is_temporary: bool = False) -> None:
        """Link `objects`. If `is_temporary`, their definitions hold only until `restore_symbols`."""
        failure, damaged_path = self._send_and_receive("link_objects", list(objects), is_temporary)
        if damaged_path:  # nothing has been linked
            raise DamagedEntryError(damaged_path)
        if failure:
            raise GocellError(failure)

    def restore_symbols(self) -> None:
        """Rebind the symbols that the last temporary object redefined to their previous definitions."""
        self._send_request("restore_symbols")

    def get_addresses(self) -> dict[str, int]:
        """Return the address of each linked symbol."""
        return dict(self._send_and_receive("get_addresses"))

    def read_memory(self, address: int, size: int) -> bytes | None:
        """Return `size` bytes at `address` in the worker, or None if that range is unreadable."""
        try:
            with closing(ProcessMemory(self.pid)) as memory:
                return memory.read_bytes(address, size)
        except OSError, InvalidAddressError:
            return None

    def read_words(self, counts: dict[str, int]) -> dict[str, list[int]]:
        """Read `counts[symbol]` 64-bit words at each symbol, from the running program if there is one."""
        return dict(self._send_and_receive("read_words", counts))

    def store_pointers(self, pointer_stores: Sequence[PointerStore]) -> None:
        """Store the address of each target symbol at its destination symbol and offset."""
        self._send_request("store_pointers", list(pointer_stores))

    def set_retired_variables(self, variables: list[RetiredVariable]) -> list[str]:
        """Replace the runtime's table. Return the symbols that it has released from the previous one."""
        return list(self._send_and_receive("set_retired_variables", variables))

    def start_runtime(self) -> None:
        """Start the Go runtime, which must be linked already, and pass it the cgroup's memory limit."""
        memory_limit, stat_path = find_cgroup_memory_limit() or (0, "")
        self._send_request("start_runtime", memory_limit, os.fsencode(stat_path))

    def replace_methods(self, patch: MethodPatch) -> None:
        """Apply `patch` to the method table of a linked type descriptor."""
        self._send_request("replace_methods", tuple(patch))

    def set_transferred_variables(self, variables: list[TransferredVariable]) -> None:
        """Set the variables that the runtime next copies to or from a whole program's process."""
        self._send_request("set_transferred_variables", variables)

    def run_job(self, symbols: Sequence[str], job: JobKind) -> JobResult:
        """Call the functions `symbols` in order as one job, and forward its output until it ends."""
        is_redirected = self.streams.background is not None and job is not JobKind.WHOLE_PROGRAM
        return self._run_request(("run_job", list(symbols), job.value, is_redirected), job, is_redirected)

    def prepare_program(self) -> None:
        """Fork the process for the next whole program in advance."""
        self._send_request("prepare_program")

    def run_program(self, request: ProgramRequest) -> JobResult:
        """Run a whole program in a process of its own."""
        return self._run_request(("run_program", tuple(request)), None, is_redirected=False)

    def _run_request(self, request: Message, job: JobKind | None, is_redirected: bool) -> JobResult:
        """Send `request`, and wait for its job. Raise GocellError if the worker dies."""
        with self._output_lock:
            self._input_requests.read_text()  # discard the input requests made between cells
            self._is_redirected = is_redirected
            self._send_request(*request)
            reply, report = self._wait_for_job(job)
            self._forward_output(is_last=True)
            report += self._reports.read_text()
        if reply[0] == "failed":
            raise self._create_exit_error(report, reply[1])
        self._has_run_job = True
        return JobResult(Outcome(reply[1]), reply[2], report.strip(), reply[3])

    def interrupt_job(self) -> None:
        """Interrupt the running cell, or else the next. Safe on any thread and in a signal handler."""
        os.eventfd_write(self._interrupts, 1)

    def take_interrupts(self) -> int:
        """Return the number of pending interrupts, and reset it to zero."""
        try:
            return os.eventfd_read(self._interrupts)
        except BlockingIOError:
            return 0

    def get_exit_cause(self) -> str | None:
        """Describe the worker's exit status. Return None if it is running or its runtime never started."""
        status = self._process.poll()
        if status is None or self._start_failure:
            return None
        return describe_exit_status(status)

    def close(self) -> None:
        self._kill_process()
        self._forwarding_thread.join()
        while self._fds:
            os.close(self._fds.pop())

    def _kill_process(self) -> None:
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _send_request(self, *message: Any) -> None:
        """Send `message` without waiting for a reply."""
        with self._send_lock, suppress(BrokenPipeError):  # the next wait detects the worker's death
            send_message(self._requests, *message)

    def _send_and_receive(self, *message: Any) -> Any:
        """Send `message`, and return the payload of the reply. Raise GocellError if the worker dies."""
        with self._reply_lock:
            self._send_request(*message)
            reply = receive_message(self._replies)
        if reply is None:
            self._process.wait()
            raise self._create_exit_error(self._reports.read_text(), self.get_exit_cause())
        return reply[1]

    def _create_exit_error(self, report: str, cause: str | None) -> GocellError:
        """Return the error for a worker that wrote `report` to its report pipe and exited with `cause`."""
        if not self._has_run_job and report.count("\n") == 1:  # a package's panic has a traceback
            self._start_failure = report.strip().removeprefix("fatal error: ")
        if self._start_failure:
            return GocellError(self._start_failure)
        return WorkerDiedError(f"{report}\n{cause}".strip())

    def _wait_for_job(self, job: JobKind | None) -> tuple[Message, str]:
        """Serve output, input and interrupts until the job ends. Return its result message and its report.

        A second interrupt kills the worker once GRACE_SECONDS have passed since the first. `job` is None
        for a program in its own process, which is then killed first.
        """
        report = ""
        interrupts, first_interrupt = 0, 0.0
        while True:
            seconds_left = first_interrupt + GRACE_SECONDS - time.monotonic() if interrupts > 1 else None
            if seconds_left is not None and seconds_left <= 0 and job is None:
                self._send_request("kill_program")
                report += "the program would not stop when interrupted"
                job, interrupts, first_interrupt = JobKind.WHOLE_PROGRAM, 1, time.monotonic()
                continue
            if seconds_left is not None and seconds_left <= 0:
                self._kill_process()
                return ("failed", "it would not stop when interrupted, and was killed"), report
            others = [self._results, self._reports.fd, self._input_requests.fd, self._interrupts]
            ready = self._poll_descriptors(others, seconds_left)
            self._forward_output()
            if self._reports.fd in ready:
                report += self._reports.read_text()
            if self._results in ready or self._replies in ready:
                reply = receive_message(self._results) if self._results in ready else None
                if reply is None:
                    self._process.wait()
                elif interrupts and job is JobKind.LIBRARY:
                    self.interrupt_job()  # it was meant for the cell that follows
                return reply or ("failed", self.get_exit_cause()), report
            if self._interrupts in ready:
                first_interrupt = first_interrupt or time.monotonic()
                interrupts += self.take_interrupts()
                self._send_request("interrupt_job")
            elif self._input_requests.fd in ready and self._input_requests.read_text() and not interrupts:
                self._prompt_for_input()

    def _prompt_for_input(self) -> None:
        """Read a line from `streams.stdin`, and write it to the worker's standard input."""
        try:
            self.is_prompting = True  # from here on, an interrupt raises
            if self.take_interrupts():
                raise KeyboardInterrupt
            line = self.streams.stdin()
            self.is_prompting = False
        except KeyboardInterrupt:
            self.is_prompting = False
            self.interrupt_job()
        else:
            self._stdin.write_line(line)

    def _poll_descriptors(self, others: list[int], seconds: float | None = None) -> dict[int, int]:
        """Wait up to `seconds` for output, the worker's exit or one of `others`. Return the ready events."""
        events = select.poll()
        events.register(self._replies, select.POLLHUP)  # only the worker holds the write end
        for fd in (*others, *(pipe.fd for pipe in (*self._output, *self._job_output) if pipe.is_open)):
            events.register(fd, select.POLLIN)
        return dict(events.poll(seconds and seconds * 1000))

    def _forward_output(self, is_last: bool = False) -> None:
        """Forward the job's pending output to `streams`, and other goroutines' to the background streams."""
        job_pipes, other_pipes = self._output, self._job_output
        if self._is_redirected:
            job_pipes, other_pipes = other_pipes, job_pipes
        other_pipes.forward_output(self.streams.get_background())
        job_pipes.forward_output(self.streams, is_last)

    def _forward_between_jobs(self) -> None:
        """Forward output to the background streams whenever no job runs, until the worker exits."""
        ready: dict[int, int] = {}
        while self._replies not in ready:
            ready = self._poll_descriptors([])
            with self._output_lock:
                for pipes in (self._job_output, self._output):
                    pipes.forward_output(self.streams.get_background())
