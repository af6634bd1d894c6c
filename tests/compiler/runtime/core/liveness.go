// A forced collection frees exactly what the program will not use again.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"weak"
)

type object struct{ id [4]int }

type holder struct {
	inner *holder
	held  *object
}

//go:noinline
func newTrackedObject(id int) (*object, weak.Pointer[object]) {
	o := &object{[4]int{id}}
	return o, weak.Make(o)
}

//go:noinline
func collectAndGetLiveness(pointers ...weak.Pointer[object]) (flags string) {
	runtime.GC()
	for _, p := range pointers {
		if p.Value() != nil {
			flags += "+"
		} else {
			flags += "-"
		}
	}
	return flags
}

func checkAdjacentVariables() {
	a, wa := newTrackedObject(1)
	b, wb := newTrackedObject(2)
	c, wc := newTrackedObject(3)
	fmt.Println(collectAndGetLiveness(wa, wb, wc), a.id[0])
	fmt.Println(collectAndGetLiveness(wa, wb, wc), c.id[0])
	fmt.Println(collectAndGetLiveness(wa, wb, wc), b.id[0])
	fmt.Println(collectAndGetLiveness(wa, wb, wc))
}

//go:noinline
func checkDeadParameter(h *holder, w weak.Pointer[object]) {
	fmt.Println(collectAndGetLiveness(w), h.inner.held.id[0])
	fmt.Println(collectAndGetLiveness(w))
}

func checkStackObjects() {
	o, w := newTrackedObject(4)
	checkDeadParameter(&holder{inner: &holder{held: o}}, w)
}

// The list does not escape, but lies in the heap, and holds the only pointer to a stack object.
//
//go:noinline
func checkThroughHeapList(h *holder, w weak.Pointer[object], links int) {
	for range links {
		h = &holder{inner: h}
	}
	fmt.Println(collectAndGetLiveness(w))
	for h.inner != nil {
		h = h.inner
	}
	fmt.Println(h.held.id[0])
	fmt.Println(collectAndGetLiveness(w))
}

func checkHeapToStackPointer() {
	o, w := newTrackedObject(5)
	checkThroughHeapList(&holder{held: o}, w, 3)
}

func checkDuringPanic() {
	o, w := newTrackedObject(6)
	kept, wk := newTrackedObject(7)
	defer func() { fmt.Println(recover() != nil, collectAndGetLiveness(w, wk), kept.id[0]) }()
	fmt.Println(collectAndGetLiveness(w, wk))
	var none []int
	fmt.Println(none[o.id[0]])
}

//go:noinline
func collectAndPanic() {
	collectAndGetLiveness()
	func() {
		collectAndGetLiveness()
		panic("unwound")
	}()
}

func checkAfterRecovery() {
	o, w := newTrackedObject(8)
	func() {
		defer func() { recover() }()
		collectAndPanic()
	}()
	fmt.Println(collectAndGetLiveness(w), o.id[0])
	fmt.Println(collectAndGetLiveness(w))
}

//go:noinline
func passManyValues(a, b, c []int, o *object, w weak.Pointer[object]) (string, string, *object) {
	return collectAndGetLiveness(w), fmt.Sprint(len(a) + len(b) + len(c)), o
}

func checkValuesPassedInMemory() {
	o, w := newTrackedObject(9)
	flags, count, same := passManyValues(nil, nil, nil, o, w)
	fmt.Println(flags, count, same.id[0])
	fmt.Println(collectAndGetLiveness(w))
}

// checkIndirectCall is not known to collect, and has its pointers in registers.
//
//go:noinline
func checkIndirectCall(check func(weak.Pointer[object]) string) {
	o, w := newTrackedObject(10)
	fmt.Println(check(w), o.id[0])
}

func checkWhileBlocked() {
	o, w := newTrackedObject(11)
	var group sync.WaitGroup
	fmt.Println(o.id[0])
	group.Go(func() {
		runtime.Gosched()
		for collectAndGetLiveness(w) != "-" {
		}
	})
	group.Wait()
}

//go:noinline
func sumDeepStackObjects(depth int, outer *holder) (sum int) {
	h := holder{outer, &object{[4]int{depth}}}
	if depth > 0 {
		return sumDeepStackObjects(depth-1, &h)
	}
	runtime.GC()
	for range 10000 {
		sink = &object{[4]int{-1}}
	}
	for p := &h; p != nil; p = p.inner {
		sum += p.held.id[0]
	}
	return sum
}

var sink *object

func checkFinalizers() {
	done := make(chan int, 1)
	o, _ := newTrackedObject(12)
	runtime.SetFinalizer(o, func(o *object) { done <- o.id[0] })
	runtime.GC()
	fmt.Println(<-done)
}

func main() {
	checkAdjacentVariables()
	checkStackObjects()
	checkHeapToStackPointer()
	checkDuringPanic()
	checkAfterRecovery()
	checkValuesPassedInMemory()
	checkIndirectCall(func(w weak.Pointer[object]) string { return collectAndGetLiveness(w) })
	checkWhileBlocked()
	fmt.Println(sumDeepStackObjects(3000, nil))
	checkFinalizers()
}
