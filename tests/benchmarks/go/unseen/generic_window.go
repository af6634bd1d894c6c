// Exercises generic containers and callbacks: a ring deque for sliding maxima, and a heap for the top few.
package main

import "fmt"

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

type Deque[T any] struct {
	items        []T
	head, length int
}

func (d *Deque[T]) At(i int) T { return d.items[(d.head+i)%len(d.items)] }
func (d *Deque[T]) PopBack()   { d.length-- }
func (d *Deque[T]) PopFront()  { d.head, d.length = (d.head+1)%len(d.items), d.length-1 }

func (d *Deque[T]) PushBack(x T) {
	d.items[(d.head+d.length)%len(d.items)] = x
	d.length++
}

func Maxima[T any](values []T, width int, less func(a, b T) bool) (maxima []T) {
	window := Deque[int]{items: make([]int, width+1)}
	for i, x := range values {
		for window.length > 0 && less(values[window.At(window.length-1)], x) {
			window.PopBack()
		}
		window.PushBack(i)
		if window.At(0) <= i-width {
			window.PopFront()
		}
		maxima = append(maxima, values[window.At(0)])
	}
	return maxima
}

// Top keeps the k greatest in a heap, whose root is the least of them.
func Top[T any](values []T, k int, less func(a, b T) bool) []T {
	top := make([]T, k)
	for _, x := range values {
		if !less(top[0], x) {
			continue
		}
		i := 0
		for child := 1; child < k; i, child = child, 2*child+1 {
			if child+1 < k && less(top[child+1], top[child]) {
				child++
			}
			if !less(top[child], x) {
				break
			}
			top[i] = top[child]
		}
		top[i] = x
	}
	return top
}

type Reading struct {
	sensor int
	level  float64
}

func main() {
	r := rng(8)
	lower := func(a, b Reading) bool { return a.level < b.level }
	readings, total := make([]Reading, 50000), 0.0
	for range 100 {
		for i := range readings {
			readings[i] = Reading{i % 7, float64(r.intn(1e6))}
		}
		total += Maxima(readings, 40, lower)[999].level + Top(readings, 2000, lower)[0].level
	}
	fmt.Println(total)
}
