"""The notebook's implementation of the commands' `Frontend` protocol."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from IPython.display import display

from gocell_compiler.workspace.execution.interrupts import CancelScope, check_cancelled
lazy from gocell_compiler.driver.build.progress import Progress
lazy from gocell_compiler.workspace.execution.programs import Program

from ..notebook import Notebook
from ..output.router import relay_output
lazy from ..views.view import View


class JupyterFrontend:
    """Sends a command's output to the request that the calling thread is serving."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook = notebook

    def show_status(self, message: str) -> None:
        self.notebook.status_line.show_status(message)

    def report_progress(self, progress: Progress) -> None:
        self.notebook.status_line.report_progress(progress)

    def display_view(self, view: View) -> None:
        self.notebook.output.flush()
        display(view)

    def run_program(self, program: Program, args: Sequence[str]) -> int:
        """Run `program` with an empty standard input. An interrupt kills it."""
        process = program.start_process(
            args, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        with process, self.notebook.output.open_process_streams() as streams, CancelScope(process.kill):
            try:
                relay_output(process, streams)
                status = process.wait()
            finally:
                process.kill()
        check_cancelled()
        return status

    @contextmanager
    def open_stdout(self) -> Iterator[Callable[[str], None]]:
        def write_text(text: str) -> None:
            streams.stdout(text)
            check_cancelled()

        with self.notebook.output.open_process_streams() as streams:
            yield write_text
        check_cancelled()
