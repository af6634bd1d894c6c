"""A Go function's writes through its arguments reach the Python objects."""

import array
import collections
import dataclasses
import math
import types

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from gocell.interop.variables import GoFunction
from gocell.notebook import GoError, Notebook

DECLARATIONS = """
type Person struct { Name string; Age int; Weight float32; Tags []string; done chan int }

func double(xs []float64) { for i := range xs { xs[i] *= 2 } }
func setFirst(xs []float64, x float64) { xs[0] = x }
func setFirst32(xs []float32) { xs[0] = 7 }
func setInt(xs []int, n int) { xs[0] = n }
func setByte(b []byte) { b[0] = 'X' }
func setString(xs []string, s string) { xs[0] = s }
func setAny(xs []any) { xs[0], xs[1] = true, xs[2] }
func negate(xs []bool) bool { xs[0] = !xs[0]; return xs[1] == xs[2] }
func length(b []byte) int { return len(b) }
func swapRows(m [][]int) { m[0], m[1] = m[1], m[0]; m[0][0] = -1 }
func replaceRow(m [][]int) { m[0] = []int{9} }
func setRow(m [2][]int) { m[1][0] = 9 }
func alias(a, b []int) int { a[0] = 7; b[1] = 8; return b[0] }
func twoTypes(a []int, b []float64) { a[0] = 7 }
func failLate(xs []int, panics bool) error {
	if xs[0] = 7; panics { panic("late") }
	return errors.New("late")
}
func edit(m map[string][]int) { m["a"][0]++; delete(m, "b"); m["c"] = m["a"]; m["A"] = nil }
func increment32(m map[float32]int) { for key := range m { m[key]++ } }
func push(xs *[]int) { *xs = append(*xs, 4) }
func increment(n *int) { *n++ }
func incrementAll(ns []*int) { for _, n := range ns { *n++ } }
func birthday(p *Person) { p.Age++ }
func byValue(p Person) { p.Age++; p.Tags[0] = "new" }
func birthdays(ps []Person) { ps[0].Age++ }
func swapPeople(ps []Person) { ps[0], ps[1] = ps[1], ps[0] }
func swapPointers(ps []*Person) { ps[0], ps[1] = ps[1], ps[0]; ps[0].Age++ }
func setChannel(p *Person) { p.done = make(chan int) }
"""


@dataclasses.dataclass
class Person:
    name: str
    age: int
    weight: float = 0.1
    tags: list = dataclasses.field(default_factory=list)


@pytest.fixture(scope="module")
def go_functions(goroot):
    notebook = Notebook(InteractiveShell())
    assert notebook.run_hidden(DECLARATIONS).error is None
    yield types.SimpleNamespace(**{name: GoFunction(notebook, name, "") for name in notebook.list_names()})
    notebook.workspace.close()


@pytest.mark.parametrize("dtype", ["f8", ">f8", "f4", "f2", "i8", "u1"])
def test_a_strided_view_is_written(go_functions, dtype):
    base = np.arange(6).astype(dtype)
    go_functions.double(base[::-2])
    assert base.tolist() == [0, 2, 2, 6, 4, 10]


def test_buffers_and_lists_are_written(go_functions):
    data, packed, numbers, texts = bytearray(b"abc"), array.array("i", [1, 2]), [1, 2], np.array(["ab", "cd"])
    go_functions.setByte(data)
    go_functions.setByte(memoryview(data)[2:])
    go_functions.setInt(packed, 7)
    go_functions.setFirst(numbers, 0.5)
    go_functions.setString(texts, "x")
    assert (data, packed.tolist(), repr(numbers), texts.tolist()) == (b"XbX", [7, 2], "[0.5, 2]", ["x", "cd"])


def test_unwritten_elements_keep_their_value(go_functions):
    numbers, in_array = [0.1, 0.1, math.nan], np.array([0.1, 0.1])
    go_functions.setFirst32(numbers)
    go_functions.setFirst32(in_array)
    assert (repr(numbers), in_array.tolist()) == ("[7.0, 0.1, nan]", [7, 0.1])
    mixed = [1, None, {"k": 1}]
    go_functions.setAny(mixed)
    assert mixed[0] is True
    assert mixed[1] is mixed[2]


def test_any_nonzero_byte_is_true(go_functions):
    flags = np.array([2, 1, 255], np.uint8).view(bool)
    assert go_functions.negate(flags) is True
    assert flags.tolist() == [False, True, True]


def test_nested_slices(go_functions):
    first, second = [1, 2], [3]
    rows = [first, second]
    go_functions.swapRows(rows)
    assert (rows, rows[0] is second) == ([[-1], [1, 2]], True)
    rows = [first, first]
    go_functions.replaceRow(rows)
    assert (rows, first) == ([[9], [1, 2]], [1, 2])
    matrix = np.arange(4).reshape(2, 2)
    go_functions.swapRows(matrix.T)
    assert matrix.tolist() == [[-1, 0], [3, 2]]
    go_functions.setRow(matrix)
    assert matrix[1, 0] == 9


