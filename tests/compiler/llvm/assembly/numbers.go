package main

import (
	"fmt"
	"math"
	"math/big"
)

func makeRandomInt(n int) *big.Int { return new(big.Int).SetBytes(makeRandomBytes(n)) }

func main() {
	for _, x := range []float64{0, -1, 1, 709.9, -745.1, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()} {
		fmt.Println(math.Exp(x), math.Log(x), math.Hypot(x, 3), math.Max(x, 0), math.Min(x, 0))
	}
	printDigest("math", func(n int) any {
		x := random.NormFloat64() * float64(n) / 10
		return []float64{math.Exp(x), math.Log(x), math.Hypot(x, 1/x), math.Pow(1.01, x)}
	})
	checkOverlays()
	printDigest("big", func(n int) any {
		x, y := makeRandomInt(n), makeRandomInt(n/2+1)
		z := func() *big.Int { return new(big.Int) }
		return []any{z().Add(x, y), z().Sub(x, y), z().Mul(x, y), z().Div(x, y), z().Lsh(x, uint(n)), z().Rsh(x, 13)}
	})
}
