// Exercises dynamic programming over subsets, and modular arithmetic: shortest tours, and partitions.
package main

import "fmt"

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

const cities, modulus = 17, 1000000007

func shortestTour(distance [][]int) int {
	best := make([][cities]int, 1<<cities)
	for set := 1; set < len(best); set++ {
		for last := range cities {
			before := set &^ (1 << last)
			if before == set {
				continue
			}
			length := 1 << 40
			if before == 0 {
				length = distance[0][last]
			}
			for previous := range cities {
				if before>>previous&1 == 1 {
					length = min(length, best[before][previous]+distance[previous][last])
				}
			}
			best[set][last] = length
		}
	}
	return best[len(best)-1][0]
}

func partitions(n int) int {
	ways := make([]int, n+1)
	ways[0] = 1
	for part := 1; part <= n; part++ {
		for sum := part; sum <= n; sum++ {
			ways[sum] = (ways[sum] + ways[sum-part]) % modulus
		}
	}
	return ways[n]
}

func main() {
	r := rng(9)
	for range 3 {
		distance := make([][]int, cities)
		for i := range distance {
			for range cities {
				distance[i] = append(distance[i], 1+r.intn(100))
			}
		}
		fmt.Println(shortestTour(distance))
	}
	fmt.Println(partitions(10000))
}
