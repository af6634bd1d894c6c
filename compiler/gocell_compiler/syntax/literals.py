"""Validation and decoding of numeric, rune and string literals.

The scanner's pattern accepts a superset of the literals, and the `find_*_error` functions reject the invalid
ones. The `decode_*` functions require a valid literal.
"""

import re
from typing import NamedTuple
lazy from decimal import Decimal


class LexicalError(NamedTuple):
    offset: int  # within the literal
    message: str


# Numbers

_BASES = {"0x": 16, "0o": 8, "0b": 2}
_BASE_NAMES = {16: "hexadecimal", 10: "decimal", 8: "octal", 2: "binary"}
_NUMBER_PARTS = re.compile(
    r"(0[xob])?((?<=x)[0-9a-f_]*|[0-9_]*)(?:(\.)((?(1)[0-9a-f_]*|[0-9_]*)))?(?:([ep])([-+]?[0-9_]*))?(i?)"
)
_STRAY_DECIMAL_SEPARATOR = re.compile(r"(?<![0-9ob])_|_(?![0-9_])")
_STRAY_HEX_SEPARATOR = re.compile(r"(?<![0-9a-fx])_|_(?![0-9a-f_])")


class _Number(NamedTuple):
    """The parts of a numeric literal, in lower case and without underscores. An absent part is empty."""

    prefix: str
    whole: str
    point: str
    fraction: str
    marker: str  # of the exponent
    exponent: str
    suffix: str


def _split_number(text: str) -> _Number:
    match = _NUMBER_PARTS.match(text.lower())
    assert match is not None
    parts = match.groups("")
    return _Number._make([part.replace("_", "") for part in parts] if "_" in text else parts)


def get_number_kind(text: str) -> str:
    """Return the token kind of the numeric literal `text`."""
    number = _split_number(text)
    return "imaginary" if number.suffix else "float" if number.point or number.marker else "int"


def find_number_error(text: str) -> LexicalError | None:
    """Return the first error in the numeric literal `text`, or None if it is valid."""
    number = _split_number(text)
    base = _BASES.get(number.prefix, 10)
    if number.point and base in (2, 8):
        return LexicalError(text.index("."), f"invalid radix point in {_BASE_NAMES[base]} literal")
    if not number.whole and not number.fraction:
        return LexicalError(len(text), f"{_BASE_NAMES[base]} literal has no digits")
    if number.marker:
        expected_base = 16 if number.marker == "p" else 10
        if base != expected_base:
            offset = text.lower().rindex(number.marker)
            return LexicalError(
                offset, f"'{text[offset]}' exponent requires {_BASE_NAMES[expected_base]} mantissa"
            )
        if not number.exponent.lstrip("+-"):
            return LexicalError(len(text), "exponent has no digits")
    elif number.point and base == 16:
        return LexicalError(len(text), "hexadecimal mantissa requires a 'p' exponent")
    if base == 10 and text[0] == "0" and get_number_kind(text) == "int":
        base = 8
    if base < 10:
        for offset, char in enumerate(text):
            if char.isdigit() and int(char) >= base:
                return LexicalError(offset, f"invalid digit '{char}' in {_BASE_NAMES[base]} literal")
    stray = (_STRAY_HEX_SEPARATOR if base == 16 else _STRAY_DECIMAL_SEPARATOR).search(text.lower())
    return LexicalError(stray.start(), "'_' must separate successive digits") if stray else None


def _parse_decimal(digits: str) -> int:
    """Convert `digits` of any length. `int` limits the number of digits, and `Decimal` does not."""
    return int(digits) if len(digits) < 600 else int(Decimal(digits))


def decode_integer(text: str) -> int:
    if text[0] != "0":
        return _parse_decimal(text)
    return int(text, 0 if text[1:2].isalpha() else 8)


