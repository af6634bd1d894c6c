"""The baseline tier, tier-up, and on-stack replacement (OSR)."""

import random
import threading
import time

import pytest

from gocell_compiler.workspace.jit import policy, tier_up
from gocell_compiler.workspace.jit.background import BackgroundOptimizer
from gocell_compiler.workspace.jit.hotness import TierUpRequest
from tests.compiler.workspace.notebook import wait_until

pytestmark = pytest.mark.usefixtures("force_baseline_tier")


def run_with_osr(notebook, tier_up_requests, code, name, loop_index):
    """Run `code`, and give loop `loop_index` of the function `name` an OSR entry at the first read."""

    def request_osr():
        (function,) = (
            function
            for symbol, function in notebook.baseline.functions.items()
            if name in symbol and function.loop_nests
        )
        if not function.osr_loops:
            tier_up_requests.append(TierUpRequest([], {function: loop_index}))
            wait_until(lambda: function.osr_loops)
        return ""

    notebook.on_input = request_osr
    return notebook.run_cell(code)


NEST = """
type pair struct{ a, b float64 }
func work(n int, label string) (total int, text string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	var grid [4][5]int
	var log fmt.Stringer = time.Second
	p, seen := pair{1, 2}, map[int]bool{}
	add := func(k int) { total += k }
	for i, row := range grid {
		x, y := i, 1
		for j := range row {
			scratch := [2]int{i, j}
			for k := 0; k < n; k++ {
				if i == 1 && j == 2 && k == 1 {
					fmt.Scanln()
				}
				x, y = y, x+y
				p.a, p.b = p.b, p.a+float64(k)
				scratch[k%2] += x
				add(k)
			}
			grid[i][j] = scratch[0] - scratch[1]
			seen[y%7] = true
		}
		text += fmt.Sprint(label, x, p, log)
	}
	for _, row := range grid {
		total += row[2]
	}
	text += fmt.Sprint(len(seen))
	return total, text, fmt.Errorf("%d", grid[n][0])
}
work(4, "row")
"""


@pytest.mark.parametrize("loop", range(4))
def test_osr_enters_at_any_loop_header(notebook, tier_up_requests, loop):
    expected = notebook.evaluate_cell(NEST, level=2)
    assert "index out of range [4]" in expected
    notebook.reset()
    assert run_with_osr(notebook, tier_up_requests, NEST, "work", loop).value == expected


def test_osr_enters_irreducible_loop(notebook, tier_up_requests):
    code = """
func zigzag(n int) (sum int) {
	if n%2 == 0 {
		goto even
	}
odd:
	sum += 3 * n
	n--
even:
	if n == 4 {
		fmt.Scanln()
	}
	sum ^= n
	if n > 0 {
		goto odd
	}
	return
}
[]int{zigzag(9), zigzag(8)}"""
    expected = notebook.evaluate_cell(code, level=2)
    notebook.reset()
    assert run_with_osr(notebook, tier_up_requests, code, "zigzag", 0).value == expected


def test_osr_adds_no_traceback_frame(notebook, tier_up_requests):
    code = """
func fail() {
	for i := range 3 {
		if i == 1 {
			fmt.Scanln()
		}
	}
	panic("here")
}
fail()"""
    expected = notebook.run_cell(code, level=2).error
    notebook.reset()
    assert run_with_osr(notebook, tier_up_requests, code, "fail", 0).error == expected


def test_deferred_function_recovers_after_osr(notebook, tier_up_requests):
    code = """
var caught any
func catch() {
	for i := range 3 {
		if i == 1 {
			fmt.Scanln()
		}
	}
	caught = recover()
}
func() { defer catch(); panic("thrown") }()
caught"""
    assert run_with_osr(notebook, tier_up_requests, code, "catch", 0).value == '"thrown"'


def test_redeclared_method_invalidates_osr_entry_that_inlined_it(notebook, tier_up_requests):
    notebook.evaluate_cell("type T int\nfunc (T) M() int { return 1 }", level=2)
    code = """
var s interface{ M() int } = T(0)
func() int {
	var local interface{ M() int } = T(0)
	sum := 0
	for i := range 4 {
		if i == 1 {
			fmt.Scanln()
		}
		sum += local.M() + s.M()
	}
	return sum
}()"""
    assert run_with_osr(notebook, tier_up_requests, code, "func", 0).value == "8"
    notebook.on_input = None
    notebook.evaluate_cell("func (T) M() int { return 2 }")
    assert notebook.evaluate_cell(code) == "16"


