"""The source map from generated Go text back to the Go+ source.

While the text is assembled it contains markers that give each part's origin, so that features can build it
by string concatenation. A marker starts with NUL, which no valid source contains.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace

from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile
from ..syntax import nodes
from ..syntax.formatter import format_source
from ..syntax.scanner import scan_tokens
from ..syntax.tokens import Token
from ..types.model import Object

_MARKER = re.compile("\0(?:([cg])([0-9]+))?;")


def mark_copied(source: SourceFile, start: int, end: int) -> str:
    """Return `source.text[start:end]` with markers that map each character to its own position."""
    return f"\0c{start};{source.text[start:end]}\0;" if start < end else ""


def mark_generated(pos: int, text: str) -> str:
    """Return `text` with markers that map it to `pos`, except for the parts that are already marked."""
    return f"\0g{pos};{text}\0;"


@dataclass(slots=True)
class Translation:
    """A Go+ source, its Go translation, and the original position of each token of the translation."""

    original: SourceFile
    go: SourceFile  # reports the original's lines and columns, as if it had //line directives
    starts: list[int]  # of its tokens
    origins: list[int]
    # The imports and top-level objects that the original names.
    references: dict[nodes.Node, Object] = field(default_factory=dict)

    def get_origin(self, pos: int) -> int:
        """Return the position in `original` that corresponds to `pos` in `go`."""
        return self.origins[max(bisect_right(self.starts, pos) - 1, 0)]

    def relocate_error(self, error: Diagnostic) -> Diagnostic:
        """Return `error` at the corresponding position of `original`, if it points into `go`."""
        if error.file is not self.go:
            return error
        return replace(error, file=self.original, pos=self.get_origin(error.pos))


def finish_translation(original: SourceFile, marked: str) -> Translation:
    """Remove the markers from `marked` and format it. Raise CompileError if it is not valid Go syntax.

    Formatting moves the tokens but preserves their order, so the nth token keeps its origin.
    """
    unformatted = _strip_markers(original, marked)
    try:
        text = format_source(unformatted.go)
    except CompileError as failure:
        raise CompileError([unformatted.relocate_error(error) for error in failure.diagnostics]) from None
    last_before, last_after = (_scan_explicit_tokens(each)[-1:] for each in (unformatted.go.text, text))
    if (
        last_after and last_before[0].text == ";" != last_after[0].text
    ):  # restore it: it hides a cell's result
        end = last_after[0].pos + len(last_after[0].text)
        text = f"{text[:end]};{text[end:]}"
    return _build_translation(original, text, _find_token_starts(text), unformatted.origins)


def _strip_markers(original: SourceFile, marked: str) -> Translation:
    """Return the unformatted translation of `original` that `marked` encodes."""
    parts = _MARKER.split(mark_generated(0, marked))
    open_marks: list[tuple[int, bool]] = []
    origins: list[int] = []  # of each character
    for kind, pos, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if kind:
            open_marks.append((int(pos), kind == "c"))
        else:
            open_marks.pop()
        if text:
            origin, is_copy = open_marks[-1]
            origins += range(origin, origin + len(text)) if is_copy else [origin] * len(text)
    text = "".join(parts[3::3])
    starts = _find_token_starts(text)
    return _build_translation(original, text, starts, [origins[start] for start in starts])


def _scan_explicit_tokens(text: str) -> list[Token]:
    """Return the tokens of `text`, without inserted semicolons and EOF."""
    return [token for token in scan_tokens(SourceFile("", text)) if token.text]


def _find_token_starts(text: str) -> list[int]:
    """Return the position of each token of `text` other than semicolons, which formatting may remove."""
    return [token.pos for token in _scan_explicit_tokens(text) if token.text != ";"]


def _build_translation(original: SourceFile, text: str, starts: list[int], origins: list[int]) -> Translation:
    """Return the translation `text`, whose tokens at `starts` come from the positions `origins`."""
    overrides = [
        (start, original.get_position(origin)) for start, origin in zip(starts, origins, strict=True)
    ]
    go = SourceFile(original.name, text, position_overrides=overrides, absolute_path=original.absolute_path)
    return Translation(original, go, starts, origins)
