"""The views of what a notebook has linked, and of its live memory."""

import re

import pytest

from gocell.views.table import show
from gocell.views.view import ViewOptions
from gocell_compiler.workspace.options import CompileMode
from gocell_compiler.workspace.tools.inspection import inspect_declarations
from gocell_compiler.workspace.workspace import Workspace

TYPES = """
type Shape interface{ Area() int }
type Square struct{ ok bool; side int; name string }
func (s Square) Area() int { return s.side * s.side }
type Node struct{ value float32; next *Node }
"""


@pytest.fixture(scope="module")
def workspace(goroot):
    with Workspace() as workspace:
        assert workspace.run_cell(TYPES).error is None
        yield workspace


@pytest.mark.parametrize(
    ("cell", "patterns"),
    [
        (
            "all := []int8{1, 2, 3, -4}; v := struct{ a, b []int8; p *int8 }{all[:1:2], all[1:], &all[3]}",
            [r"a.data +→ #1\n", r"b.data +→ #1 \+1\n", r"p +→ #1 \+3\n", r"#1 \S+ \[4\]int8", r"\[3\] +-4\Z"],
        ),
        (
            'var v Shape = Square{true, 7, "é<"}',
            [
                r"table +→ #1",
                r"#1 itab:main.Square,main.Shape",
                r"side +7",
                '"é<"',
                r"type:main.Square descriptor",
            ],
        ),
        (
            "n := &Node{value: 1.5}; n.next = &Node{2, n}; var v any = n",
            [r"data +→ #2", r"value +1.5\n.*next +→ #3", r"value +2\n.*next +→ #2"],
        ),
        ("v := make([]*int, 1e6)", [r"cap +1000000", r"\[23\] +nil\n +…"]),
        ("var v *Node; for range 100 { v = &Node{next: v} }", [r"#39 ", r"→ \(left out\)"]),
        ("v := map[int]int{1: 2, 3: 4}", ["with 2 entries"]),
        ("v := (*Node)(unsafe.Pointer(uintptr(64)))", ["no memory is there"]),
    ],
)
def test_live_memory(workspace, cell, patterns):
    assert workspace.run_cell(cell).error is None
    view = show("layout", inspect_declarations(workspace, "v"), ViewOptions("v"))
    assert [pattern for pattern in patterns if not re.search(pattern, view.text)] == []
    assert view.svg.count('class="node"') == view.text.count("\n#") + 1


def test_link(workspace):
    workspace.run_cell("//go:noinline\nfunc leaf() int { return 1 }", number=101)
    workspace.run_cell("//go:noinline\nfunc caller() int { return leaf() }", number=102)
    workspace.run_cell("var counter int", number=103)
    cell = "//go:noinline\nfunc leaf() int { counter++; return 2 }\nfunc main() { caller() }"
    text = show("link", workspace.run_cell(cell, mode=CompileMode.SHOW, number=104).artifacts).text
    assert "cell 102  linked earlier" in text
    newest = text.partition("cell 104  compiled now")[2]
    assert re.search(r"defines again\n(    .*\n)*    main.leaf\n", newest)
    assert re.search(r"uses from cell 103\n    main.counter\n", newest)
    assert re.search(r"runtime,(.*\n)+  main.cell\d+.init, main.main", newest)


def test_a_cells_statements_unfolded(workspace):
    artifacts = workspace.run_cell("x := 3\nx = x * (2 + 6)", mode=CompileMode.SHOW).artifacts
    assert "add 2, 6" in show("ssa", artifacts, ViewOptions(after="unfolded")).text
