// Parts of the runtime that modules reach through //go:linkname.
package main

import (
	"fmt"
	"runtime"
	"unsafe"
)

type iterator struct {
	key, elem, typ unsafe.Pointer
	_              [5]unsafe.Pointer
	_              [4]uintptr
}

//go:linkname initIterator runtime.mapiterinit
func initIterator(typ, m unsafe.Pointer, it *iterator)

//go:linkname advanceIterator reflect.mapiternext
func advanceIterator(it *iterator)

//go:linkname elem reflect.mapiterelem
func elem(it *iterator) unsafe.Pointer

//go:linkname getRandomBelow runtime.fastrandn
func getRandomBelow(n uint32) uint32

//go:linkname memmove runtime.memmove
func memmove(to, from unsafe.Pointer, n uintptr)

//go:linkname memhash runtime.memhash
func memhash(p unsafe.Pointer, seed, n uintptr) uintptr

func main() {
	squares := map[int]int{}
	for n := range 20 {
		squares[n] = n * n
	}
	var boxed any = squares
	words := (*[2]unsafe.Pointer)(unsafe.Pointer(&boxed))
	it, keys, values := new(iterator), 0, 0
	for initIterator(words[0], words[1], it); it.key != nil; advanceIterator(it) {
		keys, values = keys+*(*int)(it.key), values+*(*int)(elem(it))
		runtime.GC()
	}
	var copied int
	memmove(unsafe.Pointer(&copied), unsafe.Pointer(&keys), 8)
	fmt.Println(copied, values, getRandomBelow(1), memhash(unsafe.Pointer(&copied), 1, 8) == memhash(unsafe.Pointer(&keys), 1, 8))
}
