"""Token kinds and the token stream. The kind of a keyword or an operator is its own text."""

from collections.abc import Iterator
from dataclasses import field
from typing import NamedTuple

from ..source.diagnostics import Diagnostic
from ..support.records import record
from .nodes import Directive

NAME = "name"
EOF = "EOF"
LITERALS = frozenset({"int", "float", "imaginary", "rune", "string"})

KEYWORDS = frozenset({
    "break", "case", "chan", "const", "continue", "default", "defer", "else", "fallthrough", "for", "func",
    "go", "goto", "if", "import", "interface", "map", "package", "range", "return", "select", "struct",
    "switch", "type", "var",
})  # fmt: skip

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

PRECEDENCE = {
    "||": 1,
    "&&": 2,
    "==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3,
    "+": 4, "-": 4, "|": 4, "^": 4,
    "*": 5, "/": 5, "%": 5, "<<": 5, ">>": 5, "&": 5, "&^": 5,
}  # fmt: skip

COMPOUND_ASSIGNMENTS = frozenset(f"{op}=" for op, level in PRECEDENCE.items() if level >= 4)

OPERATORS = frozenset({
    *PRECEDENCE, *COMPOUND_ASSIGNMENTS,
    "!", "~", "<-", "++", "--", "=", ":=", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "...",
})  # fmt: skip

# The scanner inserts a semicolon after a line's last token if it has one of these kinds (spec: Semicolons).
STATEMENT_ENDS = frozenset(
    {NAME, *LITERALS, "break", "continue", "fallthrough", "return", "++", "--", ")", "]", "}"}
)


class Token(NamedTuple):
    kind: str
    text: str  # empty for an inserted semicolon and for EOF
    pos: int


@record
class TokenStream:
    """The tokens of one file, ending in EOF. Three parallel lists are much faster to build than objects."""

    kinds: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    line_comments: list[tuple[int, str]] = field(default_factory=list)  # //line and /*line, by position
    errors: list[Diagnostic] = field(default_factory=list)

    def __iter__(self) -> Iterator[Token]:
        return map(Token, self.kinds, self.texts, self.starts, strict=True)

    def __len__(self) -> int:
        return len(self.kinds)
