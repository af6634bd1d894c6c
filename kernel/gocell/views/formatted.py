"""The view `go`: the code as formatted, ordinary Go."""

from collections.abc import Iterator

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.formatter import format_source
from gocell_compiler.syntax.scanner import scan_tokens
from gocell_compiler.syntax.tokens import KEYWORDS, LITERALS

from .listing import Line, Span, Style, render_html
from .selection import select_source_ranges
from .text import escape_unprintable
from .view import View, ViewOptions


def render_go(artifacts: Artifacts, options: ViewOptions) -> View:
    sources = [
        SourceFile(source.name, source.text[_find_keyword_start(source, start) : end])
        for source, start, end, _ in select_source_ranges(artifacts, options)
    ]
    text = "\n".join(map(format_source, sources)).rstrip()
    lines = [Line(spans) for spans in highlight_lines(SourceFile("", text.expandtabs(4)))]
    plain = "\n".join("\t".join(map(escape_unprintable, each.split("\t"))) for each in text.split("\n"))
    return View(plain or "// nothing", render_html(lines), lines=lines)


def _find_keyword_start(source: SourceFile, start: int) -> int:
    """Return the offset of a `const`, `var` or `type` keyword directly before `start`, or else `start`."""
    before = source.text[:start].rstrip()
    keyword = next((word for word in ("const", "var", "type") if before.endswith(word)), None)
    return len(before) - len(keyword) if keyword else start


def highlight_lines(source: SourceFile) -> list[list[Span]]:
    """Return the styled spans of each line of `source`."""
    lines: list[list[Span]] = [[]]
    for _, text, style in highlight_tokens(source):
        first, *rest = text.split("\n")
        lines[-1].append(Span(first, style))
        lines += [[Span(part, style)] for part in rest]
    return lines


def highlight_tokens(source: SourceFile) -> Iterator[tuple[int, str, Style]]:
    """Yield the position, text and style of each token, and of the spaces and comments between tokens."""
    end = 0
    for kind, text, pos in scan_tokens(source):
        if end < pos:
            yield end, source.text[end:pos], "faint"
        if text:
            yield pos, text, "keyword" if kind in KEYWORDS else "literal" if kind in LITERALS else "plain"
        end = pos + len(text)
