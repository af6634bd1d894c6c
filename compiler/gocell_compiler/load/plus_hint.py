"""The hint that an invalid Go source may be Go+.

Importing `plus` is slow, and most errors have nothing to do with it. So this module imports it only to
confirm a syntax error that looks like a Go+ construct.
"""

import re
from dataclasses import replace

from ..source.diagnostics import Diagnostic
from ..source.files import SourceFile
from ..syntax.scanner import scan_tokens
from ..syntax.tokens import KEYWORDS
lazy from ..plus import translation

# The checker's messages for the Go+ forms that are valid Go syntax, such as printf(...) and strings.toUpper.
_CHECKER_MESSAGES = re.compile(
    r"^undefined: (printf|sprintf|errorf|bigint|bigrat)$|^undefined: \w+\.[a-z]\w* \(but have "
    r"|method [a-z]\w*, but does have method [A-Z]|^print(ln)? \(built-in\) must be called"
)
# The parser's messages for a script, and for the Go+ forms that may span lines: [a, b], {k: v} and (a, b).
_PARSER_MESSAGES = re.compile(
    r"package statement must be first|non-declaration statement|imports must appear|missing condition"
    r"|expected (type|\]|:= or = or comma|comma, : or \])$|unexpected (:|comma|keyword for|\{, expected expr)"
)
_KEYWORD = rf"(?:{'|'.join(sorted(KEYWORDS))})\b"
_PLUS_SYNTAX = re.compile(
    rf"""
      \? | => | [\w)]!(?!=) | \b[0-9][\w.+-]*r\b                        # operators, and big numbers
    | \.\s*{_KEYWORD} | \.\.\.\s*$                                      # strings.map, and f xs...
    | (?:^|[{{;:]|\bgo|\bdefer) \s* (?!{_KEYWORD})                      # a command: a name at the start
      \b[\w.]+ \s+ (?:[\w"(\[{{~] | !(?!=) | (?:[-+*&^]|<-)[^\s=])      # of a statement, then an operand
    | \bfor\b .* (?:<- | \bin\b | :(?!=))                               # a for-in loop, or a numeric range
    | \bfunc \s* (?:\(.*\) \s*)? [-+*/%&|^<>=!]+ \s* \(                 # an operator declaration
    """,
    re.VERBOSE,
)
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"))
_LITERAL_OR_COMMENT = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`?|//.*|/\*.*?\*/""")


def suggest_plus(source: SourceFile, errors: list[Diagnostic], is_cell: bool) -> list[Diagnostic]:
    """Return the `errors` of the plain Go `source`, with a hint in the first if Go+ would explain them."""
    first = errors[0]
    if first.file is not source or not source.text.strip():
        return errors
    if "syntax error" in first.message or "invalid character" in first.message:
        is_plus = _resembles_plus(first) and _parses_as_plus(source, is_cell)
    else:
        is_plus = any(_CHECKER_MESSAGES.search(error.message) for error in errors)
    if not is_plus:
        return errors
    remedy = "start the cell with %%go --plus" if is_cell else "name the file *.gop, or give --plus"
    headline, newline, notes = first.message.partition("\n")
    return [replace(first, message=f"{headline} (if this is Go+, {remedy}){newline}{notes}"), *errors[1:]]


def _resembles_plus(error: Diagnostic) -> bool:
    """Return whether the brackets balance, and the message or the line of `error` has a sign of Go+."""
    if "${" in error.file.text:
        return True  # Go's scanner misreads the quotes inside an interpolation
    kinds = scan_tokens(error.file).kinds
    if any(kinds.count(opener) != kinds.count(closer) for opener, closer in _BRACKETS):
        return False
    line = error.file.get_line_text(error.file.get_line_number(error.pos))
    code = _LITERAL_OR_COMMENT.sub(lambda match: " " if match[0][0] == "/" else '""', line)
    return bool(_PARSER_MESSAGES.search(error.message) or _PLUS_SYNTAX.search(code))


def _parses_as_plus(source: SourceFile, is_cell: bool) -> bool:
    _, errors = (translation.parse_cell if is_cell else translation.parse_file)(source)
    return not errors
