//go:build go1.21

// Before Go 1.22, all of a loop's iterations share its variables.
package main

func main() {
	var seen []*int
	for i := 0; i < 2; i++ {
		seen = append(seen, &i)
	}
	var getters []func() int
	for i, n := range []int{5, 6, 7} {
		seen = append(seen, &n)
		getters = append(getters, func() int { return i })
	}
	println(*seen[0], *seen[2], getters[0]())
}
