"""Recognizes test functions, and generates the Go code that registers them with gocell/testrun."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile
from ..syntax.nodes import FuncDecl
from .embedding import format_string_literal
from .selection import GoFile
from .sources import parse_go_file

_RUNNER_PACKAGE = "gocell/testrun"

_KIND = re.compile(r"Test|Benchmark|Fuzz|Example")
_PARAMETER_TYPES = {"Test": "T", "Benchmark": "B", "Fuzz": "F", "TestMain": "M"}
# Comments on adjacent lines form a group, unless the first follows code. Literals are skipped.
_COMMENT_GROUP = re.compile(
    r"""`[^`]*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
    r"|(^[ \t]*(?:(?://.*|/\*(?s:.*?)\*/)[ \t]*\n?[ \t]*)+|//.*|/\*(?s:.*?)\*/)",
    re.MULTILINE,
)
_COMMENT = re.compile(r"// ?(.*)|/\*((?s:.*?))\*/")
_OUTPUT = re.compile(r"\s*(unordered )?output:", re.IGNORECASE)


def list_runner_imports(directory: Path) -> list[str]:
    """Return the import specs of the code that runs tests in `directory`."""
    corpus_imports = [f'_ "{_RUNNER_PACKAGE}/corpus"'] if (directory / "testdata" / "fuzz").is_dir() else []
    return [f'testrun "{_RUNNER_PACKAGE}"', *corpus_imports]


def get_test_kind(name: str) -> str | None:
    """Return Test, Benchmark, Fuzz, Example or TestMain for the function `name`, or None as for "Testing"."""
    kind = _KIND.match(name)
    if kind is None or name[kind.end() :][:1].islower():
        return None
    return name if name == "TestMain" else kind[0]


def parse_expected_output(body: str) -> tuple[str, bool] | None:
    """Return the "Output:" comment that ends an example's `body`, and whether it is unordered, or None."""
    groups = [group for group in _COMMENT_GROUP.findall(body) if group]
    lines = "\n".join(map("".join, _COMMENT.findall(groups[-1]))).split("\n") if groups else []
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines))
    heading = _OUTPUT.match(text)
    return (text[heading.end() :].strip(), bool(heading[1])) if heading else None


def format_registration(source: SourceFile, decl: FuncDecl, qualifier: str) -> str | None:
    """Return the Go expression that registers `decl` with the runner, or None if it is not run.

    Raise CompileError if it is named like a test and has the wrong signature.
    """
    name, params = decl.name.name, decl.type.params
    kind = get_test_kind(name)
    if kind is None or decl.receiver or not decl.body:
        return None
    is_plain = not decl.type_params and not decl.type.results
    if kind == "Example":
        output = parse_expected_output(source.text[decl.body.pos : decl.body.end])
        if not output or params or not is_plain:
            return None
        text = format_string_literal(output[0].encode(errors="surrogateescape"))
        unordered = str(output[1]).lower()
        return f'testrun.Example("{name}", {qualifier}{name}, {text}, {unordered})'

    written = source.text[params[0].type.pos : params[0].type.end] if len(params) == 1 else ""
    if kind == "TestMain" and re.search(r"\bT$", written):
        kind = "Test"
    letter = _PARAMETER_TYPES[kind]
    if not is_plain or not re.fullmatch(rf"\*(\w+\.)?{letter}", written) or len(params[0].names) > 1:
        expected = f"func {name}({letter.lower()} *testing.{letter})"
        raise CompileError([Diagnostic(source, decl.pos, f"wrong signature for {name}, must be: {expected}")])
    return f'testrun.{kind}("{name}", {qualifier}{name})'


def list_registrations(file: GoFile, qualifier: str) -> Iterator[str]:
    """Yield the registration of each test in `file`, with `qualifier` before the function's name."""
    tree, errors = parse_go_file(file)
    if errors:
        raise CompileError(errors)
    for decl in tree.decls:
        if isinstance(decl, FuncDecl) and (text := format_registration(tree.source, decl, qualifier)):
            yield text
