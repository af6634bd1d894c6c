"""The interpreter must produce the same results as native code, in the same notebook."""

import os
import random
import signal
from dataclasses import replace

import pytest

from gocell_compiler.interp import engine
from gocell_compiler.passes.registry import OPTIONAL_PASSES
from gocell_compiler.ssa.ir import Op
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.tools.inspection import trace_cell
from tests.conformance.scenarios import generate_standalone_source

SNIPPETS = {
    "integers": """
        xs := []int64{0, 1, -1, 7, -7, 127, -128, 1 << 31, math.MinInt64, math.MaxInt64, 1<<53 + 1<<29 + 1}
        for _, x := range xs {
            for _, y := range xs[1:5] {
                fmt.Println(x/y, x%y, int8(x)/int8(y), uint16(x)*uint16(y))
                fmt.Println(uint64(x)>>uint8(y), int32(x)<<uint(y))
            }
            fmt.Println(-x, ^uint8(x), float32(x), float32(uint64(x)), float64(x), bits.Len64(uint64(x)))
        }""",
    "floats": """
        zero := 0.0
        for _, x := range []float64{zero, -zero, 0.1, -2.7, 3e9, 1e19, 1e300, 1 / zero, zero / zero} {
            c := complex(x, 1)
            fmt.Println(1/x, x/zero, x/-zero, x*x, float32(x)*3, x == x, x < 1, c*c, math.Sqrt(x))
            fmt.Println(int64(x), uint64(x), int32(x), uint32(x), uint8(x))
        }""",
    "aggregates": """
        type Big struct { A [20]int; S string }
        func swap(b Big) (Big, int) { b.A[0], b.A[19] = b.A[19], b.A[0]; return b, len(b.S) }
        big := Big{S: "héllo"}
        big.A[0] = 5
        other, n := swap(big)
        m := map[string][]rune{}
        for i, r := range big.S { m[big.S[:i]] = append(m["h"], r) }
        copy(other.A[1:], other.A[18:])
        a, b := 1, 2
        for range 3 { a, b = b, a }
        fmt.Println(big, other, n, m, big == other, a, b)""",
    "callbacks": """
        type Shape interface{ Area() float64 }
        type Square struct{ Side float64 }
        func (s Square) Area() float64 { return s.Side * s.Side }
        func (s Square) String() string { return fmt.Sprint("square ", s.Side) }
        shapes := []Shape{Square{3}, &Square{1}, Square{2}}
        slices.SortFunc(shapes, func(a, b Shape) int { return cmp.Compare(a.Area(), b.Area()) })
        for i, s := range slices.All(shapes) {
            if _, ok := s.(*Square); !ok { fmt.Println(i, s) }
        }
        fmt.Println(reflect.ValueOf(shapes[2]).MethodByName("Area").Call(nil)[0])""",
    "panics": """
        func try(f func()) (err any) { defer func() { err = recover() }(); f(); return nil }
        var xs []int
        var p *struct{ X int }
        n := 0
        fmt.Println(try(func() { xs[n] = 1 }), try(func() { p.X++ }), try(func() { n /= n }))
        fmt.Println(try(func() { _ = xs[n-1:] }), try(func() { defer fmt.Println("deferred"); panic(n) }))""",
    "goroutines and the collector": """
        type Node struct { Next *Node; N int }
        results := make(chan int)
        for range 3 {
            go func() {
                var list *Node
                for i := range 60 {
                    list = &Node{list, i}
                    if i%20 == 0 { runtime.GC() }
                }
                sum := 0
                for ; list != nil; list = list.Next { sum += list.N }
                results <- sum
            }()
        }
        fmt.Println(<-results, <-results, <-results)""",
}


