"""Each file in features/ is a Go+ program, then sections that start with lines such as `-- go --`.

`python -m tests.compiler.plus.cases` regenerates the tree, the Go and the errors, but not the output.
"""

import re
from dataclasses import fields
from pathlib import Path

from gocell_compiler.check.package import check_package
from gocell_compiler.driver.session import Session
from gocell_compiler.driver.timings import Timings
from gocell_compiler.plus import translation
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax import nodes
from gocell_compiler.workspace.library import Library

FEATURES = sorted((Path(__file__).parent / "features").glob("*.txt"))


def read_case(path):
    source, *rest = re.split(r"^-- (\w+) --\n", path.read_text(), flags=re.MULTILINE)
    return source, dict(zip(rest[::2], rest[1::2], strict=True))


def is_plain_go(node):
    return all(type(part).__module__ == nodes.__name__ for part in nodes.walk_tree(node))


def format_tree(node, text):
    """Return `node` as an S-expression, in which each plain Go subtree is quoted from the source `text`."""
    if isinstance(node, list):
        return f"[{' '.join(format_tree(item, text) for item in node)}]"
    if not isinstance(node, nodes.Node):
        return str(node)
    if is_plain_go(node):
        return f"`{' '.join(text[node.pos : node.end].split())}`"
    values = [
        getattr(node, field.name)
        for field in fields(node)
        if not field.name.endswith(("pos", "end", "source", "bracket"))
    ]
    return f"({' '.join([type(node).__name__, *(format_tree(value, text) for value in values if value)])})"


def format_dialect_nodes(file):
    lines = []
    for decl in file.decls:
        if type(decl).__name__ == "OperatorDecl":
            lines.append(f"(OperatorDecl {decl.name.name})\n")
        for item in decl.body.stmts if isinstance(decl, nodes.FuncDecl) else [decl]:
            lines += [] if is_plain_go(item) else [format_tree(item, file.source.text) + "\n"]
    return "".join(lines)


def make_library_importer(session):
    library = Library(session)
    return lambda path: library.import_package(path, Timings())


def compute_sections(text, importer):
    """Translate `text`, and return the sections `tree` and `go`, or else `errors`."""
    file, errors = translation.parse_file(SourceFile("main.gop", text))
    try:
        if not errors:
            [go] = translation.translate_package("main", [file], importer)
            check_package("main", [go], importer)
            return {"tree": format_dialect_nodes(file), "go": go.source.text}
    except CompileError as failure:
        errors = failure.diagnostics
    return {"errors": "".join(f"{error}\n" for error in errors)}


def refresh_cases(importer):
    for path in FEATURES:
        source, sections = read_case(path)
        output = {name: text for name, text in sections.items() if name == "output"}
        sections = compute_sections(source, importer) | output
        path.write_text(source + "".join(f"-- {name} --\n{text}" for name, text in sections.items()))


if __name__ == "__main__":
    with Session() as session:
        refresh_cases(make_library_importer(session))
