// Package hashing hashes and compares memory, for the runtime and for the lookups of maps.
//
// The hashes are built on one step: multiply two words to 128 bits, and fold the halves together. That step,
// the overlapping loads of short inputs and the parallel chains of long ones are those of Wang Yi's wyhash.
package hashing

import (
	"math/bits"
	"unsafe"
)

// Odd numbers with evenly spread bits: the fractions of the golden ratio, and of the roots of 3 and 5.
const (
	key1 = 0x9E3779B97F4A7C15
	key2 = 0xBB67AE8584CAA73B
	key3 = 0x3C6EF372FE94F82B
)

//go:linkname memmove runtime.memmove
func memmove(dst, src unsafe.Pointer, n uintptr)

//go:linkname memcmp runtime.memcmp
func memcmp(p, q unsafe.Pointer, n uintptr) int32

// Match16 and Match32 return a bit for each of the 16 or 32 bytes at p that equals c. They are intrinsics.
func Match16(p unsafe.Pointer, c byte) uint16
func Match32(p unsafe.Pointer, c byte) uint32

// IsReadable reports whether n bytes at p lie in the same page as the first, whatever they belong to.
func IsReadable(p unsafe.Pointer, n uintptr) bool { return uintptr(p)%4096 <= 4096-n }

// Load reads a number that may not be aligned.
//
//gocell:inline
func Load[T uint32 | uint64](p unsafe.Pointer) uint64 {
	var v T
	memmove(unsafe.Pointer(&v), p, unsafe.Sizeof(v))
	return uint64(v)
}

// loadShort returns two words that together contain each of the n bytes at p, for n from 1 to 16.
//
//gocell:inline
func loadShort(p unsafe.Pointer, n uintptr) (low, high uint64) {
	if n < 4 {
		first, middle, last := *(*byte)(p), *(*byte)(unsafe.Add(p, n/2)), *(*byte)(unsafe.Add(p, n-1))
		return uint64(first)<<8 | uint64(middle), uint64(last)
	}
	// Four loads cover any length from 4 to 16 without a branch, which lengths would mispredict.
	step := n >> 3 << 2
	low = Load[uint32](p)<<32 | Load[uint32](unsafe.Add(p, step))
	high = Load[uint32](unsafe.Add(p, n-4))<<32 | Load[uint32](unsafe.Add(p, n-4-step))
	return low, high
}

// Equal compares n bytes. It handles short inputs with a few loads, which costs less than a call of memcmp.
//
//gocell:inline
func Equal(p, q unsafe.Pointer, n uintptr) bool {
	if n-17 < 16 {
		return memcmp(p, q, 16) == 0 && memcmp(unsafe.Add(p, n-16), unsafe.Add(q, n-16), 16) == 0
	}
	if n-1 >= 16 {
		return p == q || n == 0 || memcmp(p, q, n) == 0
	}
	pLow, pHigh := loadShort(p, n)
	qLow, qHigh := loadShort(q, n)
	return (pLow^qLow)|(pHigh^qHigh) == 0
}

//gocell:inline
func multiplyAndFold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// HashWord hashes one word. It folds twice because a map uses a hash's lowest and highest bits, and one fold
// leaves patterns there for keys in arithmetic progression.
//
//gocell:inline
func HashWord(word uint64, seed uintptr) uintptr {
	return uintptr(multiplyAndFold(multiplyAndFold(word^uint64(seed), key1), key2))
}

//gocell:inline
func HashWords(low, high uint64, size, seed uintptr) uintptr {
	return uintptr(multiplyAndFold(multiplyAndFold(low^uint64(seed)^key1, high^uint64(seed)^key2)^uint64(size), key3))
}

//gocell:inline
func HashBytes(p unsafe.Pointer, size, seed uintptr) uintptr {
	if size-1 >= 16 {
		return hashBlocks(p, size, seed)
	}
	low, high := loadShort(p, size)
	return HashWords(low, high, size, seed)
}

// hashBlocks hashes size bytes, where size is 0 or more than 16. The last block may overlap the one before
// it.
func hashBlocks(p unsafe.Pointer, size, seed uintptr) uintptr {
	state, key := uint64(seed)^key1, uint64(seed)^key2
	if size > 0 {
		last := size - 16
		mix := func(state uint64, i uintptr) uint64 {
			return multiplyAndFold(Load[uint64](unsafe.Add(p, i))^key, Load[uint64](unsafe.Add(p, i+8))^state)
		}
		var i uintptr
		if last >= 64 { // four chains of multiplications run side by side
			b, c, d := state+key1, state+key2, state+key3
			for ; i+64 <= last; i += 64 {
				state, b, c, d = mix(state, i), mix(b, i+16), mix(c, i+32), mix(d, i+48)
			}
			state ^= b ^ c ^ d
		}
		for ; i < last; i += 16 {
			state = mix(state, i)
		}
		state = mix(state, last)
	}
	return uintptr(multiplyAndFold(state^uint64(size), key3))
}
