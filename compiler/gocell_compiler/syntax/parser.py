"""The parser's entry points, and the productions for a whole file and a whole cell."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from ..source.diagnostics import Diagnostic
from ..source.files import SourceFile
from ..support.limits import raise_recursion_limit
from . import control_flow, declarations, expressions, statements, type_expressions
from .directives import apply_line_directives, attach_directives
from .labels import check_labels
from .lists import define_list, parse_line_list
from .nodes import Decl, DeclStmt, Empty, ExprStmt, File, ImportDecl, Results, VarDecl
from .parser_state import Grammar, LimitExceeded, ParseError, Parser
from .tokens import EOF, NAME

GO = Grammar(
    expressions.OPERANDS,
    expressions.SUFFIXES,
    type_expressions.TYPES,
    statements.STATEMENTS | control_flow.STATEMENTS,
)

_DECLARATION_KEYWORDS = frozenset({"import", "const", "type", "var", "func"})
_AFTER_DECLARATION = " after top level declaration"
_IMPORT_SECTION = define_list(*(_DECLARATION_KEYWORDS - {"import"}), separator_error=_AFTER_DECLARATION)
_DECLARATION_SECTION = define_list("import", separator_error=_AFTER_DECLARATION)
CELL_ITEMS = define_list(separator_error=None, allows_empty_items=True)


def parse_file(source: SourceFile, grammar: Grammar = GO) -> tuple[File, list[Diagnostic]]:
    """Return the tree of the Go file `source`, and its syntax errors. With errors, the tree is partial."""
    return run_parser(source, grammar, _parse_source_file)


def parse_cell(source: SourceFile, grammar: Grammar = GO) -> tuple[File, list[Diagnostic]]:
    """Return the tree of the cell `source`, and its syntax errors. With errors, the tree is partial.

    An explicit ";" after the final expression adds an `Empty` statement, so that the cell has no result.
    """
    return run_parser(source, grammar, _parse_cell_items)


def run_parser(
    source: SourceFile, grammar: Grammar, production: Callable[[Parser, File], None]
) -> tuple[File, list[Diagnostic]]:
    """Scan `source`, let `production` fill in its tree, and then validate its labels and directives."""
    tokens = grammar.scan(source)
    p = Parser(source, tokens, grammar)
    p.soft_errors += apply_line_directives(source, tokens.line_comments)
    file = File(0, len(source.text), source, None, [], [], [], [])
    with raise_recursion_limit(), suppress(ParseError, LimitExceeded):
        production(p, file)
        error_positions = sorted(error.pos for error in p.errors[len(tokens.errors) :])
        for body in p.labeled_bodies.values():
            # Recovery may have dropped a label or a branch from a body with an error.
            if bisect_left(error_positions, body.pos) == bisect_left(error_positions, body.end):
                check_labels(p, body.stmts)
    if p.errors:
        return file, _keep_first_error_per_line(source, p.errors + p.soft_errors)
    file.soft_errors = p.soft_errors + attach_directives(file, tokens.directives)
    return file, []


def _keep_first_error_per_line(source: SourceFile, errors: list[Diagnostic]) -> list[Diagnostic]:
    """Return the first of `errors` on each line, sorted by line. The others are mostly its consequences."""
    by_line: dict[int, Diagnostic] = {}
    for error in errors:
        by_line.setdefault(source.get_line_number(error.pos), error)
    return [by_line[line] for line in sorted(by_line)]


# Files


def _parse_source_file(p: Parser, file: File) -> None:
    """SourceFile = PackageClause ";" { ImportDecl ";" } { TopLevelDecl ";" } .

    The two lists may repeat, which is an error.
    """
    if p.kind != "package":
        p.raise_syntax_error(p.pos, "package statement must be first")
    parse_package_clause(p, file)
    while True:
        for section in (_IMPORT_SECTION, _DECLARATION_SECTION):
            for group in parse_line_list(p, section, _parse_top_level_declaration):
                _add_declarations(file, group)
        if p.kind == EOF:
            return
        p.report_syntax_error(p.pos, "imports must appear before other declarations")


def parse_package_clause(p: Parser, file: File) -> None:
    """PackageClause = "package" PackageName .

    Consume the following ";" too.
    """
    p.consume_token()
    file.package = p.parse_name()
    p.expect_token(";")


def _parse_top_level_declaration(p: Parser) -> list[Decl]:
    """TopLevelDecl = Declaration | FunctionDecl | MethodDecl .

    An ImportDecl is accepted too.
    """
    if p.kind == "func":
        return [declarations.parse_function_declaration(p)]
    if p.kind not in _DECLARATION_KEYWORDS:
        p.raise_syntax_error(p.pos, "non-declaration statement outside function body")
    return declarations.parse_declaration_group(p)


def _add_declarations(file: File, decls: list[Decl]) -> None:
    for decl in decls:
        if isinstance(decl, ImportDecl):
            file.imports.append(decl)
        else:
            file.decls.append(decl)


# Cells


def _parse_cell_items(p: Parser, file: File) -> None:
    """Cell = [ PackageClause ";" ] { CellItem ";" } [ ExpressionList ] ."""
    if p.kind == "package":
        parse_package_clause(p, file)
    parse_line_list(p, CELL_ITEMS, lambda p: parse_cell_item(p, file))
    last = file.stmts[-1] if file.stmts else None
    if (
        isinstance(last, ExprStmt | Results)
        and p.texts[p.index - 1] == ";"
        and p.starts[p.index - 2] < last.end
    ):
        file.stmts.append(Empty(p.end - 1, p.end))

    variables = [decl for decl in file.decls if isinstance(decl, VarDecl)]
    if file.stmts and variables:
        file.decls = [decl for decl in file.decls if not isinstance(decl, VarDecl)]
        file.stmts += [DeclStmt(decl.pos, decl.end, [decl]) for decl in variables]
        file.stmts.sort(key=lambda stmt: stmt.pos)
    if p.last_label_pos >= 0 and not p.errors:
        check_labels(p, file.stmts)


def parse_cell_item(p: Parser, file: File) -> None:
    """CellItem = ImportDecl | TopLevelDecl | Statement .

    Add the item to `file`, and check that a ";" or EOF follows it.
    """
    separator_error = _AFTER_DECLARATION
    if p.grammar.declaration and (decl := p.grammar.declaration(p)):
        file.decls.append(decl)
    elif p.kind in _DECLARATION_KEYWORDS and not _is_at_function_literal(p):
        _add_declarations(file, _parse_top_level_declaration(p))
    else:
        file.stmts.append(statements.parse_statement(p, expected="declaration or statement"))
        separator_error = statements.AFTER_STATEMENT
    if p.kind not in (";", EOF):
        p.raise_unexpected(separator_error)


def _is_at_function_literal(p: Parser) -> bool:
    """Return whether a literal starts here: any `func (` but a method's `func (r T) name[...](`."""
    if p.kind != "func" or p.peek_token() != "(":
        return False
    offset = p.find_offset_after_brackets(1)
    if p.peek_token(offset) != NAME:
        return True
    offset += 1
    if p.peek_token(offset) == "[":
        offset = p.find_offset_after_brackets(offset)
    return p.peek_token(offset) != "("
