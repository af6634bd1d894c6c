"""Translation from Go+ to Go: parse, type-check with the dialect's rules, then write Go source."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from ..check.context import Dialect
from ..check.package import check_package
from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile
from ..support.records import record
from ..syntax import nodes, parser, statements
from ..syntax.lists import parse_line_list
from ..syntax.parser_state import Parser
from ..types.info import Info
from ..types.model import Field, Func, Object, Package, PackageName, Scope
from .dialect import GRAMMAR, create_dialect
from .naming import Namer
from .operators import OperatorDecl, write_declaration
from .rewrites import RewriteTable
from .source_map import Translation, finish_translation, mark_copied, mark_generated
from .writer import Writer

_COMMENTS_ABOVE = re.compile(r"(?:^[ \t]*//.*\n)*[ \t]*\Z", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t;]*(?://.*)?\r?\n?")


@record
class PlusFile(nodes.File):
    """The tree of a Go+ file that is not translated yet."""


@record
class ImplicitMain(nodes.FuncDecl):
    """The function main that holds the top-level statements of a Go+ file."""


def parse_cell(source: SourceFile) -> tuple[nodes.File, list[Diagnostic]]:
    return parser.parse_cell(source, GRAMMAR)


def parse_file(source: SourceFile) -> tuple[nodes.File, list[Diagnostic]]:
    file, errors = parser.run_parser(source, GRAMMAR, _parse_script)
    return PlusFile(*(getattr(file, name) for name in file.__match_args__)), errors


def _parse_script(p: Parser, file: nodes.File) -> None:
    """File = [ PackageClause ";" ] { CellItem ";" } .

    The statements become the body of an `ImplicitMain`.
    """
    if p.kind == "package":
        parser.parse_package_clause(p, file)
    parse_line_list(p, parser.CELL_ITEMS, lambda p: _parse_script_item(p, file))
    if file.stmts:
        pos, end = file.stmts[0].pos, file.stmts[-1].end
        name, signature = nodes.Name(pos, pos, "main"), nodes.FuncType(pos, pos, [], [])
        file.decls.append(
            ImplicitMain(pos, end, None, name, [], signature, nodes.Block(pos, end, file.stmts))
        )
        file.stmts = []


def _parse_script_item(p: Parser, file: nodes.File) -> None:
    """ScriptItem = CellItem .

    A variable declaration after the first statement is a statement of main.
    """
    if p.kind == "var" and file.stmts:
        file.stmts.append(statements.parse_statement(p))
    else:
        parser.parse_cell_item(p, file)


def translate_cell(
    source: SourceFile,
    importer: Callable[[str], Package],
    earlier: Callable[[str], Object | None],
    check: Callable[[nodes.File, Dialect], list[Diagnostic]],
) -> tuple[nodes.File, Translation]:
    """Return the Go+ tree of the cell `source` and its translation. Raise CompileError if it is invalid.

    `check` type-checks a cell against the notebook, and `earlier` looks up the notebook's names.
    """
    file, errors = parse_cell(source)
    table = RewriteTable(importer)
    if errors := errors or check(file, create_dialect(table)):
        raise CompileError(errors)
    info = _merge_infos(table)
    translation = _translate_file(file, table, info, "main", None, earlier)
    translation.references = _find_references(file, info)
    return file, translation


def translate_fragment(
    file: nodes.File, node: nodes.Node, table: RewriteTable, scope: Scope, is_statement: bool
) -> tuple[Translation, dict[str, Package]]:
    """Write the checked `node` of `file` as one function. Also return the packages that it needs, by name.

    `scope.objects` has the imports that `node` was written with. Raises CompileError.
    """
    info = _merge_infos(table)
    speller = Namer(file, "main", _find_declared_names(info), scope.lookup_name)
    for name, obj in scope.objects.items():
        if isinstance(obj, PackageName) and obj.imported:
            speller.reuse_import(name, obj.imported)
    text = _create_writer(file, table, info, speller).write_node(node)
    if isinstance(node, nodes.VarDecl) and node.pos == node.names[0].pos:
        text = f"var {text}"
    translation = finish_translation(
        file.source, mark_generated(node.pos, f"func _() {{\n{text}\n}}" if is_statement else text)
    )
    translation.references = _find_references(node, info)
    return translation, speller.get_added_packages()


def translate_package(
    path: str, files: Sequence[nodes.File], importer: Callable[[str], Package]
) -> list[nodes.File]:
    """Return `files` with each Go+ tree replaced by the tree of its translation. Raise CompileError."""
    table = RewriteTable(importer)
    package = check_package(path, files, importer, lenient=True, dialect=create_dialect(table)).package
    info, trees = _merge_infos(table), []
    for file in files:
        if isinstance(file, PlusFile):
            translation = _translate_file(file, table, info, path, package.name, lambda _: None)
            file, errors = parser.parse_file(translation.go)
            if errors:
                raise CompileError([translation.relocate_error(error) for error in errors])
        trees.append(file)
    return trees


def _merge_infos(table: RewriteTable) -> Info:
    """Return one `Info` with the results that the writer needs from all the checked declarations."""
    info = Info()
    for part in table.infos:
        info.types |= part.types
        info.values |= part.values
        info.defs |= part.defs
        info.uses |= part.uses
        info.case_vars |= part.case_vars
        info.conversions |= part.conversions
    return info


def _find_references(root: nodes.Node, info: Info) -> dict[nodes.Node, Object]:
    """Return the names in `root` that denote an import, or a top-level object of package main."""
    used = ((node, info.uses.get(node)) for node in nodes.walk_tree(root) if type(node) is nodes.Name)
    return {
        node: obj
        for node, obj in used
        if isinstance(obj, PackageName)
        or (
            obj
            and obj.package
            and obj.package.path == "main"
            and obj.package.scope.get_object(obj.name) is obj
        )
    }


def _find_declared_names(info: Info) -> set[str]:
    """Return the names that `info` defines in any scope, excluding fields and methods."""
    objects = (*info.defs.values(), *info.case_vars.values())
    return {
        obj.name
        for obj in objects
        if not (isinstance(obj, Field) or (isinstance(obj, Func) and obj.receiver))
    }


def _create_writer(file: nodes.File, table: RewriteTable, info: Info, speller: Namer) -> Writer:
    """Return a writer for `file`, after registering the rewrites of its operator declarations."""
    for decl in file.decls:
        if isinstance(decl, OperatorDecl):
            table.rewrites[decl] = partial(write_declaration, decl=decl)
    return Writer(file.source, table, info, speller)


def _translate_file(
    file: nodes.File,
    table: RewriteTable,
    info: Info,
    path: str,
    package: str | None,
    outer: Callable[[str], Object | None],
) -> Translation:
    """Write the checked `file` of the package at `path` as Go, with the imports that it needs.

    If `file` has no package clause, one is added for `package`. `outer` looks up a notebook's names.
    """
    w = _create_writer(file, table, info, Namer(file, path, _find_declared_names(info), outer))
    start = _find_line_end(file.source, file.package.end) if file.package else 0
    head = mark_copied(file.source, 0, start) or (f"package {package}\n" if package else "")
    body = _write_declarations(w, file, start)
    imports = w.namer.format_added_imports()
    gap = "\n" if imports and not file.imports else ""
    return finish_translation(file.source, (head and head + "\n") + imports + gap + body)


def _find_line_end(source: SourceFile, pos: int) -> int:
    """Return the position after the semicolons, comment and line break that directly follow `pos`."""
    rest = _REST_OF_LINE.match(source.text, pos)
    assert rest
    return rest.end()


def _write_declarations(w: Writer, file: nodes.File, start: int) -> str:
    """Write `file` from `start`. Its top-level statements move into main, each with its comments."""
    main = next((decl for decl in file.decls if isinstance(decl, ImplicitMain)), None)
    if main is None or main.body is None:
        return w.write_range(file, start, file.end)
    others = nodes.File(0, file.end, file.source, None, [], [d for d in file.decls if d is not main], [], [])
    outside, inside = [], []
    for stmt in main.body.stmts:
        above = _COMMENTS_ABOVE.search(file.source.text, start, stmt.pos)
        pos, end = above.start() if above else stmt.pos, _find_line_end(file.source, stmt.end)
        pos = pos if file.source.text[start:pos].strip() else start
        outside.append(w.write_range(others, start, pos))
        inside.append(w.write_range(main.body, pos, end))
        start = end
    outside.append(w.write_range(others, start, file.end))
    ending = "" if file.source.text[start - 1] == "\n" else "\n"
    return "".join(outside) + mark_generated(main.pos, f"\nfunc main() {{\n{''.join(inside)}{ending}}}\n")
