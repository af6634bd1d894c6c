package runtime

// Decoding an entry stub on arm64.

import "unsafe"

// decodeEntryStub returns the address of the slot that the stub at pc jumps through, or 0 if pc is not a
// stub. link/arm64.py has the encoding.
func decodeEntryStub(pc uintptr) uintptr {
	code := (*[3]uint32)(unsafe.Pointer(pc))
	adrp, load := code[0], code[1]
	if adrp&0x9f00001f != 0x90000010 || load&0xffc003ff != 0xf9400210 {
		return 0
	}
	pages := int32(adrp<<8)>>13<<2 | int32(adrp>>29&3)
	return pc&^0xfff + uintptr(pages)<<12 + uintptr(load>>10&0xfff)*8
}
