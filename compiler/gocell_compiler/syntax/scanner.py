"""The scanner (lexer), which converts source text to tokens.

One regular expression splits the whole text into lexemes. Each distinct lexeme is classified and validated
once, and each repetition of it costs one dictionary lookup.
"""

import re
import sys
import unicodedata

from ..source.diagnostics import Diagnostic
from ..source.files import SourceFile
from .literals import LexicalError, find_number_error, find_quoted_literal_error, get_number_kind
from .nodes import Directive
from .tokens import EOF, KEYWORDS, NAME, OPERATORS, STATEMENT_ENDS, TokenStream

_LEXEME = re.compile(
    r"""
    ([ \t\r\ufeff]*+)
    ( [a-zA-Z_][a-zA-Z_0-9]*+ \w*+                    # a name or keyword. Common lexemes come first
    | [(),{}\[\];] | \.(?![.0-9]) | [:=]=?
    | \n (?:[ \t\r\n]++ | //(?!go|line)[^\n]*+)*+     # line ends, and the plain comments between them
    | //[^\n]*+
    | 0[xX][0-9a-fA-F_]*+ (?:\.[0-9a-fA-F_]*+)? (?:[pP][-+]?[0-9_]*+)? i?
    | (?:0[oObB]|(?=\.?[0-9])) [0-9_]*+ (?:\.[0-9_]*+)? (?:[eEpP][-+]?[0-9_]*+)? i?
    | \.(?:\.\.)?
    | "(?:[^"\\\n]++|\\.?)*+"?
    | '(?:[^'\\\n]++|\\.?)*+'?
    | `[^`]*+`?
    | /\*(?s:.*?)(?:\*/|\Z)
    | <- | \+\+ | -- | && | \|\| | (?:<<|>>|&\^|[-+*/%&|^<>!])=?
    | \w++                                            # a name that starts with a non-ASCII letter or digit
    | [\u2018\u201c][^\u2019\u201d\n]*+[\u2019\u201d] # text in curly quotes
    | .
    | \Z
    )""",
    re.VERBOSE,
)

_NEWLINE = "newline"
_SKIPPED = "skipped"

# A lexeme's token kind, its shared text (empty if it yields no token), and whether it can end a statement.
type _Entry = tuple[str, str, bool]
_FIXED_ENTRIES: dict[str, _Entry] = {
    text: (text, text, text in STATEMENT_ENDS) for text in KEYWORDS | OPERATORS
}
_NEWLINE_ENTRY = (_NEWLINE, "", False)
_SKIPPED_ENTRY = (_SKIPPED, "", False)

_PLAIN_INTEGER = re.compile("0|[1-9][0-9]*|0x[0-9a-fA-F]+")
_DIRECTIVE_PREFIXES = ("//go:", "//gocell:")
_FORBIDDEN = re.compile("[\0\ufeff]|[\ud800-\udfff]+")
_FORBIDDEN_MESSAGES = {"\0": "invalid NUL character", "\ufeff": "invalid BOM in the middle of the file"}
_UTF16_START = re.compile("\udcff\udcfe|\udcfe\udcff|[^\0]\0[^\0]\0|\0[^\0]\0[^\0]")

# Characters that word processors and web pages substitute for ASCII, and the advice for each.
_LOOKALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e", 'a curly quote: use the straight quote "'),
    **dict.fromkeys("\u2018\u2019", "a curly quote: use the straight quote '"),
    **dict.fromkeys("\u2013\u2014\u2212", "a dash: use the minus sign -"),
    **dict.fromkeys("\u00a0\u202f", "a no-break space: use an ordinary space"),
    "\u200b": "a zero-width space: delete it",
}


def scan_tokens(source: SourceFile, extra_operators: str = "") -> TokenStream:
    """Return the tokens of `source`, with semicolons inserted. An error is recorded, and scanning continues.

    Each character of `extra_operators` is a token too, for a dialect.
    """
    tokens = TokenStream()
    text = _validate_encoding(source, tokens.errors)
    kinds, texts, starts = tokens.kinds, tokens.texts, tokens.starts
    cache = _FIXED_ENTRIES | {char: (char, char, False) for char in extra_operators}
    pos = 0
    needs_semicolon = False
    for space, lexeme in _LEXEME.findall(text):
        if space:
            pos += len(space)
        kind, shared, ends_statement = cache.get(lexeme) or _classify_lexeme(
            source, lexeme, pos, cache, tokens
        )
        if shared:
            kinds.append(kind)
            texts.append(shared)
            starts.append(pos)
            needs_semicolon = ends_statement
        elif needs_semicolon and kind == _NEWLINE:
            kinds.append(";")
            texts.append("")
            starts.append(pos)
            needs_semicolon = False
        pos += len(lexeme)
    kinds.append(EOF)
    texts.append("")
    starts.append(pos)
    return tokens


