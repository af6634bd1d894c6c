"""Long flat chains compile, format and display without overflowing a stack or growing quadratically."""

import tracemalloc

import pytest

from gocell.views.control_flow import diff_ssa
from gocell.views.table import show
from gocell_compiler.check.package import check_package
from gocell_compiler.driver.programs import inspect_program
from gocell_compiler.driver.session import Session
from gocell_compiler.source.files import SourceFile
from gocell_compiler.ssa.edit import iter_phis
from gocell_compiler.syntax.formatter import format_source
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.workspace.options import CompileMode
from gocell_compiler.workspace.tools.notebook_export import export_notebook

ELSE_IF = " else ".join(f"if x == {i} {{\n\t\treturn {2 * i}\n\t}}" for i in range(1500)) + "\n\treturn -1"
SUM = "return " + " + ".join(["x"] * 20_000)
CONJUNCTION = " && ".join(f"x != {2 * i}" for i in range(2000))
CALLS = " - ".join(f"next({i})" for i in range(1000))
DECLARATIONS = """
var count int

func next(n int) int { count++; return n * count }

type Sum struct{ n int }

func (s Sum) Add(n int) Sum { return Sum{s.n + n} }
"""


def declare_function(body):
    return f"func f(x int) int {{\n\t{body}\n}}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param(ELSE_IF, 2998, id="else if"),
        pytest.param(SUM, 1499 * 20_000, id="sum"),
        pytest.param(f"ok := {CONJUNCTION}\nif ok {{ return 1 }}\nreturn 0", 1, id="and"),
        pytest.param(f"return {CALLS}", -sum(i * (i + 1) for i in range(1000)), id="calls"),
        pytest.param("return Sum{}" + ".Add(x)" * 1500 + ".n", 1499 * 1500, id="methods"),
    ],
)
def test_a_cell_runs_and_exports(notebook, body, expected):
    assert notebook.evaluate_cell(f"{DECLARATIONS}{declare_function(body)}f(1499)") == str(expected)
    assert "func f(x int) int {" in export_notebook(notebook.workspace)


def test_a_long_condition_keeps_a_small_phi(notebook):
    """LLVM takes quadratic time in the number of a phi's operands."""
    code = f"func f(x int) bool {{ return {CONJUNCTION} }}"
    result = notebook.workspace.run_cell(code, mode=CompileMode.SHOW)
    [function] = (each for each in result.artifacts.functions if each.symbol == "main.f")
    assert [len(phi.args) for block in function.blocks for phi in iter_phis(block)] == [2]


def test_go_plus_translates_a_chain(notebook):
    assert notebook.evaluate_cell(f"{declare_function(ELSE_IF)}[f(1499)]", plus=True) == "[2998]"


@pytest.mark.parametrize("body", [ELSE_IF, SUM], ids=["else if", "sum"])
def test_the_formatter_keeps_a_chain_flat(body):
    text = declare_function(body)
    assert format_source(SourceFile("cell", text)) == text


def test_a_constant_concatenation_takes_linear_memory():
    text = "package p\nvar s = " + " + ".join(['"0123456789"'] * 5000)
    file, _ = parse_file(SourceFile("p.go", text))
    tracemalloc.start()
    try:
        check_package("p", [file], None)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 100 * len(text)  # all the prefixes would take 1,600 times its size


def test_a_very_long_function_is_not_diffed():
    [note] = diff_ssa(["add"] * 5000, ["add", "sub"] * 2000)
    assert "5,000 lines became 4,000, too many to compare" in note.spans[0].text


def test_the_outline_of_a_chain_has_bounded_indentation(goroot, go_file):
    path = go_file(f"package main\n{declare_function(ELSE_IF)}func main() {{}}")
    with Session() as session:
        lines = show("ast", inspect_program(session, [path], through="parse")).text.splitlines()
    assert sum("If" in line for line in lines) == 1500
    assert max(map(len, lines)) < 400
