"""After a syntax error, the parser reports each further error once, and nothing on a valid line."""

import random

import pytest

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.parser import parse_cell, parse_file

# A line that must have an error ends in "// error".
PROGRAMS = {
    "statements": """
func f() {
    a := 1 2 // error
    b := 3
    c := ) // error
}""",
    "the_body_of_an_invalid_header_is_skipped": """
func f() {
    for i := 0 1; i < 3; i++ { // error
        g(i)
    }
    a b // error
}""",
    "a_multiline_argument_list_is_skipped": """
func f() {
    g(1 2, // error
        func() {
            h()
        },
    )
    a b // error
}""",
    "an_unclosed_parenthesis_ends_with_its_line": """
func f() {
    g(h() // error
    a b // error
}
var x int""",
    "an_enclosing_brace_ends_an_unclosed_group": """
func f() {
    var (
        a = 1
} // error
var b // error""",
    "nothing_is_reported_after_an_error_in_an_unclosed_brace": """
func f() {
    x := []int{1, 2 // error
}
func g() {}""",
    "clauses": """
func f() {
    switch {
    case 1; // error
        g()
    case 2:
        a b // error
    default: 1: // error
    }
}""",
    "fields_and_specs": """
type T struct {
    a int b // error
    c int
    d [3] // error
}
const (
    e = 1 2 // error
    f = 3 4 // error
)""",
    "a_run_of_statements_outside_a_function_is_one_error": """
x := 1 // error
y := 2
g(x, y)
func f() {}
z++ // error""",
    "a_run_of_late_imports_is_one_error": """
var x int
import "a" // error
import "b"
var y int
import "c" // error""",
    "a_dropped_statement_causes_no_label_error": """
func f() {
    L: for { a b } // error
    goto M
    M: a b // error
}
func g() { N: } // error""",
    "an_unterminated_string_causes_no_error_at_eof": """
func f() {
    s := `text // error
}""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_errors_are_on_exactly_the_marked_lines(name):
    source = SourceFile("x.go", f"package p{PROGRAMS[name]}\n")
    expected = [number for number, line in enumerate(source.text.split("\n"), 1) if line.endswith("// error")]
    assert [source.get_line_number(error.pos) for error in parse_file(source)[1]] == expected


def test_an_invalid_loop_condition_is_reported_before_an_error_on_a_later_line():
    _, errors = parse_cell(SourceFile("cell", "for\na := 1\nb = 2\nreturn"))
    assert str(errors[0]) == "cell:3:3: syntax error: cannot use assignment b = 2 as value"


def test_recovery_restores_the_nesting_depth_and_the_header_flag():
    _, errors = parse_cell(SourceFile("cell", "if x == (((1 2))) {}\n_ = T{}\n" * 500))
    assert [error.file.get_line_number(error.pos) for error in errors] == list(range(1, 1000, 2))


def test_recovery_terminates_on_random_tokens():
    rng = random.Random(1)
    tokens = [*"()[]{}{},;:=\n\nxx1", "<-", "case", "chan", "func", "if", "import", "struct", "switch", "var"]
    for _ in range(2000):
        source = SourceFile("x.go", "package p\n) " + " ".join(rng.choices(tokens, k=rng.randrange(30))))
        assert parse_file(source)[1]
        assert parse_cell(source)[1]
