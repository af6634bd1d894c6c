"""Instantiation of generic types, and type inference."""

import pytest

from gocell_compiler.abi.mangling import get_object_symbol
from gocell_compiler.check.package import check_package
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.types.formatting import format_reflect_name, format_type, get_type_key
from gocell_compiler.types.identity import are_identical
from gocell_compiler.types.members import compute_method_set, lookup_member
from gocell_compiler.types.model import (
    Field,
    Func,
    Named,
    Package,
    Scope,
    Signature,
    Slice,
    Struct,
    TypeName,
    TypeParam,
    Var,
)
from gocell_compiler.types.sizes import UnsizedError, get_type_size
from gocell_compiler.types.substitution import instantiate_generic, substitute_type
from gocell_compiler.types.universe import ANY, BYTE, INT, INVALID, STRING, UINT8

PRELUDE = """package main
type Ints []int
type List[T any] struct{ next *List[T]; value T }
func (l *List[T]) Get() T { return l.value }
type Getter[T any] interface{ Get() T }
func same[T any](xs ...T) (t T) { return }
func first[S ~[]E, E any](s S) (e E) { return }
func apply[A, B any](a A, f func(A) B) (b B) { return }
func get[T any](g Getter[T]) (t T) { return }
func via[G Getter[T], T any](g G) (t T) { return }
func pointer[T any, P *T](t T) (p P) { return }
func receive[T any](c <-chan T) (t T) { return }
func id[T any](t T) T { return t }
func cyclic[P []Q, Q []P]() {}
var ints Ints; var list *List[string]; var both chan int; var in <-chan int
"""


def check_source(text):
    file, errors = parse_file(SourceFile("x.go", PRELUDE + text))
    assert errors == []
    return check_package("main", [file], importer=None)


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("same(1, 2.5, 'a')", "float64"),
        ("same(1, int8(2))", "int8"),
        ("same([]int{}, ints)", "Ints"),
        ("same(ints, []int{})", "Ints"),
        ("same(both, in)", "<-chan int"),
        ("same(in, both)", "<-chan int"),
        ("first(ints)", "int"),
        ("apply('a', id)", "rune"),
        ("apply(ints, first)", "int"),
        ("get(list)", "string"),
        ("via(list)", "string"),
        ("pointer(1.5)", "*float64"),
        ("receive(both)", "int"),
    ],
)
def test_type_arguments_are_inferred(call, result):
    package = check_source(f"var result = {call}").package
    assert format_type(package.scope.get_object("result").type, package) == result


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("same()", "in call to same, cannot infer T"),
        ("same(nil)", "cannot infer T"),
        ('same(1, "a")', "mismatched types untyped int and untyped string (cannot infer T)"),
        ("same(ints, list)", "type *List[string] of list does not match inferred type Ints for T"),
        ("first(list)", "S (type *List[string]) does not satisfy ~[]E"),
        ("receive(ints)", "type Ints of ints does not match <-chan T (cannot infer T)"),
        ("cyclic()", "cannot infer P"),
    ],
)
def test_failed_inference_names_the_conflict(call, message):
    with pytest.raises(CompileError) as failure:
        check_source(f"func _() {{ {call} }}")
    assert message in str(failure.value)


def test_recursive_call_infers_from_its_own_parameters():
    body = check_source("func swap[A, B any](a A, b B) { swap(b, a) }").bodies[-1]
    assert [[*map(format_type, args)] for args in body.info.type_args.values()] == [["B", "A"]]


def test_instance_is_completed_after_its_origin():
    param = TypeParam(TypeName("T", INVALID), 0, ANY)
    origin = Named(TypeName("Box", INVALID), type_params=[param])
    instance = instantiate_generic(origin, [STRING])
    with pytest.raises(UnsizedError):
        get_type_size(instance)
    origin.definition = Struct([Field("value", param)])
    assert get_type_size(instance) == 16


def test_recursive_instance_is_expanded_once():
    instance = instantiate_generic(check_source("").package.scope.get_object("List").type, [INT])
    assert instance.underlying.fields[0].type.elem is instance


def test_instance_sees_methods_added_and_replaced_later():
    package = check_source("").package
    origin = package.scope.get_object("List").type
    instance = instantiate_generic(origin, [INT])
    assert compute_method_set(instance) == []
    for result in (INT, STRING):
        signature = Signature([], [Var("", result)])
        origin.declared_methods[1:] = [Func("Late", signature, package, receiver=Var("", origin))]
        assert [selection.obj.type.results[0].type for selection in compute_method_set(instance)] == [result]
    assert get_object_symbol(lookup_member(instance, "Get", package).obj) == "main.(*List[int]).Get"


def test_local_type_differs_for_each_instance_of_its_function():
    body = check_source("func f[T any]() { type L struct{ x T }; var l []L; _ = l }").bodies[-1]
    local = next(obj.type for obj in body.info.defs.values() if obj.name == "l")
    (param,) = body.func.type.type_params
    of_byte, of_uint8, of_string = (substitute_type(local, {param: t}) for t in (BYTE, UINT8, STRING))
    assert are_identical(of_byte, of_uint8)
    assert get_type_key(of_byte) == get_type_key(of_uint8) != get_type_key(of_string)
    assert (format_reflect_name(of_string), get_type_size(of_string.elem)) == ("[]main.L[string]", 16)


def test_unexported_names_compare_by_package_path():
    cell, later_cell, other = (Package(path, "main", Scope(None)) for path in ("main", "main", "other"))
    a, b, c = (Slice(Struct([Field("x", INT, package)])) for package in (cell, later_cell, other))
    assert are_identical(a, b)
    assert not are_identical(a, c)
    assert lookup_member(a.elem, "x", later_cell).path == (0,)
    assert lookup_member(a.elem, "x", other) == "missing"


def test_unification_terminates_on_an_expanding_interface():
    source = """
    type Growing[T any] interface{ next() Growing[[]T] }
    type Node[T any] struct{}
    func (*Node[T]) next() (t T) { return }
    func walk[P *Node[P]](p P, g Growing[int]) { same(g, nil); same([]P{p}, []Growing[int]{g}) }
    """
    with pytest.raises(CompileError):
        check_source(source)


def test_lookup_through_exponentially_many_routes_is_ambiguous():
    template = "type T{0} struct{{ L{0}; R{0} }}; type L{0} struct{{ *T{1} }}; type R{0} struct{{ *T{1} }}\n"
    source = "".join(template.format(depth, depth + 1) for depth in range(40)) + "type T40 struct{ x int }"
    package = check_source(source).package
    assert lookup_member(package.scope.get_object("T0").type, "x", package) == "ambiguous"
    assert lookup_member(package.scope.get_object("L39").type, "x", package).path == (0, 0)
