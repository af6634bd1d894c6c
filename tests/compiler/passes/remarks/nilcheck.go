// passes: mem2reg cfg nilcheck
// remarks: nilcheck
package main

type point struct{ x, y int }

func twice(p *point) int {
	x := p.x
	return x + p.y // removed a nil check
}

func tested(p *point) int {
	if p == nil {
		return p.x
	}
	return p.y // removed a nil check
}

func onOnePath(p *point, read bool) (sum int) {
	if read {
		sum = p.x
	}
	return sum + p.y
}
