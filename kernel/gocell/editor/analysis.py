"""Repairs unfinished Go code until it parses, and type-checks it."""

import re

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.parser import parse_cell
from gocell_compiler.syntax.scanner import scan_tokens
from gocell_compiler.types.info import Info
from gocell_compiler.workspace.workspace import Workspace
lazy from gocell_compiler.workspace.tools.inspection import check_incomplete_cell

from .escaped_lines import blank_escaped_lines

_WORD = re.compile(r"\w*")
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}


def classify_completeness(code: str) -> str:
    """Return "complete", "incomplete" or "invalid" for `code`, so that a console knows when to run it."""
    source = SourceFile("input", blank_escaped_lines(code).rstrip())
    _, errors = parse_cell(source)
    if not errors:
        return "complete"
    first = errors[0]
    is_open = first.pos == len(source.text) or source.text.startswith(("`", "/*"), first.pos)
    return "incomplete" if is_open else "invalid"


def find_word_range(code: str, pos: int) -> tuple[int, int]:
    """Return the start and end offsets of the possibly empty identifier at `pos`."""
    before, after = _WORD.match(code[:pos][::-1]), _WORD.match(code, pos)
    assert before and after
    return pos - before.end(), after.end()


def analyze_at_cursor(
    workspace: Workspace, code: str, start: int, end: int, word: str
) -> tuple[list[nodes.Node], list[Info]]:
    """Type-check `code` with the range from `start` to `end` replaced by `word`.

    Return the path of nodes from the root to that name, or to the selector that it ends, and the checker's
    results. Both are empty if no repair makes the code parse.
    """
    head = blank_escaped_lines(code[:start] + word)
    closers = "".join(_CLOSING_BRACKETS[bracket] for bracket, _ in reversed(find_unclosed_brackets(head)))
    inner, brace, outer = closers.partition("}")
    full_text = blank_escaped_lines(code[:start] + word + code[end:])
    isolated_name = re.split(r"[^\w.]", head)[-1].rjust(len(head))  # if no other repair parses
    for text in (full_text, head + closers, f"{head}{inner} {{}}{brace}{outer}", isolated_name):
        file, errors = parse_cell(SourceFile("input", text))
        if not errors:
            break
    else:
        return [], []
    for decl in file.decls:
        if isinstance(decl, nodes.FuncDecl) and decl.body and not decl.pos <= len(head) <= decl.end:
            decl.body.stmts.clear()  # other bodies cannot affect the result, and are slow to check
    enclosing_nodes: list[nodes.Node] = []
    for node in (node for node in nodes.walk_tree(file) if node.pos < len(head) <= node.end):
        enclosing_nodes.append(node)
        if isinstance(node, nodes.Name | nodes.Selector) and node.end == len(head):
            break
    checked = check_incomplete_cell(workspace, file).checked
    return enclosing_nodes, [
        part.info for part in (*checked.bodies, *checked.initializers, checked.script) if part
    ]


def find_unclosed_brackets(code: str) -> list[tuple[str, int]]:
    """Return each bracket that `code` leaves open, with its offset, outermost first."""
    stack = []
    for token in scan_tokens(SourceFile("", code)):
        if token.kind in _CLOSING_BRACKETS:
            stack.append((token.kind, token.pos))
        elif stack and token.kind == _CLOSING_BRACKETS[stack[-1][0]]:
            stack.pop()
    return stack
