// Each function returns a pointer that has passed through a uintptr, so its variable belongs in the heap.
package main

import (
	"reflect"
	"unsafe"
)

type block = [4]int

//go:noinline
func viaDivision(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(uintptr(unsafe.Pointer(&b)) / 8 * 8))
}

//go:noinline
func viaShifts(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(uintptr(unsafe.Pointer(&b)) >> 3 << 3))
}

//go:noinline
func viaNegation(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(-(^uintptr(unsafe.Pointer(&b))) - 1))
}

//go:noinline
func viaRemainder(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(uintptr(unsafe.Pointer(&b)) % (1 << 63)))
}

//go:noinline
func viaXorZero(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(uintptr(unsafe.Pointer(&b)) ^ 0))
}

func flipBits(p unsafe.Pointer, mask uintptr) unsafe.Pointer { return unsafe.Pointer(uintptr(p) ^ mask) }

//go:noinline
func viaInlinedXor(n int) *block {
	b := block{n}
	return (*block)(flipBits(unsafe.Pointer(&b), 0))
}

//go:noinline
func viaHeaderStore(n int) *block {
	b := block{n}
	var s []int
	header := (*reflect.SliceHeader)(unsafe.Pointer(&s))
	header.Data, header.Len, header.Cap = uintptr(unsafe.Pointer(&b)), 4, 4
	return (*block)(s)
}

//go:noinline
func setData(header *reflect.SliceHeader, b *block) { header.Data = uintptr(unsafe.Pointer(b)) }

//go:noinline
func viaHeaderParameter(n int) *block {
	b := block{n}
	s := make([]int, 4)
	setData((*reflect.SliceHeader)(unsafe.Pointer(&s)), &b)
	return (*block)(s)
}

//go:noinline
func viaHeaderLoad(n int) *block {
	s := []int{0, n, 0, 0, 0}
	header := (*reflect.SliceHeader)(unsafe.Pointer(&s))
	header.Data += 8
	return (*block)(unsafe.Pointer(header.Data))
}

//go:noinline
func viaReflection(n int) *block {
	b := block{n}
	return (*block)(unsafe.Pointer(reflect.ValueOf(&b).Pointer()))
}

//go:noinline
func viaLoop(n int) *block {
	var slices [2][]int
	for i := range n {
		b := block{n + i}
		header := (*reflect.SliceHeader)(unsafe.Pointer(&slices[min(i, 1)]))
		header.Data, header.Len, header.Cap = uintptr(unsafe.Pointer(&b)), 4, 4
	}
	return &block{slices[0][0]}
}

func main() {
	for _, construct := range []func(int) *block{
		viaDivision, viaShifts, viaNegation, viaRemainder, viaXorZero, viaInlinedXor,
		viaHeaderStore, viaHeaderParameter, viaHeaderLoad, viaReflection, viaLoop,
	} {
		first, second := construct(2), construct(3)
		println(first[0], second[0])
	}
}
