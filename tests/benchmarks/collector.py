"""The collector against Go's: pauses, peak memory and parallel marking, on the programs in heap/."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from gocell_compiler.driver.executables import build_executable
from gocell_compiler.driver.options import CompileOptions
from gocell_compiler.driver.session import Session
from gocell_compiler.driver.timings import Timings
from tests.benchmarks.oracle import run_go_build
from tests.benchmarks.programs import read_expected_output
from tests.benchmarks.timing import print_heading, print_row

SOURCES = Path(__file__).with_name("heap")
HEAPS = [(shape, size) for size in (4, 100, 1000) for shape in ("trees", "records", "buffers")]


def build_both(source: Path, directory: Path) -> tuple[Path, Path]:
    ours, theirs = directory / f"{source.stem}.gocell", directory / source.stem
    with Session() as session:
        build_executable(session, [source], ours, CompileOptions(3), Timings())
    run_go_build(source, theirs)
    return ours, theirs


def run_with_peak_memory(directory: Path, command: Sequence[object], **settings: str) -> tuple[str, float]:
    """Run `command`, and return its output and its peak resident memory in MB."""
    if not (launcher := directory / "peak").exists():
        run_go_build(SOURCES / "peak.go", launcher)
    done = subprocess.run(
        [launcher, *map(str, command)], capture_output=True, text=True, check=True, env=os.environ | settings
    )
    return done.stdout, int(done.stderr) / 1024


def measure_medians(
    directory: Path, rounds: int, *commands: Sequence[object], **settings: str
) -> list[list[float]]:
    """Run `commands` interleaved. Return each one's median printed times in ms, then its peak memory."""

    def measure_command(command: Sequence[object]) -> list[float]:
        output, peak = run_with_peak_memory(directory, command, **settings)
        return [*(int(word) / 1000 for word in output.split()), peak]

    samples = [list(map(measure_command, commands)) for _ in range(rounds)]
    return [list(map(median, zip(*runs, strict=True))) for runs in zip(*samples, strict=True)]


def format_pairs(ours: list[float], theirs: list[float]) -> list[str]:
    return [
        f"{a:.1f} / {b:.1f}" if a < 100 else f"{a:.0f} / {b:.0f}" for a, b in zip(ours, theirs, strict=True)
    ]


def benchmark_heaps(directory: Path, rounds: int) -> None:
    programs = build_both(SOURCES / "churn.go", directory)
    columns = "Longest stall (ms)", "Forced collection (ms)", "Whole run (ms)", "Peak memory (MB)"
    print_heading("Heaps, as gocell / Go", "Shape", "Live (MB)", *columns, "Second marker's speed-up")
    for shape, size in HEAPS:
        runs = rounds if size < 1000 else 1
        ours, theirs = measure_medians(directory, runs, *((program, shape, size) for program in programs))
        (alone,) = measure_medians(directory, runs, (programs[0], shape, size), GOMAXPROCS="1")
        print_row(shape, size, *format_pairs(ours, theirs), f"{alone[1] / ours[1]:.2f}")


def benchmark_idle_goroutines(directory: Path) -> None:
    print_heading(
        "A million idle goroutines, as gocell / Go", "Start (ms)", "Collection (ms)", "Peak memory (MB)"
    )
    print_row(
        *format_pairs(
            *measure_medians(
                directory, 1, *((program,) for program in build_both(SOURCES / "idle.go", directory))
            )
        )
    )


def benchmark_peak_memory(programs: Sequence[Path], directory: Path) -> None:
    print_heading("Peak resident memory", "Program", "gocell (MB)", "Go (MB)", "Times Go's")
    for source in programs:
        outputs, (ours, theirs) = zip(
            *(run_with_peak_memory(directory, [each]) for each in build_both(source, directory)), strict=True
        )
        assert set(outputs) == {read_expected_output(source)}, f"{source.name} printed something else"
        print_row(source.stem, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")
