package slices

// Sort for ordered types: a branchless introsort on unsigned integers.
//
// Equal integers are indistinguishable, so any algorithm gives the library's result. This one has no
// data-dependent branches, half of which a processor would mispredict. It is also compiled once for each
// width, not for each element type.

import (
	"cmp"
	"internal/abi"
	"math/bits"
	"unsafe"
)

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

const maxInsertionSort = 16

func Sort[S ~[]E, E cmp.Ordered](x S) {
	var zero E
	sortByKind(abi.TypeOf(zero), unsafe.Pointer(unsafe.SliceData(x)), len(x))
}

func sortByKind(t *abi.Type, p unsafe.Pointer, n int) {
	isSigned := t.Kind() <= abi.Int64
	switch {
	case t.Kind() == abi.String:
		pdqsortOrdered(unsafe.Slice((*string)(p), n), 0, n, bits.Len(uint(n)))
	case t.Kind() == abi.Float64:
		sortFloats(unsafe.Slice((*float64)(p), n), unsafe.Slice((*uint64)(p), n))
	case t.Kind() == abi.Float32:
		sortFloats(unsafe.Slice((*float32)(p), n), unsafe.Slice((*uint32)(p), n))
	case t.Size_ == 8:
		sortIntegers(unsafe.Slice((*uint64)(p), n), isSigned)
	case t.Size_ == 4:
		sortIntegers(unsafe.Slice((*uint32)(p), n), isSigned)
	case t.Size_ == 2:
		sortIntegers(unsafe.Slice((*uint16)(p), n), isSigned)
	default:
		sortIntegers(unsafe.Slice((*uint8)(p), n), isSigned)
	}
}

func getSignBit[T unsigned]() T { return ^(^T(0) >> 1) }

// sortFloats sorts floats by their bit patterns, unless NaNs or negative zeros would expose the order of
// equal elements.
func sortFloats[F float32 | float64, T unsigned](floats []F, asBits []T) {
	for i, x := range floats {
		if x != x || asBits[i] == getSignBit[T]() {
			pdqsortOrdered(floats, 0, len(floats), bits.Len(uint(len(floats))))
			return
		}
	}
	if IsSorted(floats) {
		return
	}
	sortIntegers(asBits, true)
	negative := 0
	for negative < len(floats) && floats[negative] < 0 {
		negative++
	}
	Reverse(asBits[:negative]) // they are in ascending order of magnitude
}

// sortIntegers sorts a. It does not write to a sorted slice, which other goroutines may be reading.
func sortIntegers[T unsigned](a []T, isSigned bool) {
	var sign T // flipping it puts signed numbers in unsigned order
	if isSigned {
		sign = getSignBit[T]()
	}
	ascendingCount, descendingCount := 1, 1
	for ascendingCount < len(a) && a[ascendingCount-1]^sign <= a[ascendingCount]^sign {
		ascendingCount++
	}
	if ascendingCount < len(a) && len(a) <= maxInsertionSort {
		insertionSort(a, sign)
		return
	}
	for descendingCount < len(a) && a[descendingCount-1]^sign >= a[descendingCount]^sign {
		descendingCount++
	}
	switch {
	case ascendingCount >= len(a):
	case descendingCount == len(a):
		Reverse(a)
	default:
		flipSignBits(a, sign)
		defer flipSignBits(a, sign) // after an interrupt too
		quicksort(a, 0, 2*bits.Len(uint(len(a))))
	}
}

func flipSignBits[T unsigned](a []T, sign T) {
	for i := range a {
		a[i] ^= sign
	}
}

// quicksort sorts a, in which no element is less than lowerBound. It falls back to heapsort after depthLeft
// levels.
func quicksort[T unsigned](a []T, lowerBound T, depthLeft int) {
	for ; len(a) > maxInsertionSort; depthLeft-- {
		if depthLeft == 0 {
			heapSortOrdered(a, 0, len(a))
			return
		}
		pivot := choosePivot(a)
		if pivot == lowerBound { // there may be many of it, and they need no more sorting
			a = a[partition(a, pivot):]
			continue
		}
		below := partition(a, pivot-1)
		quicksort(a[:below], lowerBound, depthLeft-1)
		a, lowerBound = a[below:], pivot
	}
	insertionSort(a, 0)
}

func insertionSort[T unsigned](a []T, sign T) {
	for i, x := range a {
		x ^= sign
		for j, y := range a[:i] {
			a[j], x = min(x, y^sign)^sign, max(x, y^sign)
		}
		a[i] = x ^ sign
	}
}

func getMedian[T unsigned](a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }

func choosePivot[T unsigned](a []T) T {
	step := len(a) / 9
	if step < 8 {
		return getMedian(a[step], a[len(a)/2], a[len(a)-1-step])
	}
	third := func(i int) T { return getMedian(a[i*step], a[(i+3)*step], a[(i+6)*step]) }
	return getMedian(third(0), third(1), third(2))
}

// partition moves to the front the elements up to limit, and counts them.
func partition[T unsigned](a []T, limit T) (count int) {
	for i, x := range a {
		a[i], a[count] = a[count], x
		if x <= limit {
			count++
		}
	}
	return count
}
