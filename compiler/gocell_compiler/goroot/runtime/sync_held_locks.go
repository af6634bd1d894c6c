package runtime

// Tracking which locks of package sync each goroutine holds, so that stopping a cell leaves none locked.
//
// A goroutine that must stop inside the library continues until it holds none. If it cannot, it releases them
// after its deferred calls. overlay/sync/held_locks.go calls addHeldLock and removeHeldLock.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A heldLock is the address of a Mutex or an RWMutex, plus one of these kinds.
type heldLock uintptr

const (
	heldMutex = iota
	heldReadLock
	heldWriteLock

	heldKindMask = 3
)

// A heldLockList is a stack. Entries from count on are zero, as the collector scans them.
type heldLockList struct {
	count, overflowCount uint32 // overflowCount is of further locks, for which entries had no room
	entries              [4]heldLock
}

// transferredLocks has a bit for the hash of each lock that one goroutine has acquired and another has
// released. The first goroutine's entry for it is stale.
var transferredLocks uint64

func (l heldLock) getHashBit() uint64 { return 1 << (l / 4 % 61) }

func (g *goroutine) holdsLock() bool { return g.heldLocks.count+g.heldLocks.overflowCount > 0 }

//gocell:inline
//gocell:nonilchecks
func addHeldLock(acquired heldLock) {
	if list := &getGoroutine().heldLocks; list.count < uint32(len(list.entries)) {
		list.entries[list.count] = acquired
		list.count++
	} else {
		list.overflowCount++
	}
}

//gocell:inline
//gocell:nonilchecks
func removeHeldLock(released heldLock) {
	list := &getGoroutine().heldLocks
	if top := &list.entries[(list.count-1)%uint32(len(list.entries))]; *top == released {
		*top = 0
		list.count--
	} else {
		list.removeOlder(released)
	}
}

// removeOlder is the slow path of removeHeldLock, for a lock that is not on top of the stack.
//
//go:noinline
func (list *heldLockList) removeOlder(released heldLock) {
	for i := range list.count {
		if list.entries[i] == released {
			copy(list.entries[i:], list.entries[i+1:])
			list.count--
			list.entries[list.count] = 0
			return
		}
	}
	if list.overflowCount > 0 {
		list.overflowCount--
	} else if bit := released.getHashBit(); atomic.Load64(&transferredLocks)&bit == 0 {
		atomic.Or64(&transferredLocks, bit)
	}
}

//go:linkname mutexUnlock sync.(*Mutex).Unlock
func mutexUnlock(unsafe.Pointer)

// releaseHeldLocks unlocks what the exiting goroutine g still holds, in reverse order of acquisition.
func (g *goroutine) releaseHeldLocks() {
	list := &g.heldLocks
	for list.count > 0 {
		held := list.entries[list.count-1]
		address := unsafe.Pointer(held &^ heldKindMask)
		switch {
		case atomic.Load64(&transferredLocks)&held.getHashBit() != 0 || g.stack.contains(uintptr(address)):
			removeHeldLock(held)
		case held&heldKindMask == heldMutex:
			mutexUnlock(address)
		case held&heldKindMask == heldReadLock:
			rwMutexRUnlock(address)
		default:
			rwMutexUnlock(address)
		}
	}
}
