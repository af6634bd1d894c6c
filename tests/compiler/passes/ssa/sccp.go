// passes: mem2reg sccp dce cfg
package main

func roundTheLoop(n int) int {
	x := 1
	for range n {
		if x != 1 {
			x = 2
		}
	}
	return x
}

func wraps() (int8, uint8, int, int) {
	var a int8
	var b uint8
	var c int
	a, b, c = -128, 200, -7
	return a / -1, b + b, c / 2, c % 2
}
