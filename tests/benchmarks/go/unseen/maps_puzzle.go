// Exercises maps with array keys: a breadth-first search of the 8-puzzle.
package main

import (
	"bytes"
	"fmt"
)

type Board [9]byte

func farthest(start Board) (states, steps int) {
	distance := map[Board]int{start: 0}
	for queue := []Board{start}; len(queue) > 0; queue = queue[1:] {
		board := queue[0]
		steps = distance[board]
		gap := bytes.IndexByte(board[:], 0)
		for _, to := range []int{gap - 3, gap + 3, gap - 1, gap + 1} {
			if to < 0 || to > 8 || to/3 != gap/3 && to%3 != gap%3 {
				continue
			}
			next := board
			next[gap], next[to] = next[to], 0
			if _, seen := distance[next]; !seen {
				distance[next] = steps + 1
				queue = append(queue, next)
			}
		}
	}
	return len(distance), steps
}

func main() {
	for gap := range 4 {
		start := Board{0, 1, 2, 3, 4, 5, 6, 7, 8}
		start[0], start[gap] = start[gap], 0
		fmt.Println(farthest(start))
	}
}
