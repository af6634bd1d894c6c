// The order of evaluation, and which panic comes first.
package main

type node struct {
	next *node
	n    int
}

func reportPanic(name string, f func()) {
	defer func() {
		if err, ok := recover().(error); ok {
			println(name, err.Error())
		} else {
			println(name, "no panic")
		}
	}()
	f()
}

func setToNine(p *int) bool { *p = 9; return true }

func readLast() (int, bool) {
	v := 1
	return v, setToNine(&v)
}

func getNilArray() *[4]int { return nil }

func main() {
	println(readLast())

	s, i := []int{0, 1, 2}, 0
	i, s[i] = 2, 7
	println(i, s[0], s[2])

	p := &node{next: &node{}}
	first := p
	p, p.n = p.next, 5
	println(first.n, p.n)

	short, far := []int{1}, 4
	reportPanic("update", func() { short[far] += short[far+1] })
	reportPanic("second target", func() { s[1], short[far] = 8, 8 })
	println(s[1])

	m, zero := map[int]int{}, 0
	reportPanic("divide", func() { m[1] /= zero })
	reportPanic("operand", func() { m[2] += short[far] })
	println(len(m))

	reportPanic("extend", func() { s = append(s, make([]int, -far)...) })
	s = append(s[:1], make([]int, 2)...)
	println(len(s), s[0], s[1], s[2], len(append(s, make([]int, far)...)))

	var array *[4]int
	reportPanic("range over a variable", func() {
		for range *array {
		}
	})
	reportPanic("range over a call", func() {
		for range *getNilArray() {
		}
	})
}
