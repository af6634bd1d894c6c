package runtime

// Strings: concatenation, comparison, conversions, and UTF-8 encoding and decoding.

import (
	"internal/runtime/hashing"
	"math/bits"
	"unsafe"
)

func getStringData(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

// newString returns a string and its bytes, which the caller fills.
func newString(length int) (string, []byte) {
	p := (*byte)(mallocgc(uintptr(length), nil, false))
	return unsafe.String(p, length), unsafe.Slice(p, length)
}

func concat2(a, b string) string {
	switch {
	case a == "":
		return b
	case b == "":
		return a
	}
	s, bytes := newString(len(a) + len(b))
	copy(bytes, a)
	copy(bytes[len(a):], b)
	return s
}

func concatStrings(parts []string) string {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	s, rest := newString(length)
	for _, part := range parts {
		rest = rest[copy(rest, part):]
	}
	return s
}

func stringEqual(a, b string) bool {
	return len(a) == len(b) && hashing.Equal(getStringData(a), getStringData(b), uintptr(len(a)))
}

// stringCompare returns -1, 0 or +1. Most comparisons are decided within eight bytes, which it compares as
// one big-endian word.
//
//go:noinline
func stringCompare(a, b string) int {
	common := min(len(a), len(b))
	p, q := getStringData(a), getStringData(b)
	if common > 0 && hashing.IsReadable(p, 8) && hashing.IsReadable(q, 8) {
		excess := uint(64-8*min(common, 8)) % 64
		x, y := loadBigEndian64(p)>>excess, loadBigEndian64(q)>>excess
		if x != y {
			return 1 - 2*boolToInt(x < y)
		}
		if common <= 8 {
			common = 0
		}
	}
	order := 0
	if common > 0 {
		order = int(memcmp(p, q, uintptr(common)))
	}
	if order == 0 {
		order = len(a) - len(b)
	}
	return boolToInt(order > 0) - boolToInt(order < 0)
}

func loadBigEndian64(p unsafe.Pointer) uint64 { return bits.ReverseBytes64(hashing.Load[uint64](p)) }

func boolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// smallIntegers holds 0 to 255, so that strings of one byte need no allocation.
var smallIntegers = func() (table [256]uint64) {
	for i := range table {
		table[i] = uint64(i)
	}
	return table
}()

func bytesToString(b []byte) string {
	switch len(b) {
	case 0:
		return ""
	case 1:
		return unsafe.String((*byte)(unsafe.Pointer(&smallIntegers[b[0]])), 1)
	}
	s, bytes := newString(len(b))
	copy(bytes, b)
	return s
}

func stringToBytes(s string) []byte {
	bytes := makeUninitializedBytes(len(s))
	copy(bytes, s)
	return bytes
}

func countRunes(s string) (count int) {
	for range s {
		count++
	}
	return count
}

func stringToRunes(s string) []rune {
	count := countRunes(s)
	const runeSize = unsafe.Sizeof(rune(0))
	runes := make([]rune, count, roundupsize(uintptr(count)*runeSize, true)/runeSize)
	i := 0
	for _, r := range s {
		runes[i] = r
		i++
	}
	return runes
}

func runesToString(runes []rune) string {
	length := 0
	for _, r := range runes {
		length += getEncodedLength(toValidRune(int64(r)))
	}
	s, rest := newString(length)
	if length == len(runes) {
		for i, r := range runes {
			rest[i] = byte(r)
		}
		return s
	}
	for _, r := range runes {
		rest = rest[encodeRune(rest, toValidRune(int64(r))):]
	}
	return s
}

func runeToString(value int64) string {
	var bytes [4]byte
	return bytesToString(bytes[:encodeRune(bytes[:], toValidRune(value))])
}

// A shortBuffer is zeroed storage on the stack of a function from which the result does not escape. The
// compiler then calls the variants that end in "In", which use the heap only if the result does not fit.
type shortBuffer = [32]byte

func bytesToStringIn(buffer *shortBuffer, b []byte) string {
	if len(b) > len(buffer) {
		return bytesToString(b)
	}
	return unsafe.String(&buffer[0], copy(buffer[:], b))
}

func stringToBytesIn(buffer *shortBuffer, s string) []byte {
	if len(s) > len(buffer) {
		return stringToBytes(s)
	}
	return buffer[:copy(buffer[:], s)]
}

func runeToStringIn(buffer *shortBuffer, value int64) string {
	return unsafe.String(&buffer[0], encodeRune(buffer[:], toValidRune(value)))
}

func concat2In(buffer *shortBuffer, a, b string) string {
	if len(a)+len(b) > len(buffer) {
		return concat2(a, b)
	}
	length := copy(buffer[:], a)
	return unsafe.String(&buffer[0], length+copy(buffer[length:], b))
}

const replacementRune = '\uFFFD'

// toValidRune returns value, or U+FFFD if it is a surrogate or outside Unicode.
func toValidRune(value int64) rune {
	if uint64(value) > 0x10FFFF || 0xD800 <= value && value <= 0xDFFF {
		return replacementRune
	}
	return rune(value)
}

func getEncodedLength(r rune) int {
	switch {
	case r < 1<<7:
		return 1
	case r < 1<<11:
		return 2
	case r < 1<<16:
		return 3
	}
	return 4
}

// encodeRune writes r to bytes as UTF-8, and returns its length. The first byte has a leading one bit for
// each byte, and each continuation byte has six bits of r.
func encodeRune(bytes []byte, r rune) int {
	length := getEncodedLength(r)
	if length == 1 {
		bytes[0] = byte(r)
		return 1
	}
	for i := length - 1; i > 0; i-- {
		bytes[i] = 0x80 | byte(r)&0x3F
		r >>= 6
	}
	bytes[0] = ^byte(0xFF>>length) | byte(r)
	return length
}

// decodeRune returns the rune at s[i], which is not ASCII, and the index after it. An invalid sequence counts
// as one byte.
func decodeRune(s string, i int) (r rune, next int) {
	// A continuation byte has six bits. Any other byte, or the end of s, makes the rune negative.
	readContinuation := func(n int) rune {
		if uint(i+n) >= uint(len(s)) || s[i+n]>>6 != 0b10 {
			return -1
		}
		return rune(s[i+n] & 0x3F)
	}
	switch first := rune(s[i]); {
	case first>>5 == 0b110:
		if r = first&0x1F<<6 | readContinuation(1); r >= 1<<7 {
			return r, i + 2
		}
	case first>>4 == 0b1110:
		if r = first&0xF<<12 | readContinuation(1)<<6 | readContinuation(2); r >= 1<<11 && toValidRune(int64(r)) == r {
			return r, i + 3
		}
	case first>>3 == 0b11110:
		r = first&7<<18 | readContinuation(1)<<12 | readContinuation(2)<<6 | readContinuation(3)
		if r >= 1<<16 && r <= 0x10FFFF {
			return r, i + 4
		}
	}
	return replacementRune, i + 1
}

func hasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }
func hasSuffix(s, suffix string) bool {
	return len(s) >= len(suffix) && s[len(s)-len(suffix):] == suffix
}
