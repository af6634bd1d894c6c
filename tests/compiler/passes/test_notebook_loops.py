"""Strip mining, global promotion and store sinking change no result, however a loop exits."""

from contextlib import closing

import pytest

from gocell_compiler.llvm.request import Output, Request
from gocell_compiler.llvm.server import LlvmServer
from gocell_compiler.workspace.options import CellOptions, CompileMode
from tests.compiler.workspace.notebook import Notebook


@pytest.fixture(scope="module")
def notebook(goroot):
    notebook = Notebook()
    yield notebook
    notebook.workspace.close()


@pytest.mark.parametrize("n", [0, 1, 65535, 65536, 65537, 400_000])
def test_strip_mined_loop_visits_each_value_once(n, notebook):
    loops = {
        "i := 0; i < n; i++": range(n),
        "i := -5; i <= n; i += 3": range(-5, n + 1, 3),
        "i := n; i > 0; i--": range(n, 0, -1),
        "i, last := int32(n), int32(-n); i >= last; i -= 2": range(n, -n - 1, -2),
    }
    body = "\n".join(f"for {loop} {{ sums[{k}] += int(i) ^ 5 }}" for k, loop in enumerate(loops))
    notebook.evaluate_cell(f"//go:noinline\nfunc f(n int) (sums [4]int) {{ {body}\nreturn }}", level=3)
    sums = (str(sum(i ^ 5 for i in values)) for values in loops.values())
    assert notebook.evaluate_cell(f"f({n})", level=3) == f"[{' '.join(sums)}]"


def test_promoted_globals_are_current_after_exit_panic_or_call(notebook):
    notebook.evaluate_cell("var p struct{ x, y int }\nodd, a := 0, make([]int, 100)\nvar seen []int")
    notebook.evaluate_cell("for i := range a { a[i] = i; p.y += 2; if i%2 == 1 { odd++ } }", level=3)
    assert notebook.evaluate_cell("p, odd") == "{0 200}, 50"
    assert "out of range" in notebook.run_cell("for i := range 200 { p.x++; odd += a[i] }", level=3).error
    assert notebook.evaluate_cell("p, odd") == "{101 200}, 5000"
    notebook.evaluate_cell("//go:noinline\nfunc bump() { p.x *= 2 }")
    notebook.evaluate_cell("for range 3 { p.x++; bump(); seen = append(seen, p.x) }", level=3)
    assert notebook.evaluate_cell("seen") == "[204 410 822]"


@pytest.mark.parametrize(
    ("setup", "body", "result", "expected"),
    [
        ("f := 0.0; var zero float64", "if v == 2 { f = -zero }", "1 / f", "-Inf"),
        ("n := 7", "n += v - 2", "n", "7"),
        ("n, m := 7, 0", "if v != 2 { m += v - 2; n = m }", "n, m", "0, 0"),
        ('s := "a"', 'if v == 2 { s = "bc" }', "s", '"bc"'),
        ("var q struct{ x, y int }", "q.x++; if v == 2 { q = struct{ x, y int }{5, v} }", "q", "{6 2}"),
        ("var w uint32", "w += 256; *(*uint8)(unsafe.Pointer(&w)) = uint8(v)", "w", "771"),
        ("k := 0", "k += v; if v == 2 { break }", "k", "3"),
    ],
)
def test_sunk_stores_write_the_final_value(setup, body, result, expected, notebook):
    notebook.evaluate_cell("values := []int{1, 2, 3}")
    assert (
        notebook.evaluate_cell(f"{setup}\nfor _, v := range values {{ {body} }}\n{result}", level=3)
        == expected
    )


def test_conditional_count_at_top_level_is_vectorized(notebook):
    notebook.evaluate_cell("numbers, count := make([]int, 100), 0")
    options = CellOptions(level=3)
    artifacts = notebook.workspace.run_cell(
        "for _, v := range numbers { if v > 5 { count++ } }", options, mode=CompileMode.SHOW
    ).artifacts
    (ir,) = artifacts.ir
    with closing(LlvmServer()) as server:
        assert "llvm.vector.reduce.add" in server.compile_request(Request(ir, 3, Output.IR)).decode()
