"""The Go+ scanner: Go's tokens, some of which are merged or reclassified according to their spacing."""

import re
from dataclasses import replace

from ..source.diagnostics import Diagnostic
from ..source.files import SourceFile
from ..syntax import scanner
from ..syntax.parser_state import Parser
from ..syntax.tokens import KEYWORDS, NAME, TokenStream

BIG = "big number"  # 1r
MUST, TRY, OR_ELSE = "postfix !", "postfix ?", "?:"
# The segments of "a ${x} b ${y} c" are the tokens "a ${ and } b ${ and } c".
STRING_HEAD, STRING_MIDDLE, STRING_TAIL = "string start", "string continuation", "string end"

_JOINED = {("=", ">"): "=>", ("int", "r"): BIG, ("float", "r"): BIG, (TRY, ":"): OR_ELSE}
_POSTFIX = {"!": MUST, "?": TRY}
_DELIMITER = re.compile(r"""//.*|/\*(?s:.*?)\*/|`[^`]*`|'(?:[^'\\\n]|\\.)*'|["{}\n]|\Z""")
_SEGMENT_REST = re.compile(r'(?:[^"\\$\n]|\\.|\$\$|\$(?!\{))*+(\$\{|")?')


def scan_plus_tokens(source: SourceFile) -> TokenStream:
    plain = _scan_with_segments(source)
    tokens = TokenStream([], [], [], plain.directives, plain.line_comments, plain.errors)
    previous, end = "", -1
    for kind, text, pos in plain:
        if pos == end and (joined := _JOINED.get((previous, text))):
            tokens.kinds[-1] = previous = joined
            tokens.texts[-1] += text
            end += len(text)
            continue
        may_end_statement = previous in (MUST, TRY) or (previous == "..." and kind not in (")", ",", "]"))
        if may_end_statement and ("\n" in source.text[end:pos] or not text):
            _append_token(tokens, ";", "", end)
        if pos == end and previous in (")", NAME):
            kind = _POSTFIX.get(kind, kind)
        elif previous == "." and kind in KEYWORDS:  # strings.map is strings.Map
            kind = NAME
        _append_token(tokens, kind, text, pos)
        previous, end = kind, pos + len(text)
    return tokens


def _scan_with_segments(source: SourceFile) -> TokenStream:
    """Run Go's scanner on a copy of the text in which each segment is quoted as a string of equal length."""
    if "${" not in source.text:
        return scanner.scan_tokens(source, extra_operators="?")
    segments, errors = _find_segments(source)
    characters = list(source.text)
    for start, (_, end) in segments.items():
        characters[start] = characters[end - 1] = '"'
    tokens = scanner.scan_tokens(SourceFile(source.name, "".join(characters)), extra_operators="?")
    tokens.errors = errors + [replace(error, file=source) for error in tokens.errors]
    for index, start in enumerate(tokens.starts):
        if start in segments and tokens.kinds[index] == "string":
            tokens.kinds[index], end = segments[start]
            tokens.texts[index] = source.text[start:end]
    return tokens


def _find_segments(source: SourceFile) -> tuple[dict[int, tuple[str, int]], list[Diagnostic]]:
    """Return the token kind and end offset of each segment of an interpolated string, by its start offset."""
    text, pos = source.text, 0
    segments: dict[int, tuple[str, int]] = {}
    errors = []
    openers: list[int] = []  # the offset of each unclosed ${, and of each unclosed { inside one
    while (match := _DELIMITER.search(text, pos)) and (match[0] or openers):
        delimiter, pos = match[0], match.end()
        if delimiter in ("\n", "") and openers:
            message = "missing } after ${ in string (write $$ for a dollar sign)"
            errors.append(Diagnostic(source, openers[0], message))
            openers.clear()
        elif delimiter == "{" and openers:
            openers.append(match.start())
        elif delimiter == '"' or (delimiter == "}" and openers and text[openers.pop()] == "$"):
            rest = _SEGMENT_REST.match(text, pos)
            assert rest
            pos = rest.end()
            if rest[1] == "${":
                segments[match.start()] = STRING_HEAD if delimiter == '"' else STRING_MIDDLE, pos
                openers.append(rest.start(1))
            elif delimiter == "}" and rest[1]:
                segments[match.start()] = STRING_TAIL, pos
            elif delimiter == "}" and not openers:
                errors.append(Diagnostic(source, match.start(), "string not terminated"))
    return segments, errors


def _append_token(tokens: TokenStream, kind: str, text: str, pos: int) -> None:
    tokens.kinds.append(kind)
    tokens.texts.append(text)
    tokens.starts.append(pos)


def follows_space(p: Parser, offset: int) -> bool:
    """Return whether white space or a comment precedes the token at `offset`."""
    index = min(p.index + offset, len(p.kinds) - 1)
    return p.starts[index] > p.starts[index - 1] + len(p.texts[index - 1])


def skip_inserted_semicolon(p: Parser) -> None:
    """Consume a semicolon that was inserted at a line end, since a list's last line needs no comma."""
    if p.kind == ";" and not p.texts[p.index]:
        p.consume_token()
