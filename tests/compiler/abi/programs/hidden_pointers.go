// An array that only a displaced index reaches must outlive collections.
package main

import "runtime"

const length = 1 << 10

var sink []int

//go:noinline
func makeFilledSlice(value int) []int {
	s := make([]int, length)
	for i := range s {
		s[i] = value
	}
	return s
}

//go:noinline
func collectPeriodically(i int) {
	if i%256 == 0 {
		runtime.GC()
		for range 50 {
			sink = makeFilledSlice(-1)
		}
	}
}

//go:noinline
func sumWithOffset(offset int) (total int) {
	s := makeFilledSlice(1)
	for i := -offset; i < length-offset; i++ {
		collectPeriodically(i)
		total += s[i+offset]
	}
	return total
}

type holder struct{ s []int }

//go:noinline
func sumThroughField(h *holder, offset int) (total int) {
	for i := -offset; i < length-offset; i++ {
		collectPeriodically(i)
		total += h.s[i+offset]
	}
	return total
}

func main() {
	println(sumWithOffset(1<<30), sumWithOffset(-1<<30), sumThroughField(&holder{makeFilledSlice(2)}, 1<<30))
}
