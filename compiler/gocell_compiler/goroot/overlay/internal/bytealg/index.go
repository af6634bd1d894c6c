package bytealg

// Substring search with vector comparisons.

import (
	"internal/runtime/hashing"
	"math/bits"
	"unsafe"
)

const (
	// Strings up to this length go straight to Index.
	MaxBruteForce = 1 << 62

	blockSize = 32
)

// Each false candidate may cost the length of the pattern, so longer patterns are left to Rabin-Karp.
func init() { MaxLen = 64 }

func Cutover(int) int { return 0 }

func Index(s, pattern []byte) int { return IndexString(viewAsString(s), viewAsString(pattern)) }

// IndexString compares pattern only at the positions where its first, middle and last bytes all match, and
// tests blockSize positions at a time.
//
//go:noinline
func IndexString(s, pattern string) int {
	middle, last := len(pattern)/2, len(pattern)-1
	start, positionCount := unsafe.Pointer(unsafe.StringData(s)), len(s)-last
	if positionCount <= 0 || positionCount < blockSize && !hashing.IsReadable(unsafe.Add(start, len(s)-1), blockSize) {
		for i := range positionCount {
			if s[i:i+len(pattern)] == pattern {
				return i
			}
		}
		return -1
	}
	a, b, c := pattern[0], pattern[middle], pattern[last]
	for next := 0; next < positionCount; next += blockSize {
		block := max(min(next, positionCount-blockSize), 0) // the last overlaps the one before
		p := unsafe.Add(start, block)
		candidates := hashing.Match32(p, a) & hashing.Match32(unsafe.Add(p, middle), b)
		candidates &= hashing.Match32(unsafe.Add(p, last), c)
		for ; candidates != 0; candidates &= candidates - 1 {
			if i := block + bits.TrailingZeros32(candidates); i < positionCount && s[i:i+len(pattern)] == pattern {
				return i
			}
		}
	}
	return -1
}
