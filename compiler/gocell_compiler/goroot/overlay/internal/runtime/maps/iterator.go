package maps

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

// An Iter traverses the table that its map had at the start, window by window from a random position.
type Iter struct {
	key, elem unsafe.Pointer // first, where compiled code reads them; nil at the end
	typ       *abi.MapType
	m         *Map
	table
	seed        uintptr // the map's seed at the start, which changes when the map is cleared
	window      uintptr
	windowsLeft uintptr
	rotation    int    // the slot at which each window starts
	pending     uint16 // the window's unvisited full slots, rotated
}

func (it *Iter) Initialized() bool    { return it.typ != nil }
func (it *Iter) Map() *Map            { return it.m }
func (it *Iter) Key() unsafe.Pointer  { return it.key }
func (it *Iter) Elem() unsafe.Pointer { return it.elem }

func (it *Iter) Init(typ *abi.MapType, m *Map) {
	*it = Iter{typ: typ}
	if m.isEmpty() {
		return
	}
	random := uintptr(rand())
	it.m, it.table, it.seed = m, m.table, m.seed
	it.window, it.windowsLeft = random&^(windowSize-1), m.mask/windowSize+1
	it.rotation = int(random & (min(m.size(), windowSize) - 1))
}

//gocell:nonilchecks
func (it *Iter) Next() {
	if it.m != nil && it.m.isWriting {
		fatal("concurrent map iteration and map write")
	}
	for {
		for it.pending == 0 {
			if it.windowsLeft == 0 {
				it.key, it.elem = nil, nil
				return
			}
			it.windowsLeft--
			it.window = (it.window + windowSize) & it.mask
			it.pending = bits.RotateLeft16(^it.matchFree(it.window), -it.rotation)
		}
		i := it.window + uintptr(bits.TrailingZeros16(it.pending)+it.rotation)%windowSize
		it.pending &= it.pending - 1
		if *it.getControl(i) <= deleted {
			continue
		}
		slot := it.getSlot(it.typ, i)
		if it.control != it.m.control {
			if slot = it.findCurrentSlot(slot); slot == nil {
				continue
			}
		}
		it.key, it.elem = getKey(it.typ, slot), getElem(it.typ, slot)
		return
	}
}

// findCurrentSlot returns the slot that holds the entry of slot in the map's current table, or nil if it was
// deleted.
//
//go:noinline
func (it *Iter) findCurrentSlot(slot unsafe.Pointer) unsafe.Pointer {
	if it.seed != it.m.seed {
		return nil
	}
	k := getKey(it.typ, slot)
	if !it.typ.Key.Equal(k, k) { // nothing can find a NaN, so nothing has changed or deleted it
		return slot
	}
	return findSlot(it.typ, it.m, k)
}
