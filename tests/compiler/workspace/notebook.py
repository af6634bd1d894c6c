"""A test harness around a workspace, which numbers its cells and captures their output."""

import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass

from gocell_compiler.driver.timings import Timings
from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.options import CellOptions, CompileMode
from gocell_compiler.workspace.workspace import Workspace


@dataclass
class Reply:
    stdout: str
    stderr: str
    value: str | None
    error: str
    timings: Timings


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Notebook:
    def __init__(self):
        self.workspace = Workspace()
        self.stdout, self.stderr = [], []
        self.reset()

    def reset(self):
        self.workspace.reset()
        self.cell_count = 0
        self.printed = ""  # all standard output and results
        self.lines = []  # served as standard input
        self.on_input = None  # if set, called for each line instead

    @property
    def registry(self):
        return self.workspace.state.registry

    @property
    def baseline(self):
        return self.workspace.state.baseline

    @property
    def streams(self):
        return Streams(self.stdout.append, self.stderr.append, self.on_input or self.read_input_line)

    def read_input_line(self):
        return self.lines.pop(0) if self.lines else None

    def take_output(self):
        """Return and clear the captured standard output and standard error."""
        texts = "".join(self.stdout), "".join(self.stderr)
        self.stdout.clear()
        self.stderr.clear()
        return texts

    def run_cell(self, code, streams=None, mode=CompileMode.CELL, **options):
        self.cell_count += 1
        result = self.workspace.run_cell(
            code, CellOptions(**options), streams or self.streams, self.cell_count, mode=mode
        )
        reply = Reply(
            *self.take_output(), result.value, result.error.message if result.error else "", result.timings
        )
        self.printed += reply.stdout + (f"{reply.value}\n" if reply.value is not None else "")
        return reply

    def evaluate_cell(self, code, **options):
        """Run `code`, assert that it succeeds, and return the text of its result."""
        reply = self.run_cell(code, **options)
        assert not reply.error, f"{code}\n{reply.error}"
        return reply.value

    def kill_worker(self):
        pid = self.workspace.worker_pid
        os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):  # the JIT's thread may have reaped it
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
