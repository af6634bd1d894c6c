// passes: simplify cse dce
package main

func integers(i int, u uint) (int, int, uint, uint) {
	return (i*8 + 1) - 1, i / 4, u / 4, u % 4
}

func floats(x, y float64) (float64, bool, bool) {
	return x + 0, x == x, !(x < y)
}

func repeated(p *int, a, b int) int {
	return (a*b + *p) * (a*b + *p)
}
