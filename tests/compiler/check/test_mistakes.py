"""Common mistakes get exactly the messages and positions that Go's compiler reports."""

from pathlib import Path

from gocell_compiler.source.files import read_source
from tests.conformance import errors

MISTAKES = Path(__file__).with_name("mistakes.txt").read_text().splitlines()
PRELUDE = """package p
type P struct{ X, Y int }
type Shape interface{ Area() int; Move() }
func (p P) Area() int { return 0 }
func (p *P) Move() {}
func add(a, b int) int { return a + b }
func nothing() {}
func Max[T ~int | ~float64 | ~string](a, b T) T { return a }
func show(...any) {}
"""


def test_messages_and_positions_match_go(go, go_file):
    path = go_file(PRELUDE + "".join(f"func _() {{ {mistake} }}\n" for mistake in MISTAKES))
    expected = go("tool", "compile", "-p", "p", "-e", "-o", path.with_suffix(".a"), path).stdout
    found = errors.collect_diagnostics([read_source(path)], errors.LibraryImporter(None))
    assert len({error.file.get_line_number(error.pos) for error in found}) == len(MISTAKES)
    assert "\n".join(map(str, found)).splitlines() == expected.splitlines()
