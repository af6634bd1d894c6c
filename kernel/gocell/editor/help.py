"""Help (Shift+Tab) for a name in Go code, or for a `%go` or `%%go` line."""

from gocell_compiler.syntax import nodes
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Object
from gocell_compiler.types.universe import UNIVERSE
from gocell_compiler.workspace.workspace import Workspace

from ..commands.registry import format_magic_help
from .analysis import analyze_at_cursor, find_unclosed_brackets, find_word_range
from .documentation import format_documentation
from .escaped_lines import COMMAND_LINE, get_line_prefix
from .service import EditorService, WouldBlock


def describe_code(editor: EditorService, code: str, cursor: int) -> str | None:
    """Return the help text for the offset `cursor` in `code`, or None if there is none."""
    line = get_line_prefix(code, cursor) + code[cursor:].partition("\n")[0]
    with editor.run_without_blocking(code):
        if COMMAND_LINE.match(line):
            return format_magic_help(line.split())
        return _describe_name(editor.notebook.workspace, code, cursor)
    return None


def _describe_name(workspace: Workspace, code: str, cursor: int) -> str | None:
    """Return the documentation of the name at `cursor`, or else of the function whose call encloses it."""
    start, end = find_word_range(code, cursor)
    if start == end or code[start].isdigit():
        calls = [pos for bracket, pos in find_unclosed_brackets(code[:cursor]) if bracket == "("]
        start, end = find_word_range(code, calls[-1]) if calls else (0, 0)
    word = code[start:end]
    if not word:
        return None
    try:
        enclosing_nodes, infos = analyze_at_cursor(workspace, code, start, end, word)
    except WouldBlock:
        return "This code's packages are being compiled, or other Go code is running. Ask again in a while."
    objects = (_resolve_object(info, node) for info in infos for node in enclosing_nodes[-1:])
    found = next(filter(None, objects), None)
    if found is None and code[start - 1 : start] != ".":
        found = workspace.lookup_object(word) or UNIVERSE.get_object(word)
    return format_documentation(found, workspace.loader) if found else None


def _resolve_object(info: Info, node: nodes.Node) -> Object | None:
    """Return the object that the name or selector `node` denotes."""
    if isinstance(node, nodes.Selector):
        return info.selections[node].obj if node in info.selections else info.uses.get(node.name)
    return (info.uses.get(node) or info.defs.get(node)) if isinstance(node, nodes.Name) else None
