"""Go+ in files, packages and cells."""

import pytest

from gocell_compiler.workspace.tools.notebook_export import export_notebook
from tests.compiler.plus.cases import FEATURES, read_case

PROGRAMS = [path for path in FEATURES if "output" in read_case(path)[1]]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_each_feature_runs_as_a_cell_and_as_an_export(path, notebook, run_real_go):
    source, sections = read_case(path)
    reply = notebook.run_cell(source + "_ = 0", plus=True)
    assert (reply.error, reply.stdout) == ("", sections["output"])
    assert run_real_go(export_notebook(notebook.workspace)).stdout == sections["output"]


def test_cells_of_both_dialects_share_declarations(notebook, run_real_go):
    notebook.evaluate_cell("type V struct{ X int }\nfunc twice(v V, f func(V) V) V { return f(f(v)) }")
    notebook.evaluate_cell(
        "func (a V) + (b V) V { return {a.X + b.X} }\nxs := [V{n} for n <- 1:3]", plus=True
    )
    assert notebook.evaluate_cell("twice(xs[1], v => v + v)", plus=True) == "{8}"
    assert notebook.evaluate_cell("xs[0].Gop_Add(xs[1])") == "{3}"
    assert notebook.evaluate_cell('{"n": len(xs) > 1 ? strconv.atoi("5")! : 0}', plus=True) == "map[n:5]"
    assert run_real_go(export_notebook(notebook.workspace)).stdout == notebook.printed


@pytest.mark.parametrize("code", ["[1, 2];", "[1, 2]; // hidden", "", "// nothing"])
def test_a_cell_without_a_final_expression_has_no_result(code, notebook):
    assert notebook.evaluate_cell(code, plus=True) is None


def test_errors_quote_the_cell_as_it_was_written(notebook):
    error = notebook.run_cell("xs := [n for n <- :2]\nprintln [xs[i] for i <- :3]", plus=True).error
    assert "cell 1:2\n" in error
    assert "println [xs[i] for i <- :3]" in error
    error = notebook.run_cell("var b byte\nb + (b > 0 ? 1 : 300)", plus=True).error
    assert error.startswith("cell 2:2:18: cannot use 300")
    assert "b + (b > 0 ? 1 : 300)" in error


@pytest.mark.parametrize("code", ['println "hi"', 'printf("hi")', 'strings.toUpper("a")'])
def test_a_plain_cell_suggests_the_option(code, notebook):
    assert "--plus" in notebook.run_cell(code).error


def test_packages_of_both_dialects_import_each_other(gocell, go_file):
    go_file("module example.com/m\n\ngo 1.26\n", "go.mod")
    go_file(
        "package shapes\n\nfunc Squares(n int) []int { return [square(i) for i <- :n] }\n", "shapes/a.gop"
    )
    go_file("package shapes\n\nfunc square(n int) int { return n * n }\n", "shapes/b.go")
    main = go_file('import "example.com/m/shapes"\n\nprintln shapes.squares(4)\n', "main.gop")
    result = gocell("run", main)
    assert (result.stderr, result.stdout) == ("", "[0 1 4 9]\n")


def test_the_option_applies_to_a_go_file(gocell, go_file):
    main = go_file("println [1, 2]\n")
    assert "--plus" in gocell("check", main).stderr
    assert "fmt.Println([]int{1, 2})" in gocell("show", "go", "--plus", main).stdout


def test_the_tokens_view_uses_the_go_plus_scanner(gocell, go_file):
    shown = gocell("show", "tokens", go_file("println 1 > 0 ? apply(n => n) : 2\n", "main.gop")).stdout
    assert {"?", "=>"} <= set(shown.split())


@pytest.mark.parametrize("name", ["comprehensions", "errors", "operators"])
def test_features_run_on_the_interpreter(name, notebook):
    source, sections = read_case(FEATURES[0].with_stem(name))
    reply = notebook.run_cell(source + "_ = 0", plus=True, engine="interp")
    assert (reply.error, reply.stdout) == ("", sections["output"])
