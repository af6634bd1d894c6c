// Package maps implements Go's maps, as hash tables with open addressing. It stands in for the whole of
// the library's package of this name.
//
// Each slot holds a key and its element, and has a control byte in an array apart. A full slot's control
// byte is a tag taken from the key's hash. A search compares a window of 16 control bytes with the tag at
// once, and looks only at the slots that match. It ends at the first window with an empty slot.
package maps

import (
	"internal/abi"
	"internal/runtime/hashing"
	"math/bits"
	"unsafe"
)

const (
	empty   = 0
	deleted = 1 // a tombstone: probes continue past it

	windowSize = 16
	smallSize  = 8 // slots in a map's first table, which all lie in one window
)

type table struct {
	control unsafe.Pointer // the first bytes are repeated after the last, for the windows that wrap round
	slots   unsafe.Pointer
	mask    uintptr // of the indices where a window may start: the size less 1, or 0 in a small table
}

func getTag(hash uintptr) byte { return max(byte(hash>>56), deleted+1) }

// getLoadLimit returns how many of size slots may be full or deleted.
func getLoadLimit(size uintptr) uintptr { return size - size/8 }

func newTable(typ *abi.MapType, size uintptr) table {
	control := make([]byte, size+windowSize)
	return table{unsafe.Pointer(&control[0]), newarray(typ.Group, int(size)), size - 1}
}

func (t table) isSmall() bool { return t.mask == 0 }

func (t table) size() uintptr { return max(t.mask+1, smallSize) }

func (t table) getControl(i uintptr) *byte { return (*byte)(unsafe.Add(t.control, i)) }

func (t table) getSlot(typ *abi.MapType, i uintptr) unsafe.Pointer {
	return unsafe.Add(t.slots, i*typ.SlotSize)
}

// match returns a bit for each slot in the window whose control byte is c.
func (t table) match(window uintptr, c byte) uint16 {
	return hashing.Match16(unsafe.Add(t.control, window), c)
}

func (t table) matchFree(window uintptr) uint16 {
	return t.match(window, empty) | t.match(window, deleted)
}

// getFirstMatch returns the index of the first slot that matched.
func (t table) getFirstMatch(window uintptr, matches uint16) uintptr {
	return (window + uintptr(bits.TrailingZeros32(uint32(matches)))) & (t.mask | (windowSize - 1))
}

func (t table) setControl(i uintptr, c byte) {
	*t.getControl(i) = c
	if !t.isSmall() {
		*t.getControl((i-windowSize)&t.mask + windowSize) = c // the repeat, or the same byte again
	}
}

// find returns the key's slot and its index, or nil.
//
//gocell:inline
//gocell:nonilchecks
func find[K key[K]](typ *abi.MapType, t table, k K, hash uintptr) (unsafe.Pointer, uintptr) {
	window := hash & t.mask
	prefetch(t.getSlot(typ, window)) // in a large table, the control byte and the slot now miss the cache together
	for stride := uintptr(windowSize); ; stride += windowSize {
		for matches := t.match(window, getTag(hash)); matches != 0; matches &= matches - 1 {
			if i := t.getFirstMatch(window, matches); k.matchesSlot(t.getSlot(typ, i)) {
				return t.getSlot(typ, i), i
			}
		}
		if t.match(window, empty) != 0 {
			return nil, 0
		}
		window = (window + stride) & t.mask
	}
}

// findFreeSlot returns the index of the first slot on the probe sequence of hash that is not full.
//
//gocell:inline
func (t table) findFreeSlot(hash uintptr) uintptr {
	window := hash & t.mask
	for stride := uintptr(windowSize); ; stride += windowSize {
		if free := t.matchFree(window); free != 0 {
			return t.getFirstMatch(window, free)
		}
		window = (window + stride) & t.mask
	}
}

// needsTombstone reports whether some window over slot i has no empty slot, so that a probe continues past
// it.
func (t table) needsTombstone(i uintptr) bool {
	if t.isSmall() {
		return false
	}
	before, after := t.match((i-windowSize)&t.mask, empty), t.match(i, empty)
	return bits.LeadingZeros16(before)+bits.TrailingZeros16(after) >= windowSize
}

// rehash inserts all entries of from into to. It leaves from unchanged, for iterators.
//
//gocell:nonilchecks
func rehash[K key[K]](typ *abi.MapType, to, from table, seed uintptr) {
	var k K
	for window := uintptr(0); window <= from.mask; window += windowSize {
		for full := ^from.matchFree(window); full != 0; full &= full - 1 {
			slot := from.getSlot(typ, from.getFirstMatch(window, full))
			hash := k.load(typ, slot).hash(seed)
			i := to.findFreeSlot(hash)
			to.setControl(i, getTag(hash))
			copySlot(to.getSlot(typ, i), slot, typ.SlotSize)
		}
	}
}

// copySlot and clearSlot save a call for the usual sizes, with two blocks that may overlap.
//
//gocell:inline
func copySlot(to, from unsafe.Pointer, size uintptr) {
	if size-16 > 16 {
		memmove(to, from, size)
		return
	}
	memmove(to, from, 16)
	memmove(unsafe.Add(to, size-16), unsafe.Add(from, size-16), 16)
}

//gocell:inline
func clearSlot(slot unsafe.Pointer, size uintptr) {
	if size-16 > 16 {
		memclr(slot, size)
		return
	}
	memclr(slot, 16)
	memclr(unsafe.Add(slot, size-16), 16)
}
