"""The names and files that runtime.Caller and runtime.FuncForPC give are Go's."""

from pathlib import Path

MODULE = Path(__file__).with_name("function_names")
TEST_FILE = """package p
import ("os"; "path/filepath"; "runtime"; "testing")
func TestFile(t *testing.T) {
	_, file, _, _ := runtime.Caller(0)
	directory, _ := os.Getwd()
	if expected := filepath.Join(directory, "p_test.go"); file != expected { t.Fatal(file, expected) }
}"""
FILE_PRINTING_PROGRAM = (
    'package main\nimport "runtime"\nfunc main() { _, file, _, _ := runtime.Caller(0); println(file) }'
)


def test_names_and_positions_match_go(gocell, go):
    expected = go("run", "-gcflags=-l", ".", cwd=MODULE)  # Go renames the closures of what it inlines
    assert expected.returncode == 0, expected.stderr
    assert gocell("run", "-O1", ".", cwd=MODULE).stdout.splitlines() == expected.stdout.splitlines()


def test_same_program_in_another_directory_has_its_own_path(gocell, go_file):
    for name in ("first/main.go", "second/main.go"):
        path = go_file(FILE_PRINTING_PROGRAM, name)
        assert gocell("run", "./main.go", cwd=path.parent).stderr == f"{path}\n"


def test_file_of_a_test_is_absolute(gocell, go_file, tmp_path):
    go_file("module example.com/m\ngo 1.26", "go.mod")
    go_file(TEST_FILE, "p/p_test.go")
    result = gocell("test", "./p", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
