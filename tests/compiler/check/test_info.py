"""What the checker records for later stages."""

import pytest

from gocell_compiler.check.package import check_package
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.syntax.printer import format_expression
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.model import Var


def check_source(text, **options):
    file, errors = parse_file(SourceFile("p.go", f"package p\n{text}"))
    assert not errors
    return check_package("p", [file], None, **options)


def get_body_info(body, **options):
    prelude = "type T struct{ a [2]int; p *T }\nfunc (*T) set() {}\nfunc id[E any](e E) E { return e }\n"
    return check_source(f"{prelude}func f(s uint) {{ {body} }}", **options).bodies[-1].info


@pytest.mark.parametrize(
    ("body", "expr", "expected"),
    [
        ("var x int8 = 1<<s + 2; _ = x", "1", "int8"),
        ("_ = s << 3", "3", "uint"),
        ("var x any = 'a'; _ = x", "'a'", "rune"),
        ("_ = float32(s) * (1 + 2)", "(1 + 2)", "float32"),
        ("_ = float32(s) * (1 + 2)", "2", "untyped int"),
        ("type B bool; var b B = s > 0 && true; _ = b", "s > 0", "p.B"),
        ("_ = []*T{{}}", "{}", "*p.T"),
        ("_ = id(1.5)", "id", "func(e float64) float64"),
        ("_, _ = map[int]string{}[0]", "map[int]string{}[0]", "string"),
    ],
)
def test_expressions_record_their_final_types(body, expr, expected):
    assert {
        format_type(t) for node, t in get_body_info(body).types.items() if format_expression(node) == expr
    } == {expected}


@pytest.mark.parametrize(
    ("body", "flags"),
    [
        ("_ = v.a[0]", ""),
        ("v.a[0]++", "reassigned"),
        ("v.p.a[0] = 1", ""),
        ("v, w := v, 1; _ = w", "reassigned"),
        ("_ = v.a[:]", "addressed"),
        ("v.set()", "addressed"),
        ("v.p.set()", ""),
        ("func() { _ = v }()", "captured"),
    ],
)
def test_variable_flags_record_stores_addresses_and_captures(body, flags):
    info = get_body_info(f"var v T; {body}")
    v = next(obj for obj in info.defs.values() if isinstance(obj, Var) and obj.name == "v")
    assert [flag for flag in ("reassigned", "addressed", "captured") if getattr(v, flag)] == flags.split()


@pytest.mark.parametrize(("version", "shared"), [(21, {"i", "k"}), (22, set())])
def test_loop_variables_are_shared_before_go1_22(version, shared):
    info = get_body_info('for i := 0; i < 1; {}; for k := range "" { _ = k }', language_version=version)
    assert {variable.name for variable in info.shared_loop_variables} == shared


def test_variables_are_initialized_in_dependency_order():
    checked = check_source(
        """
        var a, b = c + 1, even(2)
        var c = T{}.get()
        var d, e = pair()
        var last = 0
        type T struct{}
        func (T) get() int { return e }
        func pair() (int, int) { return 1, 2 }
        func even(n int) bool { return n == 0 || odd(n-1) }
        func odd(n int) bool { return n != last && even(n-1) }
        """
    )
    order = [",".join(variable.name for variable in each.targets) for each in checked.initializers]
    assert order == ["d,e", "c", "a", "last", "b"]
