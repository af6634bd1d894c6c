"""Values and calls between Python and Go."""

import pytest

PRELUDE = """import collections, dataclasses, numpy as np
Point = dataclasses.make_dataclass("Point", ["X", "label"])"""


@pytest.fixture
def python(ipython):
    ipython.run_checked(PRELUDE)
    return ipython


@pytest.mark.parametrize(
    ("value", "expected_in_go", "expected_repr"),
    [
        ("True", "bool true", "True"),
        ("-2**63", "int -9223372036854775808", "-9223372036854775808"),
        ("2**64 - 1", "uint64 18446744073709551615", "18446744073709551615"),
        ("1.5 + 2j", "complex128 (1.5+2i)", "(1.5+2j)"),
        ("'é'", "string é", "'é'"),
        ("b'\\0\\xff'", "[]uint8 [0 255]", "b'\\x00\\xff'"),
        ("[1, 2.5]", "[]float64 [1 2.5]", "[1.0, 2.5]"),
        ("[[1], [], [2, 3]]", "[][]int [[1] [] [2 3]]", "[[1], [], [2, 3]]"),
        ("[[1], [2.5]]", "[][]float64 [[1] [2.5]]", "[[1.0], [2.5]]"),
        ("{(1, 2): 'a'}", "map[[2]int]string map[[1 2]:a]", "{(1, 2): 'a'}"),
        ("[1, 'a', None]", "[]interface {} [1 a <nil>]", "[1, 'a', None]"),
        ("{'a': [1]}", "map[string][]int map[a:[1]]", "{'a': [1]}"),
        ("Point(1, 'p')", "struct { X int; label string } {1 p}", "{'X': 1, 'label': 'p'}"),
        ("np.arange(6, dtype='f4')[::-2]", "[]float32 [5 3 1]", "array([5., 3., 1.], dtype=float32)"),
        (
            "np.arange(4, dtype='>i2').reshape(2, 2).T",
            "[][]int16 [[0 2] [1 3]]",
            "array([[0, 2], [1, 3]], dtype=int16)",
        ),
        ("np.zeros(0, 'u1')", "[]uint8 []", "array([], dtype=uint8)"),
    ],
)
def test_value_round_trip(python, value, expected_in_go, expected_repr):
    python.run_checked(f"x = {value}")
    assert python.run_checked('%%go -i x -o x\nfmt.Printf("%T %v", x, x)').stdout == expected_in_go
    assert " ".join(python.run_checked("print(repr(x))").stdout.split()) == expected_repr


def test_a_large_array_round_trips(python):
    python.run_checked("a = np.random.default_rng(1).random((1500, 1000))")
    python.run_checked("%%go -i a -o b\nb := a\nb[1499][999] = -1")
    assert python.run_checked("a[-1, -1] = -1; np.array_equal(a, b)").result == "True"


def test_a_declared_variable_keeps_its_type(python):
    python.run_checked("%%go\ntype Person struct { Name string; Age uint8 }\nvar people []*Person")
    python.run_checked("people = [{'name': 'Ada', 'Age': 36.0}]")
    assert python.run_checked("%%go -i people\n*people[0]").result == "{Ada 36}"


@pytest.mark.parametrize(
    ("declaration", "value", "message"),
    [
        ("[]struct{ Age uint8 }", "[{'Age': 1}, {'Age': 300}]", "x[1].Age: 300 does not fit in uint8"),
        ("int", "1.5", "x: 1.5 does not fit in int"),
        ("uint", "-1", "x: -1 does not fit in uint"),
        ("float64", "2**53 + 1", "x: 9007199254740993 does not fit in float64"),
        ("float32", "1e300", "x: 1e+300 does not fit in float32"),
        ("string", "65", "x: 65 does not fit in string"),
        ("[]int8", "np.arange(10**6)", "x[128]: 128 does not fit in int8"),
        ("[2]int", "[1]", "x: a list of 1 does not fit in [2]int"),
        ("struct{ A int }", "{'B': 1}", "x: struct { A int } has no field B"),
        ("", "[0, 2**64]", "x: an integer of 65 bits does not fit in any of Go's"),
        ("[]*uint8", "[1, 256]", "x[1]: 256 does not fit in uint8"),
        ("", "[[2**53 + 1], [0.5]]", "x[0][0]: 9007199254740993 does not fit in float64"),
        ("", "chr(0xD800)", "x: '\\ud800' has no form in UTF-8"),
        ("", "{1, 2}", "x: Python's set cannot go to Go"),
        ("", "(cycle := [], cycle.append(cycle))[0]", "x: the value is cyclic, or nested too deeply"),
    ],
)
def test_a_conversion_error_names_the_element_and_changes_nothing(python, declaration, value, message):
    python.run_checked(f"%%go\nvar x {declaration}" if declaration else "%go ls")
    before = python.run_cell("%%go\nx").result
    python.run_checked(f"x = {value}")
    assert python.run_cell("%%go -i x\nx").error == message
    assert python.run_cell("%%go\nx").result == before


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%%go -i missing\n1", "Python has no variable missing"),
        ("%%go -o missing\n1", "no variable, constant or function missing"),
        ("%%go -o 'a;b'\n1", "is not a name"),
        ("%%go -o x\nvar x struct{ C chan int }", "x.C: a chan int cannot go to Python"),
        ("%%go -o x\ntype T struct{ next *T }\nx := &T{}\nx.next = x", "x: the value is cyclic"),
        ("%%go -o x\nx := map[any]int{1: 1, true: 2}", "keys that differ in Go and are equal in Python"),
        ("%%go -o x\nconst x = 1 << 70", "overflows"),
    ],
)
def test_untransferable_values_are_errors(python, cell, message):
    assert message in python.run_cell(cell).error


def test_an_opaque_library_struct_converts_to_its_text(python):
    python.run_checked('%%go -o x\nx := []any{errors.New("no"), time.Unix(0, 0).UTC()}')
    assert python.run_checked("x").result == "['no', '1970-01-01 00:00:00 +0000 UTC']"


def test_a_go_function_is_callable(python):
    python.run_checked("""%%go -o divide,total
func divide(a, b int) (int, int) { return a / b, a % b }
func total(xs ...float64) (sum float64, err error) {
	if len(xs) == 0 { return 0, errors.New("no numbers") }
	for _, x := range xs { sum += x }
	return
}""")
    assert python.run_checked("divide(7, 2), total(1, 2.5)").result == "((3, 1), 3.5)"
    caught = "try:\n    {}\nexcept Exception as error:\n    print(error)"
    assert "integer divide by zero" in python.run_checked(caught.format("divide(1, 0)")).stdout
    assert python.run_checked(caught.format("total()")).stdout == "total: no numbers\n"
    assert (
        "argument 2: a string does not fit in int"
        in python.run_checked(caught.format("divide(1, 'a')")).stdout
    )
    python.run_checked("%%go\nfunc divide(a, b int) int { return a / b }")
    assert python.run_checked("divide(7, 2)").result == "3"
    in_threads = (
        "from concurrent.futures import *\nlist(ThreadPoolExecutor(4).map(divide, [4, 6, 8], [2] * 3))"
    )
    assert python.run_checked(in_threads).result == "[2, 3, 4]"
