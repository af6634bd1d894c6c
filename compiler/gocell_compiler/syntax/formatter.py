"""A source formatter in gofmt's style. It changes only white space and semicolons.

The input's line breaks are preserved. `layout_hints` derives from the tree what the tokens alone do not
determine, and this module then makes one pass over the tokens and comments.
"""

import re
from collections.abc import Iterator
from dataclasses import field
from functools import partial
from itertools import groupby

from ..source.diagnostics import CompileError
from ..source.files import SourceFile
from ..support.limits import raise_recursion_limit
from ..support.records import record
from .layout_hints import COMMENT_COLUMN, LayoutHints
from .parser import parse_cell
from .scanner import scan_tokens
from .tokens import CLOSERS, KEYWORDS, LITERALS, NAME, OPENERS, STATEMENT_ENDS, Token

_COMMENT = "comment"
_COMMENTS = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_WORDS = KEYWORDS | LITERALS | {NAME}
_TIGHT_KEYWORDS = ("func", "map", "chan", "struct", "interface", "default")


@record
class _Line:
    """An output line, split into cells that are aligned with those of adjacent lines."""

    indent: int
    cells: dict[int, str] = field(default_factory=dict)  # by column. Those of adjacent lines are aligned


@record
class _Bracket:
    """The indentation state of an open bracket."""

    indent: int  # of its closing bracket
    holds_statements: bool
    item_indent: int  # of the line that started the current statement or case


def format_source(source: SourceFile) -> str:
    """Return the formatted text of the file or cell `source`. Raise CompileError for a syntax error."""
    with raise_recursion_limit():
        file, errors = parse_cell(source)
        if errors:
            raise CompileError(errors)
        tokens = [token for token in scan_tokens(source) if token.text]
        hints = LayoutHints(file, tokens)
    lines = _LineBuilder(source, hints).build_lines(list(_interleave_comments(source, tokens)))
    for _, section in groupby(lines, key=lambda line: line.indent):
        _align_columns(list(section))
    texts = ("\t" * line.indent + "".join(line.cells.values()) if line.cells else "" for line in lines)
    return "".join(text.rstrip(" ") + "\n" for text in texts)


def _interleave_comments(source: SourceFile, tokens: list[Token]) -> Iterator[Token]:
    """Yield `tokens` together with the comments between them, in source order."""
    end = 0
    for token in [*tokens, Token("", "", len(source.text))]:
        for comment in _COMMENTS.finditer(source.text, end, token.pos):
            yield Token(_COMMENT, comment[0].rstrip(), comment.start())
        if token.text:
            yield token
        end = token.pos + len(token.text)


