// Comparisons of nils, interfaces, and structs with padding, blanks and floats.
package main

import "unsafe"

type padded struct {
	a int8
	_ int16
	b string
	f float64
}

type boxed struct {
	n int
	v any
	s string
}

type word struct {
	_ [0]func()
	p *int
}

func (w word) get() int { return *w.p }

func doesPanic(f func() bool) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	f()
	return
}

func main() {
	var holder any = (*int)(nil)
	println(holder == (*int)(nil), holder == nil, any(nil) == (*int)(nil), []int(nil) == nil)
	println(unsafe.Add(nil, 8) == nil)

	zero := 0.0
	nan := zero / zero
	println(padded{a: 1, b: "x"} == padded{a: 1, b: "x", f: -zero}, padded{f: nan} == padded{f: nan})
	println([3]padded{1: {b: "x"}} == [3]padded{1: {b: "y"}}, any([2]string{"a"}) == any([2]string{"a"}))

	counts := map[[2]padded]int{}
	counts[[2]padded{{f: zero}}]++
	counts[[2]padded{{f: -zero}}]++
	println(len(counts))

	bad := []int{}
	println(doesPanic(func() bool { return any(boxed{1, bad, ""}) == any(boxed{2, bad, ""}) }))
	println(doesPanic(func() bool { return any(boxed{1, bad, "a"}) == any(boxed{1, bad, "bb"}) }))

	n := 6
	var getter interface{ get() int } = word{p: &n}
	println(getter.get(), *getter.(word).p)
}
