"""The views `bytes` and `tokens`: the scanner's input and output."""

from collections.abc import Iterator

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.plus.scanner import scan_plus_tokens as scan_plus
from gocell_compiler.plus.translation import PlusFile
from gocell_compiler.syntax.scanner import scan_tokens
from gocell_compiler.syntax.tokens import EOF, KEYWORDS, LITERALS, NAME, Token

from .listing import Line, SourceRange, Span, format_table, make_line
from .selection import select_source_ranges
from .text import escape_unprintable, truncate_text
from .view import View, ViewOptions, render_listing

_BYTES_PER_ROW = 16
_MAX_TOKEN_LENGTH = 60


def render_tokens(artifacts: Artifacts, options: ViewOptions) -> View:
    lines: list[Line] = []
    plus_sources = [file.source for file in artifacts.files if isinstance(file, PlusFile)]
    for source, start, end, _ in select_source_ranges(artifacts, options):
        scanned = scan_plus(source) if source in plus_sources else scan_tokens(source)
        tokens = [token for token in scanned if start <= token.pos <= end]
        rows = [
            [
                Span(f"{source.get_line_number(t.pos)}:{source.get_column(t.pos)}", "faint"),
                *_describe_token(t),
            ]
            for t in tokens
        ]
        header, *body = format_table(("at", "kind", "text"), rows)
        banded = [
            Line(row.spans, source.get_line_number(t.pos), SourceRange(source, t.pos, t.pos + len(t.text)))
            for row, t in zip(body, tokens, strict=True)
        ]
        lines += [make_line(source.name, "faint"), header, *banded]
    return render_listing(lines)


def _describe_token(token: Token) -> tuple[Span, Span]:
    """Return the "kind" and "text" columns of `token`."""
    text = truncate_text(token.text, _MAX_TOKEN_LENGTH)
    if token.kind in KEYWORDS:
        return Span("keyword"), Span(text, "keyword")
    if token.kind in LITERALS:
        return Span(token.kind), Span(text, "literal")
    if token.kind in (NAME, EOF):
        return Span(token.kind), Span(text)
    return Span("operator"), Span(text) if text else Span("; (inserted)", "bad")


def render_bytes(artifacts: Artifacts, options: ViewOptions) -> View:
    lines: list[Line] = []
    for excerpt in select_source_ranges(artifacts, options):
        lines += [make_line(excerpt.source.name, "faint"), *_format_hex_rows(excerpt)]
    return render_listing(lines)


def _format_hex_rows(excerpt: SourceRange) -> Iterator[Line]:
    """Yield a hex dump of `excerpt`. A row ends at a newline, and never splits a UTF-8 sequence."""
    source, start, end, _ = excerpt
    offset = len(_encode_source(source.text[:start]))
    row, size = "", 0
    for char in source.text[start:end]:
        if row.endswith("\n") or size + len(_encode_source(char)) > _BYTES_PER_ROW:
            yield _format_hex_row(offset, row)
            offset, row, size = offset + size, "", 0
        row, size = row + char, size + len(_encode_source(char))
    if row:
        yield _format_hex_row(offset, row)


def _format_hex_row(offset: int, text: str) -> Line:
    digits = [
        Span(_encode_source(char).hex(" ") + " ", "plain" if char.isascii() else "literal") for char in text
    ]
    padding = Span("   " * (_BYTES_PER_ROW - len(_encode_source(text))) + " ")
    return Line([Span(f"{offset:06x}  ", "faint"), *digits, padding, Span(escape_unprintable(text), "type")])


def _encode_source(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
