// Exercises float loops over short slices: k-means clustering.
package main

import (
	"fmt"
	"math"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

const dimensions, clusters = 6, 12

func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return math.Sqrt(sum)
}

func main() {
	r := rng(5)
	points := make([][]float64, 20000)
	for i := range points {
		for range dimensions {
			points[i] = append(points[i], float64(r.intn(10000))/100)
		}
	}
	centres := points[:clusters]
	spread := 0.0
	for range 100 {
		sums, counts := make([][]float64, clusters), make([]float64, clusters)
		for k := range sums {
			sums[k] = make([]float64, dimensions)
		}
		spread = 0
		for _, p := range points {
			nearest, least := 0, math.Inf(1)
			for k, centre := range centres {
				if d := distance(p, centre); d < least {
					nearest, least = k, d
				}
			}
			for i, x := range p {
				sums[nearest][i] += x
			}
			counts[nearest]++
			spread += least
		}
		for k := range sums {
			for i := range sums[k] {
				sums[k][i] /= counts[k]
			}
		}
		centres = sums
	}
	fmt.Printf("%.6f %.6f\n", spread, centres[0][0])
}
