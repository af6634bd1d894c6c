"""Finds the lines of a Go cell that are not Go: magics and shell commands."""

import re

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.scanner import scan_tokens

COMMAND_LINE = re.compile(r"[ \t]*%%?go\s")

# A line of Go never starts with %. It may start with !, but does not continue as `!echo hi` or `!./run` do.
_ESCAPED_LINE = re.compile(r"""^(?:[ \t]*(?:%|!\*)|!(?:\.?/|[\w-]+ +[\w"'$~])).*""", re.MULTILINE)


def find_escaped_lines(code: str) -> list[re.Match[str]]:
    """Return a match for each line of `code` that is a magic or a shell command."""
    return find_code_matches(_ESCAPED_LINE, code)


def blank_escaped_lines(code: str) -> str:
    """Return `code` with its escaped lines replaced by spaces, so that offsets are preserved."""
    for line in find_escaped_lines(code):
        code = code[: line.start()] + " " * len(line.group()) + code[line.end() :]
    return code


def find_code_matches(pattern: re.Pattern[str], code: str) -> list[re.Match[str]]:
    """Return the matches of `pattern` that start at a token of `code`, so not in a string or a comment."""
    matches = list(pattern.finditer(code))
    starts = set(scan_tokens(SourceFile("", code)).starts) if matches else set()
    return [match for match in matches if match.end() - len(match[0].lstrip()) in starts]


def get_line_prefix(code: str, cursor: int) -> str:
    """Return the text from the start of the line up to the offset `cursor`."""
    return code[:cursor].rpartition("\n")[2]
