"""Runs each whole program in a process of its own, forked from a template process.

    worker --requests--> template --requests--> program
       ^--------------------events---------------/

The worker forks the *template* before it starts the runtime. The template links all that the worker links,
and runs no Go code, so its library and its process state are pristine. A program is a fork of it,
made in advance as a *spare* once the notebook has run one.
"""

import _socket
import _thread
import fcntl
import os
import signal
import sys
import termios
from collections.abc import Callable, Sequence
from contextlib import suppress

from ..link.format import LinkError
from .process import GoProcess
from .protocol import JobKind, Message, Outcome, ProgramRequest, receive_message, send_message

_REQUEST_PIPE_SIZE = 1 << 20
_STANDARD_FDS = (0, 1, 2)


class TemplateProcess:
    """The worker's handle on the template process, and on the program that is running."""

    def __init__(self, process: GoProcess, worker_fds: Sequence[int], replies: int) -> None:
        """Fork the template, which closes `worker_fds`. `replies` is the worker's reply pipe."""
        self._process, self._replies = process, replies
        child_requests, requests = os.pipe()
        self._events, child_events = os.pipe()
        with suppress(PermissionError):  # the user's pipes are at their limit
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, _REQUEST_PIPE_SIZE)
        _fork_child(
            lambda: _serve_template(process, child_requests, child_events),
            [requests, self._events, *worker_fds],
        )
        os.close(child_requests)
        os.close(child_events)
        process.replica_fd = requests
        self._lock = _thread.allocate_lock()
        self._unanswered_counts: dict[str, int] | None = None
        self.is_running_program = False

    def start_program(self, request: Message) -> None:
        """Send `request` to the template, with the arena's extent so that it can verify its addresses."""
        self.is_running_program = True
        self._process.send_to_replica("run_program", request, self._process.image.arena.tops)

    def wait_for_program(self) -> tuple[int, int]:
        """Return the outcome and exit status once the process has exited, and so released its resources."""
        result = None
        while (event := receive_message(self._events)) and event[0] != "exited":
            if event[0] == "words":
                self._unanswered_counts = None
                send_message(self._replies, *event)
            else:
                result = event[1:]
        with self._lock:
            self.is_running_program = False
        if counts := self._unanswered_counts:
            self.send_words(counts)
        if event is None:
            return Outcome.NOT_STARTED.value, 0
        return result if result and event[1] == 0 else (Outcome.KILLED.value, event[1])

    def send_words(self, counts: dict[str, int]) -> None:
        """Reply with the words at some symbols: the running program's, or else the worker's."""
        with self._lock:
            self._unanswered_counts = counts if self.is_running_program else None
            if self._unanswered_counts:
                self._process.send_to_replica("read_words", counts)
            else:
                send_message(self._replies, "words", self._process.read_words(counts))


def _fork_child(run_child: Callable[[], object], closed_fds: Sequence[int]) -> int:
    """Fork a child that closes `closed_fds` and calls `run_child`, and return its pid. It never returns."""
    if pid := os.fork():
        return pid
    try:
        for fd in closed_fds:
            os.close(fd)
        run_child()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(1)


def _serve_template(process: GoProcess, requests: int, events: int) -> None:
    """Run the template's request loop: mirror the worker's image, and fork and supervise programs."""
    # A signal that a cell sends to its process group must not reach programs, and vice versa.
    os.setpgid(0, 0)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    spare_pid = program_pid = 0
    while message := receive_message(requests):  # end of file means that the worker has exited
        match message[0]:
            case "prepare_program":
                spare_pid = spare_pid or _fork_spare(process, requests, events)
            case "run_program" if message[2] != process.image.arena.tops:
                break  # a limit on memory failed a link step in one of the two, so their addresses differ
            case "run_program":
                program_pid, spare_pid = spare_pid or _fork_spare(process, requests, events), 0
                _start_program(process, program_pid, message, events)
            case "kill_program":
                with suppress(ProcessLookupError):
                    os.kill(program_pid, signal.SIGKILL)
            case "interrupt_job" | "read_words":
                process.send_to_replica(*message)
            case _:
                _apply_change(process, message)
    os.killpg(0, signal.SIGKILL)  # with any processes that programs have started


