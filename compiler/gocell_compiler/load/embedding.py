"""Implements //go:embed: reads the files, and gives each variable an initializer with their contents."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..source.diagnostics import Diagnostic
from .selection import GoFile
lazy from ..syntax import nodes  # a warm cache never needs it
lazy from ..syntax.nodes import Directive, File, VarDecl
lazy from .embed_patterns import EmbedError, match_embedded_files, split_patterns  # few programs need it

# By a directive's arguments: the contents of each file that they match, or the error message.
type EmbeddedFiles = Mapping[str, dict[str, bytes] | str]

_DIRECTIVE = re.compile(r"^[ \t]*//go:embed(?!\S)(.*)", re.MULTILINE)
_PACKAGE_NAME = "·embed"  # not a valid identifier, so it cannot collide


def read_embedded_files(directory: Path, files: Iterable[GoFile]) -> EmbeddedFiles:
    """Read the files in `directory` that the //go:embed directives of `files` match."""
    lines = (
        line for file in files if "embed" in file.header.imports for line in _DIRECTIVE.findall(file.text)
    )
    return {line.strip(): _read_matching_files(directory, line) for line in lines}


def _read_matching_files(directory: Path, arguments: str) -> dict[str, bytes] | str:
    """Return the contents of the files that the patterns in `arguments` match, or an error message."""
    try:
        patterns = split_patterns(arguments)
    except EmbedError as error:
        return str(error)
    contents: dict[str, bytes] = {}
    for pattern in patterns:
        try:
            contents |= {
                name: (directory / name).read_bytes() for name in match_embedded_files(directory, pattern)
            }
        except EmbedError as error:
            return f"pattern {pattern}: {error}"
        except OSError as error:
            return f"pattern {pattern}: cannot read {error.filename}: {error.strerror}"
    return contents or "usage: //go:embed pattern..."


def add_embed_initializers(file: File, embedded: EmbeddedFiles) -> list[Diagnostic]:
    """Rewrite each embedding `var v T` as `var v = embed.Embedded[T](name, contents, ...)`.

    Return the errors in the directives of `file`. See goroot/overlay/embed for `Embedded`.
    """
    errors, is_used = [], False
    for decl in file.decls:
        if not isinstance(decl, nodes.VarDecl):
            continue
        directives = [directive for directive in decl.directives if directive.name == "go:embed"]
        if not directives:
            continue
        at = directives[0].pos, directives[0].pos
        contents = _find_declaration_error(file, decl) or _collect_contents(file, directives, embedded)
        if isinstance(contents, str):
            errors.append(Diagnostic(file.source, at[0] + 2, contents))
            continue
        assert decl.type
        values = (value for name, data in _list_entries(contents) for value in (name.encode(), data))
        function = nodes.Selector(*at, nodes.Name(*at, _PACKAGE_NAME), nodes.Name(*at, "Embedded"))
        literals: list[nodes.Expr] = [
            nodes.BasicLit(*at, "string", format_string_literal(value)) for value in values
        ]
        decl.values = [nodes.Call(*at, nodes.Index(*at, function, [decl.type]), literals, False)]
        decl.type, is_used = None, True
        decl.directives = [nodes.Directive(*at, nodes.EMBED_MARKER, list(contents))]
    if is_used:
        file.imports.append(
            nodes.ImportDecl(0, 0, nodes.Name(0, 0, _PACKAGE_NAME), nodes.BasicLit(0, 0, "string", '"embed"'))
        )
    return errors


def _find_declaration_error(file: File, decl: VarDecl) -> str | None:
    """Return the reason why //go:embed cannot apply to `decl`, or None."""
    if not any(spec.path.text[1:-1] == "embed" for spec in file.imports):
        return 'go:embed only allowed in Go files that import "embed"'
    if len(decl.names) > 1:
        return "go:embed cannot apply to multiple vars"
    return "go:embed cannot apply to var with initializer" if decl.values else None


def _collect_contents(
    file: File, directives: list[Directive], embedded: EmbeddedFiles
) -> dict[str, bytes] | str:
    """Return the merged files of one variable's `directives`, or the first error message."""
    contents: dict[str, bytes] = {}
    for directive in directives:
        line = file.source.text[directive.pos : directive.end].removeprefix("//go:embed")
        matches = embedded.get(line.strip(), "misplaced go:embed directive")
        if isinstance(matches, str):
            return matches
        contents |= matches
    return contents


def _list_entries(contents: dict[str, bytes]) -> list[tuple[str, bytes]]:
    """Return the table that embed.FS searches: `contents` and their directories, by parent and then name.

    A directory's name ends in a slash.
    """
    directories = {f"{parent}/": b"" for name in contents for parent in Path(name).parents[:-1]}
    return sorted(
        (contents | directories).items(), key=lambda item: (str(Path(item[0]).parent), Path(item[0]).name)
    )


def format_string_literal(data: bytes) -> str:
    """Return a Go string literal whose value is `data`."""
    return '"' + re.sub(rb"[^ !#-\[\]-~]", lambda byte: b"\\x%02x" % byte[0][0], data).decode() + '"'
