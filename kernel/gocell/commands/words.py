"""Splits the text of a `%go` or `%%go` line into words. In a terminal, the shell does this."""

import re
import shlex

from ..errors import UsageError

_SHELL_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^ \t\r\n])+""")
_TOKEN = re.compile(r"""\s+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|.""")
_QUOTED = re.compile(r"""(--[\w-]+=)?(?:'([^']*)'|"((?:\\.|[^"\\])*)")""")
_OPERATOR = re.compile(r"(?!--$)[-+*/%&|^<>=!:]+")


def split_words(line: str) -> list[str]:
    """Split `line` by the rules of a POSIX shell. Raise UsageError for an unclosed quote."""
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"cannot read the options: {str(error).lower()}") from error


def split_quoted_words(line: str) -> list[str]:
    """Split `line` by the rules of a POSIX shell, but keep each word's quotes and backslashes."""
    split_words(line)  # rejects an unclosed quote
    return _SHELL_WORD.findall(line)


def split_go_arguments(line: str) -> list[str]:
    """Split `line` at spaces, except inside brackets and Go literals, and around a binary operator.

    A word that is quoted as a whole loses its quotes, as in a shell.
    """
    words, depth = [""], 0
    for token in _TOKEN.findall(line):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token.isspace() and depth <= 0:
            words.append("")
        else:
            words[-1] += token
    joined: list[str] = []
    follows_operator = False
    for word in filter(None, words):
        is_operator = bool(joined and _OPERATOR.fullmatch(word))
        if is_operator or follows_operator:
            joined[-1] += f" {word}"
        else:
            joined.append(word)
        follows_operator = is_operator
    return [_remove_quotes(word) for word in joined]


def _remove_quotes(word: str) -> str:
    quoted = _QUOTED.fullmatch(word)
    if not quoted:
        return word
    flag, single, double = quoted.groups()
    return (flag or "") + (single if double is None else double.replace('\\"', '"'))
