"""Finds the declaration and the doc comment of an object.

Export data has no positions, so a library's declaration is searched for in its source. The source is in
gofmt's layout, so regular expressions suffice, and they are much faster than the parser.
"""

import re
from collections.abc import Iterator

from gocell_compiler.load import Loader
from gocell_compiler.source.files import SourceFile
from gocell_compiler.types.constants import format_constant
from gocell_compiler.types.formatting import format_signature, format_type
from gocell_compiler.types.model import (
    Builtin,
    Const,
    Field,
    Func,
    Interface,
    Object,
    PackageName,
    Struct,
    TypeName,
    TypeParam,
    Var,
)
from gocell_compiler.types.predicates import is_exported, is_generic, is_untyped

_GROUP = re.compile(r"^(?:const|var|type) \($(?s:.*?)^\)", re.MULTILINE)
_TYPE_WITH_MEMBERS = re.compile(r"^type (\w+).* (?:struct|interface) \{$(?s:.*?)^\}", re.MULTILINE)
_PACKAGE_COMMENT = re.compile(
    r"^(?:// ?Package .*\n(?://.*\n)*|/\*\s*Package (?s:.*?)\*/\n)(?=package )", re.M
)
_COMMENT_LINE = re.compile(r"\s*//(?!go:|gocell:)")
_TRAILING_COMMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|[^"'`])*?(//.*)""")
_BODY = re.compile(r" *\{(?:$| .*\}$)")


def format_documentation(obj: Object, loader: Loader) -> str:
    """Return the doc comment of `obj`, followed by its declaration or a one-line summary."""
    if isinstance(obj, PackageName) and obj.imported:
        files = _load_sources(obj.imported.path, loader)
        comments = (found.group() for file in files if (found := _PACKAGE_COMMENT.search(file.text)))
        return f'{next(comments, "")}import "{obj.imported.path}"'
    position = next(
        _find_declaration_positions(obj.origin or obj if isinstance(obj, Func) else obj, loader), None
    )
    if position is None:
        return _format_summary(obj)
    source, pos = position
    line = source.get_line_number(pos)
    may_be_nested = _is_member(obj) or isinstance(obj, Var) or isinstance(obj.type, TypeParam)
    if may_be_nested and re.search(r"[({\[]", source.text[source.line_starts[line - 1] : pos]):
        return _format_summary(obj)  # the comments near this line describe the enclosing declaration
    if isinstance(obj, Func | Builtin | TypeName) and not _is_member(obj):
        return _get_leading_comment(source, line) + _get_declaration_text(
            source, line, isinstance(obj, TypeName)
        )
    comment = (
        _get_leading_comment(source, line)
        or _get_trailing_comment(source, line)
        or _get_enclosing_comment(source, pos)
    )
    return comment + _format_summary(obj)


def scan_exported_names(path: str, loader: Loader) -> set[str]:
    """Return the exported names of the library package `path`, from its source, without compiling it."""
    names: list[str] = []
    for source in _load_sources(path, loader):
        names += re.findall(r"^(?:func|type|var|const) (\w+)", source.text, re.MULTILINE)
        names += re.findall(r"^\t(\w+)", "".join(_GROUP.findall(source.text)), re.MULTILINE)
    return set(filter(is_exported, names))


def _format_summary(obj: Object) -> str:
    """Return a one-line declaration of `obj`, built from its type."""
    if isinstance(obj, Func):
        return f"func {obj.name}{format_signature(obj.type, obj.package)}"
    t = format_type(obj.type, obj.package)
    if isinstance(obj, Const) and obj.value is not None:
        return f"const {obj.name} {'' if is_untyped(obj.type) else t + ' '}= {format_constant(obj.value)}"
    if isinstance(obj, TypeName) and isinstance(obj.type, TypeParam):
        return f"type parameter {obj.name}"
    keyword = "field" if isinstance(obj, Field) else "type" if isinstance(obj, TypeName) else "var"
    return f"{keyword} {obj.name} {t}"


