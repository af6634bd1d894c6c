"""Runs LLVM in a child process, so that an abort or an interrupt loses only the current request."""

import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
lazy import pickle  # a cached program sends no request

from ..support.child_processes import start_python
from ..support.system_errors import explain_exhaustion
from .request import LlvmError, Request


class LlvmServer:
    """A thread-safe handle to the LLVM process, which is started on demand and restarted after a failure."""

    def __init__(self, options: Sequence[str] = ()) -> None:
        """`options` are LLVM command-line options, such as -pass-remarks=licm."""
        self._options = options
        self._lock = threading.RLock()
        self._child: _ChildProcess | None = None

    def start_process(self) -> None:
        """Start the process if it is not running, without waiting for it to load LLVM."""
        self._ensure_child()

    def compile_request(self, request: Request) -> bytes:
        return self.compile_requests([request])[0]

    def compile_requests(self, requests: Iterable[Request]) -> list[bytes]:
        """Return the output of each of `requests`. LLVM compiles one while the iterator produces the next."""
        with self._lock:
            child = self._ensure_child()
            try:
                count = 0
                for request in requests:
                    child.send_request(request)
                    count += 1
                replies = [child.receive_reply() for _ in range(count)]
            except BaseException:  # after an interrupt too, the process is in the middle of a request
                self.close()
                raise
        for reply in replies:
            if isinstance(reply, LlvmError):
                raise reply
        return [reply for reply in replies if isinstance(reply, bytes)]

    def take_messages(self) -> str:
        """Return what LLVM has written to its standard error since the previous call."""
        with self._lock:
            return self._child.take_messages() if self._child else ""

    def close(self) -> None:
        """Kill the process. This also fails a request that another thread is waiting for."""
        if child := self._child:
            child.process.kill()
        with self._lock:
            child, self._child = self._child, None  # first, in case an interrupt ends `child.close`
            if child:
                child.close()

    def _ensure_child(self) -> _ChildProcess:
        """Return the child process, starting a new one if there is none or it has exited."""
        with self._lock:
            if self._child and self._child.process.poll() is not None:
                self.close()
            self._child = self._child or _ChildProcess(self._options)
            return self._child


class _ChildProcess:
    """One LLVM process, with its pipes and the file that captures its standard error."""

    def __init__(self, options: Sequence[str]) -> None:
        self.messages = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        # In a group of its own, the process does not get the terminal's or Jupyter's interrupts.
        self.process = start_python(
            "-m",
            f"{__package__}.child",
            *options,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.messages,
            process_group=0,
        )

    def send_request(self, request: Request) -> None:
        assert self.process.stdin
        with self._report_unexpected_exit():
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()

    def receive_reply(self) -> bytes | LlvmError:
        assert self.process.stdout
        with self._report_unexpected_exit():
            reply: bytes | LlvmError = pickle.load(self.process.stdout)
        return reply

    @contextmanager
    def _report_unexpected_exit(self) -> Iterator[None]:
        """Convert a broken pipe in the `with` body to an LlvmError with the process's status and messages."""
        try:
            yield
        except EOFError, BrokenPipeError, pickle.UnpicklingError:
            status = self.process.wait()
            message = self.take_messages()
            if explanation := explain_exhaustion(message):
                raise LlvmError(explanation) from None
            cause = f"signal {-status}" if status < 0 else f"status {status}"
            raise LlvmError(f"internal compiler error: LLVM ended with {cause}\n{message}".strip()) from None

    def take_messages(self) -> str:
        self.messages.seek(0)
        text = self.messages.read()
        self.messages.seek(0)
        self.messages.truncate()
        return text.decode(errors="replace")

    def close(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError), self.messages, self.process:
            pass  # leaving closes the pipes and waits
