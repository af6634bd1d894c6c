"""Parsing of the grammar's repetitions, and all recovery from syntax errors.

A parse function that meets a token which does not fit raises `ParseError`, and has no recovery code. The
innermost list of lines (declarations, statements, case clauses, fields) catches it, drops the broken item,
and discards tokens until one of these, outside any brackets that the item opened:

- the first token of a line, after a semicolon. It may start the next item.
- a token in the list's FOLLOW set. It ends the list.
- the closer of an enclosing bracket. The error is then passed on to the enclosing list.

The token at which parsing resumes is muted: if it does not fit either, recovery goes on without a message.
So a run of lines that cannot start an item, such as statements outside a function, yields one error.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .parser_state import ParseError, Parser
from .tokens import CLOSERS, EOF, OPENERS

_OPENER_BY_CLOSER = {")": "(", "]": "[", "}": "{"}


class ListRule(NamedTuple):
    """A repetition { Item ";" } of the grammar."""

    follow: frozenset[str]  # its FOLLOW set, and EOF
    # The end of the message for a missing semicolon. None if the items consume their own terminators.
    separator_error: str | None
    allows_empty_items: bool = False


def define_list(*follow: str, separator_error: str | None, allows_empty_items: bool = False) -> ListRule:
    """Return the rule for a list that ends at any of the token kinds `follow`, or at EOF."""
    return ListRule(frozenset({*follow, EOF}), separator_error, allows_empty_items)


def define_bracketed_list(name: str, closer: str) -> ListRule:
    """Return the rule for a list of specs or fields that ends at `closer`. Messages call it `name`."""
    message = f" in {name}; possibly missing semicolon or newline or {closer}"
    return define_list(closer, separator_error=message)


def parse_line_list[T](p: Parser, rule: ListRule, parse_item: Callable[[Parser], T]) -> list[T]:
    """List = { Item ";" } .

    Return the items that `parse_item` completes. The last ";" is optional before a closer or EOF.
    """
    follow, separator_error, allows_empty_items = rule
    context = p.depth, p.in_header, p.else_if_count
    items = []
    while p.kind not in follow:
        if p.kind == ";" and allows_empty_items:
            p.consume_token()
            continue
        start = p.index
        try:
            items.append(parse_item(p))
            if separator_error is None or p.accept_token(";"):
                continue
            if not (p.kind in follow and (p.kind in CLOSERS or p.kind == EOF)):
                p.raise_unexpected(separator_error)
        except ParseError:
            p.depth, p.in_header, p.else_if_count = context
            _discard_item(p, follow, start)
    return items


def iter_comma_list(p: Parser, name: str, closer: str) -> Iterator[None]:
    """List = [ Item { "," Item } [ "," ] ] closer .

    Yield at each item, for the caller to parse it. `name` describes the list in messages. An error in it is
    left to the enclosing list of lines.
    """
    while p.kind != closer and p.kind != EOF:
        yield
        if p.kind != closer and not p.accept_token(","):
            p.raise_unexpected(f" in {name}; possibly missing comma or {closer}")
    p.expect_token(closer)


def _discard_item(p: Parser, follow: frozenset[str], start: int) -> None:
    """Move `p` past the broken item that begins at token `start`, and mute the token where it stops.

    Raise ParseError if that token closes an enclosing bracket, and is not in `follow`.
    """
    if p.bracket_partners is None:
        p.bracket_partners = _match_brackets(p.kinds)
    index = _find_resume_index(p, p.bracket_partners, follow, start)
    p.seek_token(index)
    p.muted_index = index
    if index in p.bracket_partners and p.kind in CLOSERS and p.kind not in follow:
        raise ParseError


def _find_resume_index(p: Parser, partners: dict[int, int], follow: frozenset[str], start: int) -> int:
    """Return the index of the first synchronizing token after the error at `p.index`."""
    eof_index = len(p.kinds) - 1
    if partners.get(eof_index, eof_index) < p.index:
        return eof_index  # inside a brace that is never closed, the nesting of what follows is unknown
    index = start
    while index < eof_index:
        kind = p.kinds[index]
        if kind in CLOSERS and partners.get(index, start) < start:
            return index
        if index > p.index and (kind in follow or _starts_line(p, index)):
            return index
        index = (partners.get(index, index) if kind in OPENERS else index) + 1
    return eof_index


def _starts_line(p: Parser, index: int) -> bool:
    """Return whether token `index` follows a semicolon on an earlier line."""
    return p.kinds[index - 1] == ";" and "\n" in p.source.text[p.starts[index - 1] : p.starts[index]]


def _match_brackets(kinds: list[str]) -> dict[int, int]:
    """Map the index of each paired bracket in `kinds` to that of its partner.

    Braces take priority: "}" abandons any "(" or "[" that is still open inside it. A "{" that is never
    closed pairs with EOF, and EOF with the first of those. Other unpaired brackets are left out.
    """
    partners: dict[int, int] = {}
    open_indices: list[int] = []
    for index, kind in enumerate(kinds):
        if kind in OPENERS:
            open_indices.append(index)
        elif kind in CLOSERS:
            while kind == "}" and open_indices and kinds[open_indices[-1]] != "{":
                open_indices.pop()
            if open_indices and kinds[open_indices[-1]] == _OPENER_BY_CLOSER[kind]:
                opener = open_indices.pop()
                partners[opener], partners[index] = index, opener
    eof_index = len(kinds) - 1
    for opener in reversed(open_indices):
        if kinds[opener] == "{":
            partners[opener], partners[eof_index] = eof_index, opener
    return partners
