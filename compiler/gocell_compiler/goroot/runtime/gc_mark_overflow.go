package runtime

// Recovery from mark stack overflow.
//
// A collection must work when no memory is left, so a marker's stack has a fixed size. When it is full, its
// older tasks are dropped and their pages are flagged. Those pages are rescanned once the other tasks are
// done.

import (
	"internal/runtime/atomic"
	"unsafe"
)

const (
	markStackLimit = 1 << 20
	// Between two calls of ensureCapacity, a marker does up to serialTaskLimit small tasks and scans one chunk.
	markStackSize = markStackLimit + serialTaskLimit*maxMaskedWords*markTaskSize + 2*scanChunkSize/8*markTaskSize + 64<<10
)

// markOverflow is set while some page, goroutine or stack object needs a rescan.
var markOverflow atomic.Uint32

//gocell:inline
func (m *marker) ensureCapacity() {
	if m.top-m.base > markStackLimit {
		m.dropOldTasks()
	}
}

// dropOldTasks shrinks m's stack to at most half its limit, and flags what it drops for a rescan.
//
//go:noinline
func (m *marker) dropOldTasks() {
	keptSize := min(m.top-m.bottom, markStackLimit/2)
	for ; m.bottom < m.top-keptSize; m.bottom += markTaskSize {
		dropped := (*markTask)(unsafe.Pointer(m.bottom))
		switch dropped.layout {
		case layoutGoroutine:
			(*goroutine)(unsafe.Pointer(dropped.address)).needsRescan = true
		case layoutInStack:
			if entry := collector.stackObjects.findEntry(dropped.address); entry != nil {
				entry.needsRescan = true
			}
		default:
			atomic.Or8(&heap.spans[(dropped.address-heap.base)>>pageShift].needsRescan, 1)
		}
		markOverflow.Store(1)
	}
	memmove(unsafe.Pointer(m.base), unsafe.Pointer(m.bottom), keptSize)
	m.bottom, m.top = m.base, m.base+keptSize
}

// rescanDroppedTasks rescans what dropOldTasks has flagged. No other marker may be running.
func (m *marker) rescanDroppedTasks() {
	all := getGoroutineRecords()
	for i := range all {
		if g := &all[i]; g.needsRescan {
			g.needsRescan = false
			m.pushAndMark(uintptr(unsafe.Pointer(g)), layoutGoroutine)
		}
	}
	for i := range collector.stackObjects.count {
		if entry := &collector.stackObjects.entries[i]; entry.needsRescan {
			entry.needsRescan = false
			m.pushAndMark(entry.address, layoutInStack)
		}
	}
	for page := range heap.top {
		if s := &heap.spans[page]; s.needsRescan != 0 {
			s.needsRescan = 0
			m.rescanPage(s, heap.base+page*pageSize)
		}
	}
}

// rescanPage scans the marked objects that start in the page, or a large object from there on.
func (m *marker) rescanPage(s *heapSpan, start uintptr) {
	if s.class == 0 {
		m.pushAndMark(start, s.layout)
		return
	}
	for object := s.getObjectStart(start); object < min(start+pageSize, s.limit); object += s.size {
		if isMarked(object) {
			m.pushAndMark(object, s.layout)
		}
	}
}

// pushAndMark pushes a task, and drains the stack before it could overflow again.
func (m *marker) pushAndMark(address, layout uintptr) {
	m.push(address, layout)
	if m.top-m.base > markStackLimit/2 {
		m.drainWithHelpers()
	}
}
