// Exercises math/big: Catalan numbers, the digits of a square root, and a search for primes.
package main

import (
	"fmt"
	"math/big"
)

func main() {
	catalan := big.NewInt(1)
	for n := int64(0); n < 25000; n++ {
		catalan.Mul(catalan, big.NewInt(4*n+2))
		catalan.Div(catalan, big.NewInt(n+2))
	}
	fmt.Println(catalan.String()[:30])

	root := new(big.Int).Exp(big.NewInt(10), big.NewInt(100000), nil)
	digits := root.Sqrt(root.Lsh(root, 1)).String()
	fmt.Println(digits[len(digits)-30:])

	start := new(big.Int).Lsh(big.NewInt(1), 511)
	for i := range int64(2000) {
		if new(big.Int).Add(start, big.NewInt(i)).ProbablyPrime(10) {
			fmt.Println("2**511 +", i)
		}
	}
}
