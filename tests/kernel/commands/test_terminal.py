"""The `gocell` shell command."""

import os

import pytest

from gocell.commands.terminal import run_command
from gocell_compiler.cache import Store

ECHO = """package main

import (
	"fmt"
	"io"
	"os"
)

func main() {
	input, _ := io.ReadAll(os.Stdin)
	fmt.Printf("%q %s", os.Args[1:], input)
	os.Exit(7)
}
"""
HALF = "package main\n\nfunc half(n int) int { return n / 2 }\n\nfunc main() { println(half(8)) }\n"


def test_run_passes_arguments_input_and_status(gocell, go_file):
    process = gocell("run", go_file(ECHO), "-O1", "a", "--", "-b", "--", input="typed")
    assert (process.stdout, process.stderr, process.returncode) == ('["a" "-b" "--"] typed', "", 7)


def test_run_a_directory_of_a_module(gocell, go_file, tmp_path):
    go_file("module example.com/m\n", "go.mod")
    go_file("package answer\n\nconst Value = 42\n", "answer/answer.go")
    go_file('package main\n\nimport "example.com/m/answer"\n\nfunc main() { println(answer.Value) }\n')
    assert gocell("run", ".", cwd=tmp_path).stderr == "42\n"


def test_run_with_views_and_times(run_go):
    process = run_go(HALF, "--show", "llvm", "--func", "half", "--time", "--no-run")
    assert "define" in process.stdout
    assert "check" in process.stderr
    assert "4" not in process.stderr.splitlines()


def test_check_prints_every_error(gocell, go_file, tmp_path):
    go_file("package p\n\nvar a int = b\n\nfunc f() { c() }\n")
    process = gocell("check", "main.go", cwd=tmp_path)
    assert (process.stdout, process.returncode) == ("", 1)
    assert process.stderr == "main.go:3:13: undefined: b\nmain.go:5:12: undefined: c\n"


def test_check_is_silent_on_a_good_package(gocell, go_file):
    process = gocell("check", go_file(ECHO))
    assert (process.stdout, process.stderr, process.returncode) == ("", "", 0)


def test_show_prints_or_saves(gocell, go_file, tmp_path):
    assert "half" in gocell("show", "ssa", go_file(HALF), "--func", "half").stdout
    gocell("show", "ast", go_file(HALF), "-o", tmp_path / "tree.svg")
    assert "<svg" in (tmp_path / "tree.svg").read_text()


def test_show_a_library_function(gocell):
    assert "RuneLen" in gocell("show", "ssa", "unicode/utf8", "--func", "RuneLen").stdout


def test_show_the_stages_before_an_error(gocell, go_file):
    process = gocell("show", "tokens,ssa", go_file("package p\n\nvar lonely = missing\n"))
    assert ("lonely" in process.stdout, "undefined: missing" in process.stderr, process.returncode) == (
        True,
        True,
        1,
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("bogus", 2, "unknown command bogus"),
        ("ls", 2, "works in a notebook"),
        ("run", 2, "missing FILE"),
        ("run -O9 x.go", 2, "invalid choice"),
        ("show bogus x.go", 2, "unknown view bogus"),
        ("show ssa", 2, "missing FILE"),
        ("env a b", 2, "unexpected argument b"),
        ("run missing.go", 1, "missing.go: No such file or directory"),
        ("check .", 1, "no Go files"),
    ],
)
def test_usage_errors_set_the_exit_status(gocell, tmp_path, words, status, message):
    process = gocell(*words.split(), cwd=tmp_path)
    assert (process.returncode, process.stdout) == (status, "")
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_a_command_on_an_unsupported_system_reports_the_reason(monkeypatch, capsys):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert run_command(["run", "main.go"]) == 1
    assert (
        capsys.readouterr().err
        == "gocell runs only on 64-bit Linux on x86-64, and this is Darwin on arm64.\n"
    )


def test_help(gocell):
    assert "setup" in gocell().stdout
    assert "--passes" in gocell("run", "-h").stdout
    assert "--engine" in gocell("bench", "main.go", "f()", "--vs", "-h").stdout


def test_setup_compiles_what_is_named(gocell):
    assert "packages are ready" in gocell("setup", "unicode/utf8").stdout


def test_env_and_clean(gocell, tmp_path):
    env = {**os.environ, "GOCELL_CACHE": str(tmp_path)}
    assert f"GOCELL_CACHE={tmp_path}\n" in gocell("env", env=env).stdout
    assert gocell("env", "GOCELL_CACHE", env=env).stdout == f"{tmp_path}\n"
    entry = Store(tmp_path).write_entry("kind", "key", b"data")
    assert gocell("clean", env=env).returncode == 0
    assert not entry.exists()
