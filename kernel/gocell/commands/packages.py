"""The commands that act on packages and modules: test and get."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
lazy import subprocess
lazy from pathlib import Path

from gocell_compiler.support.errors import GocellError
lazy from gocell_compiler.cache import Store
lazy from gocell_compiler.load import Loader
lazy from gocell_compiler.load.fetch import fetch_modules
lazy from gocell_compiler.load.testing import TestedPackage, find_tested_packages
lazy from gocell_compiler.workspace.execution.programs import Program
lazy from gocell_compiler.workspace.execution.testing import prepare_tests, start_tests
lazy from gocell_compiler.workspace.tools.notebook_tests import run_notebook_tests

from ..errors import format_failure
from .frontend import Frontend, NotebookFrontend
from .options import Arguments
lazy from ..library import fetch_library, open_session

# Each of these is passed to package testing as -test.NAME.
TEST_OPTIONS: tuple[str, ...] = (
    "-run",
    "-skip",
    "-bench",
    "-benchtime",
    "-benchmem",
    "-count",
    "-short",
    "-timeout",
    "-v",
)

_NO_TESTS_WARNING = "testing: warning: no tests to run\n"


def run_get_command(frontend: Frontend, arguments: Arguments) -> None:
    """Download the modules in `arguments`, and make them importable."""

    def report_line(line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    fetch_modules(fetch_library(frontend), Store(), arguments.operands, report_line)


def run_test_command(frontend: Frontend, arguments: Arguments) -> int:
    """Test packages and print what `go test` prints: full output if no package is named, else a summary."""
    passed, package_count = True, 0
    for pattern in arguments.operands or ["."]:
        loader = Loader(fetch_library(frontend))
        previous_count = package_count
        for tested in find_tested_packages(loader, pattern):
            package_count += 1
            passed &= _run_package_tests(frontend, tested, loader.main_directory, arguments)
        if package_count == previous_count:
            print(f'warning: "{pattern}" matched no packages', file=sys.stderr, flush=True)
    if not package_count:
        raise GocellError("no packages to test")
    if not passed and arguments.operands:
        print("FAIL")
    return int(not passed)


def run_notebook_test_command(frontend: NotebookFrontend, arguments: Arguments) -> int:
    """Test the named packages, or run the notebook's own tests if none is named."""
    if arguments.operands:
        return run_test_command(frontend, arguments)

    notebook = frontend.notebook
    with notebook.output.open_job_streams() as streams:
        error = run_notebook_tests(notebook.workspace, _format_test_flags(arguments), streams)
    if error:
        raise GocellError(error.message)
    return 0


def _format_test_flags(arguments: Arguments) -> list[str]:
    """Return the -test.NAME flags for the TEST_OPTIONS in `arguments`, followed by the words after --."""
    values = ((option[1:], getattr(arguments, option[1:])) for option in TEST_OPTIONS)
    flags = [
        f"-test.{name}={'true' if value is True else value}"
        for name, value in values
        if value is not None and value is not False  # -count 0 is a value
    ]
    return [*flags, *arguments.rest]


def _run_package_tests(frontend: Frontend, tested: TestedPackage, home: Path, arguments: Arguments) -> bool:
    """Build and run the tests of `tested`, print its summary line, and return whether they passed."""
    if not tested.internal_files and not tested.external_files:
        print(f"?   \t{tested.path}\t[no test files]")
        return True
    try:
        with open_session(frontend) as session:
            program = prepare_tests(session, tested, home)
    except GocellError as error:
        print(f"# {tested.path}\n{format_failure(error, excerpts=False)}", file=sys.stderr, flush=True)
        print(f"FAIL\t{tested.path} [build failed]", flush=True)
        return False

    is_verbose = not arguments.operands or arguments.v or arguments.bench
    flags = ["-test.paniconexit0", "-test.timeout=10m", *_format_test_flags(arguments)]
    start_time, lines = time.monotonic(), []
    with _open_test_process(program, flags, tested.directory) as process, frontend.open_stdout() as write:
        assert process.stdout
        for line in process.stdout:
            lines.append(line)
            if is_verbose:
                write(line)
        status = process.wait()
        if status != 0 and not is_verbose:
            write("".join(lines))
    seconds = f"{time.monotonic() - start_time:.3f}s"
    if status == 0:
        print(
            f"ok  \t{tested.path}\t{seconds}{' [no tests to run]' * (_NO_TESTS_WARNING in lines)}", flush=True
        )
        return True
    if not arguments.operands or not lines:
        print(f"exit status {status}")
    print(f"FAIL\t{tested.path}\t{seconds}", flush=True)
    return False


@contextmanager
def _open_test_process(
    program: Program, flags: list[str], directory: Path
) -> Iterator[subprocess.Popen[str]]:
    """Start the test binary `program` in `directory`, and kill it when the block exits."""
    with start_tests(program, directory, flags) as process:
        try:
            yield process
        finally:
            process.kill()