def test_one_object_passed_twice_is_aliased(go_functions):
    numbers, in_array, halves = [0, 0], np.zeros(2, int), np.zeros(4, int)
    assert go_functions.alias(numbers, numbers) == go_functions.alias(in_array, in_array[:]) == 7
    assert numbers == in_array.tolist() == [7, 8]
    assert go_functions.alias(halves[::2], halves[1::2]) == 0
    assert halves.tolist() == [7, 0, 0, 8]


@pytest.mark.parametrize("panics", [True, False])
def test_writes_before_a_failure_arrive(go_functions, panics):
    numbers = np.zeros(100_000, int)
    with pytest.raises(GoError, match="late"):
        go_functions.failLate(numbers, panics)
    assert numbers[0] == 7
    with pytest.raises(GoError, match=r"(?s)late.*read-only tuple"):
        go_functions.failLate((0,), panics)


def test_maps(go_functions):
    entries = collections.OrderedDict(z=(5,), a=[1], b=[2])
    go_functions.edit(entries)
    assert dict(entries) == {"z": (5,), "a": [2], "c": [2], "A": []}
    assert entries["a"] is entries["c"]
    rounded = {0.1: 1, 2: 2}
    go_functions.increment32(rounded)
    assert rounded == {0.1: 2, 2: 3}


def test_pointers_and_structs(go_functions):
    numbers, empty, scalar, person, entries = (
        [1],
        [],
        np.array(1),
        Person("Ada", 36, tags=["old"]),
        {"name": "Bo"},
    )
    go_functions.push(numbers)
    go_functions.push(empty)
    go_functions.incrementAll(numbers)
    go_functions.increment(scalar)
    go_functions.birthday(person)
    go_functions.byValue(person)
    go_functions.birthday(entries)
    assert (numbers, empty, scalar) == ([2, 5], [4], 2)
    assert (person, entries) == (Person("Ada", 37, 0.1, ["new"]), {"name": "Bo", "Age": 1})


def test_moved_structs_keep_their_identity(go_functions):
    ada, bo = Person("Ada", 36), Person("Bo", 5)
    people = [ada, bo]
    go_functions.swapPeople(people)
    assert list(map(id, people)) == [id(bo), id(ada)]
    go_functions.swapPointers(people)
    assert (list(map(id, people)), ada.age) == ([id(ada), id(bo)], 37)
    go_functions.birthdays(people)
    assert (people[0], ada.age) == (Person("Ada", 38), 37)
    named = [collections.namedtuple("Named", "name age")("Cy", 1)]
    go_functions.birthdays(named)
    assert named[0].age == 2


def test_read_only_arguments_may_be_read(go_functions):
    assert (
        go_functions.length(b"abc")
        == go_functions.length(range(3))
        == go_functions.length(np.broadcast_to(1, 3))
        == 3
    )


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("setByte", [b"abc"], "argument 1: Go wrote to a read-only bytes"),
        ("setInt", [range(2), 7], "read-only range"),
        ("setInt", [np.broadcast_to(1, 3), 7], "read-only ndarray"),
        ("increment", [1], "read-only int"),
        ("increment32", [types.MappingProxyType({1: 1})], "read-only mappingproxy"),
        ("alias", [[0, 0], (0, 0)], "argument 2: Go wrote to a read-only tuple"),
        ("setFirst", [np.zeros(1, int), 0.5], "an array of int64 the value 0.5, which does not fit"),
        ("setFirst", [np.zeros(1, "f4"), 1e300], "does not fit"),
        ("setInt", [np.zeros(1, "u8"), -1], "does not fit"),
        ("setInt", [np.zeros(1), 2**53 + 1], "does not fit"),
        ("setString", [np.array(["ab"]), "long"], "does not fit"),
        ("replaceRow", [np.zeros((2, 2), int)], "changed that shape"),
        ("alias", [(base := np.zeros(3, int))[1:], base[:-1]], "overlaps another argument"),
        ("twoTypes", [numbers := [0], numbers], "passed as two different types"),
        ("setChannel", [Person("Ada", 1)], "a chan int cannot go to Python"),
        ("increment32", [{0.1: 1, 0.1 + 1e-12: 2}], "keys that differ in Python both become 0.1"),
        ("birthday", [{"age": 1, "AGE": 2}], "two keys match field Age"),
        ("setString", [["a"], "\udcc3\udca9"], "argument 2: the string has surrogates"),
        ("double", [np.ma.array([1.0], mask=[True])], "MaskedArray cannot go to Go"),
    ],
)
def test_a_lossy_call_is_an_error_and_changes_nothing(go_functions, name, arguments, message):
    before = repr(arguments)
    with pytest.raises(GoError, match=message):
        getattr(go_functions, name)(*arguments)
    assert repr(arguments) == before
