"""Valid programs that break if the optimizer assumes more than docs/internals/assumptions.md lists.

The .out files are from Go.
"""

from pathlib import Path

import pytest

from gocell_compiler.abi.mangling import is_in_package
from gocell_compiler.driver.programs import inspect_package
from gocell_compiler.driver.session import Session
from gocell_compiler.passes.analysis.addresses import defined_by, get_base_address
from gocell_compiler.passes.analysis.function_attributes import Attribute, calls_function_with
from gocell_compiler.passes.calls.inlining import can_return
from gocell_compiler.ssa import ops
from gocell_compiler.ssa.edit import instructions, is_pure
from gocell_compiler.types.sizes import has_pointers
from tests.compiler.workspace.notebook import Notebook
from tests.conformance.programs import run_program

PROGRAMS = sorted(Path(__file__).with_name("assumptions").glob("*.go"))


@pytest.fixture(scope="module")
def session(goroot):
    with Session() as session:
        yield session


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
@pytest.mark.parametrize("level", [1, 3])
def test_output_matches_go(path, level, session):
    assert run_program(session, [path], level) == path.with_suffix(".out").read_bytes()


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("main.f", True),
        ("main.(*T).m", True),
        ("main.f[example.com/m.T]", True),
        ("main..init", True),
        ("main.example/m.f", False),
        ("main.a-b.example/m.f", False),
        ("main%2ecom.f", False),
        ("mainly.f", False),
    ],
)
def test_symbol_belongs_to_package(symbol, expected):
    assert is_in_package(symbol, "main") is expected


def test_math_functions_on_floats_write_no_memory(session):
    functions = inspect_package(session, "math", through="ir").functions
    stubs = {function.symbol for function in functions if function.blocks and not can_return(function)}
    numeric_functions = [
        function
        for function in functions
        if function.signature.results
        and function.symbol not in stubs
        and not any(has_pointers(param.type) for param in function.params)
    ]
    assert len(numeric_functions) > 100
    for instr in (instr for function in numeric_functions for instr in instructions(function)):
        if instr.op in (ops.STORE, ops.MOVE):
            assert defined_by(get_base_address(instr.args[0]), ops.ALLOC)
        elif instr.op is ops.CALL:
            assert calls_function_with(instr, Attribute.PURE_ON_NUMBERS)
            assert instr.args[0].symbol not in stubs  # those of other processors, which panic
        else:
            assert instr.op not in (ops.INVOKE, ops.INTRINSIC) or is_pure(instr)


COUNTER = """package counter

var Count float64

func Next() float64 {
	defer func() { Count++ }()
	return Count
}

func Catch() { Caught = recover() }

var Caught any
"""

COUNTER_USER = """package main

import counter "MODULE"

func fail() {
	defer counter.Catch()
	panic("caught")
}

func main() {
	counter.Next()
	first, second := counter.Next(), counter.Next()
	fail()
	println(int(first), int(second), counter.Caught.(string))
}
"""


@pytest.mark.parametrize("module", ["math.example/m", "math.com", "runtime.example/m", "runtime.com"])
def test_module_path_resembles_library_package(module, go_file, gocell, tmp_path):
    go_file(f"module {module}\n\ngo 1.26\n", "go.mod")
    go_file(COUNTER, "counter.go")
    go_file(COUNTER_USER.replace("MODULE", module), "cmd/main.go")
    assert gocell("run", "./cmd", cwd=tmp_path).stderr == "1 2 caught\n"


def test_package_with_dot_does_not_collide_with_method(go_file, gocell, tmp_path):
    go_file("module example.com/m\n\ngo 1.26\n", "go.mod")
    go_file("package a\n\ntype V2 struct{}\n\n//go:noinline\nfunc (V2) Get() int { return 1 }\n", "a/a.go")
    go_file("package b\n\n//go:noinline\nfunc Get() int { return 2 }\n", "a.V2/b.go")
    imports = 'import ("example.com/m/a"; b "example.com/m/a.V2")'
    go_file(f"package main\n{imports}\nfunc main() {{ println(a.V2{{}}.Get(), b.Get()) }}\n")
    assert gocell("run", ".", cwd=tmp_path).stderr == "1 2\n"


@pytest.fixture(scope="module")
def notebook(goroot):
    notebook = Notebook()
    notebook.evaluate_cell("data, done := make([]int, 1<<22), make(chan bool)\ndata[5] = 1")
    yield notebook
    notebook.workspace.close()


# Each case has declarations, a loop body, what another goroutine increments, and a postcondition.
SHARED_VARIABLES = {
    "no store runs": ("var a int", "if v < 0 { a = -1 }", "a", "true"),
    "another field": ("var b struct{ x, y int }", "b.x += v", "b.y", "b.x == 20"),
    "a field that no store reaches": (
        "var c struct{ x, y int }",
        "c.x += v; if v < 0 { c.y = c.x }",
        "c.y",
        "c.x == 20",
    ),
    "a whole store that never runs": (
        "var d struct{ x, y int }",
        "if v > 0 { d.x++ }; if v < 0 { d = struct{ x, y int }{} }",
        "d.y",
        "d.x == 20",
    ),
    "a neighbouring byte": ("var e struct{ x, y uint8 }", "e.x += uint8(v)", "e.y", "e.x == 20"),
    "an array of one": ("var f struct{ x [1]int; y int }", "f.x[v&0] += v", "f.y", "f.x[0] == 20"),
}


@pytest.mark.parametrize("case", SHARED_VARIABLES)
def test_sunk_stores_preserve_concurrent_writes(case, notebook):
    declaration, body, shared, postcondition = SHARED_VARIABLES[case]
    code = f"""{declaration}
go func() {{
	for range 100 {{
		for start := time.Now(); time.Since(start) < 100*time.Microsecond; {{ }}
		{shared}++
	}}
	done <- true
}}()
for range 20 {{ for _, v := range data {{ {body} }} }}
<-done
{shared}, {postcondition}"""
    assert notebook.evaluate_cell(code, level=3) == "100, true"
