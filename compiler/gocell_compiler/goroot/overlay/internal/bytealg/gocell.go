package bytealg

// Byte search and comparison. Go has vector assembly for these, and gocell uses the C library's.

import "unsafe"

//go:linkname memchr memchr
//go:noescape
func memchr(p unsafe.Pointer, c int32, length int) unsafe.Pointer

func IndexByteString(s string, c byte) int {
	start := unsafe.Pointer(unsafe.StringData(s))
	if len(s) > 0 {
		if found := memchr(start, int32(c), len(s)); found != nil {
			return int(uintptr(found) - uintptr(start))
		}
	}
	return -1
}

//go:linkname CompareString runtime.stringCompare
//go:noescape
func CompareString(a, b string) int

func IndexByte(b []byte, c byte) int { return IndexByteString(viewAsString(b), c) }
func Compare(a, b []byte) int        { return CompareString(viewAsString(a), viewAsString(b)) }

func viewAsString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }
