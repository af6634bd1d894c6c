// passes: mem2reg simplify devirt inline dce mem2reg simplify sccp cfg dce
package main

type shape interface{ area() int }
type square struct{ side int }

func (s square) area() int { return s.side * s.side }

func areaOf(s shape) int { return s.area() }

func devirtualized(n int) int { return areaOf(square{n}) }

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func iterated(n int) (total int) {
	for i := range upTo(n) {
		total += i
	}
	return
}
