"""Rendering of diagnostics for a notebook: the message, the source line and a caret."""

import unicodedata
from collections.abc import Iterable

from .diagnostics import Diagnostic
from .files import SourceFile

_INDENT = "    "
_CONTEXT_WIDTH = 100  # characters kept on each side of the caret in a very long line


def render_diagnostics(diagnostics: Iterable[Diagnostic]) -> str:
    return "\n".join(map(render_diagnostic, diagnostics))


def render_diagnostic(diagnostic: Diagnostic) -> str:
    if not diagnostic.file.text or diagnostic.pos < 0:
        return str(diagnostic)
    return f"{diagnostic}\n{render_excerpt(diagnostic.file, diagnostic.pos)}"


def render_excerpt(file: SourceFile, pos: int) -> str:
    """Return the line of `file` that contains `pos`, followed by a line with a caret under `pos`."""
    line = file.get_line_number(pos)
    text = file.get_line_text(line)
    offset = pos - file.line_starts[line - 1]
    before, after = _replace_unprintable(text[:offset].lstrip(" \t")), _replace_unprintable(text[offset:])
    if len(before) > _CONTEXT_WIDTH:
        before = "..." + before[-_CONTEXT_WIDTH:]
    if len(after) > _CONTEXT_WIDTH:
        after = after[:_CONTEXT_WIDTH] + "..."
    return f"{_INDENT}{before}{after}\n{_INDENT}{' ' * sum(map(_get_display_width, before))}^"


def _replace_unprintable(text: str) -> str:
    """Replace each white space character of `text` with a space, and each unprintable one with U+FFFD."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def _get_display_width(char: str) -> int:
    """Return the number of terminal columns that `char` occupies."""
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1
