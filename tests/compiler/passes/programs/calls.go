// Indirect and recursive calls whose targets the passes guess, rightly and wrongly.
package main

type seq func(func(int) bool)

func mapped(s seq, f func(int) int) seq {
	return func(yield func(int) bool) {
		for v := range s {
			if !yield(f(v)) {
				return
			}
		}
	}
}

func filtered(s seq, keep func(int) bool) seq {
	return func(yield func(int) bool) {
		for v := range s {
			if keep(v) && !yield(v) {
				return
			}
		}
	}
}

func walk(low, high int, yield func(int) bool) bool {
	middle := (low + high) / 2
	return low >= high || walk(low, middle, yield) && yield(middle) && walk(middle+1, high, yield)
}

//go:noinline
func pipeline(source seq, scale, stop int) (sum int) {
	defer func() {
		if err, ok := recover().(error); ok {
			println(err.Error())
		}
	}()
	for v := range mapped(filtered(source, func(v int) bool { return v%3 != 0 }), func(v int) int { return v * scale }) {
		if v > stop {
			return -sum
		}
		sum += v
	}
	return sum
}

type shape interface{ area() int }
type square int
type box struct{ w, h int }
type labelled struct {
	shape
	label string
}

func (s square) area() int { return int(s * s) }
func (b *box) area() int   { return b.w * b.h }

//go:noinline
func total(shapes []shape, weights []func(float64) float64) (sum float64) {
	for i, s := range shapes {
		sum += weights[i%len(weights)](float64(s.area()))
	}
	return
}

func times(k float64) func(float64) float64 { return func(x float64) float64 { return k * x } }

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func fail(n int) int { panic(n) }

func orFail(n int) (result int) {
	defer func() {
		if failed, ok := recover().(int); ok {
			result += failed
		}
	}()
	if result = 1; n < 0 {
		result = fail(n)
	}
	return result * 10
}

func main() {
	tree := func(yield func(int) bool) { walk(0, 20, yield) }
	stubborn := func(yield func(int) bool) { yield(100); yield(1) }
	println(pipeline(tree, 2, 99), pipeline(tree, 3, 30), pipeline(stubborn, 1, 5))

	shapes := []shape{square(3), &box{2, 5}, labelled{square(2), "small"}, square(1)}
	twice := func(x float64) float64 { return times(2)(times(1)(x)) }
	println(total(shapes, []func(float64) float64{times(0.5), twice, times(7)}))
	println(fib(15), orFail(1), orFail(-5))
}
