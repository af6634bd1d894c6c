"""Each program in programs/ prints the contents of its .out file, which is its output under Go."""

import subprocess
from pathlib import Path

import pytest

from gocell_compiler.driver.session import Session
from tests.conformance.programs import run_program
from tests.conftest import run_command

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.go"))
for_each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def session(goroot):
    with Session() as session:
        yield session


@for_each_program
@pytest.mark.parametrize("level", [0, 3])
def test_output_matches_expected(program, level, session):
    assert run_program(session, [program], level).decode() == program.with_suffix(".out").read_text()


@for_each_program
def test_go_prints_the_expected_output(program, go, tmp_path):
    assert go("build", "-o", tmp_path / "oracle", program).returncode == 0
    streams = {"capture_output": False, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    assert run_command([tmp_path / "oracle"], **streams).stdout == program.with_suffix(".out").read_text()


SETTINGS = """package main
import ("example.com/dep"; "fmt"; "runtime/debug"; "time")
func main() {
	info, _ := debug.ReadBuildInfo()
	fmt.Println(info.Path, info.Main.Path, info.Main.Version, len(info.Deps), dep.N)
	fmt.Println(info.Deps[0].Path, info.Deps[0].Version, *info.Deps[0].Replace)
	defer func() { fmt.Println(cap(time.After(0)), recover()) }()
	panic(nil)
}"""


@pytest.mark.parametrize("go_mod_lines", ["go 1.19", "go 1.22\ngodebug panicnil=1", "go 1.26"])
def test_build_info_and_godebug_follow_go_mod(go_mod_lines, gocell, go, go_file, tmp_path):
    go_file(
        f"module m\n{go_mod_lines}\nrequire example.com/dep v1.2.3\nreplace example.com/dep => ./dep",
        "go.mod",
    )
    go_file("module example.com/dep", "dep/go.mod")
    go_file("package dep\nvar N = 1", "dep/dep.go")
    go_file(SETTINGS, "tool/main.go")
    actual, expected = gocell("run", "./tool", cwd=tmp_path), go("run", "./tool", cwd=tmp_path)
    assert (actual.stdout, actual.stderr) == (expected.stdout, expected.stderr)
