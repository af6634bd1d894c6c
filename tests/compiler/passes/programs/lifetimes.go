// Pointers that outlive a call or an iteration. A variable wrongly left on the stack prints rubbish.
package main

type node struct {
	next  *node
	value *int
}

type wide struct {
	pointers [12]*int
}

type getter interface{ get() *int }

func (n node) get() *int { return n.value }

var kept []*int

//go:noinline
func scribble(depth int) int {
	var junk [64]int
	for i := range junk {
		junk[i] = -depth - i
	}
	if depth == 0 {
		return junk[3]
	}
	return scribble(depth-1) + junk[depth]
}

func wrap(p *int) *node          { return &node{value: p} }
func swap(p, q *int) (a, b *int) { return q, p }

func pick(first bool, p *int) wide {
	if first {
		return wide{[12]*int{0: p}}
	}
	return wide{[12]*int{11: p}}
}

func rotate(a, b, c *int, n int) *int {
	if n == 0 {
		return a
	}
	return rotate(b, c, a, n-1)
}

func each(n int) func(func(*int) bool) {
	return func(yield func(*int) bool) {
		for i := 0; i < n; i++ {
			if !yield(&i) {
				return
			}
		}
	}
}

func deferred(n int) (p *int) {
	for i := range 3 {
		x := n + i
		defer func() { kept = append(kept, &x); n += x }()
	}
	y := 7
	defer func() { recover(); scribble(3); p = &n; n += y }()
	y++
	panic("recovered")
}

var makers = []func(n int) *int{
	func(n int) *int { return wrap(&n).value },
	func(n int) *int { m := n + 1; a, _ := swap(&n, &m); return a },
	func(n int) *int { return pick(n < 0, &n).pointers[11] },
	func(n int) *int { a, b := n+1, n+2; return rotate(&n, &a, &b, 5) },
	func(n int) *int { var g getter = node{value: &n}; return g.get() },
	func(n int) *int { f := node{value: &n}.get; return f() },
	func(n int) *int { var a any = &n; return a.(*int) },
	func(n int) *int { return append([]*int{&n}, nil, nil)[0] },
	func(n int) *int { s := make([]*int, 2); copy(s, []*int{nil, &n}); return s[1] },
	func(n int) *int { var p *int; func() { p = &n }(); return p },
	func(n int) *int { var p *int; q := &p; r := &q; **r = &n; return p },
	func(n int) *int { m := map[int]*int{1: &n}; return m[1] },
	func(n int) *int {
		for k := range map[[2]*int]bool{{&n, nil}: true} {
			return k[0]
		}
		return nil
	},
	func(n int) *int {
		c := make(chan node, 1)
		select {
		case c <- node{value: &n}:
		case <-make(chan int):
		}
		return (<-c).value
	},
	deferred,
}

func chain(n int) (sum int) {
	var head *node
	for i := range n {
		head = &node{head, &i}
	}
	for ; head != nil; head = head.next {
		sum = sum*10 + *head.value
	}
	return
}

func previous(n int) (sum int) {
	var last *int
	var slots [2]*int
	for i := range n {
		for j := range 2 {
			x, y := i*2+j, i+j
			if last != nil {
				sum = sum*3 + *last + *slots[1-j]
			}
			last, slots[j] = &x, &y
		}
	}
	return
}

func callbacks() (sum int) {
	var calls [3]func() int
	for i := 0; i < 3; i++ {
		calls[i] = func() int { i += 10; return i }
	}
	var seen [3]*int
	for p := range each(3) {
		seen[*p] = p
	}
	for i, call := range calls {
		sum = sum*100 + call() + *seen[i]
	}
	return
}

func fresh() (sum int) {
	for i := range 4 {
		var a [20]int
		p := &a
		p[i]++
		sum += p[0] + p[1] + p[2] + p[3]
	}
	return
}

func texts(b []byte) (all string) {
	var previous string
	for i := range 3 {
		b[0] += byte(i)
		current := string(b) + "."
		all += previous + string(rune('x'+i)) + string([]byte(current)[:1])
		previous = current
	}
	return all + ""
}

func main() {
	for i, maker := range makers {
		kept = append(kept, maker(100*i))
		scribble(8)
	}
	for _, p := range kept {
		print(*p, " ")
	}
	println()
	println(chain(5), previous(4), callbacks(), fresh())
	text := texts([]byte("ab"))
	scribble(8)
	println(text)
}
