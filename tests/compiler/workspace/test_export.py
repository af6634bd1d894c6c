"""Exporting a notebook in which code has run outside its cells. transcripts/ has the other cases."""

import pytest

from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.options import CompileMode
from gocell_compiler.workspace.tools.notebook_export import export_notebook


@pytest.mark.parametrize("mode", [CompileMode.TRANSIENT, CompileMode.HIDDEN])
@pytest.mark.parametrize("command", ["increment()", "counts[0] = 2", "clear(counts)", "_ = &counts"])
def test_variable_assigned_by_a_command_is_refused(notebook, mode, command):
    notebook.evaluate_cell("counts := []int{0}; func increment() { counts[0]++ }")
    notebook.evaluate_cell(command, mode=mode)
    assert "increment" in export_notebook(notebook.workspace)
    notebook.evaluate_cell("counts[0]")
    with pytest.raises(GocellError, match="cannot export counts: a command or Python assigned to it before"):
        export_notebook(notebook.workspace)


def test_variable_declared_again_after_a_command_is_exported(notebook, run_real_go):
    notebook.evaluate_cell("count := 0")
    notebook.evaluate_cell("count++", mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell("count := 5")
    notebook.evaluate_cell("count")
    assert run_real_go(export_notebook(notebook.workspace)).stdout == "5\n"


SHARED_DATA = """
type counter struct{ n int }
func (c *counter) add() { c.n++ }
func (c *counter) get() int { return c.n }
func sum(s []int) (total int) { for _, x := range s { total += x }; return }
func swap(s []int) { s[0], s[1] = s[1], s[0] }
func store(p *int) { *p = 7 }
numbers, tally, size := []int{2, 1}, &counter{}, 0
alias, pointer := numbers[:1], &size
next := func() int { size++; return size }
var text strings.Builder
"""


@pytest.mark.parametrize(
    ("command", "variable"),
    [
        ("slices.Sort(numbers)", "numbers"),
        ("swap(numbers)", "alias"),
        ("_ = append(alias, 9)", "numbers"),
        ("tally.add()", "tally"),
        ("store(pointer)", "size"),
        ('fmt.Sscan("3", pointer)', "size"),
        ("next()", "size"),
        ('text.WriteString("a")', "text"),
    ],
)
def test_data_changed_by_a_command_is_refused(notebook, command, variable):
    notebook.evaluate_cell(SHARED_DATA)
    notebook.evaluate_cell(command, mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell(f"_ = {variable}")
    with pytest.raises(GocellError, match=f"cannot export {variable}: a command or Python may have changed"):
        export_notebook(notebook.workspace)


def test_command_that_only_reads_is_left_out(notebook, run_real_go):
    notebook.evaluate_cell(SHARED_DATA)
    notebook.evaluate_cell("fmt.Sprint(sum(numbers), tally.get())", mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell("numbers, tally.get()")
    assert run_real_go(export_notebook(notebook.workspace)).stdout == "[2 1], 0\n"


INDIRECT_CALLS = """
import . "sort"
type counter struct{ n int }
func (c *counter) Reset() { c.n = 0 }
func (c *counter) Swap(i, j int) {}
func (c *counter) Increment() { c.n++ }
func reverse(strings IntSlice) { strings.Swap(0, 1) }
func exchange[T interface{ Swap(i, j int) }](values T) { values.Swap(0, 1) }
numbers, tally := []int{2, 1}, &counter{}
var text strings.Builder
var resetter interface{ Reset() } = &text
var meter interface{ Increment() } = tally
bits := IntSlice(numbers)
"""


@pytest.mark.parametrize(
    ("command", "variable"),
    [
        pytest.param("resetter.Reset()", "text", id="library method through an interface"),
        pytest.param("exchange(bits)", "numbers", id="library method through a type parameter"),
        pytest.param("bits.Swap(0, 1)", "numbers", id="global that shadows a package"),
        pytest.param("reverse(numbers)", "numbers", id="parameter that shadows a package"),
        pytest.param("Ints(numbers)", "numbers", id="dot import"),
        pytest.param("{ f := slices.Reverse[[]int]; f(numbers) }", "numbers", id="func value"),
        pytest.param("meter.Increment()", "tally", id="notebook method through an interface"),
    ],
)
def test_write_by_a_resolved_callee_is_refused(notebook, command, variable):
    notebook.evaluate_cell(INDIRECT_CALLS)
    notebook.evaluate_cell(command, mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell(f"_ = {variable}")
    with pytest.raises(GocellError, match=f"cannot export {variable}: a command or Python may have changed"):
        export_notebook(notebook.workspace)


def test_write_by_a_function_declared_twice_is_refused(notebook):
    for _ in range(2):
        notebook.evaluate_cell("func order(s []int) { slices.Sort(s) }")
    notebook.evaluate_cell("numbers := []int{2, 1}")
    notebook.evaluate_cell("order(numbers)", mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell("numbers")
    with pytest.raises(GocellError, match="cannot export numbers: a command or Python may have changed"):
        export_notebook(notebook.workspace)


def test_read_through_an_interface_is_left_out(notebook, run_real_go):
    notebook.evaluate_cell(SHARED_DATA + "var reader interface{ get() int } = tally")
    notebook.evaluate_cell("reader.get()", mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell("tally.n")
    assert run_real_go(export_notebook(notebook.workspace)).stdout == "0\n"


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(["value := &ticket{}"], id="literal"),
        pytest.param(["value := issue()"], id="function result"),
        pytest.param(["var value any", "value = issue()"], id="assigned to an interface later"),
    ],
)
def test_write_by_a_method_that_the_library_calls_is_refused(notebook, cells):
    notebook.evaluate_cell("""
type ticket struct{ n int }
func (t *ticket) String() string { t.n++; return strconv.Itoa(t.n) }
func issue() any { return &ticket{} }""")
    for cell in cells:
        notebook.evaluate_cell(cell)
    notebook.evaluate_cell("fmt.Sprint(value)", mode=CompileMode.TRANSIENT)
    notebook.evaluate_cell("fmt.Println(value)")
    with pytest.raises(GocellError, match="cannot export value: a command or Python may have changed"):
        export_notebook(notebook.workspace)
