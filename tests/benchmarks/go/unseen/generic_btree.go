// Exercises generic types with the slices package: a B-tree of integers and one of strings.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

const maxKeys = 15

type Node[K cmp.Ordered] struct {
	keys     []K
	children []*Node[K]
}

// insert returns the key and the new sibling that a split sends up.
func (n *Node[K]) insert(key K) (middle K, right *Node[K]) {
	i, found := slices.BinarySearch(n.keys, key)
	if found {
		return
	}
	if n.children == nil {
		n.keys = slices.Insert(n.keys, i, key)
	} else if up, sibling := n.children[i].insert(key); sibling != nil {
		n.keys, n.children = slices.Insert(n.keys, i, up), slices.Insert(n.children, i+1, sibling)
	}
	if len(n.keys) <= maxKeys {
		return
	}
	half := len(n.keys) / 2
	middle, right = n.keys[half], &Node[K]{keys: slices.Clone(n.keys[half+1:])}
	n.keys = n.keys[:half]
	if n.children != nil {
		right.children, n.children = slices.Clone(n.children[half+1:]), n.children[:half+1]
	}
	return middle, right
}

func (n *Node[K]) size() int {
	total := len(n.keys)
	for _, child := range n.children {
		total += child.size()
	}
	return total
}

func build[K cmp.Ordered](count int, next func() K) *Node[K] {
	root := &Node[K]{}
	for range count {
		if middle, right := root.insert(next()); right != nil {
			root = &Node[K]{[]K{middle}, []*Node[K]{root, right}}
		}
	}
	return root
}

func main() {
	r := rng(7)
	numbers := build(700000, func() int { return r.intn(200000) })
	names := build(300000, func() string { return strconv.FormatUint(r.next()%50000, 36) })
	fmt.Println(numbers.size(), names.size(), names.keys[0])
}
