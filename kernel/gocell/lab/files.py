"""Loads the declarations of a source file into a temporary workspace, for the lab's commands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gocell_compiler.plus import translation
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import read_source
from gocell_compiler.source.suffixes import PLUS_SUFFIXES
from gocell_compiler.support.errors import GocellError
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.workspace import Workspace

from ..library import fetch_library
from ..progress import ProgressListener


@contextmanager
def open_file_workspace(listener: ProgressListener, path: str) -> Iterator[Workspace]:
    """Yield a workspace that has run the declarations of the file at `path`."""
    is_plus = path.endswith(PLUS_SUFFIXES)
    text = _read_without_main(Path(path), is_plus)
    fetch_library(listener)
    with Workspace(listener.report_progress) as workspace:
        if error := workspace.run_cell(text, CellOptions(plus=is_plus), number=1).error:
            raise GocellError(error.message.replace("cell 1:", f"{path}:"))
        yield workspace


def _read_without_main(path: Path, is_plus: bool) -> str:
    """Return the text at `path` with `main` renamed to `_`, or a script's statements blanked.

    A cell would run them. Source positions are preserved.
    """
    source = read_source(path)
    file, errors = (translation.parse_file if is_plus else parse_file)(source)
    if errors:
        raise CompileError(errors)
    for decl in file.decls:
        if isinstance(decl, translation.ImplicitMain) and decl.body:
            text = list(source.text)
            for stmt in decl.body.stmts:
                text[stmt.pos : stmt.end] = re.sub(".", " ", source.text[stmt.pos : stmt.end])
            return "".join(text)
        if isinstance(decl, nodes.FuncDecl) and decl.name.name == "main" and not decl.receiver:
            return f"{source.text[: decl.name.pos]}_   {source.text[decl.name.end :]}"
    return source.text
