import re
import subprocess
from pathlib import Path

import pytest

from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.formatter import format_source


def format_text(text):
    return format_source(SourceFile("x.go", text))


def test_output_matches_gofmt(goroot):
    text = Path(__file__).with_name("unformatted.go.txt").read_text()
    if not (gofmt := goroot / "bin" / "gofmt").exists():
        pytest.skip("this GOCELL_GOROOT has no gofmt")
    assert format_text(text) == subprocess.run([gofmt], input=text, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "name", ["fmt/print.go", "slices/slices.go", "context/context.go", "image/png/reader.go"]
)
def test_library_code_is_a_fixed_point_and_is_realigned(goroot, name):
    text = (goroot / "src" / name).read_text()
    assert format_text(text) == text
    assert format_text(re.sub(r"(?<=\w) +(?= // )|(?<=\w)  +(?=\w+\n\t\w+ )", " ", text)) == text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("", ""),
        ("// alone", "// alone\n"),
        ("x:=1;y:=x+2*x // why\n\n\n\ny", "x := 1\ny := x + 2*x // why\n\ny\n"),
        (
            "s:=`a\n  b`;println(s/ *p,a- -b,c&^d,e& ^f)",
            "s := `a\n  b`\nprintln(s / *p, a - -b, c&^d, e & ^f)\n",
        ),
        ("f(a+b,(c+d)*(e-g),s[i+1:j])", "f(a+b, (c+d)*(e-g), s[i+1:j])\n"),
        ("_=s[i+1:j][a*(b+c)]==-(x+y*z)", "_ = s[i+1 : j][a*(b+c)] == -(x + y*z)\n"),
        ("func f(){}\nf( /* none */ )", "func f() {}\nf(/* none */)\n"),
    ],
)
def test_cells_are_formatted(cell, expected):
    assert format_text(cell) == expected


def test_a_syntax_error_is_reported():
    with pytest.raises(CompileError, match=r"x\.go:1"):
        format_text("func f( {")
