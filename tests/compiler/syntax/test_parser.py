"""The parser's trees, first errors and limits."""

import random
from pathlib import Path

import pytest

from gocell_compiler.source.files import SourceFile, read_source
from gocell_compiler.support.limits import MAX_NESTING
from gocell_compiler.syntax import nodes
from gocell_compiler.syntax.parser import parse_cell, parse_file
from gocell_compiler.syntax.parser_state import Parser
from gocell_compiler.syntax.printer import format_expression
from gocell_compiler.syntax.scanner import scan_tokens
from tests.benchmarks.programs import PROGRAMS

INVALID_LINES = Path(__file__).with_name("errors.txt").read_text().splitlines()


def parse_valid_cell(text):
    file, errors = parse_cell(SourceFile("cell", text))
    assert errors == []
    return file


def format_tree(node):
    """Return `node` in prefix form, such as Binary(a, Unary(b))."""
    if isinstance(node, nodes.Name | nodes.BasicLit):
        return format_expression(node)
    return f"{type(node).__name__}({', '.join(map(format_tree, nodes.iter_children(node)))})"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a - b - c * -d", "ExprStmt(Binary(Binary(a, b), Binary(c, Unary(d))))"),
        ("<-chan int(c)", "ExprStmt(Unary(Call(ChanType(int), c)))"),
        ("(<-chan int)(c)", "ExprStmt(Call(Paren(ChanType(int)), c))"),
        ("f[A, B](x)", "ExprStmt(Call(Index(f, A, B), x))"),
        ("if x == (T{}) {}", "If(Binary(x, Paren(CompositeLit(T))), Block())"),
        ("for range []int{1} {}", "Range(CompositeLit(SliceType(int), 1), Block())"),
        ("switch f(); v := x.(type) { case A: }", "TypeSwitch(ExprStmt(Call(f)), v, x, Case(A))"),
        ("type T[N * M]int", "TypeDecl(T, ArrayType(Binary(N, M), int))"),
        ("type T[P *M,] int", "TypeDecl(T, Field(P, Unary(M)), int)"),
        ("type T[P *[]M] int", "TypeDecl(T, Field(P, Unary(SliceType(M))), int)"),
        ("type T[P *C[[]M]]int", "TypeDecl(T, ArrayType(Binary(P, Index(C, SliceType(M))), int))"),
        ("type T[P *C | ~M] int", "TypeDecl(T, Field(P, Binary(Unary(C), Unary(M))), int)"),
        ("type T[len([1]M{})]int", "TypeDecl(T, ArrayType(Call(len, CompositeLit(ArrayType(1, M))), int))"),
        ("_ = G[[2]M]{}", "Assign(_, CompositeLit(Index(G, ArrayType(2, M))))"),
        ("for []int{0}[0] = range x {}", "Range(Index(CompositeLit(SliceType(int), 0), 0), x, Block())"),
        ("if a {} else if b {} else {}", "If(a, Block(), If(b, Block(), Block()))"),
        (
            "type T struct{ a [N]E; b[N] }",
            "TypeDecl(T, StructType(Field(a, ArrayType(N, E)), Field(Index(b, N))))",
        ),
        ("func f(a, b T)", "FuncDecl(f, FuncType(Field(a, b, T)))"),
        ("func f(a, b[T])", "FuncDecl(f, FuncType(Field(a), Field(Index(b, T))))"),
        ("func (r T) m() {}", "FuncDecl(Field(r, T), m, FuncType(), Block())"),
        ("func(r T) U {}(x)", "ExprStmt(Call(FuncLit(FuncType(Field(r, T), Field(U)), Block()), x))"),
        ("func() U[V] {}", "ExprStmt(FuncLit(FuncType(Field(Index(U, V))), Block()))"),
    ],
)
def test_ambiguous_syntax_gives_the_expected_tree(text, tree):
    file = parse_valid_cell(text)
    assert [format_tree(node) for node in (*file.decls, *file.stmts)] == [tree]


@pytest.mark.parametrize(
    "text",
    [
        "a.b[i][1:][:2:3].(T)",
        "f(-x, *p, xs...)",
        "map[string][]*[3]chan<- struct{a, b int; T}",
        "func(a int, b ...string) (n int, err error)",
        "interface{M() int; ~int | string}",
    ],
)
def test_formatted_expression_equals_its_source(text):
    [statement] = parse_valid_cell(text).stmts
    assert format_expression(statement.x) == text
    assert (statement.pos, statement.end) == (0, len(text))


