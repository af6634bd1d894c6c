"""Times gocell against Go, and prints medians as Markdown tables."""

import argparse
import os
import platform
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import checking, collector, edits, jupyter_features, latency, speed, starts, views
from tests.benchmarks.programs import PROGRAMS, UNSEEN

# Each part takes the command's arguments, with `programs` and a scratch `directory`.
PARTS = {
    "latency": lambda a: latency.benchmark_changed_cells(a.directory, a.rounds),
    "first-line": lambda a: edits.benchmark_first_line(a.programs, a.directory, a.rounds),
    "result": lambda a: edits.benchmark_result(a.programs, a.directory, a.rounds, is_long=False),
    "long-result": lambda a: edits.benchmark_result(a.programs, a.directory, 1, is_long=True),
    "top-level": lambda a: latency.benchmark_top_level_loops(a.rounds),
    "redeclare": lambda a: latency.benchmark_redeclaration(a.directory, a.rounds),
    "start": lambda a: starts.benchmark_warm_start(a.directory, a.rounds),
    "cold": lambda a: starts.benchmark_cold_start(),
    "print": lambda a: starts.benchmark_printing(a.rounds),
    "speed": lambda a: speed.benchmark_run_time(a.programs, a.directory, a.rounds, a.level),
    "unseen": lambda a: speed.benchmark_run_time(UNSEEN, a.directory, a.rounds, a.level),
    "heap": lambda a: collector.benchmark_heaps(a.directory, a.rounds),
    "memory": lambda a: collector.benchmark_peak_memory(a.programs, a.directory),
    "goroutines": lambda a: collector.benchmark_idle_goroutines(a.directory),
    "long": lambda a: latency.benchmark_long_notebook(a.cells),
    "checking": lambda a: checking.benchmark_checking(a.directory, a.rounds),
    "views": lambda a: views.benchmark_views(a.rounds),
    "assist": lambda a: jupyter_features.benchmark_editor_requests(a.rounds),
    "arrays": lambda a: jupyter_features.benchmark_array_transfer(a.rounds),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=7, help="timed runs of each measurement")
    parser.add_argument("--only", default="", metavar="TEXT", help="only programs whose name holds TEXT")
    parser.add_argument("--cells", type=int, default=2000, help="the length of the long notebook")
    parser.add_argument("-O", dest="level", type=int, choices=range(4), default=3)
    arguments = parser.parse_args()
    arguments.programs = [program for program in PROGRAMS if arguments.only in program.stem]
    if not set(arguments.parts) <= set(PARTS) or not arguments.programs:
        parser.error("no such part or program")

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model.group(1) if model else platform.machine()
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"{processor}, {cores} cores, load {load:.1f}, Python {platform.python_version()}")
    with TemporaryDirectory() as scratch:
        arguments.directory = Path(scratch)
        for part in arguments.parts or PARTS:
            PARTS[part](arguments)


main()
