// Deferred calls whose records are in a frame that a recovered panic is about to unwind.
package main

import (
	"fmt"
	"runtime"
	"strings"
)

func getCallerNames() (names []string) {
	pcs := make([]uintptr, 20)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if name, ok := strings.CutPrefix(frame.Function, "main."); ok {
			names = append(names, name)
		}
	}
	return names
}

//go:noinline
func panicWith(value any) { panic(value) }

//go:noinline
func overwriteStack(depth int) int {
	var filler [64]int
	for i := range filler {
		filler[i] = -depth
	}
	if depth == 0 {
		return 0
	}
	return overwriteStack(depth-1) + filler[depth]
}

func runDefersAfterRecover(n int) (result string) {
	local := [3]int{n, n + 1, n + 2}
	defer func() { result += fmt.Sprint(" first ", local, recover(), getCallerNames()) }()
	defer overwriteStack(10)
	defer func() { result += fmt.Sprint("second ", recover(), getCallerNames()) }()
	if n > 0 {
		panicWith(n)
	}
	return "returned "
}

func panicInDeferredCalls() (recovered []any) {
	for i := range 3 {
		defer func() { recovered = append(recovered, recover()) }()
		defer panicWith(i)
	}
	return nil
}

func deferNilFunc(f func()) (err any) {
	defer func() { err = recover() }()
	defer f()
	return "returned"
}

func getDeferOrder(early bool) (order string) {
	defer func() { order += "a" }()
	if early {
		return "early "
	}
	defer func() { order += "b" }()
	return "late "
}

//go:noinline
func divideWithRecover(n int) (result int) {
	defer func() {
		if recover() != nil {
			result = -n
		}
	}()
	return 100 / n
}

func main() {
	fmt.Println(runDefersAfterRecover(0))
	fmt.Println(runDefersAfterRecover(1))
	fmt.Println(panicInDeferredCalls())
	fmt.Println(deferNilFunc(nil))
	fmt.Println(getDeferOrder(true), getDeferOrder(false))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range 1000 {
		divideWithRecover(i + 1)
	}
	runtime.ReadMemStats(&after)
	fmt.Println(after.Mallocs-before.Mallocs < 100)
}
