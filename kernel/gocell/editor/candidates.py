"""Finds the names that are valid at a position in unfinished Go code."""

from collections.abc import Iterator
from contextlib import suppress

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.scanner import scan_tokens
from gocell_compiler.syntax.tokens import KEYWORDS
from gocell_compiler.types.info import Info
from gocell_compiler.types.members import compute_method_set
from gocell_compiler.types.model import Object, PackageName, Pointer, Struct, Type
from gocell_compiler.types.predicates import is_exported
from gocell_compiler.types.universe import UNIVERSE
from gocell_compiler.workspace.workspace import Workspace

from .analysis import analyze_at_cursor
from .service import WouldBlock


def find_candidates(workspace: Workspace, code: str, start: int, end: int) -> set[str]:
    """Return the names that could replace the word from `start` to `end`, whatever its current text."""
    if code.endswith(".", 0, start):
        return _find_selector_candidates(*analyze_at_cursor(workspace, code, start, end, "_"))
    names = (
        token for token in scan_tokens(SourceFile("", code)) if token.kind == "name" and token.pos != start
    )
    names_in_code = (name.text for name in names if not code.endswith(".", 0, name.pos))
    packages = (name for name in workspace.loader.get_package_index() if not name.startswith("_"))
    in_scope = {*workspace.list_names(), *packages, *UNIVERSE.objects, *KEYWORDS, *names_in_code}
    if not code[:start].rstrip().endswith(("{", ",")):
        return in_scope
    with suppress(WouldBlock):
        fields = _find_literal_fields(*analyze_at_cursor(workspace, code, start, end, "_"))
        return fields if fields and start == end else in_scope | fields
    return in_scope


def _find_selector_candidates(enclosing_nodes: list[nodes.Node], infos: list[Info]) -> set[str]:
    """Return the names that can follow the dot, if the last of `enclosing_nodes` is a selector."""
    match enclosing_nodes:
        case [*_, nodes.Selector(x=x)]:
            for info in infos:
                owner = info.uses.get(x) if isinstance(x, nodes.Name) else None
                if isinstance(owner, PackageName) and owner.imported:
                    return set(filter(is_exported, owner.imported.names))
                if x in info.types:
                    return {member.name for member in _walk_members(info.types[x]) if _is_visible(member)}
    return set()


def _find_literal_fields(enclosing_nodes: list[nodes.Node], infos: list[Info]) -> set[str]:
    """Return the field names of the struct literal, if any, whose element is the name at the cursor."""
    match enclosing_nodes:
        case [*_, nodes.CompositeLit() as literal, nodes.Name()]:
            for t in (info.types[literal] for info in infos if literal in info.types):
                if isinstance(struct := _strip_pointer(t).underlying, Struct):
                    return {field.name for field in struct.fields if _is_visible(field)}
    return set()


def _strip_pointer(t: Type) -> Type:
    return t.underlying.elem if isinstance(t.underlying, Pointer) else t


def _walk_members(owner: Type, depth: int = 0) -> Iterator[Object]:
    """Yield the methods and fields of `owner`, including those promoted from embedded fields."""
    base = _strip_pointer(owner)
    yield from (selection.obj for t in (base, Pointer(base)) for selection in compute_method_set(t))
    if isinstance(base.underlying, Struct) and depth < 5:
        for field in base.underlying.fields:
            yield field
            if field.embedded:
                yield from _walk_members(field.type, depth + 1)


def _is_visible(member: Object) -> bool:
    """Return whether a cell, which is in package main, may refer to `member`."""
    return is_exported(member.name) or (member.package is not None and member.package.path == "main")
