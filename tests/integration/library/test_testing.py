"""`gocell test` prints what `go test` prints, and `%go test` runs a notebook's own tests."""

import re

import pytest

from gocell_compiler.load.registrations import get_test_kind, parse_expected_output
from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.tools.notebook_tests import run_notebook_tests
from gocell_compiler.workspace.workspace import Workspace

TESTS = """
func TestDouble(t *testing.T) {
	t.Run("small", func(t *testing.T) { t.Log(Double(1)) })
}
func TestLong(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	t.Errorf("got %d", Double(2))
}
func Testing(int) {}
func BenchmarkDouble(b *testing.B) {
	for b.Loop() {
		Double(3)
	}
}
"""
FILES = {
    "go.mod": "module example.com/m\ngo 1.26\n",
    "twice/twice.go": "package twice\nfunc Double(n int) int { return 2 * n }",
    "twice/inner_test.go": 'package twice\nimport "testing"\n' + TESTS,
    "twice/testdata/word": "data",
    "twice/outer_test.go": """package twice_test
import ("example.com/m/twice"; "fmt"; "os"; "testing")
var early = testing.Testing()
func TestMain(m *testing.M) { fmt.Println("main", early); m.Run() }
func FuzzDouble(f *testing.F) { f.Add(4); f.Fuzz(func(t *testing.T, n int) { t.Log(twice.Double(n)) }) }
func ExampleDouble() {
	word, _ := os.ReadFile("testdata/word")
	fmt.Printf("%s\\n%d\\n", word, twice.Double(4))
	// Unordered output:
	// 8
	// data
}
func Example_notRun() { panic("no output is stated") }
""",
    "untested/main.go": "package main\nfunc main() {}",
}


def mask_durations(text):
    return re.sub(r"\d+\.\d+s|[\d.]+ ns/op", "TIME", text).replace(" ", "")


@pytest.mark.parametrize(
    ("directory", "arguments"),
    [
        ("twice", ""),
        ("twice", "-v -short"),
        (".", "./... -short"),
        (".", "example.com/m/twice"),
        (".", "./twice -run=Nothing"),
        (".", "./twice -run ^$ -bench Double -benchtime 5x"),
    ],
)
def test_output_matches_go_test(directory, arguments, gocell, go, go_file, tmp_path):
    for name, text in FILES.items():
        go_file(text, name)
    actual = gocell("test", *arguments.split(), cwd=tmp_path / directory)
    expected = go("test", "-count=1", "-vet=off", *arguments.split(), cwd=tmp_path / directory)
    assert (mask_durations(actual.stdout), actual.returncode) == (
        mask_durations(expected.stdout),
        expected.returncode,
    ), actual.stderr


def test_wrong_signature_fails_the_build(gocell, go_file, tmp_path):
    go_file("package p\nfunc TestX(n int) {}", "p_test.go")
    actual = gocell("test", cwd=tmp_path)
    assert "p_test.go:2:1: wrong signature for TestX, must be: func TestX(t *testing.T)" in actual.stderr
    assert (actual.stdout, actual.returncode) == ("FAIL\tcommand-line-arguments [build failed]\n", 1)


def test_function_kinds_and_output_comments():
    assert [get_test_kind(name) for name in ("Test", "Test_x", "Testing", "TestMain")] == [
        "Test",
        "Test",
        None,
        "TestMain",
    ]
    assert parse_expected_output('{ f("// Output: no") }') is None
    assert parse_expected_output("{\n// Output: early\n\n// a later comment\n}") is None
    assert parse_expected_output("{\n\tf() // aside\n\t// Output: x\n}") == ("x", False)
    assert parse_expected_output("{\n\t// output:\n\t// a \n\t//\n\t//  b\n}") == ("a\n\n b", False)


def test_tests_declared_in_a_notebook(goroot):
    def run_tests(*flags):
        printed = []
        error = run_notebook_tests(workspace, flags, Streams(printed.append, printed.append))
        return re.findall(r"--- (\w+: [\w/]+)", "".join(printed)), error and error.message

    with Workspace() as workspace:
        example = "func ExampleDouble() {\nfmt.Println(Double(4))\n// Output: 8\n}"
        assert not workspace.run_cell("func Double(n int) int { return 2 * n }" + TESTS + example).error
        names = workspace.list_names()
        passes = ["PASS: TestDouble", "PASS: TestDouble/small", "SKIP: TestLong", "PASS: ExampleDouble"]
        assert run_tests("-test.v", "-test.short") == (passes, None)
        assert run_tests() == (["FAIL: TestLong"], "exit status 1")
        assert workspace.list_names() == names
        workspace.run_cell("func Double(n int) int { return 3 * n }")
        assert run_tests("-test.short") == (["FAIL: ExampleDouble"], "exit status 1")
        workspace.run_cell('func Double(n int) int { panic("odd") }')
        assert re.findall(r"panic: \w+", run_tests()[1]) == ["panic: odd"]
