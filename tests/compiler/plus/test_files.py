"""The commands load Go+ files by either suffix."""

import pytest

TESTS = """import "testing"

func TestDouble(t *testing.T) {
	t.log [double(n) for n <- :3]
	t.fail
}

func Example() {
	println double(4)
	// Output: 8
}
"""


@pytest.mark.parametrize("suffix", ["gop", "xgo"])
def test_test_files_run_and_are_excluded_from_the_program(suffix, gocell, go_file, tmp_path):
    go_file("func double(n int) int { return 2 * n }\nprintln double(1)\n", f"main.{suffix}")
    go_file(TESTS + 'func init() { println "test file" }\n', f"main_test.{suffix}")
    result = gocell("test", "-v", tmp_path)
    assert result.returncode == 1
    assert f"main_test.{suffix}:4: [0 2 4]\n--- FAIL: TestDouble" in result.stdout
    assert "--- PASS: Example" in result.stdout
    assert gocell("run", tmp_path).stdout == "2\n"


def test_xgo_generated_translation_is_ignored(gocell, go_file, tmp_path):
    main = go_file('println "source"\n', "main.xgo")
    go_file('package main\n\nfunc main() { println("stale") }\n', "xgo_autogen.go")
    assert gocell("run", tmp_path).stdout == gocell("run", main).stdout == "source\n"


def test_the_option_is_refused_for_a_directory(gocell, go_file, tmp_path):
    go_file("package main\n\nfunc main() {}\n")
    assert "--plus applies to named files" in gocell("check", "--plus", tmp_path).stderr


def test_class_file_tests_are_refused(gocell, go_file, tmp_path):
    go_file("println 1\n", "main.xgo")
    go_file('t.fatal "fails"\n', "main_test.gox")
    result = gocell("test", tmp_path)
    assert result.returncode == 1
    assert "main_test.gox is an XGo class file" in result.stderr


def test_bench_loads_a_script_without_running_it(gocell, go_file):
    script = go_file('panic "ran"\nfunc squares() []int { return [n * n for n <- :4] }\n', "main.xgo")
    result = gocell("bench", script, "squares()", "--seconds", "0.05")
    assert result.returncode == 0, result.stderr
    assert "squares()" in result.stdout