def decode_float(text: str) -> tuple[int, int, int]:
    """Return (mantissa, base, exponent) for the literal `text`, whose value is mantissa * base ** exponent.

    An imaginary literal gives its imaginary part, where 017i is decimal.
    """
    number = _split_number(text)
    digits = number.whole + number.fraction
    exponent = _parse_decimal(number.exponent or "0")
    if number.prefix:
        return int(digits, _BASES[number.prefix]), 2, exponent - 4 * len(number.fraction)
    return _parse_decimal(digits), 10, exponent - len(number.fraction)


# Runes and strings

_SIMPLE_ESCAPES = {"a": 7, "b": 8, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11, "\\": 92, "'": 39, '"': 34}
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{0,2}|u[0-9a-fA-F]{0,4}|U[0-9a-fA-F]{0,8}|.?)")
_ESCAPE_LENGTHS = {"x": 4, "u": 6, "U": 10} | dict.fromkeys("01234567", 4)


def _decode_escape(escape: str) -> int:
    """Return the code point or byte value of the valid escape sequence `escape`."""
    letter = escape[1]
    if letter in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[letter]
    return int(escape[2:], 16) if letter in "xuU" else int(escape[1:], 8)


def _find_escape_error(match: re.Match[str]) -> LexicalError | None:
    """Return the error in the escape sequence that `match` found in a literal, or None if it is valid."""
    escape, text, end = match.group(), match.string, match.end()
    letter = escape[1:2]
    if letter not in _ESCAPE_LENGTHS:
        known = letter == text[0] if letter in ("'", '"') else letter in _SIMPLE_ESCAPES
        return None if known else LexicalError(match.start() + 1, "unknown escape")
    if len(escape) < _ESCAPE_LENGTHS[letter]:
        base = "octal" if letter.isdigit() else "hexadecimal"
        invalid_character = "'\\''" if text.startswith("'", end) else repr(text[end : end + 1] or "\n")
        return LexicalError(end, f"invalid character {invalid_character} in {base} escape")
    value = _decode_escape(escape)
    if letter.isdigit() and value > 255:
        return LexicalError(end, f"octal escape value {value} > 255")
    if value > 0x10FFFF or 0xD800 <= value < 0xE000:
        return LexicalError(end, f"escape is invalid Unicode code point U+{value:04X}")
    return None


def find_quoted_literal_error(text: str, at_end_of_file: bool) -> LexicalError | None:
    """Return the first error in the rune or interpreted string `text`, whose closing quote may be missing."""
    quote = text[0]
    plain = text
    if "\\" in text:
        for match in _ESCAPE.finditer(text):
            if error := _find_escape_error(match):
                return error
        plain = _ESCAPE.sub("?", text)
    if len(plain) < 2 or plain[-1] != quote:
        what = "string" if quote == '"' else "rune literal"
        return (
            LexicalError(0, f"{what} not terminated")
            if at_end_of_file
            else LexicalError(len(text), f"newline in {what}")
        )
    if quote == "'" and len(plain) == 2:
        return LexicalError(1, "empty rune literal or unescaped '")
    if quote == "'" and len(plain) > 3:
        return LexicalError(0, "more than one character in rune literal")
    return None


def decode_rune(text: str) -> int:
    return _decode_escape(text[1:-1]) if text[1] == "\\" else ord(text[1])


def _expand_escape(match: re.Match[str]) -> str:
    """Return the character for the escape in `match`. A non-ASCII byte becomes its surrogate escape."""
    escape = match.group()
    value = _decode_escape(escape)
    is_raw_byte = value >= 0x80 and escape[1] not in "uU"
    return chr(0xDC00 + value if is_raw_byte else value)


def decode_string(text: str) -> bytes:
    """Return the bytes of the raw or interpreted string literal `text`."""
    body = text[1:-1]
    if text[0] == "`":
        body = body.replace("\r", "")
    elif "\\" in body:
        body = _ESCAPE.sub(_expand_escape, body)
    return body.encode(errors="surrogateescape")
