"""Export data carries declarations, generic bodies and inlinable code between packages."""

from gocell_compiler.driver.exportdata.reader import ExportReader
from gocell_compiler.types.members import lookup_member
from gocell_compiler.types.universe import BYTE, ERROR

BASE = """
type Tree[T interface{ Less(T) bool }] struct { left, right *Tree[T]; value T }
func (t *Tree[T]) Add(v T) *Tree[T] {
    switch {
    case t == nil: return &Tree[T]{value: v}
    case v.Less(t.value): t.left = t.left.Add(v)
    default: t.right = t.right.Add(v)
    }
    return t
}
func (t *Tree[T]) All(yield func(T) bool) {
    if t != nil { t.left.All(yield); yield(t.value); t.right.All(yield) }
}
type Self[P interface{ M(Self[P]) }] struct{ P *P }
type Set[K comparable] = map[K]struct{}
var calls int
func count() { calls++ }
func Calls() int { return calls }
func Wrap[T any](x T) any { type box struct{ x T }; count(); return box{x} }
func Local() any { type secret struct{ n int }; return secret{1} }
func Sum[N ~int | ~float64](xs ...N) (sum N) { for _, x := range xs { func() { sum += x * 2 }() }; return }
func Convert[T ~int](x T) float64 { return float64(x) + Third }
func Fail(b byte) error { return nil }
const Third, Huge, Text, Imaginary = 1.0 / 3, 1 << 100, "é\\xff", 2i
type hidden struct{ x int }
func (hidden) m() {}
type Shown struct{ hidden }
type Sealed interface{ m() }
"""
MIDDLE = """
import "./base"
type N int
func (a N) Less(b N) bool { return a < b }
func Wrapped() any { return base.Wrap(N(1)) }
func Twice[T any](x T) any { return base.Wrap([2]T{x, x}) }
func Local() any { return base.Local() }
"""
MAIN = """
import ("./base"; "./middle")
type me struct{}
func (me) M(base.Self[me]) {}
func main() {
    var t *base.Tree[middle.N]
    for n := range t.Add(2).Add(3).Add(1).All { print(n, " ") }
    println(base.Wrap(middle.N(1)) == middle.Wrapped(), base.Wrap(1) == middle.Wrapped())
    println(middle.Twice("a") == base.Wrap([2]string{"a", "a"}), base.Calls(), base.Local() == middle.Local())
    println(base.Sum(1, 2), base.Sum(0.25), base.Convert(middle.N(1)), base.Third * 3 == 1, base.Huge >> 99)
    _, sealed := any(base.Shown{}).(base.Sealed)
    println(len(base.Text), imag(base.Imaginary), len(base.Set[int]{1: {}}), base.Self[me]{}.P == nil, sealed)
}
"""


def write_packages(module):
    for package, text in {"base": BASE, "middle": MIDDLE, "main": MAIN}.items():
        module.write_package(package, text)


def test_generic_and_inlined_code_behaves_as_in_go(module, gocell, go):
    write_packages(module)
    actual, expected = gocell("run", module.directory), go("run", ".", cwd=module.directory)
    assert (actual.returncode, actual.stderr) == (0, expected.stderr)


def test_entries_are_decoded_on_demand_and_once(module):
    write_packages(module)
    imports = ExportReader(module.compile_program()[0].packages)
    path = f"{module.name}/base"
    package = imports.get_package(path)
    shown = package.scope.get_object("Shown").type
    assert list(imports.requested_keys) == [f"package {path}", f"object {path} Shown"]
    assert lookup_member(shown, "m", package).obj.receiver.type is package.scope.get_object("hidden").type
    assert package.scope.get_object("absent") is None

    signature = package.scope.get_object("Fail").type
    assert signature.params[0].type is BYTE
    assert signature.results[0].type is ERROR

    generic = package.scope.get_object("Sum")
    body = generic.load_body()
    assert body.func is generic
    assert generic.type.results[0] in body.info.uses.values()
    assert (body.file.text, body.file.get_line_number(body.decl.pos)) == ("", 22)
