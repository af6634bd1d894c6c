"""An error in plain Go suggests --plus if the source is Go+, and otherwise does not import the dialect."""

import subprocess
import sys

import pytest

from gocell_compiler.load.plus_hint import suggest_plus
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.parser import parse_cell

PRINT_PLUS_MODULES = "print([name for name in sys.modules if name.startswith('gocell_compiler.plus')])"


def get_first_message(text):
    source = SourceFile("cell 1", text)
    return suggest_plus(source, parse_cell(source)[1], is_cell=True)[0].message


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "text",
    [
        'println "hi"',
        "println -x, y\nf()",
        "x := c ? 1 : 2",
        "for v <- xs {}",
        "for v in xs {}",
        "for i := range 1:3 {}",
        "f(n => n)",
        "f((a,\nb) => a)",
        "xs := [1, 2]",
        "xs := [\n1\n]",
        'm := {"a": 1}',
        "n := f()!",
        "n := 1r",
        "s := strings.map(f, s)",
        's := "${f("a")}"',
        "func (a V) + (b V) V { return a }",
    ],
)
def test_go_plus_syntax_suggests_the_option(text):
    assert "--plus" in get_first_message(text)


@pytest.mark.parametrize("text", ["x := (1", "x := 1 2", "println 1 2"])
def test_text_that_is_invalid_in_both_dialects_gets_no_suggestion(text):
    assert "--plus" not in get_first_message(text)


def test_plain_cells_do_not_import_go_plus(goroot):
    program = f"""
import sys
from gocell_compiler.workspace.workspace import Workspace
with Workspace() as workspace:
    for code in ("const k = 1\\nfunc f() int {{ return k }}", "const k = 2"):
        assert not workspace.run_cell(code).error
    for code in ("missing()", "x := (1", 'x := "why?" 2', "if x := 1 {{}}", 'printf("hi")'):
        assert workspace.run_cell(code).error
{PRINT_PLUS_MODULES}
"""
    assert run_python(program) == "[]\n"


@pytest.mark.parametrize("body", ["missing()", "x := (1"])
def test_an_error_in_a_plain_file_does_not_import_go_plus(body, goroot, go_file):
    program = f"""
import sys
from gocell.commands.terminal import run_command
assert run_command(["check", sys.argv[1]]) == 1
{PRINT_PLUS_MODULES}
"""
    assert run_python(program, go_file(f"package main\nfunc main() {{ {body} }}\n")) == "[]\n"