def _is_member(obj: Object) -> bool:
    """Return whether `obj` is a struct field or an interface method."""
    if isinstance(obj, Func) and not obj.receiver:
        return obj.package is None or obj.package.scope.get_object(obj.name) is not (obj.origin or obj)
    return isinstance(obj, Field)


# Locating a declaration


def _find_declaration_positions(obj: Object, loader: Loader) -> Iterator[tuple[SourceFile, int]]:
    """Yield each file and offset at which `obj` may be declared."""
    if obj.file and obj.file.text:
        yield obj.file, obj.pos
    elif obj.package is None or obj.package.path != "main":
        for source in _load_sources(obj.package.path if obj.package else "builtin", loader):
            if obj.name in source.text:
                yield from ((source, found.end()) for found in _match_declarations(obj, source.text))


def _load_sources(path: str, loader: Loader) -> Iterator[SourceFile]:
    package = loader.load_package(path)
    return (SourceFile(file.path, file.text) for file in (*package.files, *package.overlays))


def _match_declarations(obj: Object, text: str) -> Iterator[re.Match[str]]:
    """Yield the possible declarations of `obj` in `text`. Each match ends with its name."""
    if isinstance(obj, Func) and obj.receiver:
        receiver = re.escape(format_type(obj.receiver.type, obj.package).lstrip("*").partition("[")[0])
        yield from re.finditer(rf"^func \((?:\w+ )?\*?{receiver}\b[^)]*\) {obj.name}\b", text, re.MULTILINE)
        return
    if _is_member(obj):
        blocks = (block for block in _TYPE_WITH_MEMBERS.finditer(text) if _may_declare(block, obj))
    else:
        yield from re.finditer(rf"^(?:func|type|var|const) {obj.name}\b", text, re.MULTILINE)
        blocks = (block for block in _GROUP.finditer(text))
    entry = re.compile(rf"^\t(?:\w+, )*{obj.name}\b", re.MULTILINE)
    for block in blocks:
        yield from entry.finditer(text, block.start(), block.end())


def _may_declare(block: re.Match[str], member: Object) -> bool:
    """Return whether the type declaration `block` may be the one that declares `member`."""
    if member.name not in block[0]:
        return False
    owner = member.package.scope.get_object(block[1]) if member.package else None
    if owner is None or is_generic(owner.type):  # an instance has members of its own
        return True
    t = owner.type.underlying
    return member in (t.fields if isinstance(t, Struct) else t.methods if isinstance(t, Interface) else ())


# Extracting its text and comments


def _get_leading_comment(source: SourceFile, line: int) -> str:
    """Return the comment lines directly above `line`, without compiler directives."""
    lines: list[str] = []
    while (line := line - 1) > 0 and (text := source.get_line_text(line)).lstrip().startswith("//"):
        if _COMMENT_LINE.match(text):
            lines.append(f"{text.lstrip()}\n")
    return "".join(reversed(lines))


def _get_trailing_comment(source: SourceFile, line: int) -> str:
    found = _TRAILING_COMMENT.fullmatch(source.get_line_text(line))
    return f"{found[1]}\n" if found else ""


def _get_enclosing_comment(source: SourceFile, pos: int) -> str:
    """Return the doc comment of the declaration group or the type that contains `pos`."""
    blocks = (block for kind in (_GROUP, _TYPE_WITH_MEMBERS) for block in kind.finditer(source.text))
    enclosing_starts = (block.start() for block in blocks if block.start() < pos < block.end())
    return "".join(_get_leading_comment(source, source.get_line_number(start)) for start in enclosing_starts)


def _get_declaration_text(source: SourceFile, line: int, is_type: bool) -> str:
    """Return the source from `line` until its brackets are balanced, without a function's body."""
    lines = []
    opener, closer = "{}" if is_type else "()"
    for number in range(line, len(source.line_starts) + 1):
        lines.append(source.get_line_text(number))
        text = "\n".join(lines)
        if text.count(opener) <= text.count(closer):
            break
    return text.strip() if is_type else _BODY.sub("", text.strip())
