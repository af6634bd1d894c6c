"""No view, remark or traceback shows the linker's spelling of a notebook's symbols."""

import re

import pytest

from gocell.views.table import VIEWS, show
from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.workspace.options import CompileMode
from gocell_compiler.workspace.tools.inspection import inspect_declarations
from gocell_compiler.workspace.workspace import Workspace

INTERNAL_SPELLING = re.compile(r"\w@\d|·[a-z@]|C2\\B7|\\302\\267|\.\.init")
DECLARATIONS = """
type Inner struct{ n int }
func (i Inner) Get() int { return i.n }
type Outer struct{ Inner; extra %s }
func twice[T interface{ Get() int }](x T) int { return 2 * x.Get() }
const Step = %d
"""
STATEMENTS = """
func init() { println() }
var held interface{ Get() int } = Outer{}
bound := held.Get
closure := func() int { type local struct{ int }; _ = any(local{Step}); return twice(Outer{}) / total }
defer func() { recover() }()
for n := range func(yield func(int) bool) { yield(1) } { total += n + bound() - 1 }
"""


@pytest.fixture(scope="module")
def workspace(goroot):
    with Workspace() as workspace:
        for number, code in enumerate(
            [DECLARATIONS % ("int", 1), DECLARATIONS % ("bool", 1), "total := 0"], 1
        ):
            assert workspace.run_cell(code, number=number).error is None
        yield workspace


@pytest.fixture(scope="module")
def artifacts(workspace):
    result = workspace.run_cell(STATEMENTS, mode=CompileMode.SHOW, number=41)
    assert result.error is None
    return result.artifacts


@pytest.mark.parametrize("name", VIEWS)
def test_view_has_no_internal_names(name, artifacts):
    view = show(name, artifacts)
    for text in filter(None, (view.text, view.html, view.svg)):
        assert [line for line in text.splitlines() if INTERNAL_SPELLING.search(line)] == []


@pytest.mark.parametrize("name", ["ssa", "llvm", "asm", "link"])
def test_statements_are_named_after_their_cell(name, artifacts):
    assert "main.cell41.body1" in show(name, artifacts).text


def test_memory_view_has_no_internal_names(workspace, artifacts):
    text = show("layout", inspect_declarations(workspace, "held")).text
    assert "main.cell41" in text
    assert not INTERNAL_SPELLING.search(text), text


def test_traceback_through_a_recompiled_closure(workspace, artifacts):
    assert workspace.run_cell("const Step = 2", number=42).error is None
    message = workspace.run_cell("closure()", number=43).error.message
    assert "main.cell.func1(...)\n\tcell 41:5" in message
    assert not INTERNAL_SPELLING.search(message), message


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("main..init@16c7·script·data1@16c7", "main.cell7.data1"),
        ("main..init@16·script", "main.cell"),
        ("main..init@16c7", "main.cell7.init"),
        ("main.cell·@16c7_40.func1@20c9", "main.cell7.func1"),
        ("method:*main.Outer@3c2.Get@1c1@0", "method:*main.Outer.Get"),
        ("slices.Sort[[]main.T@3c2·1,func(...int)]", "slices.Sort[[]main.T,func(...int)]"),
        ("example.com/m/util·2..init", "example.com/m/util·2.init"),
    ],
)
def test_format_symbols(symbol, expected):
    assert format_symbols(symbol) == expected
