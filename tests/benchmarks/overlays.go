// Times the library functions that gocell replaces. Run it with `go run` and with `gocell run -O3`.
package main

import (
	"fmt"
	"hash/maphash"
	"math"
	"math/big"
	"math/rand"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

var sink int

// report prints the least of several times.
func report(name string, repeats int, work func(i int) int) {
	least := time.Hour
	for range 9 {
		start := time.Now()
		for i := range repeats {
			sink += work(i)
		}
		least = min(least, time.Since(start))
	}
	fmt.Printf("%-14s %12.1f ns\n", name, float64(least)/float64(repeats))
}

func main() {
	random := rand.New(rand.NewSource(1))
	numbers := random.Perm(20000)
	words, records := make([]string, len(numbers)), make([][3]int, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n * 7919)
	}
	text := strings.Join(words, " ")

	report("map", 2, func(int) int {
		byNumber, byWord := map[int]int{}, map[string]int{}
		for i := range 3 * len(numbers) {
			byNumber[numbers[i%len(numbers)]]++
			byWord[words[i%len(words)]]++
		}
		return len(byNumber) + len(byWord)
	})
	report("slices.Sort", 3, func(int) int {
		sorted := slices.Clone(numbers)
		slices.Sort(sorted)
		return sorted[1]
	})
	report("sort.Slice", 2, func(int) int {
		for i, n := range numbers {
			records[i][0] = n
		}
		sort.Slice(records, func(i, j int) bool { return records[i][0] < records[j][0] })
		return records[1][0]
	})
	report("strings.Index", 100, func(i int) int { return strings.Index(text, words[len(words)-1-i]) })
	report("rand.Intn", 500000, func(i int) int { return random.Intn(i + 1) })
	report("math.Hypot", 500000, func(i int) int { return int(math.Hypot(float64(i), 3)) })
	seed := maphash.MakeSeed()
	report("maphash", 500000, func(i int) int { return int(maphash.String(seed, text[:i%64])) })

	large, small := new(big.Int).SetBytes([]byte(text[:4000])), new(big.Int).SetBytes([]byte(text[:128]))
	result, modulus := new(big.Int), new(big.Int).SetBit(new(big.Int).Lsh(small, 1), 0, 1)
	report("big.Add, Lsh", 5000, func(int) int { return result.Add(result.Lsh(large, 3), large).Sign() })
	report("big.Exp", 5, func(int) int { return result.Exp(small, small, modulus).Sign() })
}
