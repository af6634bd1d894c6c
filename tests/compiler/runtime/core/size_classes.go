// Objects of every kind of class must survive collections, whatever keeps them alive.
package main

import (
	"fmt"
	"reflect"
	"runtime"
)

type node struct {
	value int
	next  *node
}

type mixed struct {
	a    [3]int
	p    *node
	b    [70]uintptr
	q    *node
	tail [5]int
}

type pair struct {
	n int
	p *node
	m int
}

func buildList(seed, length int) *node {
	var head *node
	for i := range length {
		head = &node{seed + i, head}
	}
	return head
}

func (n *node) sum() (total int) {
	for ; n != nil; n = n.next {
		total += n.value
	}
	return total
}

var sink *node

// reuseFreedMemory overwrites any live object that the collector has freed by mistake.
func reuseFreedMemory() {
	runtime.GC()
	sink = buildList(-1e9, 20000)
	sink = nil
}

func main() {
	for _, length := range []int{1, 2, 3, 9, 100, 1365, 1366, 5000} {
		pairs, pointers, wide := make([]pair, length), make([]*node, length), make([]mixed, length)
		for i := range length {
			pairs[i].p, pointers[i], wide[i].p, wide[i].q = buildList(i, 1), buildList(i, 2), buildList(i, 1), buildList(2*i, 1)
		}
		reuseFreedMemory()
		total := 0
		for i := range length {
			total += pairs[i].p.sum() + pointers[i].sum() + wide[i].p.sum() + wide[i].q.sum()
		}
		fmt.Println(length, total)
	}

	whole := &mixed{q: buildList(7, 3)}
	inner := &whole.q
	whole = nil
	end := make([]*node, 9000)[8999:]
	end[0] = buildList(5, 2)
	captured := buildList(1, 10)
	closure := func() int { return captured.sum() }
	table := map[int]*node{}
	queue := make(chan *node, 100)
	for i := range 100 {
		table[i] = buildList(i, 2)
		queue <- buildList(i, 1)
	}
	made := reflect.New(reflect.ArrayOf(300, reflect.TypeFor[pair]())).Elem()
	made.Index(299).Addr().Interface().(*pair).p = buildList(11, 2)
	reuseFreedMemory()
	fmt.Println((*inner).sum(), end[0].sum(), closure(), table[99].sum(), (<-queue).sum())
	fmt.Println(made.Index(299).Interface().(pair).p.sum())

	// Reused memory comes back zeroed.
	dirty := 0
	for size := 1; size < 1<<20; size += size/3 + 1 {
		for range 3 {
			bytes := make([]byte, size)
			for i, b := range bytes {
				dirty += int(b)
				bytes[i] = 0xff
			}
		}
		runtime.GC()
	}
	fmt.Println("dirty", dirty)
}