class _LineBuilder:
    """Distributes tokens over indented lines and their cells."""

    def __init__(self, source: SourceFile, hints: LayoutHints) -> None:
        self.source, self.hints = source, hints
        self.output_lines: list[_Line] = []
        self.brackets = [_Bracket(-1, True, 0)]
        self.last_code_token: Token | None = None  # the latest token that is not a comment

    def build_lines(self, tokens: list[Token]) -> list[_Line]:
        previous: Token | None = None
        for index, token in enumerate(tokens):
            following = tokens[index + 1] if index + 1 < len(tokens) else None
            if token.kind == ";" and self.is_redundant_semicolon(token, following):
                continue
            if breaks := self.count_line_breaks(previous, token) if previous else 1:
                self.output_lines += [_Line(0)] * (breaks - 1) + [
                    _Line(self.compute_indent(token), {0: token.text})
                ]
            elif previous:
                self.append_token(previous, token, following)
            self.track_brackets(token)
            previous = token
        return self.output_lines

    def is_redundant_semicolon(self, token: Token, following: Token | None) -> bool:
        """Return whether the semicolon `token` can be omitted before the token `following`."""
        if (
            self.last_code_token
            and self.last_code_token.kind in STATEMENT_ENDS
            and token.pos not in self.hints.kept_semicolons
        ):
            return (
                not following
                or following.kind in (*CLOSERS, _COMMENT)
                or bool(self.count_line_breaks(token, following))
            )
        return False

    def count_line_breaks(self, previous: Token, token: Token) -> int:
        """Return the number of line breaks between `previous` and `token`. Two make a blank line."""
        written = self.source.text.count("\n", previous.pos + len(previous.text), token.pos)
        required = self.hints.breaks.get(token.pos, 0)
        return max(min(written, 2), min(required, 1) if previous.kind == _COMMENT else required)

    def compute_indent(self, token: Token) -> int:
        """Return the number of tabs for the line that starts with `token`."""
        bracket, upcoming = self.brackets[-1], self.hints.get_token_after(token.pos)
        if token.kind in CLOSERS:
            return bracket.indent
        if upcoming.pos in self.hints.outdented:
            # A comment before a case is outdented only if the input has both in the same column.
            is_lined_up = self.source.get_column(token.pos) == self.source.get_column(upcoming.pos)
            return max(bracket.indent + (not is_lined_up), 0)
        ends = (*OPENERS, *STATEMENT_ENDS, ";", ":", "" if bracket.holds_statements else ",")
        is_continued = self.last_code_token is not None and self.last_code_token.kind not in ends
        return bracket.indent + 1 + (is_continued and bracket.item_indent > bracket.indent)

    def append_token(self, previous: Token, token: Token, following: Token | None) -> None:
        """Append `token` to the current line, in a new cell if it starts an aligned column."""
        cells = self.output_lines[-1].cells
        column = self.hints.columns.get(token.pos)
        if token.kind == _COMMENT and (not following or self.count_line_breaks(token, following)):
            column = COMMENT_COLUMN
        last = next(reversed(cells))
        if column and column > last:
            cells[last] += " "
            cells[column] = token.text
        else:
            cells[last] += " " * self.needs_space(previous, token) + token.text

    def needs_space(self, previous: Token, token: Token) -> bool:
        if token.pos in self.hints.spaced:
            return True
        if token.kind in (",", ";", *CLOSERS):
            return token.kind == ";" and previous.kind in (";", "for")
        if previous.kind in (",", ";", _COMMENT) or token.kind == _COMMENT:
            return previous.kind not in OPENERS
        if previous.kind in KEYWORDS and previous.kind not in _TIGHT_KEYWORDS:
            return True
        return previous.kind in _WORDS and token.kind in _WORDS

    def track_brackets(self, token: Token) -> None:
        """Update the stack of open brackets after `token` has been emitted."""
        if token.kind == _COMMENT:
            return
        hints, indent, outer = self.hints, self.output_lines[-1].indent, self.brackets[-1]
        if token.pos in hints.starts or token.pos in hints.outdented:
            outer.item_indent = indent
        if token.kind in OPENERS:
            # A block's closing brace aligns with the start of its statement, even after a multi-line header.
            base = outer.item_indent if token.pos in hints.statement_blocks else indent
            self.brackets.append(_Bracket(base, token.pos in hints.blocks, base + 1))
        elif token.kind in CLOSERS:
            self.brackets.pop()
        self.last_code_token = token


def _align_columns(lines: list[_Line]) -> None:
    """Pad the cells of `lines` so that each column starts at one offset in each run of adjacent lines."""
    for column in sorted({column for line in lines for column in line.cells} - {0}):
        for reaches, group in groupby(lines, key=partial(_reaches_column, column)):
            run = list(group)
            if reaches and any(column in line.cells for line in run):
                heads = [[number for number in line.cells if number < column] for line in run]
                widths = [
                    sum(len(line.cells[n]) for n in head) for line, head in zip(run, heads, strict=True)
                ]
                widest = max(widths)
                for line, head, width in zip(run, heads, widths, strict=True):
                    line.cells[head[-1]] += " " * (widest - width)


def _reaches_column(column: int, line: _Line) -> bool:
    """Return whether `line` has a cell at or after `column`, and no multi-line token before it."""
    has_raw_lines = any("\n" in cell for number, cell in line.cells.items() if number < column)
    return max(line.cells, default=0) >= column and not has_raw_lines
