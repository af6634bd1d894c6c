"""Splits Go assembly into statements, after the minimal preprocessing that the library's files need."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...support.errors import GocellError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_WORD = re.compile(r"(?<![\w·])[A-Za-z_]\w*")
_LABEL = re.compile(r"\s*(\w+):")


class Statement(NamedTuple):
    name: str  # a mnemonic, a directive, or a label with its colon
    operands: list[str]


def read_statements(text: str, constants: dict[str, str]) -> Iterator[Statement]:
    """Yield the statements of `text`. `constants` are the predefined macros."""
    for line in _preprocess_lines(text, dict(constants)):
        for statement in line.split(";"):
            if label := _LABEL.match(statement):
                yield Statement(f"{label[1]}:", [])
                statement = statement[label.end() :]
            if words := statement.split():
                operands = "".join(words[1:])
                yield Statement(words[0], operands.split(",") if operands else [])


def _preprocess_lines(text: str, macros: dict[str, str]) -> Iterator[str]:
    """Yield the lines of `text` without comments, applying #ifdef and object-like #define to `macros`."""
    conditions: list[bool] = []
    for line in _COMMENT.sub(" ", text).split("\n"):
        match line.split() if line.startswith("#") else None:
            case None:
                if all(conditions):
                    yield _WORD.sub(lambda word: macros.get(word[0], word[0]), line) if macros else line
            case ["#include", _]:
                pass  # textflag.h names flags, which we ignore, and go_asm.h the package's constants
            case ["#define", name, value] if name.isidentifier():
                if all(conditions):
                    macros[name] = value
            case ["#ifdef", name]:
                conditions.append(name in macros)
            case ["#else"]:
                conditions[-1] = not conditions[-1]
            case ["#endif"]:
                conditions.pop()
            case _:
                raise GocellError(f"unsupported directive in Go assembly: {line}")
