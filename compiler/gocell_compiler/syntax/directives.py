"""Compiler directives: comments such as //go:noinline and //line."""

from bisect import bisect_right

from ..source.diagnostics import Diagnostic
from ..source.files import Position, SourceFile
from .nodes import Directive, File, FuncDecl, VarDecl

# The kind of declaration that each directive must precede. Unknown directives may appear anywhere.
_TARGET_TYPES = {
    "go:embed": VarDecl,
    **dict.fromkeys(("go:noescape", "go:noinline", "go:norace", "go:nosplit", "gocell:inline"), FuncDecl),
}
_MAX_LINE = 1 << 30


def attach_directives(file: File, directives: list[Directive]) -> list[Diagnostic]:
    """Attach each of `directives` to the function or variable of `file` that follows it.

    Return a diagnostic for each misplaced directive.
    """
    if not directives:
        return []
    source = file.source
    items = [*filter(None, [file.package]), *file.imports, *file.decls, *file.stmts]
    items.sort(key=lambda item: item.pos)
    errors = []
    for directive in directives:
        index = bisect_right(items, directive.pos, key=lambda item: item.end)
        following = items[index] if index < len(items) else None  # or the one that contains it
        target = following if following and directive.pos < following.pos else None
        if isinstance(target, FuncDecl | VarDecl):
            target.directives.append(directive)
        if directive.name == "go:linkname":
            file.linknames.append(directive)

        line_start = source.line_starts[source.get_line_number(directive.pos) - 1]
        follows_code = source.text[line_start : directive.pos].strip(" \t\ufeff")
        is_late_constraint = directive.name == "go:build" and index > 0
        is_stray = not isinstance(target, _TARGET_TYPES.get(directive.name, object))
        if follows_code or is_late_constraint or is_stray:
            is_in_function = target is None and isinstance(following, FuncDecl)
            errors.append(
                Diagnostic(source, directive.pos + 2, _describe_misplacement(directive, is_in_function))
            )
    return errors


def _describe_misplacement(directive: Directive, is_in_function: bool) -> str:
    if directive.name != "go:embed":
        return "misplaced compiler directive"
    return "go:embed cannot apply to var inside func" if is_in_function else "misplaced go:embed directive"


def apply_line_directives(source: SourceFile, comments: list[tuple[int, str]]) -> list[Diagnostic]:
    """Record the //line FILE:LINE[:COLUMN] and /*line ...*/ `comments` in `source.position_overrides`.

    Return a diagnostic for each malformed one.
    """
    overrides: list[tuple[int, Position]] = []
    errors = []
    for pos, comment in comments:
        is_whole_line = comment.startswith("//")
        text = comment[len("//line ") :].removesuffix("\r" if is_whole_line else "*/")
        if ":" not in text or (is_whole_line and source.get_column(pos) > 1):
            continue
        try:
            position = _parse_position(text, overrides[-1][1].name if overrides else source.name)
        except ValueError as error:
            errors.append(Diagnostic(source, pos + comment.rindex(":") + 1, str(error)))
        else:
            overrides.append((pos + len(comment) + is_whole_line, position))
    source.position_overrides = overrides or source.position_overrides
    return errors


def _parse_position(text: str, current_name: str) -> Position:
    """Parse `text` as FILE:LINE[:COLUMN]. With a column, an empty FILE stands for `current_name`."""
    name, _, last = text.rpartition(":")
    shorter_name, colon, before_last = name.rpartition(":")
    if colon and before_last.isdecimal() and last.isdecimal():
        name, line, column = shorter_name, _parse_number(before_last, "line"), _parse_number(last, "column")
    else:
        line, column = _parse_number(last, "line"), 0
    if not name:
        return Position(current_name if column else "??", line, column)
    return Position(name, line, column)


def _parse_number(text: str, role: str) -> int:
    """Parse `text` as a line or column number. Raise ValueError, naming its `role`, if it is out of range."""
    if not (text.isascii() and text.isdecimal() and len(text) < 20 and 0 < int(text) <= _MAX_LINE):
        raise ValueError(f"invalid {role} number: {text}")
    return int(text)
