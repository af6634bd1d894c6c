"""Suggests a similar name for each undefined name in a compile error."""

import re
from difflib import get_close_matches

from gocell_compiler.source.files import SourceFile
from gocell_compiler.workspace.workspace import Workspace

from .analysis import find_word_range
from .candidates import find_candidates

_UNDEFINED_ERROR = re.compile(
    r"^cell \d+:(\d+):(\d+): (?:undefined: [\w.]+|\S+ undefined \([^,\n]*\))\n.*\n *\^$", re.MULTILINE
)


def add_suggestions(workspace: Workspace, code: str, message: str) -> str:
    """Return `message`, the errors of `code`, with a suggestion below each of its first undefined names."""
    source = SourceFile("", code)
    undefined = set(re.findall(r"undefined: (\w+)$", message, re.MULTILINE))

    def append_suggestion(error: re.Match[str]) -> str:
        line, column = int(error[1]), int(error[2])
        if line > len(source.line_starts):
            return error[0]
        before = source.get_line_text(line).encode(errors="replace")[: column - 1].decode(errors="ignore")
        start, end = find_word_range(code, source.line_starts[line - 1] + len(before))
        suggestion = _find_suggestion(workspace, code, start, end, undefined)
        return f"{error[0]}\n    {suggestion}" if suggestion else error[0]

    return _UNDEFINED_ERROR.sub(append_suggestion, message, count=5)


def _find_suggestion(
    workspace: Workspace, code: str, start: int, end: int, undefined: set[str]
) -> str | None:
    """Return a hint for the undefined name from `start` to `end`. Names in `undefined` are not suggested."""
    word = code[start:end]
    if word == "gonbui":
        return "gocell/display takes the place of GoNB's package, as in display.HTML(text)"
    names = {
        name.lower(): name
        for name in sorted(find_candidates(workspace, code, start, end) - {word, *undefined})
    }
    if nearest := get_close_matches(word.lower(), names, n=1, cutoff=0.7):
        return f"did you mean {names[nearest[0]]}?"
    return "a shell command goes at the top of the cell" if code.endswith("\n!", 0, start) else None
