// Each function holds the only pointer to an array, in a form that the optimizer could hide from the collector.
package main

import (
	"runtime"
	"unsafe"
)

const length = 1 << 12

type array = [length]int

var sink *array

//go:noinline
func newArray() *array {
	a := new(array)
	for i := range a {
		a[i] = 7
	}
	return a
}

// overwriteFreedArrays reuses the memory of any array that is not reachable.
//
//go:noinline
func overwriteFreedArrays() {
	for range 16 {
		sink = new(array)
		for i := range sink {
			sink[i] = -1
		}
	}
}

// collect is a variable, so that its callers' frames are scanned conservatively.
var collect func()

//go:noinline
func convertTwice() int {
	p := unsafe.Pointer(newArray())
	first := *(*int)(unsafe.Pointer(uintptr(p) + 8))
	runtime.GC()
	overwriteFreedArrays()
	return first + *(*int)(unsafe.Pointer(uintptr(p) + 16))
}

const far = 1 << 40

//go:noinline
func displacedUintptr(offset uintptr) (sum int) {
	p := unsafe.Pointer(newArray())
	for i := range uintptr(4) {
		collect()
		sum += *(*int)(unsafe.Pointer(uintptr(p) + offset + (i*8 - far)))
	}
	return sum
}

//go:noinline
func load(p *int) int { return *p }

//go:noinline
func displacedAddressInLoop(start, offset int) (sum int) {
	a := newArray()
	for i := start; i < start+4; i++ {
		collect()
		sum += load(&a[i+offset])
	}
	return sum
}

//go:noinline
func displacedAddress(i int) int {
	a := newArray()
	first := a[i+far]
	collect()
	return first + load(&a[i+far+1])
}

type holder struct {
	padding [1 << 14]int // too large for the stack
	inner   **array
}

//go:noinline
func heapPointsIntoStack(i int) int {
	a := newArray()
	h := &holder{inner: &a}
	runtime.GC()
	overwriteFreedArrays()
	return (*h.inner)[i] + h.padding[i]
}

func main() {
	collect = func() {
		runtime.GC()
		overwriteFreedArrays()
	}
	println(convertTwice())
	println(displacedUintptr(far))
	println(displacedAddressInLoop(-far, far))
	println(displacedAddress(-far))
	println(heapPointsIntoStack(1))
}