@pytest.mark.parametrize("name", SNIPPETS)
def test_both_engines_agree_under_random_passes(notebook, name):
    native = notebook.run_cell(SNIPPETS[name], level=0)
    assert native.stdout and not native.error
    rng = random.Random(name)
    pass_lists = [tuple(rng.choices(list(OPTIONAL_PASSES), k=10)) for _ in range(2)]
    for options in ({"level": 0}, {"level": 3}, *({"passes": passes} for passes in pass_lists)):
        reply = notebook.run_cell(SNIPPETS[name], engine="interp", **options)
        assert (reply.stdout, reply.stderr, reply.error) == (native.stdout, "", ""), options


def test_engines_share_notebook_state(notebook):
    notebook.evaluate_cell("total := 1\nfunc add(n int) { total += n }")
    notebook.evaluate_cell("add(10)\ntwice := func(n int) int { return 2 * n }", engine="interp")
    assert notebook.evaluate_cell("add(100)\ntwice(total)") == "222"
    notebook.kill_worker()
    assert notebook.evaluate_cell("total := 5\nadd(1)\ntotal") == "6"


def test_traceback_matches_native(notebook):
    code = "func at(xs []int, i int) int {\n\treturn xs[i]\n}\nat(nil, 2)"
    errors = [notebook.run_cell(code, engine=name).error for name in ("native", "interp")]
    assert "main.at" in errors[0]
    assert errors[1] == errors[0].replace("cell 1", "cell 2")


def test_interrupt_stops_infinite_loop(notebook):
    streams = replace(notebook.streams, stdout=lambda text: signal.raise_signal(signal.SIGINT))
    code = "n := 0\ndefer func() { n = -1 }()\nfmt.Println()\nfor { n++ }"
    assert notebook.run_cell(code, streams, engine="interp").error == "interrupted"
    assert notebook.evaluate_cell("n") == "-1"


def test_fatal_errors_preserve_notebook_state(notebook, monkeypatch):
    monkeypatch.setattr(engine, "MAX_DEPTH", 50)
    notebook.evaluate_cell("kept := 1\nfunc down(n int) int { return down(n+1) + 1 }")
    assert "stack overflow" in notebook.run_cell("down(0)", engine="interp").error
    assert "fault address" in notebook.run_cell("*(*int)(unsafe.Add(nil, 1<<40)) = 1", engine="interp").error
    assert "all goroutines are asleep" in notebook.run_cell("<-make(chan int)", engine="interp").error
    assert notebook.evaluate_cell("kept", engine="interp") == "1"


def test_trace_records_incoming_edge_of_each_phi(notebook):
    notebook.evaluate_cell("func sum(xs []int) (s int) { for _, x := range xs { s += x }; return }")
    options = CellOptions(passes=("mem2reg",))
    result, trace = trace_cell(notebook.workspace, "sum([]int{5, 7})", options, notebook.streams)
    assert result.value == "12"
    steps = [step for step in trace.steps if step.call.function.symbol == "main.sum"]
    assert list(steps[0].call.inputs.values()) == ["[5 7]"]
    phis = [(step.value, step.edge) for step in steps if step.instr.op is Op.PHI and step.instr.name == "s"]
    assert phis == [("0", 0), ("5", 1), ("12", 1)]
    notebook.evaluate_cell("sum(nil)")
    assert notebook.registry.by_symbol["main.sum"].codegen_options.engine == "native"


def test_oversized_frame_error_names_the_function(notebook):
    notebook.evaluate_cell("func first(a [20000]int) int { return a[0] }")
    error = notebook.run_cell("first([20000]int{})", engine="interp", level=0).error
    assert error.startswith("the interpreter cannot run main.")
    assert notebook.evaluate_cell("first([20000]int{7})") == "7"


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOCELL_INTERP_SEEDS", "2"))))
def test_random_programs_under_random_passes(notebook, seed):
    program = generate_standalone_source(seed)
    passes = tuple(random.Random(seed).choices(list(OPTIONAL_PASSES), k=8))
    native = notebook.run_cell(program, level=0)
    assert (native.stdout or native.stderr) and not native.error
    interpreted = notebook.run_cell(program, engine="interp", passes=passes)
    assert (interpreted.stdout, interpreted.stderr, interpreted.error) == (native.stdout, native.stderr, "")
