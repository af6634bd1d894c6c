// passes: mem2reg simplify dce
package main

import "unsafe"

type point struct{ x, y int }

func sum(n int) int {
	total := 0
	for i := 0; i < n; i++ {
		total += i
	}
	return total
}

func fields(p point, flip bool) point {
	if flip {
		p.x = -p.x
	}
	return p
}

func bits(f float64) uint64 {
	return *(*uint64)(unsafe.Pointer(&f))
}
