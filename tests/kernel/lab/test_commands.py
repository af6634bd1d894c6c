"""The commands and users' passes, through a real kernel. No test depends on how long anything takes."""

import re

import pytest

from tests.support.jupyter import Kernel

DECLARATIONS = """%%go
import "slices"

type scorer interface{ score(int) int }
type tripler struct{}

func (tripler) score(x int) int { return x * 3 }

var rule scorer = tripler{}
var data = []int{5, 3, 8, 1}
var calls int

func total(s []int) (sum int) {
	for _, x := range s {
		sum += rule.score(x)
	}
	return
}

func scaled(x float32, n uint8) (*float32, error) { x *= float32(n); return &x, nil }

func spin(n int) (x int) {
	for i := range n {
		x = x*x ^ i
	}
	return
}
"""

PEEPHOLE = """
from gocell.lab.passes import *

@peephole
def mine(instr, builder):
    if instr.op is ops.MUL and integer(instr.args[1]) == 3:
        x = instr.args[0]
        return {}
"""
RIGHT = PEEPHOLE.format("builder.emit(ops.ADD, x.type, x, builder.emit(ops.ADD, x.type, x, x))")
QUICK = " --seconds 0.01"


@pytest.fixture(scope="module")
def lab(goroot):
    with Kernel("python3") as kernel:
        kernel.run_checked(DECLARATIONS)
        yield kernel


def get_displayed_text(reply):
    return reply.displays[-1]["text/plain"]


def parse_rows(reply):
    return [re.split(r"\s{2,}", row) for row in get_displayed_text(reply).splitlines()[1:]]


def test_bench_counts_allocations_and_changes_nothing(lab):
    before = lab.run_checked("%go ls").stdout, lab.run_checked("%go export").stdout
    reply = lab.run_checked("%go bench total(data) scaled(2, 3) --vs -O1" + QUICK)
    *rows, [note] = parse_rows(reply)
    assert note == "scaled(2, 3) gives 6, nil, but total(data) gives 51."
    assert [(*row[:2], row[4]) for row in rows] == [
        ("total(data)", "-O3", "0"),
        ("total(data)", "-O1", "0"),
        ("scaled(2, 3)", "-O3", "1"),
        ("scaled(2, 3)", "-O1", "1"),
    ]
    assert '<img src="data:image/svg+xml' in reply.displays[-1]["text/html"]
    assert (lab.run_checked("%go ls").stdout, lab.run_checked("%go export").stdout) == before
    lab.run_checked("%%go\n_ = data")
    assert "_ = data" in lab.run_checked("%go export").stdout


def test_setup_runs_before_each_call_and_is_not_counted(lab):
    code = "'if s[0] != 5 { panic(s) }; slices.Sort(s)'"
    assert (
        parse_rows(lab.run_checked(f"%go bench {code} --setup 's := slices.Clone(data)'" + QUICK))[0][4]
        == "0"
    )


def test_output_is_dropped_with_a_note_and_only_while_timing(lab):
    lab.run_checked('%%go\nturn := make(chan int)\ngo func() { <-turn; fmt.Print("later"); turn <- 0 }()')
    reply = lab.run_checked("%go bench fmt.Print(1)" + QUICK)
    assert (reply.stdout, "is not shown" in get_displayed_text(reply)) == ("", True)
    assert lab.run_checked("%%go\nturn <- 0\n<-turn;").stdout == "later"


def test_a_changing_result_is_not_compared(lab):
    assert "were not compared" in get_displayed_text(lab.run_checked("%go bench calls++ --vs -O1" + QUICK))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bench nothing(1)", "undefined: nothing"),
        ("bench data[9]", "index out of range [9]"),
        ("bench spin(1) --no-feature warp", "unknown processor feature 'warp'"),
        ("bench spin(1) --seconds 0", "positive number"),
    ],
)
def test_invalid_commands_are_reported(lab, line, message):
    assert message in lab.run_cell(f"%go {line}").error


def test_a_pass_is_used_by_name_and_replaced(lab):
    cell = "%%go --add-pass mine --show passes\nfunc thrice(x int) int { return x * 3 }\nthrice(len(data))"
    lab.run_checked(RIGHT)
    reply = lab.run_checked(cell)
    assert reply.result == "12"
    assert re.search(r"mine \(.*\n- +t0 = mul %x, 3", get_displayed_text(reply), re.DOTALL)
    lab.run_checked(PEEPHOLE.format("x"))
    assert lab.run_checked(cell).result == "4"


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        ("builder.emit(ops.ADD, x.type, x, x)", r"pass mine \(step \d+ of \d+\) changes.*\n.*51.*\n.*34"),
        ("builder.emit(ops.ADD, x.type, x)", r"invalid SSA after pass mine in main.*`t\d = add %x"),
        ("1 / 0", r"pass mine failed on main.*ZeroDivisionError.*\n  line \d: return 1 / 0"),
    ],
)
def test_a_wrong_pass_is_named_and_the_notebook_survives(lab, replacement, message):
    lab.run_checked(PEEPHOLE.format(replacement))
    assert re.search(message, lab.run_cell("%go bench total(data) --vs '--add-pass mine'" + QUICK).error)
    assert lab.run_checked("%%go\ntotal(data)").result == "51"


def test_ablation_and_search(lab):
    worth = get_displayed_text(lab.run_checked("%go tune spin(100) --worth --passes mem2reg,bce --no-llvm"))
    assert "without mem2reg" in worth
    assert "The code is the same without: bce" in worth
    line = get_displayed_text(lab.run_checked("%go tune spin(100) --search 0.3")).splitlines()[-1]
    assert lab.run_checked(f"{line} --no-run\nspin(3)").error is None


def test_panel_follows_a_switch(lab):
    script = """
from gocell.lab.experiment import Experiment
from gocell.lab.panel import TuningPanel
from gocell.jupyter.magics import install_magics
from gocell_compiler.workspace.options import CellOptions

experiment = Experiment(install_magics(get_ipython()).notebook.workspace, "spin(9)")
panel = TuningPanel(experiment, CellOptions(2, ("mem2reg", "dce")))
panel.switches[0].value = False
panel.job.result()
print(panel.command_line.value, panel.diff.value, panel.summary.value, panel.assembly.value)
"""
    shown = lab.run_checked(script).stdout
    for part in ("%%go -O2 --passes dce", "= alloc {stack}", "bytes of code", "main.spin"):
        assert part in shown


def test_profile_finds_the_line(lab):
    reply = lab.run_checked("%go profile spin(1000000) --seconds 0.2")
    assert re.search(r"self +total +function\n.*% +main\.spin\n", get_displayed_text(reply))
    assert re.search(r"% +\d+ +x = x\*x \^ i", get_displayed_text(reply))
    assert 'title="main.spin: ' in reply.displays[-1]["text/html"]


def test_a_file_against_go(gocell, go, go_file):
    path = go_file(
        'package main\nimport "strings"\nvar n = 99\n'
        "func line(s string) string { return strings.Repeat(s, n) }\nfunc main() { panic(0) }"
    )
    result = gocell("bench", path, 'line("ab")', "--go", "--seconds", "0.01")
    rows = [re.split(r"\s{2,}", row) for row in result.stdout.splitlines()[1:]]
    assert [(row[1], *row[4:6]) for row in rows] == [("-O3", "1", "208"), ("go build", "1", "208")], (
        result.stderr
    )
