"""Whole programs as cells with no option, from the edit to the first line of output and to the result."""

import re
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from tests.benchmarks.latency import generate_salt, list_processes
from tests.benchmarks.oracle import run_go_build
from tests.benchmarks.timing import format_milliseconds, print_heading, print_row
from tests.support.jupyter import Kernel

LONG_CELLS = sorted(Path(__file__).with_name("cells").glob("*.go"))  # programs with little computation

# The constant that makes each run about ten times as long, and by how much it is multiplied.
SCALE_FACTORS = {
    "alloc_bintrees": ("rounds", 10),
    "alloc_perslist": ("rounds", 10),
    "calls_astinterp": ("iterations", 10),
    "calls_iterators": ("rounds", 10),
    "conc_pipeline": ("readingsPerSensor", 10),
    "conc_workerpool": ("numJobs", 9),
    "float_matmul": ("rounds", 10),
    "float_nbody": ("steps", 10),
    "generic_dijkstra": ("sources", 10),
    "generic_sortfunc": ("rounds", 10),
    "int_editdist": ("numStrands", 3),
    "int_imagefilter": ("frames", 10),
    "maps_intkeys": ("operations", 10),
    "maps_wordcount": ("documents", 10),
    "stdlib_format": ("invoices", 10),
    "stdlib_json": ("batches", 10),
}


class Run(NamedTuple):
    first_line: float
    result: float
    output: str


def insert_salt(source: str) -> str:
    """Return `source` with a first statement that prints a unique number."""
    return source.replace("func main() {", f"func main() {{\n\tfmt.Println({generate_salt()})", 1)


def run_in_cell(kernel: Kernel, source: str, is_new: bool) -> Run:
    if is_new:
        kernel.run_checked("%go reset")
        kernel.run_checked(re.search(r"(?ms)^import (\(.*?\)|[^\n]*)", source)[0])
    reply = kernel.run_checked(source)
    return Run(reply.first_output, reply.seconds, reply.stdout)


def wait_until_idle(kernel: Kernel) -> None:
    """Wait until background optimization stops, so that it does not slow Go's measurement."""
    before = -1.0
    while (used := sum(sum(process.cpu_times()[:2]) for process in list_processes(kernel))) > before + 0.015:
        before = used
        time.sleep(0.4)


def build_with_go(directory: Path, source: str) -> Path:
    (directory / "edit.go").write_text(source)
    run_go_build(directory / "edit.go", directory / "edit")
    return directory / "edit"


def run_with_go(directory: Path, source: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([build_with_go(directory, source)], stdout=subprocess.PIPE, text=True) as process:
        output, first_line = process.stdout.readline(), time.perf_counter() - start
        output += process.stdout.read()
    return Run(first_line, time.perf_counter() - start, output)


def compare_latency(
    kernel: Kernel, directory: Path, rounds: int, metric: str, is_new: bool, source: str
) -> list[float]:
    """Return the median `metric` of gocell and of Go. Unless `is_new`, only main changes in the notebook."""
    build_with_go(directory, source)  # warms Go's cache
    samples = []
    for _ in range(rounds):
        text = insert_salt(source)
        ours = run_in_cell(kernel, text, is_new)
        wait_until_idle(kernel)
        theirs = run_with_go(directory, text)
        assert ours.output == theirs.output, "the output differs from Go's"
        samples.append([getattr(run, metric) for run in (ours, theirs)])
    return [median(column) for column in zip(*samples, strict=True)]


def print_latency_table(
    title: str, sources: dict[str, str], *columns: tuple[str, Callable[[str], list[float]]]
) -> None:
    names = [name for label, _ in columns for name in (f"{label} (ms)", "Go (ms)", "Times sooner")]
    print_heading(title, "Program", *names)
    ratios = []
    for name, source in sources.items():
        times = [measure(source) for _, measure in columns]
        ratios.append([theirs / ours for ours, theirs in times])
        print_row(
            name,
            *(
                cell
                for a, b in times
                for cell in (format_milliseconds(a), format_milliseconds(b), f"{b / a:.2f}")
            ),
        )
    means = map(geometric_mean, zip(*ratios, strict=True))
    print_row("geometric mean", *(cell for mean in means for cell in ("", "", f"{mean:.2f}")))


def benchmark_first_line(programs: Sequence[Path], directory: Path, rounds: int) -> None:
    texts = {program.stem: program.read_text() for program in [*programs, *LONG_CELLS]}
    sources = {
        f"{name} ({n} lines)": text for name, text in texts.items() if 100 <= (n := text.count("\n")) <= 200
    }
    with Kernel() as kernel:
        print_latency_table(
            "Until a program starts printing",
            sources,
            ("All new", partial(compare_latency, kernel, directory, rounds, "first_line", True)),
            ("main changed", partial(compare_latency, kernel, directory, rounds, "first_line", False)),
        )


def benchmark_result(programs: Sequence[Path], directory: Path, rounds: int, is_long: bool) -> None:
    sources = {program.stem: program.read_text() for program in programs}
    if is_long:
        sources = {
            name: scale_workload(text, *SCALE_FACTORS[name])
            for name, text in sources.items()
            if name in SCALE_FACTORS
        }
    with Kernel() as kernel:
        print_latency_table(
            f"From the edit to the result, in {'five-second' if is_long else 'half-second'} runs",
            sources,
            ("All new", partial(compare_latency, kernel, directory, rounds, "result", True)),
        )


def scale_workload(source: str, constant: str, factor: int) -> str:
    text, count = re.subn(rf"\b({constant} += \d+)", rf"\1 * {factor}", source, count=1)
    assert count
    return text
