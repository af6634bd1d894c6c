// A memory value behaves as a copy, whatever is written between its load and its use.
package main

type Block [40]int

var global Block
var huge, other [1 << 22]int

//go:noinline
func overwriteThenRead(b Block) int {
	global[0]++
	return b[0]
}

//go:noinline
func overwriteThenPass(b Block) int {
	global[0] += 10
	return overwriteThenRead(b)
}

//go:noinline
func swapBlocks(a, b Block) (Block, bool, Block) { return b, true, a }

func returnWithDefer() (b Block) {
	defer func(before Block) { b[1] = before[0] }(global)
	global[0] = -1
	return global
}

func main() {
	global[0] = 1
	println(overwriteThenRead(global))
	println(overwriteThenPass(global))

	var a, b Block
	a[0], b[0] = 1, 2
	a, b = b, a
	println(a[0], b[0])
	a, _, b = swapBlocks(a, b)
	println(a[0], b[0])

	result := returnWithDefer()
	println(result[0], result[1])

	for i, x := range a {
		a[39] = 7
		if i == 39 {
			println(x)
		}
	}

	boxed := any(a)
	a[0] = 100
	println(boxed.(Block)[0], boxed == any(a))

	s := make([]int, 41)
	for i := range s {
		s[i] = i
	}
	*(*Block)(s[1:]) = *(*Block)(s)
	println(s[1], s[40])

	huge[len(huge)-1] = 5
	other = huge
	huge = [len(huge)]int{}
	println(other[len(other)-1], huge[len(huge)-1])
}
