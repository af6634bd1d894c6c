"""Completion (Tab) in Go code, and on a `%go` or `%%go` line."""

import re
from collections.abc import Iterable

from gocell_compiler.workspace.workspace import Workspace
lazy from gocell_compiler.llvm.request import SINGLE_PASSES
lazy from gocell_compiler.llvm.targets import TARGETS
lazy from gocell_compiler.passes.registry import OPTIONAL_PASSES

from ..commands.options import CELL_OPTIONS, OPTION_SPECS
from ..commands.registry import NOTEBOOK_COMMANDS
from ..commands.words import split_go_arguments
from ..lab.registry import get_user_passes
from ..notebook import Notebook
from .analysis import find_word_range
from .candidates import find_candidates
from .documentation import scan_exported_names
from .escaped_lines import COMMAND_LINE, get_line_prefix
from .service import EditorService, WouldBlock, find_referenced_packages
lazy from ..views.table import VIEWS

type Completions = tuple[int, list[str]]  # the start offset of the word at the cursor, and its candidates

_IMPORT_PATH = re.compile(r'\bimport\s*(?:\([^()]*?|[\w.]*\s*)"([\w./-]*)\Z')


def complete_code(editor: EditorService, code: str, cursor: int) -> Completions | None:
    """Return the completions at the offset `cursor`, or None for a file name, which IPython completes."""
    line = get_line_prefix(code, cursor)
    if not COMMAND_LINE.match(line):
        return _complete_without_blocking(editor, code, cursor)
    *before, last = re.split(r"\s+", line.lstrip())
    word = last.rpartition(",")[2]
    command = NOTEBOOK_COMMANDS.get(before[1]) if before[0] == "%go" and before[1:] else None
    if word.startswith("-"):
        choices: Iterable[str] | None = [
            flag.split()[0] for flag in (command.options if command else CELL_OPTIONS)
        ]
    else:
        choices = _get_word_choices(editor.notebook, before)
    if choices is not None:
        return cursor - len(word), sorted(choice for choice in choices if choice.startswith(word))
    if before[-1] == "--func" or (command and command.has_go_operands):
        expression = split_go_arguments(line)[-1] if last else ""
        start, names = _complete_without_blocking(editor, expression, len(expression))
        return cursor - len(expression) + start, names
    return None if command else (cursor, [])


def _complete_without_blocking(editor: EditorService, code: str, cursor: int) -> Completions:
    """Return the completions in the Go `code`, or no candidates if the analysis fails."""
    with editor.run_without_blocking(code):
        return _complete_go(editor.notebook.workspace, code, cursor)
    return cursor, []


def _complete_go(workspace: Workspace, code: str, cursor: int) -> Completions:
    """Complete an import path or a name. For a package that is not compiled yet, scan its source instead."""
    if (path := _IMPORT_PATH.search(code, 0, cursor)) and code.count('"', path.start(), cursor) % 2:
        start, names = path.start(1), set(workspace.loader.list_importable_paths())
    else:
        start, end = find_word_range(code, cursor)
        try:
            names = find_candidates(workspace, code, start, end)
        except WouldBlock:
            package = find_referenced_packages(workspace, code).get(
                code[slice(*find_word_range(code, start - 1))]
            )
            names = scan_exported_names(package, workspace.loader) if package else set()
    return start, sorted(name for name in names if name.startswith(code[start:cursor]))


def _get_word_choices(notebook: Notebook, before: list[str]) -> Iterable[str] | None:
    """Return the words that may follow the words `before`, or None if they are not a fixed set."""
    match before:
        case ["%go"] | ["%go", "help"]:
            return NOTEBOOK_COMMANDS
        case ["%go", "show"] | [*_, "--show"]:
            return VIEWS
        case ["%go", "rm", *_] | ["%go", "interact"] | ["%%go", *_, "-o"]:
            return notebook.list_names()
        case [*_, "--passes" | "--no-pass" | "--add-pass" | "--after"]:
            return {*OPTIONAL_PASSES, *get_user_passes()}
        case [*_, "--llvm-passes"]:
            return SINGLE_PASSES
        case [*_, "--target"]:
            return TARGETS
        case [*_, "--engine"]:
            return tuple(OPTION_SPECS["--engine"]["choices"])
    return None
