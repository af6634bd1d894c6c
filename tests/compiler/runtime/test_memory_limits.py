"""Executables under limits on virtual memory, and the sizes of stacks."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gocell_compiler.workspace.execution.programs import prepare_program

SOURCE = Path(__file__).with_name("core") / "memory_limits.go"
TIMEOUT = 300  # seconds


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "memory_limits"
    path.write_bytes(prepare_program([SOURCE]).executable)
    path.chmod(0o700)
    return path


def run_limited(ulimit_options, *command):
    shell_command = ["bash", "-c", f'ulimit {ulimit_options} && exec "$@"', "bash", *map(str, command)]
    return subprocess.run(shell_command, capture_output=True, text=True, timeout=TIMEOUT, check=False)


@pytest.mark.parametrize(
    ("ulimit_options", "steps"),
    [
        ("-v 2000000", ["stack", 100, "heap", 1800, "garbage", 100, "block", 1850]),
        ("-v 8000000", ["stack", 100, "heap", 7400]),
        ("-d 4500000", ["stack", 100, "heap", 4200]),
        ("-v 300000", ["stack", 200, "heap", 200, "block", 0, "goroutine stack", 20, "list", 500_000]),
        ("-v 2000000 -s hard", ["goroutine stack", 20, "heap", 1800]),
        ("-v 2000000", ["exec", 600]),
        ("-d 49152", ["busy goroutines", 80, "block", 8]),  # no room for a thread each
        ("-v 2000000", ["goroutines", 100_000]),
    ],
)
def test_program_can_use_most_of_the_limit(executable, ulimit_options, steps):
    result = run_limited(ulimit_options, executable, *steps)
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n", "")


@pytest.mark.parametrize(
    ("ulimit_options", "steps", "expected_limit"),
    [
        ("-v 512000", ["heap", 600], "address space (ulimit -v) of 500 MB"),
        ("-d 512000", ["block", 600], "data size (ulimit -d) of 500 MB"),
        ("-v 102400", ["stack", 200], "address space (ulimit -v) of 100 MB"),
        ("-d 102400", ["goroutines", 50_000], "data size (ulimit -d) of 100 MB"),
        ("-d 4096", [], "data size (ulimit -d) of 4 MB"),
    ],
)
def test_exhaustion_names_the_limit(executable, ulimit_options, steps, expected_limit):
    result = run_limited(ulimit_options, executable, *steps)
    assert result.returncode == 2
    assert re.search(rf"^fatal error: .* the limit on {re.escape(expected_limit)}$", result.stderr, re.M)


@pytest.mark.parametrize("ulimit_options", ["-d 4500000", "-v 2000000", "-v 8000000"])
def test_gocell_run_compiles_and_links_under_the_limit(go_file, goroot, ulimit_options):
    program = go_file(f'package main\nfunc main() {{ println("{ulimit_options}") }}\n')
    result = run_limited(ulimit_options, sys.executable, "-m", "gocell", "run", program)
    assert (result.returncode, result.stderr) == (0, f"{ulimit_options}\n")


def test_reservations_are_not_writable(executable):
    """Strict overcommit charges every private writable mapping, which is what VmData adds up."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([executable, "goroutines", "10", "pause", "0"], **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert process.communicate("\n", TIMEOUT)[0] == "done\n"
    assert int(re.search(r"VmData:\s*(\d+) kB", status)[1]) < 64 << 10


def test_goroutine_100001_can_use_64_mb_of_stack(executable):
    result = run_limited("-c 0", executable, "goroutines", 100_000, "goroutine stack", 64)
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n", "")


@pytest.mark.long
def test_a_million_goroutines_start(executable):
    result = run_limited("-c 0", executable, "goroutines", 1_000_000, "stack", 64)
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n", "")


@pytest.mark.parametrize("limit_megabytes", [40, 100])
def test_limit_too_low_for_the_compiler_gives_a_one_line_error(go_file, goroot, tmp_path, limit_megabytes):
    program = go_file(f'package main\nfunc main() {{ println("{tmp_path}") }}\n')  # not in the cache
    result = run_limited(f"-v {limit_megabytes << 10}", sys.executable, "-m", "gocell", "run", program)
    limit = f"the limit on address space (ulimit -v) of {limit_megabytes} MB"
    assert (result.returncode, result.stderr) == (
        1,
        f"out of memory: gocell cannot work within {limit}\n",
    )
