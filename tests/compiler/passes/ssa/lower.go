// passes: mem2reg inline
package main

type node struct {
	value int
	next  *node
}

func small() *node { return new(node) }

func large() *[9]int { return new([9]int) }

func adder(n int) func(int) int {
	return func(x int) int { return x + n }
}
