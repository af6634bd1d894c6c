"""Programs with each expected error annotated on its line, in the format of Go's tests."""

from pathlib import Path

import pytest

from gocell_compiler.source.files import SourceFile
from tests.conformance import errors

FILES = sorted((Path(__file__).parent / "errors").glob("*.go"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_errors_match_the_annotations(path):
    assert errors.find_mismatches(path, errors.LibraryImporter(None)) == []


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_go_reports_errors_on_the_annotated_lines(path, go, tmp_path):
    output = go("tool", "compile", "-p", "p", "-e", "-o", tmp_path / "p.o", path).stdout
    reported_lines = {int(line.split(":")[1]) for line in output.splitlines() if not line.startswith("\t")}
    assert reported_lines == {
        number for number, line in enumerate(path.read_text().splitlines(), 1) if "ERROR" in line
    }


@pytest.mark.parametrize(
    ("extra_source", "message"), [("", "missing function body"), ("var _ = x", "undefined: x")]
)
def test_a_missing_body_is_reported_last(extra_source, message):
    found = errors.collect_diagnostics(
        [SourceFile("p.go", f"package p\nfunc f()\n{extra_source}")], errors.LibraryImporter(None)
    )
    assert [error.message for error in found] == [message]


def test_a_linkname_may_supply_a_body():
    source = SourceFile("p.go", 'package p\nimport _ "unsafe"\n//go:linkname f\nfunc f()\n')
    assert errors.collect_diagnostics([source], errors.LibraryImporter(None)) == []


def test_exponential_instantiation_is_rejected(run_go):
    steps = "".join(f"func f{i}[T any]() {{ f{i + 1}[*T](); f{i + 1}[[]T]() }}\n" for i in range(40))
    result = run_go(f"package main\n{steps}func f40[T any]() {{}}\nfunc main() {{ f0[int]() }}\n")
    assert "has more than 5,000 instances" in result.stderr


def collect_messages(text):
    source = SourceFile("p.go", f"package p\n{text}")
    return [error.message for error in errors.collect_diagnostics([source], errors.LibraryImporter(None))]


@pytest.mark.parametrize(
    "use",
    [
        "var _ int = bad",
        "var _ = []Bad{} + 1",
        "var _ Bad = 1 + 2; var _ func(Bad) = 1",
        "type G[T Bad] int; var _ G",
    ],
)
def test_errors_about_an_invalid_type_are_suppressed(use):
    assert collect_messages(f"type Bad = missing\nvar bad map[int]Bad\n{use}") == ["undefined: missing"]


def test_an_error_that_quotes_the_words_invalid_type_is_reported():
    assert len(collect_messages('var _ = missing\nvar _ int = "an invalid type"')) == 2
