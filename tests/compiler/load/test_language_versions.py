"""Each file keeps its own language version, also where another package instantiates its generic code."""

import pytest

GENERIC_LOOPS = """package loops

type List[E any] []E

func callAll(functions []func() int) (digits int) {
	for _, function := range functions {
		digits = 10*digits + function()
	}
	return
}

func ThreeClause[E any](s []E) int {
	var functions []func() int
	for i, j := 0, 1; i < len(s); i++ {
		functions = append(functions, func() int { return i + j })
	}
	return callAll(functions)
}

func (l List[E]) Range() int {
	var functions []func() int
	func() {
		for i, _ := range l {
			functions = append(functions, func() int { return i + 1 })
		}
	}()
	return callAll(functions)
}

func Addresses[K comparable, V any](m map[K]V) int {
	addresses := map[*V]bool{}
	for _, v := range m {
		addresses[&v] = true
	}
	return len(addresses)
}
"""
INSTANTIATING_PROGRAM = """package main

import "m/loops"

func main() {
	s := []string{"a", "b", "c"}
	println(loops.ThreeClause(s), loops.List[string](s).Range(), loops.Addresses(map[int]int{1: 2, 3: 4}))
}
"""


@pytest.mark.parametrize(
    ("go_line", "loops_header", "main_header", "expected"),
    [
        ("1.18", "", "//go:build go1.26\n\n", "444 333 1\n"),
        ("1.26", "//go:build go1.21\n\n", "", "444 333 1\n"),
        ("1.21", "//go:build go1.22\n\n", "", "123 123 2\n"),
    ],
)
def test_instance_has_loop_semantics_of_declaring_file(
    go_line, loops_header, main_header, expected, go_file, gocell, go, tmp_path
):
    go_file(f"module m\ngo {go_line}\n", "go.mod")
    go_file(loops_header + GENERIC_LOOPS, "loops/loops.go")
    go_file(main_header + INSTANTIATING_PROGRAM)
    assert go("run", ".", cwd=tmp_path).stderr == expected
    assert gocell("run", tmp_path).stderr == expected
