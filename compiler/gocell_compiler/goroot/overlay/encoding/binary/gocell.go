package binary

// Big-endian accesses as one load or store and a byte swap. From the library's form, LLVM would vectorize the
// single bytes before it combines them.

import (
	"math/bits"
	"unsafe"
)

// castToWord returns a pointer to the first bytes of b, which need not be aligned. It panics if b is too
// short.
func castToWord[T uint32 | uint64](b []byte) *T {
	_ = b[unsafe.Sizeof(T(0))-1]
	return (*T)(unsafe.Pointer(unsafe.SliceData(b)))
}

func (bigEndian) Uint32(b []byte) uint32 { return bits.ReverseBytes32(*castToWord[uint32](b)) }

func (bigEndian) PutUint32(b []byte, v uint32) { *castToWord[uint32](b) = bits.ReverseBytes32(v) }

func (bigEndian) Uint64(b []byte) uint64 { return bits.ReverseBytes64(*castToWord[uint64](b)) }

func (bigEndian) PutUint64(b []byte, v uint64) { *castToWord[uint64](b) = bits.ReverseBytes64(v) }
