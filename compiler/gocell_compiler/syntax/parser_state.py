"""The state that the parse functions share: the current token, the context, and the errors so far."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from ..source.diagnostics import Diagnostic
from ..source.files import SourceFile
from ..support.limits import MAX_NESTING
from .nodes import BadExpr, Block, Decl, Expr, Name, Stmt
from .scanner import scan_tokens
from .tokens import CLOSERS, EOF, KEYWORDS, LITERALS, NAME, OPENERS, TokenStream

_KIND_NAMES = {",": "comma", ";": "semicolon or newline"}


@dataclass(frozen=True, slots=True)
class Grammar:
    """Dispatch tables from a construct's first token to its parse function. A dialect adds entries.

    The keys of a table are thus the FIRST set of its nonterminal.
    """

    operands: Mapping[str, Callable[[Parser], Expr]]
    suffixes: Mapping[str, Callable[[Parser, Expr], Expr | None]]  # None: the token is not a suffix here
    types: Mapping[str, Callable[[Parser], Expr]]
    statements: Mapping[str, Callable[[Parser], Stmt]]  # besides labeled and simple statements
    # Only dialects use the next two. An infix operator has a lower precedence than any binary operator.
    infixes: Mapping[str, Callable[[Parser, Expr], Expr]] = field(default_factory=dict)
    declaration: Callable[[Parser], Decl | None] | None = None  # tried first at the top level of a cell
    scan: Callable[[SourceFile], TokenStream] = scan_tokens


class Checkpoint(NamedTuple):
    """A parser state to backtrack to."""

    token_index: int
    error_count: int
    soft_error_count: int
    muted_index: int
    depth: int
    in_header: bool


class ParseError(Exception):
    """Unwinds to the innermost list that can recover (see `lists`). The diagnostic is already recorded."""


class LimitExceeded(Exception):
    """Ends parsing with no recovery. The diagnostic is already recorded."""


class Parser:
    """A position in a token stream, with one token of lookahead in `kind`."""

    __slots__ = (
        "bracket_partners", "depth", "else_if_count", "errors", "grammar", "in_header", "index", "kind",
        "kinds", "labeled_bodies", "last_label_pos", "muted_index", "soft_errors", "source",
        "speculation_results", "starts", "texts",
    )  # fmt: skip

    def __init__(self, source: SourceFile, tokens: TokenStream, grammar: Grammar) -> None:
        self.source = source
        self.grammar = grammar
        self.kinds, self.texts, self.starts = tokens.kinds, tokens.texts, tokens.starts
        self.index = 0
        self.kind = self.kinds[0]

        self.depth = 0
        self.else_if_count = 0  # the arms before the current token, in all enclosing else-if chains
        self.in_header = False  # of an if, for or switch, where `T {` does not start a composite literal
        self.last_label_pos = -1
        self.labeled_bodies: dict[int, Block] = {}  # the function bodies that mention a label, by position

        self.errors = list(tokens.errors)
        self.soft_errors: list[Diagnostic] = []
        # A mismatch at this token is not reported. An unterminated lexeme swallows closing brackets.
        self.muted_index = len(tokens) - 1 if tokens.errors else -1
        self.bracket_partners: dict[int, int] | None = None  # computed by the first recovery
        # By token index, parse function and `in_header`. Without it, nested speculation is exponential.
        self.speculation_results: dict[tuple[int, object, bool], bool] = {}

    # Consuming tokens

    def consume_token(self) -> int:
        """Move past the current token, which must not be EOF, and return its position."""
        index = self.index
        self.index = following = index + 1
        self.kind = self.kinds[following]
        return self.starts[index]

    def accept_token(self, kind: str) -> bool:
        """Consume the current token if it has `kind`, and report whether it did."""
        if self.kind != kind:
            return False
        self.index = index = self.index + 1
        self.kind = self.kinds[index]
        return True

    def expect_token(self, kind: str) -> None:
        """Consume the current token. Raise ParseError unless it has `kind`."""
        if self.kind != kind:
            self.raise_unexpected(f", expected {_describe_kind(kind)}")
        self.index = index = self.index + 1
        self.kind = self.kinds[index]

    def seek_token(self, index: int) -> None:
        self.index, self.kind = index, self.kinds[index]

    def parse_name(self) -> Name:
        """Name = identifier ."""
        if self.kind != NAME:
            self.raise_unexpected(", expected name")
        index = self.index
        self.index = index + 1
        self.kind = self.kinds[index + 1]
        pos, text = self.starts[index], self.texts[index]
        return Name(pos, pos + len(text), text)

    def parse_name_list(self) -> list[Name]:
        """IdentifierList = identifier { "," identifier } ."""
        names = [self.parse_name()]
        while self.accept_token(","):
            names.append(self.parse_name())
        return names

    def enter_nesting(self) -> None:
        """Increment `depth`, which the caller decrements. Raise LimitExceeded beyond `MAX_NESTING`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.abort_parse(f"program is nested more than {MAX_NESTING} levels deep")

    # Lookahead and backtracking

    @property
    def pos(self) -> int:
        """The start of the current token."""
        return self.starts[self.index]

    @property
    def end(self) -> int:
        """The end of the last consumed token."""
        index = self.index - 1
        return self.starts[index] + len(self.texts[index])

    def peek_token(self, offset: int = 1) -> str:
        """Return the kind of the token `offset` tokens ahead, or EOF."""
        return self.kinds[min(self.index + offset, len(self.kinds) - 1)]

    def find_offset_after_brackets(self, offset: int) -> int:
        """Return the offset of the token after the bracketed group that opens at `offset`."""
        depth = 0
        while (kind := self.peek_token(offset)) != EOF:
            depth += (kind in OPENERS) - (kind in CLOSERS)
            offset += 1
            if depth == 0:
                break
        return offset

    def save_checkpoint(self) -> Checkpoint:
        error_counts = len(self.errors), len(self.soft_errors)
        return Checkpoint(self.index, *error_counts, self.muted_index, self.depth, self.in_header)

    def restore_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Backtrack to `checkpoint`, and discard the errors that were reported after it."""
        index, error_count, soft_error_count, self.muted_index, self.depth, self.in_header = checkpoint
        self.seek_token(index)
        del self.errors[error_count:], self.soft_errors[soft_error_count:]

    def try_parse[T](self, parse: Callable[[Parser], T | None]) -> T | None:
        """Return the result of `parse`. If that is None, or it finds an error, backtrack and return None."""
        key = self.index, parse, self.in_header
        if self.speculation_results.get(key) is False:
            return None
        checkpoint = self.save_checkpoint()
        try:
            result = parse(self)
        except ParseError:
            result = None
        if result is None or len(self.errors) > checkpoint.error_count:
            self.restore_checkpoint(checkpoint)
            result = None
        self.speculation_results[key] = result is not None
        return result

    def is_parsable(self, index: int, parse: Callable[[Parser], object]) -> bool:
        """Return whether `try_parse(parse)` succeeds at token `index`. The state stays as it is."""
        key = index, parse, self.in_header
        if key not in self.speculation_results:
            checkpoint = self.save_checkpoint()
            self.seek_token(index)
            self.try_parse(parse)
            self.restore_checkpoint(checkpoint)
        return self.speculation_results[key]

    def find_token_index(self, pos: int) -> int:
        """Return the index of the first token that starts at or after `pos`."""
        return bisect_left(self.starts, pos)

    # Errors

    def report_soft_error(self, pos: int, message: str) -> None:
        """Record an error that does not keep the tree from being type-checked."""
        self.soft_errors.append(Diagnostic(self.source, pos, message))

    def report_syntax_error(self, pos: int, message: str) -> None:
        """Record an error in a construct whose extent is clear, so that parsing can go on."""
        self.errors.append(Diagnostic(self.source, pos, f"syntax error: {message}"))

    def raise_syntax_error(self, pos: int, message: str) -> NoReturn:
        """Record that the current token does not fit, unless it is muted, and raise ParseError."""
        if self.index != self.muted_index:
            self.report_syntax_error(pos, message)
        raise ParseError

    def raise_unexpected(self, suffix: str) -> NoReturn:
        """Raise ParseError with the message "unexpected TOKEN" followed by `suffix`."""
        self.raise_syntax_error(self.pos, self.describe_unexpected(suffix))

    def insert_placeholder(self, message: str) -> BadExpr:
        """Report a missing expression or type with `message`, and return a node in its place.

        Only a token that may follow one shows that it is merely missing. Any other raises ParseError.
        """
        if self.index == self.muted_index or not (self.kind in CLOSERS or self.kind in (",", ";")):
            self.raise_syntax_error(self.pos, message)
        self.report_syntax_error(self.pos, message)
        self.muted_index = self.index
        return BadExpr(self.pos, self.pos)

    def abort_parse(self, message: str) -> NoReturn:
        """Record `message` at the current token, and raise LimitExceeded."""
        self.errors.append(Diagnostic(self.source, self.pos, message))
        raise LimitExceeded

    def describe_unexpected(self, suffix: str) -> str:
        """Return the message "unexpected TOKEN" for the current token, followed by `suffix`."""
        kind, text = self.kind, self.texts[self.index]
        if kind == ";":
            token = "semicolon" if text else EOF if self.pos == len(self.source.text) else "newline"
        elif kind == NAME:
            token = f"name {text}"
        else:
            token = f"literal {text}" if kind in LITERALS else _describe_kind(kind)
        return f"unexpected {token}{suffix}"


def _describe_kind(kind: str) -> str:
    return f"keyword {kind}" if kind in KEYWORDS else _KIND_NAMES.get(kind, kind)
