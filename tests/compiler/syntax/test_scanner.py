import pytest

from gocell_compiler.source.diagnostics import Diagnostic
from gocell_compiler.source.files import SourceFile, decode_source
from gocell_compiler.source.render import render_diagnostic
from gocell_compiler.syntax import literals
from gocell_compiler.syntax.scanner import scan_tokens


def scan_text(text):
    return scan_tokens(SourceFile("x.go", text if isinstance(text, str) else decode_source(text)))


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("a\nb", "name ; name ;"),
        ("a +\r\n b\r\n", "name + name ;"),
        ("return // why\n}", "return ; } ;"),
        ("a /* same line */ b", "name name ;"),
        ("a /* two\nlines */ b", "name ; name ;"),
        ("\ufeffπ := 世界1", "name := name ;"),
        ("x&^=y<-z<<=1", "name &^= name <- name <<= int ;"),
        ("f(a...).b", "name ( name ... ) . name ;"),
        (
            "1 1. .5 1e3 0x1p-2 0x1e+2 2i 'a' `\n`",
            "int float float float float int + int imaginary rune string ;",
        ),
        ("// only a comment", ""),
    ],
)
def test_text_gives_the_expected_token_kinds(text, kinds):
    tokens = scan_text(text)
    assert tokens.kinds == [*kinds.split(), "EOF"]
    assert tokens.errors == []
    assert all(text.startswith(token.text, token.pos) for token in tokens)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s := \u201chi there\u201d", "a curly quote"),
        ("r := \u2018a\u2019", "a curly quote"),
        ("a\u00a0:= 1", "a no-break space"),
        ("a := 2 \u2013 1", "a dash"),
        (b"// caf\xe9\n", "invalid UTF-8 encoding"),
        (b"x\xff := 1", "invalid UTF-8 encoding"),
        ("package main".encode("utf-16"), "UTF-16"),
        ("package main".encode("utf-16-le"), "UTF-16"),
        ("package main".encode("utf-16-be"), "UTF-16"),
        ("package main\rimport x\r", "a carriage return alone"),
        ("\x1b[32m", "colour code"),
        ("abc\0", "invalid NUL character"),
        ("a \ufeff", "invalid BOM in the middle of the file"),
        ("x\u00b2", "invalid character U+00B2"),
        ('"abc', "string not terminated"),
    ],
)
def test_errors_name_their_cause(text, message):
    [error] = scan_text(text).errors
    assert message in error.message


@pytest.mark.parametrize(
    ("function", "text", "value"),
    [
        (literals.decode_integer, "0", 0),
        (literals.decode_integer, "1_000", 1000),
        (literals.decode_integer, "0_17", 15),
        (literals.decode_integer, "0O17", 15),
        (literals.decode_integer, "0b_11", 3),
        (literals.decode_integer, "0XFF", 255),
        (literals.decode_float, "0.1", (1, 10, -1)),
        (literals.decode_float, "09.5E+1", (95, 10, 0)),
        (literals.decode_float, "0x_1.8p-1", (24, 2, -5)),
        (literals.decode_float, "0x.ep4", (14, 2, 0)),
        (literals.decode_float, "017i", (17, 10, 0)),
        (literals.decode_float, "0o17i", (15, 2, 0)),
        (literals.decode_rune, "'é'", 233),
        (literals.decode_rune, r"'\''", 39),
        (literals.decode_rune, r"'\377'", 255),
        (literals.decode_rune, r"'\U0001F600'", 0x1F600),
        (literals.decode_string, r'"\xff\u00ff\101\\n\n"', b"\xff\xc3\xbfA\\n\n"),
        (literals.decode_string, "`a\\n\r\n`", b"a\\n\n"),
    ],
)
def test_literals_decode_to_their_values(function, text, value):
    assert scan_text(text).errors == []
    assert function(text) == value


def test_a_literal_beyond_pythons_digit_limit_decodes():
    assert literals.decode_integer("1" + "0" * 5000) == 10**5000


def test_the_caret_accounts_for_wide_characters():
    source = SourceFile("cell 3", 'a := 1\r\n\t世界 := "é" + b\r\n')
    rendered = render_diagnostic(Diagnostic(source, source.text.index("b"), "undefined: b"))
    assert rendered == 'cell 3:2:19: undefined: b\n    世界 := "é" + b\n                  ^'
