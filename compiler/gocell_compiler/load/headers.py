"""Extracts a file's build constraint, package name and imports with regular expressions.

The import graph needs no more, so it is built without the parser. A malformed header yields its valid prefix,
and the parser reports the error later.
"""

import re
from typing import NamedTuple

from ..syntax.build_constraints import find_go_build_lines
from ..syntax.literals import decode_string, find_quoted_literal_error

_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"
_GAP = rf"(?:[\s;\ufeff]++|{_COMMENT})*+"
_SPEC = rf"""{_GAP}(?:\w++|\.)?{_GAP}("(?:[^"\\\n]|\\.)*+"|`[^`]*+`)"""

_PREAMBLE = re.compile(rf"({_GAP})(?:package\b{_GAP}(\w+))?")
_ABOVE_BLANK_LINE = re.compile(r"\ufeff?(?:[ \t]*+(?://.*+)?\r?\n)*[ \t\r]*\n")
_PLUS_BUILD = re.compile(r"^\ufeff?[ \t]*//[ \t]*\+build(?!\S)(.*)", re.MULTILINE)
_IMPORT = re.compile(rf"{_GAP}import\b{_GAP}(\()?")
_IMPORT_SPEC = re.compile(_SPEC)
_GROUP_END = re.compile(rf"{_GAP}\)?")


class Header(NamedTuple):
    """The part of a file that precedes its declarations."""

    constraint: str | None  # the text after //go:build; several such lines are joined by newlines
    package: str | None
    imports: list[str]


def read_header(text: str) -> Header:
    preamble = _PREAMBLE.match(text)
    assert preamble is not None
    comments, package = preamble.groups()
    return Header(_extract_constraint(comments), package, _extract_imports(text, preamble.end()))


def _extract_constraint(comments: str) -> str | None:
    """Return the //go:build expression in `comments`, or else the equivalent of its +build lines."""
    if lines := find_go_build_lines(comments):
        return "\n".join(lines)
    # +build lines count only above a blank line. In them a space means "or", and a comma "and".
    lines = _PLUS_BUILD.findall(above_blank[0]) if (above_blank := _ABOVE_BLANK_LINE.match(comments)) else []
    return " && ".join(f"({_convert_plus_build_line(line)})" for line in lines) or None


def _convert_plus_build_line(line: str) -> str:
    alternatives = (" && ".join(map(_convert_plus_build_term, word.split(","))) for word in line.split())
    return " || ".join(alternatives) or "ignore"


def _convert_plus_build_term(term: str) -> str:
    """Convert `term` to //go:build syntax. A malformed tag becomes the tag "ignore"."""
    if re.fullmatch(r"!?[\w.]+", term):
        return term
    return "!ignore" if re.match(r"![^!]", term) else "ignore"


def _extract_imports(text: str, pos: int) -> list[str]:
    """Return the paths in the import declarations that start at offset `pos` of `text`."""
    literals = []
    while declaration := _IMPORT.match(text, pos):
        pos = declaration.end()
        is_group = declaration.group(1)
        while spec := _IMPORT_SPEC.match(text, pos):
            literals.append(spec.group(1))
            pos = spec.end()
            if not is_group:
                break
        if is_group and (end := _GROUP_END.match(text, pos)):
            pos = end.end()
    return [
        decode_string(literal).decode(errors="replace")
        for literal in literals
        if literal[0] == "`" or not find_quoted_literal_error(literal, at_end_of_file=False)
    ]
