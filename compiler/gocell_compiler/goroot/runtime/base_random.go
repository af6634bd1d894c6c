package runtime

// Pseudo-random numbers, for hash seeds, select, profile sampling and math/rand.

import "math/bits"

// rand returns a fast pseudo-random number: a per-thread counter, mixed by a 128-bit multiplication. This is
// Wang Yi's wyrand, with other constants. It is not suitable for cryptography.
func rand() uint64 {
	t := getThread()
	t.random += 0x9e3779b97f4a7c15
	high, low := bits.Mul64(t.random, t.random^0xd1342543de82ef95)
	return high ^ low
}

func cheaprand() uint32 { return uint32(rand()) }

// cheaprandn returns a pseudo-random number in [0, n), by Lemire's multiply-and-shift range reduction.
func cheaprandn(n uint32) uint32 { return uint32(uint64(cheaprand()) * uint64(n) >> 32) }

func randn(n uint32) uint32 { return cheaprandn(n) }
