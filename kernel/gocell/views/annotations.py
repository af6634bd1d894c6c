"""Source listings with notes below the lines, each with a caret at its column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gocell_compiler.source.files import SourceFile

from .listing import Line, SourceRange, Span, format_source_line, make_line
from .view import View, render_listing

_LINE_NUMBER_WIDTH = 6  # in columns


class Note(NamedTuple):
    file: str
    pos: int
    text: Sequence[Span]
    details: Sequence[Line] = ()


def render_annotated_source(excerpts: Iterable[SourceRange], notes: Sequence[Note]) -> View:
    """Return a listing of `excerpts`, with each of `notes` below its source line."""
    lines = []
    for source, start, end, _ in excerpts:
        by_line: dict[int, list[Note]] = defaultdict(list)
        for note in sorted((note for note in notes if note.file == source.name), key=lambda note: note.pos):
            by_line[source.get_line_number(note.pos)].append(note)
        lines.append(make_line(source.name, "faint"))
        for number in range(
            source.get_line_number(start), source.get_line_number(len(source.text[:end].rstrip())) + 1
        ):
            lines.append(format_source_line(source, number, number in by_line))
            lines += [each for note in by_line.get(number, ()) for each in _format_note(source, note)]
    return render_listing(lines)


def _format_note(source: SourceFile, note: Note) -> Iterator[Line]:
    before = source.text[source.line_starts[source.get_line_number(note.pos) - 1] : note.pos]
    indent = " " * (_LINE_NUMBER_WIDTH + len(before.expandtabs(4)))
    yield Line(
        [Span(indent + "^ ", "faint"), *note.text], source_range=SourceRange(source, note.pos, note.pos + 1)
    )
    yield from (each._replace(spans=[Span(indent + "    "), *each.spans]) for each in note.details)
