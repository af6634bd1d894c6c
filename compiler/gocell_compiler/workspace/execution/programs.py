"""Builds Go files into an executable, and runs it as a child process."""

import ctypes
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...driver.build.progress import Progress
from ...driver.executables import link_program
from ...driver.options import CodegenOptions
from ...driver.programs import compile_program
from ...driver.session import Session
from ...driver.timings import Timings
from ...support.errors import GocellError
from .interrupts import handle_interrupts

_SET_PARENT_DEATH_SIGNAL = 1  # an option of prctl
_DEFAULT_OPTIONS = CodegenOptions()


@dataclass(frozen=True, slots=True)
class Program:
    """A linked executable, held in memory."""

    name: str
    executable: bytes
    timings: Timings

    def start_process(self, args: Sequence[str] = (), **options: Any) -> subprocess.Popen[Any]:
        """Start the program with `args`. `options` go to Popen. The process is killed if its parent exits.

        The file stays in a temporary directory while the result exists, so the program can execute itself.
        """
        directory = tempfile.mkdtemp(prefix="gocell-")
        remove_directory = partial(shutil.rmtree, directory, ignore_errors=True)
        end_with_parent = partial(ctypes.CDLL(None).prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        path = Path(directory, self.name)
        try:
            path.write_bytes(self.executable)
            path.chmod(0o700)
            process = subprocess.Popen([path, *args], preexec_fn=end_with_parent, **options)
        except OSError as error:
            remove_directory()
            raise GocellError(f"cannot run {path}: {error.strerror}. TMPDIR sets the directory.") from error
        weakref.finalize(process, remove_directory)
        return process

    def run_process(self, args: Sequence[str] = ()) -> int:
        """Run the program on this process's standard streams. Return its exit status in the shell's form."""
        process = self.start_process(args)
        with handle_interrupts(lambda: process.send_signal(signal.SIGINT)):
            status = process.wait()
        return status if status >= 0 else 128 - status


def prepare_program(
    paths: Sequence[str | Path],
    options: CodegenOptions = _DEFAULT_OPTIONS,
    progress: Callable[[Progress], None] | None = None,
    session: Session | None = None,
) -> Program:
    """Compile and link `paths`, which are files or one directory. A shared `session` saves start-up time."""
    timings = Timings()
    with nullcontext(session) if session else Session(progress) as session:
        compiled = compile_program(
            session, [Path(path) for path in paths], options.create_compile_options(), timings
        )
        executable = link_program(session, compiled, timings)
    return Program(Path(paths[0]).resolve().stem, executable, timings)
