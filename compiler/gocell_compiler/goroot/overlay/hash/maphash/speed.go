package maphash

// The runtime's hash, in place of the portable one, which copies each string and reads its input a byte at a
// time.

import (
	"internal/runtime/hashing"
	"unsafe"
)

func rthash(buf []byte, seed uint64) uint64 {
	return rthashString(unsafe.String(unsafe.SliceData(buf), len(buf)), seed)
}

func rthashString(s string, state uint64) uint64 {
	if len(s) == 0 {
		return state
	}
	return uint64(hashing.HashBytes(unsafe.Pointer(unsafe.StringData(s)), uintptr(len(s)), uintptr(state)))
}