def _apply_change(process: GoProcess, message: Message) -> None:
    """Repeat a change of the worker's image. `message` is a GoProcess method's name and arguments."""
    with suppress(LinkError, MemoryError):  # the worker reports it
        getattr(process, message[0])(*message[1:])


def _fork_spare(process: GoProcess, requests: int, events: int) -> int:
    """Fork a process that mirrors the template's image until it is given a program. Return its pid."""
    if process.replica_fd is not None:
        os.close(process.replica_fd)
    child_requests, process.replica_fd = os.pipe()
    pid = _fork_child(lambda: _serve_spare(process, child_requests, events), [requests, process.replica_fd])
    os.close(child_requests)
    return pid


def _start_program(process: GoProcess, pid: int, message: Message, events: int) -> None:
    """Send the program to the process `pid`. When it exits, restore the shared standard streams' settings."""
    were_blocking, terminal_settings = [os.get_blocking(fd) for fd in _STANDARD_FDS], termios.tcgetattr(0)
    for fd in _STANDARD_FDS:
        os.set_blocking(fd, fd != 0)
    termios.tcflush(0, termios.TCIFLUSH)
    process.send_to_replica(*message)

    def report_exit() -> None:
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(OSError, termios.error):  # the kernel has exited
            for fd, was_blocking in zip(_STANDARD_FDS, were_blocking, strict=True):
                os.set_blocking(fd, was_blocking)
            termios.tcsetattr(0, termios.TCSAFLUSH, terminal_settings)  # which discards unread input
        with suppress(BrokenPipeError):
            send_message(events, "exited", status)

    _thread.start_new_thread(report_exit, ())


def _serve_spare(process: GoProcess, requests: int, events: int) -> None:
    """Run the request loop of a spare: mirror the template's image, then run one program and exit."""
    process.replica_fd = None
    events_lock = _thread.allocate_lock()

    def finish_program() -> None:
        result = process.wait_for_job()
        with events_lock:
            send_message(events, "done", *result)
        process.start_job(["runtime.exportToNotebook"], JobKind.LIBRARY)  # which exits with status 0
        process.wait_for_job()
        os._exit(1)

    while message := receive_message(requests):  # end of file means that the template has exited
        match message[0]:
            case "run_program" if message[2] != process.image.arena.tops:
                raise MemoryError("a link step failed in the process that was prepared for this program")
            case "run_program":
                _run_program(process, ProgramRequest(*message[1]))
                _thread.start_new_thread(finish_program, ())
            case "interrupt_job":
                process.interrupt_job()
            case "read_words":
                with events_lock:
                    send_message(events, "words", process.read_words(message[1]))
            case _:
                _apply_change(process, message)


def _run_program(process: GoProcess, request: ProgramRequest) -> None:
    """Reset the signal state and the working directory, then start the runtime and the program's job."""
    for pending in signal.sigpending():  # a child of an earlier program has signalled its process group
        signal.sigwait([pending])
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if request.directory is not None:
        os.chdir(request.directory)
    if request.uses_interpreter:
        process.descriptors = process.descriptors._replace(interpreter=_connect_interpreter(process))
    process.start_runtime(request.args, request.environment, is_program=True)
    process.set_transferred_variables(request.variables)
    process.start_job(request.symbols, JobKind.WHOLE_PROGRAM)


def _connect_interpreter(process: GoProcess) -> int:
    """Pass one end of a new channel to the interpreter, over the worker's channel. Return the other end."""
    program_end, interpreter_end = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    worker_channel = _socket.socket(fileno=process.descriptors.interpreter)
    rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, interpreter_end.fileno().to_bytes(4, sys.byteorder)
    worker_channel.sendmsg([os.getpid().to_bytes(8, "little")], [rights])
    worker_channel.close()
    interpreter_end.close()
    return program_end.detach()
