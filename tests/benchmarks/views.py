"""How long each view of a 50-line function takes, once the function is compiled."""

from gocell.views.table import VIEWS, show
from gocell_compiler.workspace.options import CompileMode
from gocell_compiler.workspace.workspace import Workspace
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)

STEP = """\
	for i := range data {
		if data[i]%N == 0 {
			counts[data[i]] += i
		} else {
			total += data[i] * N
		}
	}
	data = append(data, total)
"""
STEPS = "".join(STEP.replace("N", str(number)) for number in range(2, 8))
FUNCTION = f"func f(data []int, counts map[int]int) (total int) {{\n{STEPS}\treturn\n}}"


def benchmark_views(rounds: int) -> None:
    print_heading("Views of a 50-line function", "View", "Time (ms)")
    with Workspace() as workspace:
        artifacts = workspace.run_cell(FUNCTION, mode=CompileMode.SHOW).artifacts
        for name in VIEWS:
            (median,) = run_interleaved(rounds, lambda name=name: measure_seconds(show, name, artifacts))
            print_row(f"`{name}`", format_milliseconds(median))
