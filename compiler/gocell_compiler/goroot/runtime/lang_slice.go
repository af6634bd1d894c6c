package runtime

// Slices: make, growth for append, and the checks of unsafe.Slice and unsafe.String.

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

const (
	lengthFailure errorString = "makeslice: len out of range"
	growthFailure errorString = "growslice: len out of range"
)

// getArraySize returns the size of count elements, and whether such an array can exist.
func getArraySize(elemSize uintptr, count int) (uintptr, bool) {
	high, size := bits.Mul64(uint64(elemSize), uint64(count))
	return uintptr(size), count >= 0 && high == 0 && size <= maxAlloc
}

// makeslice allocates the array for make([]elem, length, capacity).
func makeslice(elem *abi.Type, length, capacity int) unsafe.Pointer {
	size, ok := getArraySize(elem.Size_, capacity)
	if !ok || uint(length) > uint(capacity) {
		panicMakeSlice(elem, length)
	}
	return allocate(size, elem, true)
}

//gocell:noreturn
func panicMakeSlice(elem *abi.Type, length int) {
	if _, ok := getArraySize(elem.Size_, length); !ok {
		panic(lengthFailure)
	}
	panic(errorString("makeslice: cap out of range"))
}

func newarray(elem *abi.Type, count int) unsafe.Pointer {
	size, ok := getArraySize(elem.Size_, count)
	if !ok {
		panic(plainError("runtime: allocation size out of range"))
	}
	return mallocgc(size, elem, true)
}

// growslice copies a slice to a new array with room for newLen elements. The caller initializes the last
// added of them.
//
//go:noinline
func growslice(old unsafe.Pointer, newLen, oldCap, added int, elem *abi.Type) (p unsafe.Pointer, newCap int) {
	newCap = getNextCapacity(elem.Size_, newLen, oldCap)
	size, newCap := fitSizeClass(elem.Size_, newCap, elem.Pointers(), growthFailure)
	p = allocateToFill(size, elem, uintptr(newLen)*elem.Size_)
	if kept := uintptr(newLen-added) * elem.Size_; kept > 0 {
		memmove(p, old, kept)
	}
	return p, newCap
}

// fitSizeClass returns the size and length of the longest array in the size class that count elements need. It
// panics with failure if no such array can exist.
//
//gocell:inline
func fitSizeClass(elemSize uintptr, count int, hasPointers bool, failure errorString) (uintptr, int) {
	size, ok := getArraySize(elemSize, count)
	if !ok {
		panicErrorString(failure)
	}
	rounded := roundupsize(size, !hasPointers)
	if elemSize == 0 || rounded-size < elemSize {
		return size, count
	}
	return rounded / elemSize * elemSize, int(rounded / elemSize)
}

// allocateToFill is mallocgc for a caller that overwrites the first filled bytes. That saves work only for a
// large pointer-free object, since all others are zeroed in advance.
//
//gocell:inline
func allocateToFill(size uintptr, elem *abi.Type, filled uintptr) unsafe.Pointer {
	if size <= maxSmallSize || elem != nil && elem.Pointers() {
		return allocate(size, elem, true)
	}
	p := allocateLarge(size, nil, false)
	memclr(unsafe.Add(p, filled), size-filled)
	return p
}

// getNextCapacity returns the capacity, before rounding to a size class, of a slice that must grow from
// capacity to needed elements, where needed is the greater. The result is negative on overflow.
//
// It is the first term of the sequence c += min(c, c/4 + 192) that covers needed. A slice that more than
// doubles, or whose elements have no size, gets no spare capacity. Programs can observe the results, so they
// equal Go's.
//
//gocell:inline
func getNextCapacity(elemSize uintptr, needed, capacity int) int {
	c := uint(capacity)
	if elemSize == 0 || uint(needed) > 2*c {
		return needed
	}
	for {
		if c += min(c, c/4+192); c >= uint(needed) {
			return int(c)
		}
	}
}

// makeUninitializedBytes allocates a byte slice whose elements the caller overwrites. Only its spare
// capacity is zeroed.
//
//go:linkname makeUninitializedBytes internal/bytealg.MakeNoZero
func makeUninitializedBytes(length int) []byte {
	size, capacity := fitSizeClass(1, length, false, lengthFailure)
	header := sliceHeader{allocateToFill(size, nil, uintptr(length)), length, capacity}
	return *(*[]byte)(unsafe.Pointer(&header))
}

func unsafeSliceCheck(elemSize uintptr, p unsafe.Pointer, length int) {
	if !fitsAddressSpace(elemSize, p, length) {
		panicUnsafeLength("unsafe.Slice", p, length)
	}
}

func unsafeStringCheck(p unsafe.Pointer, length int) {
	if !fitsAddressSpace(1, p, length) {
		panicUnsafeLength("unsafe.String", p, length)
	}
}

// fitsAddressSpace reports whether length elements fit between p and the end of the address space.
func fitsAddressSpace(elemSize uintptr, p unsafe.Pointer, length int) bool {
	high, size := bits.Mul64(uint64(elemSize), uint64(length))
	return length == 0 || length > 0 && p != nil && high == 0 && uintptr(size) <= -uintptr(p)
}

//gocell:noreturn
func panicUnsafeLength(function string, p unsafe.Pointer, length int) {
	if p == nil && length > 0 {
		panic(errorString(function + ": ptr is nil and len is not zero"))
	}
	panic(errorString(function + ": len out of range"))
}