@pytest.mark.parametrize(
    "code",
    [
        "n := 0\nfor { n += step(n) }",
        "func spin() { for range 2 { for n := 0; ; n += step(n) {} } }\nspin()",
        "func spin() { for n := 0; ; n += step(n) {} }\ngo spin()",
    ],
)
def test_hot_loop_leaves_baseline_tier(notebook, code):
    workspace = notebook.workspace
    notebook.evaluate_cell("func step(n int) int { return n%3 + 1 }")

    def read_loop_tables():
        functions = [
            function for function in list(notebook.baseline.functions.values()) if function.osr_loops
        ]
        return workspace.state.supervisor.worker.read_words(
            {f.loop_table: 2 * len(f.loop_nests) for f in functions}
        )

    def are_counters_constant():
        before = read_loop_tables()
        time.sleep(0.1)
        return before and before == read_loop_tables()

    cell = threading.Thread(target=notebook.run_cell, args=[code])
    cell.start()
    try:
        wait_until(are_counters_constant)
        assert notebook.baseline.functions["main.step"].is_final
    finally:
        workspace.interrupt_cell()
        cell.join()


def test_optimized_cell_promotes_its_baseline_callees(notebook, monkeypatch):
    notebook.evaluate_cell("func leaf(n int) int { return n + 1 }\nfunc apart() {}")
    monkeypatch.setattr(policy, "_MAX_EAGER_INSTRUCTIONS", 1000)
    assert notebook.evaluate_cell("n := 0\nfor range 5 { n = leaf(n) }\nn") == "5"
    assert ("main.leaf" in notebook.baseline.functions, "main.apart" in notebook.baseline.functions) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    "line", ["_ = time.Since(time.Now())", "_ = time.Now().Sub(time.Now())", "runtime.GC()"]
)
def test_code_that_measures_itself_skips_baseline_tier(notebook, line):
    assert "baseline" in str(notebook.run_cell("func f() { for range 3 { _ = time.Now() } }").timings)
    assert "baseline" not in str(notebook.run_cell(f"func f() {{ for range 3 {{ {line} }} }}").timings)
    assert "main.f" not in notebook.baseline.functions
    assert "baseline" not in str(notebook.run_cell("for range 2 { f() }").timings)


def test_capacities_are_those_of_optimized_code(notebook):
    code = (
        "func grow() (c [3]int) { var s []int; for i := range c { s = append(s, i); c[i] = cap(s) }; return }"
    )
    assert notebook.evaluate_cell(code + "\ngrow()") == "[4 4 4]"


def test_tier_up_is_discarded_if_cell_is_linked_meanwhile(notebook, tier_up_requests, monkeypatch):
    notebook.evaluate_cell("func f() int { return 1 }\ng := f")
    llvm, compiled, overtaken = notebook.workspace._background_llvm, threading.Event(), threading.Event()
    compile_requests, optimize = llvm.compile_requests, BackgroundOptimizer._optimize_hot_code

    def compile_after_next_cell(requests):
        compiled.set()
        overtaken.wait()
        return compile_requests(requests)

    done = []
    monkeypatch.setattr(llvm, "compile_requests", compile_after_next_cell)
    monkeypatch.setattr(BackgroundOptimizer, "_optimize_hot_code", lambda self: done.append(optimize(self)))
    notebook.evaluate_cell(f"func f() int {{ return {random.getrandbits(60)} }}")  # which no cache holds
    tier_up_requests.append(TierUpRequest(["main.f"], {}))
    assert compiled.wait(120)
    notebook.evaluate_cell("func f() int { return 2 }")
    overtaken.set()
    wait_until(lambda: True in done)
    assert notebook.evaluate_cell("g() + f()") == "4"


def test_background_compiler_error_leaves_baseline_code_running(notebook, tier_up_requests, monkeypatch):
    notebook.evaluate_cell("func f() (n int) { for i := range 4 { n += i }; return }")
    monkeypatch.setattr(tier_up, "build_osr_entry", lambda *_: 1 / 0)
    tier_up_requests.append(TierUpRequest([], {notebook.baseline.functions["main.f"]: 0}))
    wait_until(lambda: notebook.stderr)
    assert "the code goes on unoptimized: internal compiler error" in notebook.take_output()[1]
    assert notebook.evaluate_cell("f()") == "6"


def test_a_new_worker_gets_the_optimized_code(notebook, tier_up_requests):
    code = "func f() (n int) { for i := range 4 { n += i; fmt.Scanln() }; return }\nf()"
    assert run_with_osr(notebook, tier_up_requests, code, "main.f", 0).value == "6"
    notebook.kill_worker()
    assert notebook.evaluate_cell("f()") == "6"
    table = notebook.baseline.functions["main.f"].loop_table
    count, continuation = notebook.workspace.state.supervisor.read_words({table: 2})[table]
    assert (count, bool(continuation)) == (1, True)
