"""The benchmark programs, in the shell, the Go kernel and IPython, on a machine with no other compiler."""

import pytest

from tests.benchmarks.programs import PROGRAMS, read_expected_output

for_each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)


@for_each_program
def test_in_the_shell(program, gocell, bare_env):
    process = gocell("run", "-O3", program, env=bare_env)
    assert (process.stdout, process.stderr, process.returncode) == (read_expected_output(program), "", 0)


@for_each_program
def test_in_the_go_kernel(program, kernel):
    assert kernel.run_checked(program.read_text()).stdout == read_expected_output(program)


@for_each_program
def test_in_ipython(program, ipython):
    assert ipython.run_checked(f"%%go -O3\n{program.read_text()}").stdout == read_expected_output(program)


def test_go_itself_is_not_needed(goroot, bare_env, run_go, tmp_path):
    source_only = tmp_path / "go"
    source_only.mkdir()
    for name in ("VERSION", "src"):
        (source_only / name).symlink_to(goroot / name)
    program = 'package main\nimport "unicode/utf8"\nfunc main() { println(utf8.RuneLen(0x4e16)) }'
    process = run_go(program, env={**bare_env, "GOCELL_GOROOT": str(source_only), "GOROOT": ""})
    assert (process.stderr, process.returncode) == ("3\n", 0)
