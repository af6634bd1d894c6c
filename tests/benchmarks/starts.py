"""How soon a first line is printed: by a new kernel, by `gocell run`, and from an empty cache."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from gocell_compiler.load import find_goroot
from tests.benchmarks.latency import generate_salt
from tests.benchmarks.oracle import get_go_environment
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)
from tests.conftest import run_command
from tests.support.jupyter import Kernel

# A constant alone would be data. Added to a variable, it changes the machine code.
HELLO = 'package main\n\nimport "fmt"\n\nvar zero int\n\nfunc main() { fmt.Println("hello", zero+SALT) }\n'
LINES = 1_000_000


def time_kernel_start(name: str, cell: str) -> float:
    number, started = generate_salt(), time.perf_counter()
    with Kernel(name, loads_extension=False) as kernel:
        assert kernel.run_checked(cell.replace("SALT", number)).stdout == f"{number}\n"
        return time.perf_counter() - started


def time_run_command(command: list[str | Path], env: dict[str, str], directory: Path) -> float:
    number = generate_salt()
    (directory / "hello.go").write_text(HELLO.replace("SALT", number))
    started = time.perf_counter()
    assert run_command([*command, "run", directory / "hello.go"], env=env).stdout == f"hello {number}\n"
    return time.perf_counter() - started


def time_gocell_run(directory: Path, **variables: str) -> float:
    env = os.environ | {"GOCELL_GOROOT": str(find_goroot())} | variables
    return time_run_command([Path(sys.executable).with_name("gocell")], env, directory)


def time_go_run(directory: Path, **variables: str) -> float:
    return time_run_command([find_goroot() / "bin" / "go"], get_go_environment() | variables, directory)


def time_with_empty_cache(run: Callable[..., float], variable: str) -> float:
    with TemporaryDirectory() as directory:
        return run(Path(directory), **{variable: f"{directory}/cache"})


def time_printing(kernel: Kernel, cell: str) -> float:
    def run_cell() -> None:
        assert kernel.run_checked(cell).stdout.endswith(f"\n{LINES - 1}\n")

    return measure_seconds(run_cell)


def print_comparison(title: str, ours: float, peer: str, theirs: float) -> None:
    print_heading(title, "gocell (ms)", f"{peer} (ms)", "Ratio")
    print_row(format_milliseconds(ours), format_milliseconds(theirs), f"{ours / theirs:.2f}")


def benchmark_warm_start(directory: Path, rounds: int) -> None:
    ours, theirs = run_interleaved(
        rounds,
        partial(time_kernel_start, "gocell", "var zero int\nfmt.Println(zero + SALT)"),
        partial(time_kernel_start, "python3", "print(SALT)"),
    )
    print_comparison("A new kernel, until its first line", ours, "A Python kernel", theirs)
    ours, theirs = run_interleaved(
        rounds, partial(time_gocell_run, directory), partial(time_go_run, directory)
    )
    print_comparison("Running a changed hello.go", ours, "go run", theirs)


def benchmark_cold_start() -> None:
    """Run each side once, with an empty build cache and with Go's library already downloaded."""
    ours, theirs = (
        time_with_empty_cache(time_gocell_run, "GOCELL_CACHE"),
        time_with_empty_cache(time_go_run, "GOCACHE"),
    )
    print_comparison("Running hello.go with an empty cache", ours, "go run", theirs)


def benchmark_printing(rounds: int) -> None:
    with Kernel() as go, Kernel("python3", loads_extension=False) as python:
        ours, theirs = run_interleaved(
            rounds,
            partial(time_printing, go, f"for i := range {LINES} {{ fmt.Println(i) }}"),
            partial(time_printing, python, f"for i in range({LINES}): print(i)"),
        )
    print_comparison(f"Printing {LINES:,} lines", ours, "A Python kernel", theirs)
