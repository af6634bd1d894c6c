// Exercises allocation of nodes with slices of varied length: a skip list under inserts and removals.
package main

import "fmt"

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

const maxLevel = 12

type node struct {
	key  int
	next []*node
}

type SkipList struct {
	head *node
	size int
}

// before returns the last node below key on each level.
func (s *SkipList) before(key int) []*node {
	path := make([]*node, maxLevel)
	n := s.head
	for level := maxLevel - 1; level >= 0; level-- {
		for n.next[level] != nil && n.next[level].key < key {
			n = n.next[level]
		}
		path[level] = n
	}
	return path
}

func (s *SkipList) Toggle(key int, r *rng) {
	path := s.before(key)
	if n := path[0].next[0]; n != nil && n.key == key {
		for level := range n.next {
			path[level].next[level] = n.next[level]
		}
		s.size--
		return
	}
	height := 1
	for height < maxLevel && r.intn(3) == 0 {
		height++
	}
	n := &node{key, make([]*node, height)}
	for level := range height {
		n.next[level], path[level].next[level] = path[level].next[level], n
	}
	s.size++
}

func main() {
	r := rng(1)
	list := &SkipList{head: &node{next: make([]*node, maxLevel)}}
	for range 1000000 {
		list.Toggle(r.intn(20000), &r)
	}
	fmt.Println(list.size, list.head.next[0].key)
}
