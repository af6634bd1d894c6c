package constanttime

import "unsafe"

// Kept out of line, so that the optimizer cannot turn the callers' arithmetic back into branches.
//
//go:noinline
func boolToUint8(b bool) uint8 { return *(*uint8)(unsafe.Pointer(&b)) }
