package runtime

// Decoding an entry stub on amd64.

import "unsafe"

// decodeEntryStub returns the address of the slot that the stub at pc jumps through, or 0 if pc is not a
// stub. link/amd64.py has the encoding.
func decodeEntryStub(pc uintptr) uintptr {
	const jumpThroughSlot, length = 0x25ff, 6
	code := loadScalar(unsafe.Pointer(pc), length)
	if uint16(code) != jumpThroughSlot {
		return 0
	}
	return pc + length + uintptr(int32(code>>16))
}
