package maps

// The operations on a map: lookup, assignment, growth and deletion.

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

// Use64BitHash is for hash/maphash.
const Use64BitHash = true

// fastGrowthLimit is the size in bytes below which a table grows fourfold. That halves the rehashing and
// wastes little.
const fastGrowthLimit = 4096

type Map struct {
	used uint64 // first, where compiled code reads len(m)
	seed uintptr
	table
	remainingCapacity uint32 // how many more empty slots may be filled before the table is replaced
	isWriting         bool
	class             keyClass
	smallControl      [windowSize]byte
}

// NewMap creates a map with room for hint entries. It ignores a hint that no memory could hold.
func NewMap(typ *abi.MapType, hint, maxAlloc uintptr) *Map {
	m := &Map{seed: uintptr(rand()), class: getKeyClass(typ)}
	if hint > smallSize && hint < maxAlloc/16/(typ.SlotSize+1) {
		m.setTable(newTable(typ, 1<<bits.Len(uint(hint+(hint-1)/7))))
	}
	return m
}

func (m *Map) Used() uint64 { return m.used }

func (m *Map) isEmpty() bool { return m == nil || m.used == 0 }

// setTable makes t, which has no deleted slots, the table of m.
func (m *Map) setTable(t table) {
	limit := getLoadLimit(t.size())
	if t.isSmall() {
		limit = smallSize // the rest of its window stays empty
	}
	m.table, m.remainingCapacity = t, uint32(min(limit-uintptr(m.used), 1<<32-1))
}

// startWriting sets the flag that detects concurrent accesses.
func (m *Map) startWriting() {
	if m.isWriting {
		fatal("concurrent map writes")
	}
	m.isWriting = true
	compilerBarrier() // other goroutines must be able to see the flag
}

func (m *Map) stopWriting() {
	compilerBarrier()
	if !m.isWriting {
		fatal("concurrent map writes")
	}
	m.isWriting = false
}

// lookUp returns the key's slot, or nil.
//
//gocell:inline
//gocell:nonilchecks
func lookUp[K key[K]](typ *abi.MapType, m *Map, k K) unsafe.Pointer {
	if m.isEmpty() {
		return nil
	}
	if m.isWriting {
		fatal("concurrent map read and map write")
	}
	slot, _ := find(typ, m.table, k, k.hash(m.seed))
	return slot
}

// assign returns the key's slot, whose element is zero if the key is new.
//
//gocell:inline
//gocell:nonilchecks
func assign[K key[K]](typ *abi.MapType, m *Map, k K) (slot unsafe.Pointer) {
	if m == nil {
		panic(errNilAssign)
	}
	hash := k.hash(m.seed) // it may panic, which must not leave isWriting set
	m.startWriting()
	if m.used > 0 {
		slot, _ = find(typ, m.table, k, hash)
	}
	if slot != nil {
		k.overwrite(slot)
	} else {
		if m.remainingCapacity == 0 {
			grow[K](typ, m)
		}
		t := m.table
		i := t.findFreeSlot(hash)
		slot = t.getSlot(typ, i)
		k.prepareSlot(m, slot)
		if *t.getControl(i) == empty {
			m.remainingCapacity--
		}
		m.used++
		t.setControl(i, getTag(hash))
		k.store(slot)
	}
	m.stopWriting()
	return slot
}

// grow rehashes m into a larger table, or one of the same size if deleted slots have used up its capacity.
// Running out of memory ends the goroutine, so m is consistent and isWriting is clear during each allocation.
//
//go:noinline
func grow[K key[K]](typ *abi.MapType, m *Map) {
	if m.control == nil {
		m.stopWriting()
		slots := newarray(typ.Group, smallSize)
		m.startWriting()
		m.setTable(table{unsafe.Pointer(&m.smallControl), slots, 0})
		return
	}
	size := m.size()
	if uintptr(m.used) > size/2 {
		if size *= 2; size*typ.SlotSize <= fastGrowthLimit {
			size *= 2
		}
	}
	m.stopWriting()
	t := newTable(typ, size)
	m.startWriting()
	rehash[K](typ, t, m.table, m.seed)
	m.setTable(t)
}

//gocell:inline
//gocell:nonilchecks
func remove[K key[K]](typ *abi.MapType, m *Map, k K) {
	if m.isEmpty() {
		return
	}
	hash := k.hash(m.seed)
	m.startWriting()
	if slot, i := find(typ, m.table, k, hash); slot != nil {
		m.deleteSlot(typ, i)
	}
	m.stopWriting()
}

// deleteSlot frees slot i. It leaves a tombstone only if a probe sequence may have passed it.
//
//gocell:nonilchecks
func (m *Map) deleteSlot(typ *abi.MapType, i uintptr) {
	t := m.table
	clearSlot(t.getSlot(typ, i), typ.SlotSize)
	m.used--
	if t.needsTombstone(i) {
		t.setControl(i, deleted)
	} else {
		t.setControl(i, empty)
		m.remainingCapacity++
	}
}

func (m *Map) Clear(typ *abi.MapType) {
	if m.isEmpty() {
		return
	}
	m.startWriting()
	memclr(m.slots, m.size()*typ.SlotSize)
	memclr(m.control, m.mask+windowSize)
	m.used, m.seed = 0, uintptr(rand())
	m.setTable(m.table)
	m.stopWriting()
}

func (m *Map) Clone(typ *abi.MapType) *Map {
	if m.isWriting {
		fatal("concurrent map clone and map write")
	}
	clone := new(*m)
	if m.control == nil {
		return clone
	}
	if m.isSmall() {
		clone.table = table{unsafe.Pointer(&clone.smallControl), newarray(typ.Group, smallSize), 0}
	} else {
		clone.table = newTable(typ, m.size())
		memmove(clone.control, m.control, m.size()+windowSize)
	}
	memmove(clone.slots, m.slots, m.size()*typ.SlotSize)
	if typ.IndirectKey() || typ.IndirectElem() {
		for i := range m.size() {
			if old, slot := m.getSlot(typ, i), clone.getSlot(typ, i); *m.getControl(i) > deleted {
				k := keyOther{}.load(typ, old)
				k.allocateIndirect(slot)
				k.store(slot)
				memmove(getElem(typ, slot), getElem(typ, old), typ.Elem.Size_)
			}
		}
	}
	return clone
}
