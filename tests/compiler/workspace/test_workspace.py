"""What is compiled when, and the commands that work on a notebook's declarations."""

import pytest

from gocell_compiler.driver.compile import backend
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.codegen import object_builder
from gocell_compiler.workspace.options import CellOptions, CompileMode
from gocell_compiler.workspace.tools.benchmark_builds import compile_benchmark, run_benchmark
from gocell_compiler.workspace.tools.inspection import inspect_declarations, list_declarations
from gocell_compiler.workspace.tools.notebook_export import export_notebook


@pytest.fixture
def compiled_names(monkeypatch):
    """The names of the notebook's functions in the last object that was made."""
    names = set()
    build_object = backend.build_object

    def build_and_record(*args, **keywords):
        obj = build_object(*args, **keywords)
        names.clear()
        names.update(
            symbol[5:].partition("@")[0]
            for symbol in obj.symbols
            if symbol[:5] == "main." and symbol[5] != "."
        )
        return obj

    monkeypatch.setattr(backend, "build_object", build_and_record)
    return names


CHAIN = """
const K = 1
func leaf() int { return 1 }
func middle() int { return leaf() + 1 }
func top() int { return middle() + 1 }
func apart() int { return K }
"""


def test_a_change_compiles_only_its_dependents(notebook, compiled_names):
    notebook.evaluate_cell(CHAIN)
    notebook.evaluate_cell("top()")
    assert compiled_names == set()
    notebook.evaluate_cell("func middle() int { return leaf() + 2 }")
    assert compiled_names == {"middle", "top"}
    notebook.evaluate_cell("const K = 2")
    assert compiled_names == {"apart"}
    notebook.evaluate_cell("const K = 1 + 1")
    assert compiled_names == set()
    notebook.evaluate_cell(CHAIN.replace("K = 1", "K = 2"))
    assert compiled_names == {"middle", "top"}


@pytest.mark.parametrize(
    "code",
    [
        CHAIN + "type P struct{ X int }\nfunc (P) M() {}\np := P{top()}\nf := func() int { return p.X }\nf()",
        "package main\nvar n int\nvar s = []int{1}\nfunc main() { n++; s[0]++; fmt.Println(n, s) }",
    ],
)
def test_an_unchanged_cell_compiles_nothing(notebook, code):
    first = notebook.run_cell(code)
    notebook.evaluate_cell("other := 1")
    second = notebook.run_cell(code)
    assert (second.value, second.stdout, second.error) == (first.value, first.stdout, "")
    assert set(second.timings.seconds) == {"parse", "check", "run"}
    assert "nothing compiled: the code of cell 1 serves" in str(second.timings)


def test_an_unchanged_cell_is_compiled_when_its_callee_has_changed(notebook):
    notebook.evaluate_cell(CHAIN)
    assert notebook.evaluate_cell("top()") == "3"
    notebook.evaluate_cell("func leaf() int { return 10 }")
    assert notebook.evaluate_cell("top()") == "12"


def test_options_apply_to_reached_functions_and_persist(notebook, compiled_names):
    def get_level(name):
        return notebook.registry.get_codegen_options(f"main.{name}").level

    notebook.evaluate_cell(CHAIN)
    notebook.evaluate_cell("middle()", level=0)
    assert [get_level(name) for name in ("leaf", "middle", "top", "apart")] == [0, 0, None, None]
    notebook.evaluate_cell("top()")
    assert compiled_names == set()
    notebook.evaluate_cell("func leaf() int { return 5 }", level=3)
    assert [get_level(name) for name in ("leaf", "middle")] == [3, 0]
    notebook.evaluate_cell(CHAIN)
    assert [get_level(name) for name in ("leaf", "middle")] == [None, None]


def test_a_cell_that_is_not_run_changes_nothing(notebook):
    notebook.evaluate_cell("type T int\nfunc f() int { return 1 }")
    assert (
        notebook.run_cell('func f() int { return 2 }\nfunc (T) M() {}\nprintln("ran")', run=False).stderr
        == ""
    )
    assert notebook.evaluate_cell("f()") == "1"
    assert "no field or method M" in notebook.run_cell("T(1).M()").error


def test_internal_compiler_error_rolls_back(notebook, monkeypatch):
    notebook.evaluate_cell("type T int")
    with monkeypatch.context() as patch:
        patch.setattr(object_builder, "emit_module", lambda *_: 1 / 0)
        error = notebook.run_cell("func (T) M() {}\nx := 1").error
    assert error.startswith("internal compiler error in stage ir")
    assert notebook.workspace.list_names() == ["T"]
    assert "no field or method M" in notebook.run_cell("T(1).M()").error


def test_interrupt_while_compiling_rolls_back(notebook, monkeypatch):
    def raise_interrupt(*_, **_options):
        raise KeyboardInterrupt

    notebook.evaluate_cell("type T int\nv := T(1)")
    with monkeypatch.context() as patch:
        patch.setattr(object_builder, "emit_module", raise_interrupt)
        assert notebook.run_cell("type T string").error == "interrupted"
    assert "(variable of int type T)" in notebook.run_cell("var s string = v").error


def test_views_see_the_stages_before_an_error(notebook):
    seen = []
    notebook.workspace.run_cell(
        "x := missing", streams=notebook.streams, on_compiled=seen.append, mode=CompileMode.SHOW
    )
    assert seen[0].files and seen[0].error and not seen[0].functions


