"""Earlier Go+ code is translated again when a later cell changes what it depends on."""

import pytest

from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.tools.notebook_export import export_notebook

METERS = "type Meters int"
ADD = "func (a Meters) + (b Meters) Meters { return Meters(int(a)*10 + int(b)) }"


@pytest.mark.parametrize("keyword", ["const", "var"])
def test_a_literal_is_retranslated_when_its_element_type_changes(notebook, keyword):
    notebook.evaluate_cell(f"{keyword} k = 5.0")
    notebook.evaluate_cell(
        'func half() string { xs := [k, 2]; return sprintf("%T %v", xs, xs[0]/2) }', plus=True
    )
    assert notebook.evaluate_cell("half()") == '"[]float64 2.5"'
    assert notebook.evaluate_cell(f"{keyword} k = 5\nhalf()") == '"[]int 2"'
    assert notebook.evaluate_cell(f'{keyword} k = 7.0\n"${{half()}}"', plus=True) == '"[]float64 3.5"'


def test_a_lambda_is_retranslated_when_its_callee_changes(notebook):
    notebook.evaluate_cell("func apply(f func(float64) float64) any { return f(5) }")
    notebook.evaluate_cell("func half() any { return apply(n => n/2) }", plus=True)
    assert notebook.evaluate_cell("half()") == "2.5"
    assert notebook.evaluate_cell("func apply(f func(int) int) any { return f(5) }\nhalf()") == "2"


def test_a_function_is_retranslated_when_a_folded_constant_changes(notebook):
    notebook.evaluate_cell("const step, divisor, rate, huge = 1, 3, 0.1, 1 << 70\nvar grid [2]int")
    notebook.evaluate_cell(
        "func count() []int { return [i for i <- 0:2*step:step] }\n"
        "func share() bigrat { return 1r / divisor + 1r / len(grid) }\n"
        "func scaled() bigrat { return 1r * rate + huge }",
        plus=True,
    )
    all_values = "fmt.Sprint(count(), share(), scaled())"
    assert notebook.evaluate_cell(all_values) == f'"[0 1] 5/6 {10 * 2**70 + 1}/10"'
    notebook.evaluate_cell("const step, divisor, rate, huge = -1, 4, 0.2, 1")
    assert notebook.evaluate_cell(all_values) == '"[0 -1] 3/4 6/5"'
    assert notebook.evaluate_cell("var grid [4]int\nshare()") == "1/2"


def test_a_new_operator_retranslates_functions_methods_and_closures(notebook):
    notebook.evaluate_cell(METERS)
    notebook.evaluate_cell(
        "func sum(a, b Meters) Meters { return a + b }\n"
        "func (a Meters) Double() Meters { a += a; return a }\n"
        "func -(a Meters) Meters { return a + 9 }\n"
        "func first[T any](_ T, a Meters) Meters { return a + 3 }\n"
        "func bind(a, b Meters) func() Meters { return => a + b }\n"
        "var declared func(Meters) Meters = m => m + 4\n"
        "var initialized func() Meters\n"
        "func init() { initialized = => Meters(1) + 5 }",
        plus=True,
    )
    notebook.evaluate_cell(
        "bound := bind(1, 6)\nassigned := func(m Meters) Meters { return m + 7 }", plus=True
    )
    all_values = (
        "sum(1, 2), Meters(1).Double(), Meters(1).Gop_Neg(), first(0, 1),"
        " declared(1), initialized(), bound(), assigned(1)"
    )
    assert notebook.evaluate_cell(all_values) == "3, 2, 10, 4, 5, 6, 7, 8"
    notebook.evaluate_cell(ADD, plus=True)
    assert notebook.evaluate_cell(all_values) == "12, 11, 19, 13, 14, 15, 16, 17"
    notebook.workspace.remove_declarations(["Meters.Gop_Add"], notebook.streams)
    assert notebook.evaluate_cell(all_values) == "3, 2, 10, 4, 5, 6, 7, 8"


def test_a_new_string_method_retranslates_interpolations(notebook):
    notebook.evaluate_cell("type Point struct{ X int }")
    notebook.evaluate_cell('func label() string { p := Point{1}; return "at ${p}" }', plus=True)
    assert notebook.evaluate_cell("label()") == '"at {1}"'
    assert notebook.evaluate_cell('func (p *Point) String() string { return "P" }\nlabel()') == '"at P"'
    notebook.workspace.remove_declarations(["Point.String"], notebook.streams)
    assert notebook.evaluate_cell("label()") == '"at {1}"'


def test_a_new_translation_keeps_its_names_and_may_need_an_import(notebook):
    notebook.evaluate_cell('var item = "a"\nfunc fmt() string { return "!" }')
    notebook.evaluate_cell(
        'import text "strings"\nfunc label() string { return text.toUpper("${item}") }', plus=True
    )
    notebook.evaluate_cell('func show() string { return sprintf("%v", [item]) }', plus=True)
    notebook.evaluate_cell('import text "bytes"\nfunc sprintf() {}\nvar item = 1.5')
    assert notebook.evaluate_cell("label() + show() + fmt()") == '"1.5[1.5]!"'


def test_an_error_quotes_the_go_plus_text_and_can_be_fixed(notebook):
    notebook.evaluate_cell("const k = 1")
    notebook.evaluate_cell("func pick(c bool) any {\n\treturn c ? k : 2\n}", plus=True)
    note = notebook.run_cell('const k = "one"').stderr
    assert "pick cannot be used" in note
    assert "cell 2:2:" in note
    assert "since k was changed" in notebook.run_cell("pick(true)").error
    assert notebook.evaluate_cell("const k = 0.5\npick(true)") == "0.5"


