package runtime

// The size classes of small objects. A span holds objects of one class, and there are three kinds:
//
//   - Masked, up to 8 words: a class for each size and pointer mask, numbered 1<<words | mask. The
//     compiler depends on this numbering, and such objects need no type pointer.
//   - Pointer-free, larger: a class for each of Go's sizes.
//   - Typed, larger: the same sizes, with a trailer word that points to the object's type.

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

const (
	maxMaskedWords = 8
	maxSmallSize   = 32 << 10
	sizeCount      = 68

	firstPointerFreeClass = 2 << maxMaskedWords
	firstTypedClass       = firstPointerFreeClass + sizeCount
	classCount            = firstTypedClass + sizeCount
)

var sizeTable struct {
	bytes [sizeCount]uint16
	index [maxSmallSize/8 + 1]uint8 // by size in words: the index of the smallest sufficient size
}

func initSizeClasses() {
	// Programs see these sizes in the capacities that append chooses, so they are Go's.
	sizeTable.bytes = [sizeCount]uint16{
		0, 8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352,
		384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048, 2304,
		2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728, 10240, 10880,
		12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672, 32768,
	}
	index := uint8(0)
	for words := range sizeTable.index {
		if words*8 > int(sizeTable.bytes[index]) {
			index++
		}
		sizeTable.index[words] = index
	}
}

//gocell:inline
func getSizeIndex(size uintptr) uintptr { return uintptr(sizeTable.index[(size+7)/8]) }

// roundupsize returns the usable size of the block that Go's allocator would return for size bytes. noscan
// says that they hold no pointers.
func roundupsize(size uintptr, noscan bool) uintptr {
	const goHeaderSize, goHeaderThreshold = 8, 512
	switch {
	case size > maxSmallSize-goHeaderSize:
		return max(roundUp(size, pageSize), size)
	case !noscan && size > goHeaderThreshold:
		return uintptr(sizeTable.bytes[getSizeIndex(size+goHeaderSize)]) - goHeaderSize
	}
	return uintptr(sizeTable.bytes[getSizeIndex(size)])
}

// getObjectSize returns the usable size of an object of class.
func getObjectSize(class uintptr) uintptr {
	if class < firstPointerFreeClass {
		return uintptr(bits.Len64(uint64(class))-1) * 8
	}
	return uintptr(sizeTable.bytes[(class-firstPointerFreeClass)%sizeCount])
}

// getSlotSize returns the size of an object of class, including any trailer.
func getSlotSize(class uintptr) uintptr {
	if class >= firstTypedClass {
		return getObjectSize(class) + 8
	}
	return getObjectSize(class)
}

// initTemplate makes s the template for the spans of class, with a page count that wastes at most an eighth.
func (s *heapSpan) initTemplate(class uintptr) {
	size := getSlotSize(class)
	bytes := uintptr(2 * pageSize)
	for bytes%size > bytes/8 {
		bytes += pageSize
	}
	s.class, s.pageCount, s.limit = uint16(class), uint32(bytes/pageSize), bytes-bytes%size
	s.size, s.reciprocal = size, 1<<reciprocalShift/size+1
	if class < firstPointerFreeClass {
		s.layout = class &^ (1 << (size / 8))
	} else if class >= firstTypedClass {
		s.layout = getObjectSize(class) * layoutTyped
	}
}

// hasPointerMask is false for huge types and those that reflect creates. Their values are scanned
// conservatively.
//
//gocell:inline
func hasPointerMask(t *abi.Type) bool { return t.TFlag&abi.TFlagGCMaskOnDemand == 0 }

// getArrayMask returns the pointer mask of an array of t that is words long, at most 8.
//
//gocell:inline
func getArrayMask(t *abi.Type, words uintptr) uintptr {
	mask := uintptr(1)<<(words&15) - 1
	if !hasPointerMask(t) {
		return mask
	}
	pattern := uintptr(*(*uint8)(unsafe.Pointer(t.GCData)))
	for filled := t.Size_ / 8; filled < words; filled *= 2 {
		pattern |= pattern << (filled & 15)
	}
	return pattern & mask
}
