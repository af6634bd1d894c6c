"""bench reports an expression whose result differs from the first one's."""

import re

import pytest

from gocell.lab.bench import run_benchmark
from gocell.lab.experiment import Experiment
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.workspace import Workspace

DECLARATIONS = """
var data, other, state = []int{5, 3, 8}, []int{8, 8}, []int{1, 2}
var calls int

func sum(s []int) (total int) {
	for _, x := range s { total += x }
	return
}
func sumTail(s []int) int { return sum(s[1:]) }
func fill(s []int) { for i := range s { s[i] = 7 } }
func fillTail(s []int) { fill(s[1:]) }
func next() int { calls++; return calls }
"""


@pytest.fixture(scope="module")
def run_bench(goroot):
    with Workspace() as workspace:
        assert workspace.run_cell(DECLARATIONS).error is None

        def compare_expressions(*codes, setup="", with_go=False):
            experiments = [Experiment(workspace, code, setup) for code in codes]
            view = run_benchmark(experiments, [("-O0", CellOptions(level=0))], 0.01, with_go, lambda _: None)
            _, *lines = view.text.splitlines()
            row_count = len(codes) * (2 if with_go else 1)
            return ["the result differs" in row for row in lines[:row_count]], lines[row_count:]

        yield compare_expressions


def test_different_values_are_reported(run_bench):
    assert run_bench("sum(data)", "sumTail(data)", "sum(other)") == (
        [False, True, False],
        ["sumTail(data) gives 11, but sum(data) gives 16."],
    )


def test_different_writes_are_reported(run_bench):
    assert run_bench("fill(s)", "fillTail(s)", setup="s := []int{1, 2}") == (
        [False, True],
        ["fillTail(s) leaves s = [1, 7], but fill(s) leaves s = [7, 7]."],
    )


def test_a_changed_shared_input_is_reported(run_bench):
    assert run_bench("fill(state)", "fillTail(state)") == (
        [False, False],
        ["fill(state) changes state, so later calls get other input. --setup can copy it."],
    )


def test_an_unrepeatable_result_is_not_compared(run_bench):
    differs, [note] = run_bench("next()", "sum(nil)")
    assert differs == [False, False]
    assert note.startswith("next() gives another result each time")


def test_the_go_row_is_compared_with_gocell(run_bench, go):
    differs, [note] = run_bench("os.Getpid()", with_go=True)
    assert differs == [False, True]
    assert re.fullmatch(r"Under go build os.Getpid\(\) gives \d+, but under gocell it gives \d+\.", note)
    assert run_bench("sum([]int{1, 2})", with_go=True) == ([False, False], [])
    differs, [note] = run_bench("time.Now().UnixNano()", with_go=True)
    assert differs == [False, False]
    assert "gives another result each time" in note
