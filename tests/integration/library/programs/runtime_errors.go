// The type and the text of each run-time error.
package main

import (
	"fmt"
	"math/bits"
	"runtime"
	"unsafe"
)

type point struct{ x int }

func (p point) String() string { return "point" }

func printPanic(f func()) {
	defer func() {
		r := recover()
		fmt.Printf("%T %v\n", r, r.(runtime.Error))
	}()
	f()
}

var sink any

func main() {
	s, text, array := make([]int, 2, 4), "abc", [3]int{}
	for _, i := range []int{-1, 9} {
		printPanic(func() { sink = s[i] })
		printPanic(func() { sink = s[uint64(i)] })
		printPanic(func() { sink = text[:i] })
		printPanic(func() { sink = s[:i] })
		printPanic(func() { sink = s[i:] })
		printPanic(func() { sink = array[:1:i] })
		printPanic(func() { sink = s[:1:i] })
		printPanic(func() { sink = s[:i:3] })
		printPanic(func() { sink = s[i:2:3] })
	}
	printPanic(func() { sink = [3]int(s) })

	zero, negative, huge := 0, -1, 1<<60
	printPanic(func() { sink = 1 / zero })
	printPanic(func() { sink = 1 << negative })
	printPanic(func() { sink, _ = bits.Div64(2, 0, 1) })
	printPanic(func() { sink = make([]int, negative) })
	printPanic(func() { sink = make([]int, 1, zero) })
	printPanic(func() { sink = make([]int, 0, huge) })
	printPanic(func() { sink = make(chan int, negative) })
	printPanic(func() { sink = unsafe.Slice((*int)(nil), 1+zero) })
	printPanic(func() { sink = unsafe.String(new(byte), negative) })

	var p *point
	var empty any
	var stringer fmt.Stringer
	printPanic(func() { sink = p.x })
	printPanic(func() { sink = empty.(int) })
	printPanic(func() { sink = empty.(error) })
	printPanic(func() { sink = stringer.(point) })
	empty, stringer = 1, p
	printPanic(func() { sink = empty.(string) })
	printPanic(func() { sink = empty.(error) })
	printPanic(func() { sink = stringer.(point) })
	printPanic(func() {
		empty = point{}
		type point struct{ x int }
		sink = empty.(point)
	})
	empty = s
	printPanic(func() { sink = empty == empty })
	printPanic(func() { map[any]int{}[empty] = 1 })
	printPanic(func() { sink = map[any]int{}[empty] })

	var m map[int]int
	var c chan int
	printPanic(func() { m[0] = 1 })
	printPanic(func() { close(c) })
	c = make(chan int)
	close(c)
	printPanic(func() { close(c) })
	printPanic(func() { c <- 1 })
	printPanic(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
}