def _validate_encoding(source: SourceFile, errors: list[Diagnostic]) -> str:
    """Append the encoding errors of `source` to `errors`, and return the text to scan.

    That text is empty if the encoding or the line endings would make every token an error.
    """
    text = source.text
    if _UTF16_START.match(text):
        errors.append(Diagnostic(source, 0, "file is encoded in UTF-16: save it as UTF-8"))
        return ""
    if "\n" not in text and "\r" in text.strip():
        message = "lines end in a carriage return alone: save the file with LF or CRLF line endings"
        errors.append(Diagnostic(source, 0, message))
        return ""
    if not text.isascii() or "\0" in text:
        for match in _FORBIDDEN.finditer(text, text.startswith("\ufeff")):
            message = _FORBIDDEN_MESSAGES.get(match[0], "invalid UTF-8 encoding")
            errors.append(Diagnostic(source, match.start(), message))
    return text


def _classify_lexeme(
    source: SourceFile, lexeme: str, pos: int, cache: dict[str, _Entry], tokens: TokenStream
) -> _Entry:
    """Return the entry for the new `lexeme` at `pos`, and record its error in `tokens`, or else cache it."""
    first = lexeme[:1]
    error = None
    if first == "/":
        return _classify_comment(source, lexeme, pos, tokens)
    if first in ("\n", ""):
        cache[lexeme] = _NEWLINE_ENTRY
        return _NEWLINE_ENTRY
    if first in ".0123456789":
        kind, error = ("int", None) if _PLAIN_INTEGER.fullmatch(lexeme) else _classify_number(lexeme)
    elif first == "_" or first.isalnum():
        kind, lexeme = NAME, sys.intern(lexeme)
        error = None if lexeme.isascii() else _find_identifier_error(lexeme)
    elif first in "\"'":
        kind = "string" if first == '"' else "rune"
        error = find_quoted_literal_error(lexeme, at_end_of_file=pos + len(lexeme) == len(source.text))
    elif first == "`":
        kind = "string"
        error = None if lexeme.count("`") == 2 else LexicalError(0, "string not terminated")
    else:
        if not _FORBIDDEN.match(first):
            tokens.errors.append(Diagnostic(source, pos, _describe_invalid_character(first)))
        return ("string", '""', True) if len(lexeme) > 1 else _SKIPPED_ENTRY
    if error:
        tokens.errors.append(Diagnostic(source, pos + error.offset, error.message))
        return (kind, lexeme, True)
    entry = cache[lexeme] = (kind, lexeme, True)
    return entry


def _classify_number(lexeme: str) -> tuple[str, LexicalError | None]:
    """Return the token kind of the numeric `lexeme`, and its error if it has one."""
    return get_number_kind(lexeme), find_number_error(lexeme)


def _classify_comment(source: SourceFile, lexeme: str, pos: int, tokens: TokenStream) -> _Entry:
    """Record the comment `lexeme` in `tokens` if it is a directive. A multi-line one acts as a newline."""
    if lexeme.startswith("line ", 2):
        tokens.line_comments.append((pos, lexeme))
    if lexeme[1] == "/":
        if lexeme.startswith(_DIRECTIVE_PREFIXES):
            name, *args = lexeme[2:].split()
            tokens.directives.append(Directive(pos, pos + len(lexeme), name, args))
        return _SKIPPED_ENTRY
    if not lexeme.endswith("*/", 2):
        tokens.errors.append(Diagnostic(source, pos, "comment not terminated"))
    return _NEWLINE_ENTRY if "\n" in lexeme else _SKIPPED_ENTRY


def _find_identifier_error(name: str) -> LexicalError | None:
    """Return the error for the first character that is not allowed in the non-ASCII identifier `name`."""
    if name[0].isdecimal():
        return LexicalError(0, f"identifier cannot begin with digit {_describe_character(name[0])}")
    for offset, char in enumerate(name):
        if not (char.isalpha() or char.isdecimal() or char == "_"):
            return LexicalError(offset, _describe_invalid_character(char))
    return None


def _describe_invalid_character(char: str) -> str:
    message = f"invalid character {_describe_character(char)}"
    if char.isascii():
        return f"{message} (a terminal's colour code: delete it)" if char == "\x1b" else message
    cause = _LOOKALIKES.get(char) or (None if char.isprintable() else unicodedata.name(char, "").lower())
    return f"{message} in identifier ({cause})" if cause else f"{message} in identifier"


def _describe_character(char: str) -> str:
    return f"U+{ord(char):04X} '{char}'" if char.isprintable() else f"U+{ord(char):04X}"
