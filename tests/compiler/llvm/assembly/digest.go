package main

import (
	"fmt"
	"math/rand"
)

var random = rand.New(rand.NewSource(1))

func makeRandomBytes(n int) []byte {
	b := make([]byte, n)
	random.Read(b)
	return b
}

// printDigest prints a hash of what f gives for inputs of many sizes.
func printDigest(name string, f func(n int) any) {
	var hash uint64
	for n := 0; n < 6000; n += 1 + n/8 {
		for _, c := range fmt.Sprint(f(n)) {
			hash = hash*1000003 + uint64(c)
		}
	}
	fmt.Println(name, hash)
}
