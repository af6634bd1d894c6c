// The quick forms of append, of comparison and of reading runes.
package main

type graph struct {
	edges [][]int
	name  []byte
}

var log []string

func (g *graph) addEdge() int {
	g.edges[0] = append(g.edges[0], 7)
	return 8
}

func try(f func()) {
	defer func() { println(recover() != nil) }()
	f()
}

func kind(word string) int {
	switch word {
	case "":
		return 0
	case "if", "in":
		return 1
	case "continue", "a rather long keyword":
		return 2
	}
	return -1
}

// Each row is built at one place, and must still have an array of its own.
func rows() (sum int) {
	var last []int
	for i := range 3 {
		var row []int
		for j := range 2 + 2*i {
			row = append(row, 10*i+j)
		}
		if last != nil {
			sum = sum*100 + last[1] + row[1]
		}
		last = row
	}
	return sum
}

//go:noinline
func escaping(n int) (s []int) {
	for i := range n {
		s = append(s, n+i)
	}
	return s
}

func runes() {
	for _, s := range []string{"é世😀", "\xc0\x80\xe0\x9f\xbf\xed\xa0\x80", "\xf4\x90\x80\x80\xf0\x8f\xbf\xbf", "\xe4\xb8", "\xe4a\x96\x80"} {
		for i, r := range s {
			print(i, ":", r, " ")
		}
		println(len([]rune(s)))
	}
}

func main() {
	two, three := escaping(2), escaping(3)
	println(rows(), two[1], three[2])
	runes()
	var x, y [9]int
	println(x == y, x == func() [9]int { y[3]++; return y }())

	g := &graph{edges: make([][]int, 2)}
	for i := range 5 {
		g.edges[i%2] = append(g.edges[i%2], i, len(g.edges[0]))
		g.name = append(g.name, "ab"...)
		log = append(log, log...)
		log = append(log, string(g.name))
	}
	g.edges[0] = append(g.edges[0], g.addEdge())
	g.edges[1] = append(g.edges[0], 9)
	for _, n := range g.edges[1] {
		print(n, " ")
	}
	println(len(g.edges[0]), len(log), log[30])

	try(func() { g.name = append(g.name, g.name[99]) })
	try(func() { g = nil; g.name = append(g.name, 0) })
	byKey := map[int][]int{}
	byKey[1] = append(byKey[1], 5)
	println(len(byKey[1]))

	words := []string{"", "i", "if", "in", "io", "if\x00", "continue", "continuf", "a rather long keyword", "\xff"}
	for _, a := range words {
		below := 0
		for _, b := range words {
			if b < a {
				below++
			}
		}
		println(kind(a), below, a == a)
	}
}
