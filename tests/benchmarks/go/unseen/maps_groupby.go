// Exercises maps with struct keys, nested maps and sets: totals of sales by region and product.
package main

import (
	"fmt"
	"strings"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

type Key struct {
	region  string
	product int
}

type Totals struct{ count, amount int }

func main() {
	r := rng(10)
	regions := strings.Fields("north south east west centre islands overseas online")
	totals := map[Key]*Totals{}
	customers := map[string]map[int]struct{}{}
	for range 2000000 {
		key := Key{regions[r.intn(len(regions))], r.intn(3000)}
		t, ok := totals[key]
		if !ok {
			t = &Totals{}
			totals[key] = t
		}
		t.count++
		t.amount += r.intn(500)
		if customers[key.region] == nil {
			customers[key.region] = map[int]struct{}{}
		}
		customers[key.region][r.intn(40000)] = struct{}{}
	}
	checksum := 0
	for key, t := range totals {
		checksum += key.product*t.count + t.amount
	}
	fmt.Println(len(totals), len(customers["east"]), checksum)
}
