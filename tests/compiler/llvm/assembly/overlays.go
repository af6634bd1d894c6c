// The library functions that gocell replaces with faster ones.
package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
	"strings"
)

func sortPatterns[E int | int8 | uint16 | int32 | uint64 | float32 | float64](n int) (results [][]E) {
	patterns := []func(i int) int64{
		func(int) int64 { return random.Int63() - 1<<62 },
		func(int) int64 { return random.Int63n(5) - 2 },
		func(i int) int64 { return int64(-i) },
		func(i int) int64 { return int64(min(i, n-i)) },
	}
	for _, pattern := range patterns {
		s := make([]E, n)
		for i := range s {
			s[i] = E(pattern(i))
		}
		slices.Sort(s)
		results = append(results, s)
	}
	return results
}

func makeRandomText(n int) string {
	b := makeRandomBytes(n)
	for i := range b {
		b[i] = "ab\x00\xff"[b[i]%9/7*(b[i]%4)]
	}
	return string(b)
}

func checkOverlays() {
	printDigest("sort", func(n int) any {
		n %= 400
		return []any{sortPatterns[int](n), sortPatterns[int8](n), sortPatterns[uint16](n), sortPatterns[int32](n), sortPatterns[uint64](n)}
	})
	printDigest("floats", func(n int) any {
		odd := make([]float64, n%100)
		for i := range odd {
			odd[i] = []float64{0, math.Copysign(0, -1), math.NaN(), -1, math.Inf(1)}[random.Intn(5)]
		}
		slices.Sort(odd)
		return []any{sortPatterns[float32](n % 100), sortPatterns[float64](n % 100), odd}
	})
	printDigest("strings", func(n int) (results any) {
		s, found := makeRandomText(n+80), []int{}
		for length := range 70 {
			part := s[random.Intn(n+10):][:length]
			found = append(found, strings.Index(s, part), strings.Count(s[n:], part), strings.Compare(part, s[:n%12]))
		}
		return found
	})
	printDigest("records", func(n int) any {
		records := make([]struct {
			name string
			rank int
		}, n%200)
		for i := range records {
			records[i].name, records[i].rank = fmt.Sprint(i), random.Intn(9)
		}
		sort.Slice(records, func(i, j int) bool { return records[i].rank < records[j].rank })
		return records
	})
	printDigest("rand", func(n int) any { return []int32{random.Int31n(int32(n + 1)), random.Int31n(1<<30 + 1)} })
	printDigest("exp", func(n int) any {
		x, m := makeRandomInt(n%700), makeRandomInt(n%700+1)
		ones := new(big.Int).Lsh(big.NewInt(1), uint(n%700*8))
		ones.Sub(ones, big.NewInt(1))
		power := func(m *big.Int) *big.Int { return new(big.Int).Exp(x, makeRandomInt(10), m.SetBit(m, 0, 1)) }
		return []any{power(m), power(ones), ones.Mul(ones, ones), x.Lsh(x, uint(n)), m.Rsh(m, uint(n%200))}
	})
}
