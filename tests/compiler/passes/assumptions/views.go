// Each function gets two views of one variable, and cannot tell that they overlap.
package main

import "unsafe"

type record struct {
	name  string
	items []int32
}

//go:noinline
func storeFloat(r *record, f *float64) (int, int) {
	before := len(r.name)
	*f = 5e-324 // the bits of 1
	return before, len(r.name)
}

//go:noinline
func storeLength(s *[]int, f *float64) float64 {
	*f = 2
	*s = (*s)[:1]
	return *f
}

// The loop shortens the slice that it walks.
//
//go:noinline
func shrink(r *record, words []int) (sum int32) {
	for i := 0; i < len(r.items); i++ {
		sum += r.items[i]
		words[i] = 3
	}
	return sum
}

// The same, through an index that is not linear.
//
//go:noinline
func shrinkAtIndex(r *record, words []int, indices []uint8) (sum int32) {
	for i := 0; i < len(r.items); i++ {
		sum += r.items[i]
		words[indices[i]] = 2
	}
	return sum
}

//go:noinline
func clearRows(rows [][]byte, raw []byte) (total int) {
	for i := range raw {
		raw[i] = 0
		total += len(rows[0])
	}
	return total
}

//go:noinline
func loadUnaligned(p *uint64) (uint64, uintptr) { return *p, uintptr(unsafe.Pointer(p)) & 7 }

func main() {
	r := &record{name: "hello"}
	println(storeFloat(r, (*float64)(unsafe.Add(unsafe.Pointer(r), 8))))

	s := []int{1, 2, 3}
	println(storeLength(&s, (*float64)(unsafe.Add(unsafe.Pointer(&s), 8))) == 5e-324)

	padded := &struct {
		record
		padding [8]int
	}{}
	words := unsafe.Slice((*int)(unsafe.Add(unsafe.Pointer(padded), 24)), 10)
	padded.items = []int32{1, 2, 4, 8, 16, 32}
	println(shrink(&padded.record, words))
	padded.items = []int32{1, 2, 4, 8, 16, 32}
	println(shrinkAtIndex(&padded.record, words, []uint8{5, 4, 0, 3, 3, 3}))

	rows := [][]byte{make([]byte, 7)}
	println(clearRows(rows, unsafe.Slice((*byte)(unsafe.Pointer(&rows[0])), 24)))

	buffer := &[3]uint64{0x0807060504030201, 0x100f0e0d0c0b0a09}
	println(loadUnaligned((*uint64)(unsafe.Add(unsafe.Pointer(buffer), 3))))
}
