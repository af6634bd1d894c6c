"""The kernel's ends of a worker's standard streams."""

import codecs
import fcntl
import os
import sys
import termios
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

from ..support.system_errors import require_facility
from .protocol import write_all


def _write_stdout(text: str) -> None:
    _write_text(sys.stdout, text)


def _write_stderr(text: str) -> None:
    _write_text(sys.stderr, text)


def _write_text(stream: TextIO, text: str) -> None:
    """Write `text` to `stream` and flush it, escaping the characters that its encoding lacks."""
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), end="", file=stream, flush=True)


def _read_no_input() -> None:
    return None


@dataclass(frozen=True, slots=True)
class Streams:
    """The callbacks for a job's standard streams. They are synchronous, so a slow one blocks the program."""

    stdout: Callable[[str], None] = _write_stdout
    stderr: Callable[[str], None] = _write_stderr
    stdin: Callable[[], str | None] = _read_no_input  # a line without its newline, or None at the end
    # If set, this gets the output between jobs, and that of goroutines which the running job did not start.
    background: Streams | None = None

    def get_background(self) -> Streams:
        return self.background or self


class OutputPipe:
    """A non-blocking pipe from the worker. A write may split a UTF-8 character between two reads."""

    def __init__(self) -> None:
        self.fd, self.child_fd = os.pipe()
        os.set_blocking(self.fd, False)
        self._capacity = fcntl.fcntl(self.fd, fcntl.F_GETPIPE_SZ)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.is_open = True

    def read_text(self, is_last: bool = False) -> str:
        """Return all pending text without blocking. If `is_last`, also flush an incomplete character."""
        try:
            content = os.read(self.fd, self._capacity)
        except BlockingIOError:
            return self._decoder.decode(b"", is_last)
        self.is_open = bool(content)
        return self._decoder.decode(content, is_last)


class OutputPipes:
    """The pipes of a standard output and a standard error."""

    def __init__(self) -> None:
        self.stdout, self.stderr = OutputPipe(), OutputPipe()

    def __iter__(self) -> Iterator[OutputPipe]:
        return iter((self.stdout, self.stderr))

    def forward_output(self, streams: Streams, is_last: bool = False) -> None:
        """Pass each pipe's pending text to its callback in `streams`."""
        if text := self.stdout.read_text(is_last):
            streams.stdout(text)
        if text := self.stderr.read_text(is_last):
            streams.stderr(text)


class InputTerminal:
    """The pseudo-terminal for standard input. Unlike a pipe, it can signal end of file more than once."""

    _END_OF_FILE = b"\x04"
    _LINE_LIMIT = 4000

    def __init__(self) -> None:
        with require_facility("a pseudo-terminal (/dev/ptmx) for the standard input of cells"):
            self.fd, self.child_fd = os.openpty()
        # Go then waits in the network poller, which reports the wait to the kernel and can be interrupted.
        os.set_blocking(self.child_fd, False)
        settings = termios.tcgetattr(self.child_fd)
        settings[0], settings[3] = 0, termios.ICANON  # lines, with no echo, signals or translation
        settings[6][termios.VERASE] = settings[6][termios.VKILL] = 0
        termios.tcsetattr(self.child_fd, termios.TCSANOW, settings)

    def write_line(self, line: str | None) -> None:
        """Send `line` and a newline to the worker, or end of file if `line` is None."""
        if line is None:
            write_all(self.fd, self._END_OF_FILE)
            return
        content = line.encode(errors="replace") + b"\n"
        # A terminal truncates a long line, unless the end-of-file character flushes it in parts.
        parts = (content[at : at + self._LINE_LIMIT] for at in range(0, len(content), self._LINE_LIMIT))
        write_all(self.fd, self._END_OF_FILE.join(parts))
