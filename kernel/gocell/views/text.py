"""Escapes, measures and truncates plain text for display."""

import unicodedata


def escape_unprintable(text: str) -> str:
    """Return `text` with backslash escapes for characters that HTML, SVG or a terminal cannot display."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape_character(char) for char in text)


def _escape_character(char: str) -> str:
    is_raw_byte = "\udc80" <= char <= "\udcff"
    return f"\\x{ord(char) & 0xFF:02x}" if is_raw_byte else char.encode("unicode_escape").decode()


def count_columns(text: str) -> int:
    """Return the width of `text` in a monospace font, where East Asian characters take two columns."""
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text))


def truncate_text(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
