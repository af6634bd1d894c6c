"""The views `remarks` and `escape`: the passes' optimization remarks, below their source lines."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.passes.context import Remark
from gocell_compiler.source.files import NO_POS

from .annotations import Note, render_annotated_source
from .listing import Span, Style, get_line_range, make_line
from .machine import collect_vectorizer_remarks
from .selection import get_outermost_position, select_functions, select_source_ranges
from .view import View, ViewOptions, render_listing

_GENERIC_REMARK = "loop not vectorized"
_MISSED_OPTIMIZATION_PHRASES = (
    "escapes",
    "in the heap",
    "too large",
    "kept a",
)


def render_remarks(artifacts: Artifacts, options: ViewOptions) -> View:
    notes = [*_build_notes(artifacts, options, artifacts.remarks), *_collect_vectorizer_notes(artifacts)]
    return render_annotated_source(select_source_ranges(artifacts, options), notes)


def render_escape(artifacts: Artifacts, options: ViewOptions) -> View:
    select_functions(artifacts, options)
    if not any(step.after == "escape" for steps in artifacts.history.values() for step in steps):
        return render_listing(
            [make_line("The escape pass did not run, so whatever has its address taken is on the heap.")]
        )
    remarks = (each for each in artifacts.remarks if each.pass_name == "escape")
    return render_annotated_source(
        select_source_ranges(artifacts, options), _build_notes(artifacts, options, remarks)
    )


def _collect_vectorizer_notes(artifacts: Artifacts) -> Iterator[Note]:
    sources = {source.traceback_name: source for source in artifacts.sources}
    remarks = list(collect_vectorizer_remarks(artifacts))
    explained = {(file, number) for file, number, message in remarks if message != _GENERIC_REMARK}
    for file, number, message in remarks:
        if file in sources and number and (message != _GENERIC_REMARK or (file, number) not in explained):
            source, start, end, _ = get_line_range(sources[file], number)
            style: Style = "good" if message.startswith(("vectorized", "interleaved")) else "bad"
            pos = end - len(source.text[start:end].lstrip())
            yield Note(source.name, pos, [Span(message, style), Span("  [LLVM]", "faint")])


def _build_notes(artifacts: Artifacts, options: ViewOptions, remarks: Iterable[Remark]) -> list[Note]:
    """Return a note for each distinct remark in the user's files, with its repeat count."""
    select_functions(artifacts, options)  # raises if nothing is selected
    counts = Counter[tuple[str, int, str, str]]()
    own_files = {source.name for source in artifacts.sources}
    for remark in remarks:
        inner = remark.origin.file
        if remark.pass_name != "escape" and not (inner and inner.name in own_files):
            continue  # inlined library code, of which only allocations are reported
        origin, pos = get_outermost_position(remark.origin, remark.pos)
        pos = origin.pos if pos == NO_POS else pos
        inlined = f" (in the inlined {remark.origin.name})" if remark.origin.caller else ""
        if origin.file and pos != NO_POS and not origin.is_wrapper:
            counts[origin.file.name, pos, remark.pass_name, remark.message + inlined] += 1
    notes = []
    for (file, pos, pass_name, message), count in counts.items():
        style: Style = "bad" if any(words in message for words in _MISSED_OPTIMIZATION_PHRASES) else "good"
        tag = Span(f"  [{pass_name}, {count} times]" if count > 1 else f"  [{pass_name}]", "faint")
        notes.append(Note(file, pos, [Span(message, style), tag]))
    return notes