def test_a_cell_that_does_not_compile_changes_no_translation(notebook):
    notebook.evaluate_cell(f"{METERS}\nvar k = 1.5")
    notebook.evaluate_cell("func f() any { return [k for _ <- :Meters(1) + 1] }", plus=True)
    assert notebook.run_cell("k := missing\nf()").error.count("cell 3:") == 1
    assert "missing" in notebook.run_cell(f"{ADD}\nmissing()", plus=True).error
    assert notebook.evaluate_cell("f()") == "[1.5 1.5]"


def test_an_invalid_dependency_makes_the_function_unusable(notebook):
    notebook.evaluate_cell("type T int\nconst base = 1\nconst k = base * 2\nfunc get() T { return 1 }")
    notebook.evaluate_cell(
        "func f() any { return [k, 2] }\nfunc g() any { return [x for x <- [get()]] }", plus=True
    )
    notebook.evaluate_cell('const base = "a"')
    notebook.workspace.remove_declarations(["T"], notebook.streams)
    assert "cannot use f: it depends on k" in notebook.run_cell("f()").error
    assert "cannot use g" in notebook.run_cell("g()").error
    assert notebook.evaluate_cell("const base = 0.25\ntype T float32\nf(), g()") == "[0.5 2], [1]"


def test_a_constant_cannot_use_a_later_operator(notebook):
    notebook.evaluate_cell(f"{METERS}\nconst total = Meters(1) + 2", plus=True)
    assert "total cannot be used" in notebook.run_cell(ADD, plus=True).stderr
    assert "is not constant" in notebook.run_cell("total").error
    notebook.workspace.remove_declarations(["Meters.Gop_Add"], notebook.streams)
    assert notebook.evaluate_cell("total") == "3"


def test_a_new_method_keeps_the_types_that_use_a_constant(notebook):
    code = "type Color int\nconst (\nRed Color = iota\nBlue\n)\ntype Counts [Blue + 1]int"
    notebook.evaluate_cell(code, plus=True)
    notebook.evaluate_cell("counts := Counts{1, 2}")
    notebook.evaluate_cell('func (Color) String() string { return "c" }')
    notebook.evaluate_cell(code + "\nfunc (Color) Name() {}", plus=True)
    assert notebook.evaluate_cell("var copied Counts = counts\ncopied, Blue") == "[1 2], c"


def test_closures_are_retranslated_unless_their_captures_change(notebook):
    notebook.evaluate_cell("const k = 5.0")
    notebook.evaluate_cell(
        "var (\nwhole, half = func() any { return [k][0] }, func() any { return [k][0] / 2 }\n)\n"
        "func capture() func() any { xs := [k]; return => xs[0] / 2 }",
        plus=True,
    )
    notebook.evaluate_cell(
        "captured := capture()\nvar all []func() any\nfor i <- :2 { all = append(all, => [k, 1][i] / 2) }",
        plus=True,
    )
    all_values = "whole(), half(), all[0](), all[1](), captured(), capture()()"
    assert notebook.evaluate_cell(all_values) == "5, 2.5, 2.5, 0.5, 2.5, 2.5"
    notebook.evaluate_cell("const k = 7")
    assert notebook.evaluate_cell(all_values) == "7, 3, 3, 0, 2.5, 3"


@pytest.mark.parametrize(("is_last_plus", "expected"), [(True, "12"), (False, "3")])
def test_the_same_text_has_the_dialect_of_its_latest_cell(notebook, is_last_plus, expected):
    notebook.evaluate_cell(METERS)
    for plus in (not is_last_plus, is_last_plus):
        notebook.evaluate_cell("func sum(a, b Meters) Meters { return a + b }", plus=plus)
    notebook.evaluate_cell(ADD, plus=True)
    assert notebook.evaluate_cell("sum(1, 2)") == expected


def test_export_writes_the_latest_translation(notebook, run_real_go):
    notebook.evaluate_cell(METERS)
    notebook.evaluate_cell(
        "func parse(s string) (int, error) { return strconv.atoi(s)?, nil }\n"
        "func read(s string) (Meters, error) { return Meters(parse(s)?), nil }\n"
        'func sum(a, b Meters) string { return "${a + b}" }\n'
        'read("4")!',
        plus=True,
    )
    notebook.evaluate_cell(ADD, plus=True)
    assert notebook.evaluate_cell("sum(1, 2)") == '"12"'
    assert run_real_go(export_notebook(notebook.workspace)).stdout == notebook.printed


@pytest.mark.parametrize(
    ("declaration", "expected_error"),
    [
        ("func sum(a, b Meters) Meters { return a + b }", "sum: cell 3 changed it after cell 2"),
        ("sum := func(a, b Meters) Meters { return a + b }", "cell 1: cell 3 changed one of its closures"),
    ],
)
def test_export_refuses_two_translations(notebook, declaration, expected_error):
    notebook.evaluate_cell(f"{METERS}\n{declaration}", plus=True)
    notebook.evaluate_cell("sum(1, 2)")
    notebook.evaluate_cell(ADD, plus=True)
    with pytest.raises(GocellError, match=expected_error):
        export_notebook(notebook.workspace)
