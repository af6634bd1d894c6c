"""Demangling: the names that users see for linker symbols. See `mangling` for how those are built.

main..init@16c7·script                    main.cell7          a cell's statements
main..init@16c7·script·data1@16c7         main.cell7.data1    a constant in them
main.cell·@16c7_40.func1@20c9             main.cell7.func1    a closure in them, compiled again later
main..init@16c7                           main.cell7.init     what runs them, after the initializers
main.(*Point@3c2).Move@16c7               main.(*Point).Move
fmt..init                                 fmt.init
"""

import re

_TAG = re.compile(r"@\d+(?:c\d+)?(?:·\d+)?")  # with the number of a local type or of an init function
_STATEMENTS = re.compile(r"main\.\.init@\d+(?:c(\d+))?(·script)?|main\.cell·@\d+(?:c(\d+))?(_\d+)")
_SEPARATOR = re.compile(r"·(?=[a-z])|\.\.(?=init\b|strings\b)")
_TYPE_ARGUMENTS = re.compile(r"\[.*\]")
_DECORATION = re.compile(r"[(*)]|·\d+")


def remove_tags(text: str) -> str:
    """Return `text` without the compilation tags in its symbols."""
    return _TAG.sub("", text)


def format_symbols(text: str) -> str:
    """Return `text`, a symbol or a message with symbols in it, as users see it."""
    return _SEPARATOR.sub(".", remove_tags(_STATEMENTS.sub(_format_statements, text)))


def strip_decorations(name: str) -> str:
    """Remove tags, type arguments and receiver syntax: main.(*List[int]).Push@2 becomes main.List.Push."""
    return _DECORATION.sub("", _TYPE_ARGUMENTS.sub("", format_symbols(name)))


def format_traceback_name(name: str) -> str:
    """Return `name` with a cell's statements named main.cell: a traceback shows the cell in the position."""
    return _STATEMENTS.sub("main.cell", name)


def _format_statements(match: re.Match[str]) -> str:
    """Return the display name for a `match` of `_STATEMENTS`."""
    name = f"main.cell{match[1] or match[3] or ''}"
    return name if match[2] or match[4] else f"{name}.init"
