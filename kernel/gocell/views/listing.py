"""Styled lines, and their rendering as plain text and as HTML.

Text colours are mid tones and backgrounds are translucent, so they suit both light and dark themes.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from gocell_compiler.source.files import SourceFile

from .markup import Fragment, Markup, join_markup, render_markup
from .text import escape_unprintable

type Style = Literal["plain", "heading", "faint", "keyword", "literal", "type", "good", "bad"]

MAX_HTML_LINES = 3000
NARROWING_HINT = "narrow the view with --func NAME"

CSS: dict[Style, str] = {
    "heading": "font-weight:bold",
    "faint": "color:#858585",
    "keyword": "color:#a356d6;font-weight:bold",
    "literal": "color:#c2690a",
    "type": "color:#2583d1",
    "good": "color:#229a48",
    "bad": "color:#e0454d",
}
_BAND_COLOURS = ("66,133,244", "251,188,5", "52,168,83", "234,67,53", "171,71,188", "0,172,193", "255,112,20")
PRE_STYLE = (
    "margin:0;padding:0;line-height:1.4;white-space:pre;overflow-x:auto;background:none;"
    "font-family:var(--jp-code-font-family,monospace)"  # in nbconvert's HTML, a `pre` inherits its font
)


class Span(NamedTuple):
    text: str
    style: Style = "plain"


class SourceRange(NamedTuple):
    """The source text from which a line of a view was compiled."""

    source: SourceFile
    start: int
    end: int
    is_whole_line: bool = False  # only the source line is known


class Line(NamedTuple):
    spans: Sequence[Span]
    band: int | None = None  # selects the background colour. For code, it is the source line number
    source_range: SourceRange | None = None


def make_line(text: str = "", style: Style = "plain", band: int | None = None) -> Line:
    """Return a line that consists of one span."""
    return Line([Span(text, style)], band)


def format_table(header: Sequence[str], rows: Iterable[Sequence[Span]]) -> list[Line]:
    """Return `header` and `rows` as lines, with each column but the last padded to its widest cell."""
    cells = [[Span(name, "heading") for name in header]]
    cells += [[Span(escape_unprintable(text), style) for text, style in row] for row in rows]
    widths = [max(len(row[column].text) for row in cells) + 2 for column in range(len(header) - 1)] + [0]
    return [
        Line([Span(text.ljust(width), style) for (text, style), width in zip(row, widths, strict=True)])
        for row in cells
    ]


def get_source_line_text(source: SourceFile, number: int) -> str:
    start = source.line_starts[number - 1]
    end = source.text.find("\n", start)
    return source.text[start : end if end >= 0 else None].rstrip().expandtabs(4)


def format_source_line(source: SourceFile, number: int, is_coloured: bool = False) -> Line:
    """Return line `number` of `source`, prefixed with its number."""
    spans = [Span(f"{number:>4}  ", "faint"), Span(get_source_line_text(source, number))]
    return Line(spans, number if is_coloured else None, get_line_range(source, number))


def get_line_range(source: SourceFile, number: int) -> SourceRange:
    starts = source.line_starts
    return SourceRange(
        source, starts[number - 1], starts[number] if number < len(starts) else len(source.text), True
    )


def render_text(lines: Iterable[Line]) -> str:
    return "\n".join(escape_unprintable("".join(span.text for span in each.spans)).rstrip() for each in lines)


def render_html(lines: Sequence[Line]) -> Markup:
    """Return a `pre` element with the first MAX_HTML_LINES of `lines`."""
    shown = list(lines[:MAX_HTML_LINES])
    if len(lines) > len(shown):
        shown.append(make_line(f"… {len(lines) - len(shown)} more lines: {NARROWING_HINT}", "faint"))
    content = join_markup([_render_line(line) for line in shown], "\n")
    return render_markup(t'<pre style="{PRE_STYLE}">{content}</pre>')


def render_panes(panes: Mapping[str, Markup]) -> Markup:
    """Lay out `panes`, which maps titles to HTML, in two columns of scrollable boxes."""
    boxes = [
        t'<div style="flex-basis:40%;flex-grow:1;min-width:0">{render_html([make_line(title, "heading")])}'
        t'<div style="max-height:26em;overflow:auto;padding:4px;border:1px solid #999">{html}</div></div>'
        for title, html in panes.items()
    ]
    return render_markup(t'<div style="display:flex;flex-wrap:wrap;gap:1em;margin-bottom:1em">{boxes}</div>')


def render_side_by_side(left: Sequence[Line], right: Sequence[Line]) -> Markup:
    columns = [t'<div style="min-width:0">{render_html(lines)}</div>' for lines in (left, right)]
    return render_markup(
        t'<div style="display:flex;flex-wrap:wrap;gap:0.5em 2em;margin-bottom:1em">{columns}</div>'
    )


def _render_line(line: Line) -> Fragment:
    spans = [_apply_style(escape_unprintable(text), CSS.get(style)) for text, style in line.spans]
    if line.band is None:
        return t"{spans}"
    colour = _BAND_COLOURS[line.band % len(_BAND_COLOURS)]
    css = f"display:inline-block;min-width:100%;background-color:rgba({colour},0.16)"
    return t'<span style="{css}">{spans}</span>'


def _apply_style(text: str, css: str | None) -> Fragment | str:
    return t'<span style="{css}">{text}</span>' if css else text
