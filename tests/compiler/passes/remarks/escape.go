// passes: mem2reg simplify dce escape
// remarks: escape
package main

import "unsafe"

type node struct {
	next  *node
	value *int
}

var sink any
var global *int

func unknown(p *int)

//go:noescape
func harmless(p *int)

//go:uintptrescapes
func keeps(u uintptr) {}

func read(p *int) int              { return *p }
func identity(p *int) *int         { return p }
func second(p, q *int) (a, b *int) { return q, p }
func publish(p *int)               { global = p }
func publishValue(n *node)         { global = n.value }
func assign(n *node, p *int)       { n.value = p }

func local() int {
	x := 1 // x stays on the stack
	return read(&x) + *identity(&x)
}

func returned() *int {
	x := 1 // x escapes to the heap: it is returned
	return identity(&x)
}

func oneOfTwoResults() *int {
	x := 1 // x stays on the stack
	y := 2 // y escapes to the heap: it is returned
	a, b := second(&x, &y)
	*b = 3
	return a
}

func directives() {
	x := 1 // x escapes to the heap: it is passed to main.unknown
	y := 2 // y stays on the stack
	z := 3 // z escapes to the heap: it is passed to main.keeps
	unknown(&x)
	harmless(&y)
	keeps(uintptr(unsafe.Pointer(&z)))
}

func contentsOnly() {
	x := 1               // x escapes to the heap: it is passed to main.publishValue
	n := node{value: &x} // n stays on the stack
	publishValue(&n)
}

func storedByCallee() {
	x := 1     // x escapes to the heap: it is passed to main.assign
	var n node // n stays on the stack
	assign(&n, &x)
}

func wrap(p *int) *node {
	n := node{value: p} // n escapes to the heap: it is returned
	return &n
}

func throughWrapper() {
	x := 1 // x escapes to the heap: it is passed to main.wrap
	global = wrap(&x).value
}

func even(p *int, n int) {
	if n > 0 {
		odd(p, n-1)
	}
}

func odd(p *int, n int) {
	even(p, n-1)
	rotate(nil, nil, p, n)
}

func rotate(a, b, c *int, n int) {
	if n == 0 {
		global = a
		even(nil, 0)
		return
	}
	rotate(b, c, a, n-1)
}

func length(n *node) int {
	if n == nil {
		return 0
	}
	return 1 + length(n.next)
}

func recursion() int {
	x := 1     // x escapes to the heap: it is passed to main.even
	var n node // n stays on the stack
	even(&x, 3)
	return length(&n)
}

func loops() int {
	var head *node
	var outer node // outer stays on the stack
	total := 0
	for i := range 3 {
		x := i                // x stays on the stack
		y := i                // y escapes to the heap: it outlives an iteration of its loop
		n := node{next: head} // n escapes to the heap: it outlives an iteration of its loop
		total += read(&x)
		outer.value = &y
		head = &n
	}
	return total + length(head) + length(&outer)
}

func jumpsIntoLoop(n int) int {
	if n > 5 {
		goto second
	}
first:
	{
		x := n // x escapes to the heap: it outlives an iteration of its loop
		n += read(&x)
	}
second:
	if n++; n < 100 {
		goto first
	}
	return n
}

func arithmetic() *int {
	var a [2]int // a escapes to the heap: it is returned
	return (*int)(unsafe.Pointer(uintptr(unsafe.Pointer(&a)) + 8))
}

func hidden() {
	x := 1 // x stays on the stack
	address := uintptr(unsafe.Pointer(&x))
	global = (*int)(unsafe.Pointer(address ^ 0))
}

func copied(target []*int) {
	x := 1        // x escapes to the heap: it is stored through a pointer
	var a [2]*int // a stays on the stack
	a[0] = &x
	copy(target, a[:])
}

func apply(f func() *int) { f() }

func closures() {
	x := 1                                // x stays on the stack
	y := 2                                // y escapes to the heap: a closure that captures it lets it out
	z := 3                                // z escapes to the heap: it is passed to runtime.newproc
	apply(func() *int { x++; return &y }) // the closure main.closures.func1 stays on the stack
	go func() { z++ }()                   // the closure main.closures.func2 escapes to the heap: it is passed to runtime.newproc // a goroutine's descriptor is in the heap, and it has its own stack
}

func containers(m map[*int]*int, c chan *int) {
	a := 1        // a stays on the stack
	b := 2        // b escapes to the heap: it is passed to runtime.mapassign_fast64ptr
	d := 3        // d escapes to the heap: it is passed to runtime.chansend
	m[&b] = m[&a] // a new key allocates in the heap when the map grows
	c <- &d
}

func large() int {
	var a [1 << 14]int // a is too large for the stack
	return read(&a[1])
}

func texts(m map[string]int, b []byte, s string) string {
	n := m[s+s]      // a new string stays on the stack if it is short
	m[string(b)] = n // a new string escapes to the heap: it is passed to runtime.mapassign_faststr // a new key allocates in the heap when the map grows
	joined := ""
	for range n {
		joined += s // a new string escapes to the heap: it outlives an iteration of its loop
	}
	return string(b)[:m[joined]] // a new string escapes to the heap: it is returned
}

func grown(n int) []int {
	var kept, returned, spread []int
	for i := range n {
		kept = append(kept, i)                     // the slice's first array stays on the stack // append allocates in the heap when the capacity is too small
		spread = append(spread, make([]int, 1)...) // append allocates in the heap when the capacity is too small
		returned = append(returned, kept[i/2])     // append allocates in the heap when the capacity is too small
	}
	return returned
}

//go:noinline
func extended(b []byte) []byte { return append(b, 1) } // append allocates in the heap when the capacity is too small

func appendedByCallee() byte {
	var buffer [8]byte // buffer stays on the stack
	return extended(buffer[:0])[0]
}