def test_a_cell_keeps_variable_declarations_in_statement_order():
    file = parse_valid_cell('f()\nvar a, b = 1, 2\nimport "os"\nconst c = 1\ng()')
    assert [type(stmt).__name__ for stmt in file.stmts] == ["ExprStmt", "DeclStmt", "ExprStmt"]
    assert (len(file.imports), len(file.decls)) == (1, 1)
    assert parse_valid_cell("package p\nvar a = 1").stmts == []


@pytest.mark.parametrize(
    ("text", "last"), [("x", "ExprStmt"), ("x\n", "ExprStmt"), ("x; // hide\n", "Empty")]
)
def test_an_explicit_semicolon_hides_the_result(text, last):
    assert type(parse_valid_cell(text).stmts[-1]).__name__ == last


def test_directives_belong_to_the_next_declaration():
    file = parse_valid_cell(
        "//go:noinline\n// Text.\nfunc f() {\n//go:inside\n}\n//go:linkname g a.b\nfunc g()"
    )
    assert [[directive.name for directive in decl.directives] for decl in file.decls] == [
        ["go:noinline"],
        ["go:linkname"],
    ]
    assert [link.args for link in file.linknames] == [["g", "a.b"]]


@pytest.mark.parametrize("line", INVALID_LINES)
def test_first_error_matches_the_go_compiler(line, go, go_file):
    path = go_file(f"package p\n{line}\n")
    oracle = go("tool", "compile", "-o", path.with_suffix(".a"), path)
    file, errors = parse_file(read_source(path))
    assert str((errors or file.soft_errors)[0]) == (oracle.stdout + oracle.stderr).splitlines()[0]


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("//line a.y:10\n\n)", "a.y:11"),
        ("//line /a.y:10:5\n )", "/a.y:10:6"),
        ("/*line :10:5*/\n )", "dir/x.go:11:2"),
        (" //line a.y:10\n)", "dir/x.go:2:1"),
    ],
)
def test_line_directives_override_error_positions(text, position):
    [error] = parse_cell(SourceFile("dir/x.go", text))[1]
    assert str(error).startswith(f"{position}: syntax error")


def test_a_cell_reports_each_invalid_line():
    _, errors = parse_cell(SourceFile("cell", "a := 1 2\nok := 3\n}\nfunc f() {\n\tb := )\n}\nvar c"))
    assert [error.file.get_line_number(error.pos) for error in errors] == [1, 3, 5, 7]


@pytest.mark.parametrize(
    ("opener", "core", "closer"),
    [
        ("(", "1", ")"),
        ("{", "", "}"),
        ("[]", "int", ""),
        ("^", "1", ""),
        ("f(", "", ")"),
        ("if a {} else {", "", "}"),
    ],
)
def test_nesting_beyond_the_limit_is_one_error(opener, core, closer):
    def parse_nested(depth):
        return parse_cell(SourceFile("cell", opener * depth + core + closer * depth))[1]

    assert parse_nested(MAX_NESTING - 2) == []
    assert [error.message for error in parse_nested(50 * MAX_NESTING)] == [
        f"program is nested more than {MAX_NESTING} levels deep"
    ]


def test_mutated_programs_never_crash_the_parser():
    rng = random.Random(1)
    sources = [read_source(path) for path in PROGRAMS]
    rejected = 0
    for _ in range(400):
        words = [token.text or "\n" for token in scan_tokens(rng.choice(sources))]
        for _ in range(3):
            start = rng.randrange(len(words))
            words[start : start + rng.randrange(3)] = rng.sample(words, rng.randrange(3))
        source = SourceFile("x.go", " ".join(words[: rng.choice([None, start])]))
        for parse in (parse_file, parse_cell):
            errors = parse(source)[1]
            assert all(0 <= error.pos <= len(source.text) for error in errors)
            rejected += bool(errors)
    assert rejected > 600


@pytest.mark.parametrize("package", ["fmt", "go/types", "net/http", "reflect", "slices"])
def test_library_parses(package, loader):
    for file in loader.load_package(package).parse_files():
        assert all(decl.pos < decl.end <= len(file.source.text) for decl in file.decls)


@pytest.mark.parametrize(
    "template",
    ["<-chan [len(HOLE)]int(nil)", "T[[len(HOLE)]int]{}", "func() { type T [P * [len(HOLE)]int]int }"],
)
def test_nested_speculation_parses_each_level_a_linear_number_of_times(template, monkeypatch):
    depth, text = 12, "x"
    for _ in range(depth):
        text = template.replace("HOLE", text)
    parsed_names = []
    parse_name = Parser.parse_name
    monkeypatch.setattr(Parser, "parse_name", lambda p: parsed_names.append(p.index) or parse_name(p))
    parse_cell(SourceFile("cell", f"_ = {text}"))
    assert 1 <= max(map(parsed_names.count, parsed_names)) <= depth + 1
