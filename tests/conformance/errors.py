"""Go's two suites of programs that must not compile. Errors are matched by line and message."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from gocell_compiler.check.context import LATEST_VERSION, BuiltinRule
from gocell_compiler.check.operands import Operand
from gocell_compiler.check.package import check_package
from gocell_compiler.check.rules import GO
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import read_source
from gocell_compiler.support.limits import raise_recursion_limit
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.literals import decode_string
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.types.model import Builtin, Scope, Tuple
from gocell_compiler.types.universe import INVALID

GO_STRING = r'"(?:[^"\\\n]|\\.)*"|`[^`]*`'
ERRORCHECK_COMMENT = re.compile(r"// (?:GC_)?ERROR (.*)")
ERRORCHECK_PATTERN = re.compile(r'"([^"]*)"')
TYPECHECK_COMMENT = re.compile(rf"(/\*|//) *ERROR(x?) +({GO_STRING})")


def _check_assert(c, call, name, args):
    x = args[0]
    if type(x.value) is not bool:
        return c.reject_expression(x.expr, f"invalid argument: {c.to_text(x)} is not a boolean constant")
    return (
        Operand("constant", call, x.type, True)
        if x.value
        else c.reject_expression(call, f"{c.to_text(call)} failed")
    )


def _check_trace(c, call, name, args):
    return Operand("no value", call, Tuple([]))


# The files in testdata use two built-ins of their own.
WITH_ASSERT = replace(
    GO,
    builtins=GO.builtins
    | {
        "assert": BuiltinRule(_check_assert, 1, 1, is_statement=True),
        "trace": BuiltinRule(_check_trace, 0, None, first_argument="any", is_statement=True),
    },
    universe=Scope(GO.universe, {name: Builtin(name, INVALID) for name in ("assert", "trace")}),
)


class LibraryImporter:
    """An importer that checks the declarations of Go's library in memory, and skips function bodies."""

    def __init__(self, loader):
        self.loader = loader
        self.packages = {}

    def create_import_function(self, importing="main"):
        return lambda import_path: self.import_package(self.loader.resolve_import(import_path, importing))

    def import_package(self, path):
        if path not in self.packages:
            files = [
                replace(f, decls=list(map(_stub_body, f.decls)))
                for f in self.loader.load_package(path).parse_files()
            ]
            self.packages[path] = check_package(
                path, files, self.create_import_function(path), lenient=True
            ).package
        return self.packages[path]


def _stub_body(decl):
    """Return `decl` with its body, if any, replaced by `for {}`, which satisfies any signature."""
    if isinstance(decl, nodes.FuncDecl) and decl.body:
        forever = nodes.For(0, 0, None, None, None, nodes.Block(0, 0, []))
        return replace(decl, body=nodes.Block(0, 0, [forever]))
    return decl


def collect_diagnostics(sources, library, despite_syntax_errors=False, **options):
    """Return the syntax errors of a package, or the checker's errors if it has none."""
    with raise_recursion_limit():
        parsed = [parse_file(source) for source in sources]
        errors = [error for _, found in parsed for error in found]
        if errors and not despite_syntax_errors:
            return errors
        try:
            check_package("main", [file for file, _ in parsed], library.create_import_function(), **options)
        except CompileError as failure:
            return errors + failure.diagnostics
    return errors


def read_recipe(path):
    """Return the words of the first comment of the test at `path`, such as ["errorcheck", "-0"]."""
    for line in path.read_text(errors="replace").splitlines():
        if line.strip() and not line.startswith(("//go:build", "// +build")):
            return line.removeprefix("//").split()
    return []


def list_errorcheck_files(goroot):
    files = sorted((goroot / "test").rglob("*.go"))
    return [
        path
        for path in files
        if not path.parent.name.endswith(".dir") and read_recipe(path) == ["errorcheck"]
    ]


def list_typecheck_files(goroot):
    """Return the test packages. Each is a file, or a directory of several files."""
    return sorted((goroot / "src/internal/types/testdata").glob("*/*"))


def _list_go_files(path):
    return sorted(path.glob("*.go")) if path.is_dir() else [path]


def find_mismatches(path, library):
    """Return a message for each missing or unexpected error in the test at `path`."""
    sources = [read_source(file) for file in _list_go_files(path)]
    if "testdata" in path.parts:
        flag = re.match(r"// *-lang=go1\.(\d+)", sources[0].text)
        version = int(flag[1]) if flag else LATEST_VERSION
        errors = collect_diagnostics(
            sources,
            library,
            despite_syntax_errors=True,
            allow_bodiless=True,
            language_version=version,
            dialect=WITH_ASSERT,
        )
        return _match_annotations(sources, errors, _parse_typecheck_annotations, matches_once=True)
    return _match_annotations(
        sources,
        collect_diagnostics(sources, library, allow_bodiless=True),
        _parse_errorcheck_annotations,
        matches_once=False,
    )


def _parse_errorcheck_annotations(source):
    name = re.escape(Path(source.name).name)
    for number, line in enumerate(source.text.split("\n"), 1):
        if "////" not in line and (comment := ERRORCHECK_COMMENT.search(line)):
            for pattern in ERRORCHECK_PATTERN.findall(comment[1]):
                yield number, _substitute_line_numbers(pattern, name, number)


def _substitute_line_numbers(pattern, name, number):
    return re.sub(r"LINE([+-]\d+)?", lambda m: f"{name}:{number + int(m[1] or 0)}", pattern)


def _parse_typecheck_annotations(source):
    for comment in TYPECHECK_COMMENT.finditer(source.text):
        before = source.text[: comment.start()]
        if "//" in re.sub(GO_STRING, "", before.rpartition("\n")[2]):
            continue  # commented out
        quoted = comment[3]
        text = quoted[1:-1] if quoted[0] == "`" else decode_string(quoted).decode()
        # An annotation belongs to the preceding token.
        yield source.get_line_number(len(before.rstrip()) - 1), text if comment[2] else re.escape(text)


def _match_annotations(sources, errors, parse_annotations, matches_once):
    """Return the mismatches between `errors` and the ERROR annotations of `sources`.

    An annotation consumes one matching error on its line if `matches_once`, and otherwise all of them.
    """
    unmatched = defaultdict(list)
    for error in errors:
        message = error.message.replace(f"{Path(error.file.name).parent}/", "")
        position = error.file.get_position(error.pos)
        unmatched[Path(position.name).name, position.line].append(message)
    problems = []
    for source in sources:
        name = Path(source.name).name
        for line, pattern in parse_annotations(source):
            messages = unmatched[name, line]
            matching = [message for message in messages if re.search(pattern, message)]
            if not matching:
                problems.append(f"{name}:{line}: missing: {pattern}")
            for message in matching[:1] if matches_once else matching:
                messages.remove(message)
    for (name, line), messages in unmatched.items():
        problems += [f"{name}:{line}: unexpected: {message}" for message in messages]
    return problems
