"""How fast the compiled programs run.

Both sides are timed as whole processes, after compiling. Ours includes writing the executable's file.
"""

import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean

from gocell_compiler.driver.session import Session
from gocell_compiler.workspace.execution.programs import prepare_program
from gocell_compiler.workspace.options import CellOptions
from tests.benchmarks.oracle import run_executable, run_go_build
from tests.benchmarks.programs import read_expected_output
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)


def compare_program(source: Path, session: Session, directory: Path, rounds: int, level: int) -> list[float]:
    program = prepare_program([source], CellOptions(level), session=session)
    run_go_build(source, directory / source.stem)
    expected = read_expected_output(source)

    def check_output(run: Callable[[], str]) -> None:
        assert run() == expected, f"{source.name} printed something else"

    return run_interleaved(
        rounds,
        lambda: measure_seconds(
            check_output, lambda: program.start_process(stdout=subprocess.PIPE, text=True).communicate()[0]
        ),
        lambda: measure_seconds(check_output, lambda: run_executable(directory / source.stem)),
    )


def benchmark_run_time(programs: Sequence[Path], directory: Path, rounds: int, level: int) -> None:
    print_heading(f"Run time at -O{level}", "Program", "gocell (ms)", "Go (ms)", "Times Go's speed")
    speeds = []
    with Session() as session:
        for source in programs:
            ours, theirs = compare_program(source, session, directory, rounds, level)
            speeds.append(theirs / ours)
            print_row(
                source.stem, format_milliseconds(ours), format_milliseconds(theirs), f"{speeds[-1]:.2f}"
            )
    print_row("geometric mean", "", "", f"{geometric_mean(speeds):.2f}")