def test_inspection_compiles_earlier_function_with_given_options(notebook):
    notebook.evaluate_cell(CHAIN)
    artifacts = inspect_declarations(notebook.workspace, "middle", CellOptions(level=0))
    assert "main.middle" in [function.symbol for function in artifacts.functions]
    assert artifacts.ir_levels == [0]
    assert [decl.name.name for file in artifacts.files for decl in file.decls] == ["middle"]
    with pytest.raises(GocellError, match="declares no bottom"):
        inspect_declarations(notebook.workspace, "bottom")


def test_listing_has_kind_type_and_cell(notebook):
    notebook.evaluate_cell(
        'import "os"\nconst K = 2\ntype P struct{ X int }\n'
        "func (p *P) M(n int) {}\nf := func() P { return P{} }"
    )
    assert sorted(entry[:4] for entry in list_declarations(notebook.workspace)) == [
        ("K", "const", "untyped int = 2", "cell 1"),
        ("P", "type", "struct{X int}", "cell 1"),
        ("P.M", "func", "func (*P) M(n int)", "cell 1"),
        ("f", "var", "func() P", "cell 1"),
        ("os", "import", '"os"', "cell 1"),
    ]


def test_closures_that_cannot_be_called_any_more_are_not_compiled_again(notebook, compiled_names):
    notebook.evaluate_cell("func leaf() int { return 1 }\nfunc apply(f func() int) int { return f() }")
    for edit in range(3):
        notebook.evaluate_cell(
            f"func user(n int) int {{ return apply(func() int {{ return leaf() + n + {edit} }}) }}"
        )
        notebook.evaluate_cell(f"for i := range {edit + 1} {{ apply(func() int {{ return leaf() + i }}) }}")
    functions = notebook.registry.by_symbol
    assert sum(each.is_nested and each.saved_ssa is not None for each in functions.values()) == 1
    assert notebook.evaluate_cell("func leaf() int { return 10 }\nuser(100)") == "112"
    assert compiled_names == {"leaf", "user", "user.func1"}


def test_a_transient_cell_leaves_nothing(notebook):
    def get_level(name):
        return notebook.registry.by_symbol[f"main.{name}"].codegen_options.level

    notebook.evaluate_cell(CHAIN + "type T int\nn := 1")
    names, exported = notebook.workspace.list_names(), export_notebook(notebook.workspace)
    code = 'import "os"\nfunc leaf() int { return 10 }\ntype T string\nn := n + leaf() + top()\nn'
    for _ in range(2):
        assert notebook.evaluate_cell(code, mode=CompileMode.TRANSIENT, level=0) == "14"
        assert (get_level("top"), get_level("apart")) == (0, None)
    assert (notebook.workspace.list_names(), export_notebook(notebook.workspace)) == (names, exported)
    assert notebook.evaluate_cell("n + leaf() + int(T(1))") == "3"
    assert get_level("top") is None
    assert "ordinary cell" in notebook.run_cell("func (T) M() {}", mode=CompileMode.TRANSIENT).error


def test_a_variable_from_a_hidden_cell_cannot_be_exported(notebook):
    notebook.evaluate_cell("n := 1", mode=CompileMode.HIDDEN)
    assert notebook.evaluate_cell("n") == "1"
    with pytest.raises(GocellError, match="cannot export n"):
        export_notebook(notebook.workspace)


def test_the_views_can_read_a_variable(notebook):
    notebook.evaluate_cell("var n int16 = 0x4142")
    linked = inspect_declarations(notebook.workspace, "n").linked
    assert [variable.name for variable in linked.variables] == ["n"]
    assert linked.read_memory(linked.get_addresses()["main.n"], 2) == b"BA"
    assert linked.read_memory(8, 1) is None


def test_benchmark_compiles_reached_functions_without_replacing_them(notebook, compiled_names):
    workspace = notebook.workspace
    notebook.evaluate_cell(
        CHAIN + "type T int\nfunc (T) String() string { return fmt.Sprint(leaf()) }\nruns := 0"
    )
    code = "runs++\nfmt.Println(middle(), T(0))"
    trials = [compile_benchmark(workspace, code, CellOptions(level=level)) for level in (None, 0, 3)]
    assert compiled_names == {"leaf", "middle", "T.String"}
    assert [source.name for source in trials[0].artifacts.sources] == ["lab", "cell 1"]
    before = inspect_declarations(workspace).linked.get_addresses()
    for trial in trials * 2:
        assert run_benchmark(workspace, trial, notebook.streams) is None
        assert notebook.take_output() == ("2 1\n", "")
    assert before.items() <= inspect_declarations(workspace).linked.get_addresses().items()
    assert notebook.evaluate_cell("runs") == "6"
    assert "has changed" in run_benchmark(workspace, trials[0]).message


def test_benchmark_reaches_closure_held_in_variable(notebook):
    notebook.evaluate_cell(
        "func adder(k int) func(int) int { return func(n int) int { return n + k } }\nadd := adder(2)"
    )
    trial = compile_benchmark(notebook.workspace, "fmt.Println(add(1))", CellOptions(level=0))
    assert any("adder.func1" in function.symbol for function in trial.artifacts.functions)
    assert run_benchmark(notebook.workspace, trial, notebook.streams) is None
    assert notebook.take_output() == ("3\n", "")


def test_an_import_has_no_views(notebook):
    notebook.evaluate_cell('import "strings"')
    with pytest.raises(GocellError, match="strings is an import"):
        inspect_declarations(notebook.workspace, "strings")
