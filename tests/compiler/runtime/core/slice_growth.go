// The capacities that append, reflect and strings.Builder choose, as a checksum for each element type.
package main

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

var sink any

//go:noinline
func appendCount[T any](s []T, count int) []T { return append(s, make([]T, count)...) }

func printCapacityChecksum[T any](maxCapacity int) {
	var appended, reflected uint64
	for capacity := 0; capacity < maxCapacity; capacity += 1 + capacity/300*(capacity/20) {
		s := make([]T, capacity)
		for _, count := range []int{1, 2, capacity/4 + 192, capacity/4 + 193, capacity / 2, capacity, capacity + 1} {
			grown := appendCount(s, count)
			sink = grown
			appended = appended*31 + uint64(cap(grown))
			half := s[:capacity/2]
			reflect.ValueOf(&half).Elem().Grow(capacity - len(half) + count)
			reflected = reflected*31 + uint64(cap(half))
		}
	}
	fmt.Println(reflect.TypeFor[T](), appended, reflected)
}

// printReflectGrowth shows that Grow keeps the elements past the length, and zeroes the new ones.
func printReflectGrowth(capacity int) {
	s := []byte(strings.Repeat("\x01", capacity))[:1:capacity]
	reflect.ValueOf(&s).Elem().Grow(capacity + 50)
	sum := 0
	for _, b := range s[:cap(s)] {
		sum += int(b)
	}
	fmt.Println(len(s), cap(s), sum)
}

func printPanic(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	printCapacityChecksum[struct{}](1 << 20)
	printCapacityChecksum[byte](1 << 20)
	printCapacityChecksum[[3]byte](1 << 16)
	printCapacityChecksum[int](1 << 16)
	printCapacityChecksum[*int](1 << 16)
	printCapacityChecksum[string](1 << 14)
	printCapacityChecksum[[5]*int](1 << 12)
	printCapacityChecksum[[1000]byte](600)
	printReflectGrowth(10)
	printReflectGrowth(100000)

	var checksum uint64
	for length := 0; length < 1<<20; length += 1 + length/50 {
		var b strings.Builder
		b.Grow(length)
		checksum = checksum*31 + uint64(b.Cap())
	}
	fmt.Println(checksum)

	huge := make([]struct{}, math.MaxInt-1)
	fmt.Println(cap(appendCount(huge, 1)))
	printPanic(func() { sink = appendCount(huge, 2) })
	printPanic(func() { new(strings.Builder).Grow(1 << 60) })
	printPanic(func() { reflect.ValueOf(new([]int)).Elem().Grow(1 << 60) })
}
