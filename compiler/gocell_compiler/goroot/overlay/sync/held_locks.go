package sync

// The runtime lists the locks that each goroutine holds, so that an interrupt leaves none locked. See
// runtime/sync_held_locks.go, which also defines these kinds.

import "unsafe"

const (
	heldMutex = iota
	heldReadLock
	heldWriteLock
)

//go:linkname addHeldLock runtime.addHeldLock
func addHeldLock(acquired uintptr)

//go:linkname removeHeldLock runtime.removeHeldLock
func removeHeldLock(released uintptr)

// Lock acquires the inner mutex, then adds m to the goroutine's held locks.
func (m *Mutex) Lock() {
	m.mu.Lock()
	addHeldLock(uintptr(unsafe.Pointer(m)) + heldMutex)
}

// TryLock adds m to the goroutine's held locks if the inner TryLock succeeds.
func (m *Mutex) TryLock() bool {
	isAcquired := m.mu.TryLock()
	if isAcquired {
		addHeldLock(uintptr(unsafe.Pointer(m)) + heldMutex)
	}
	return isAcquired
}

// Unlock removes m from the held locks, then releases the inner mutex.
func (m *Mutex) Unlock() {
	removeHeldLock(uintptr(unsafe.Pointer(m)) + heldMutex)
	m.mu.Unlock()
}

// RLock wraps the library's method, and adds a heldReadLock entry.
//
//gocell:original acquireRead
func (rw *RWMutex) RLock() {
	rw.acquireRead()
	addHeldLock(uintptr(unsafe.Pointer(rw)) + heldReadLock)
}

// TryRLock wraps the library's method, and adds a heldReadLock entry on success.
//
//gocell:original tryAcquireRead
func (rw *RWMutex) TryRLock() bool {
	isAcquired := rw.tryAcquireRead()
	if isAcquired {
		addHeldLock(uintptr(unsafe.Pointer(rw)) + heldReadLock)
	}
	return isAcquired
}

// RUnlock removes a heldReadLock entry before the library's method runs.
//
//gocell:original releaseRead
func (rw *RWMutex) RUnlock() {
	removeHeldLock(uintptr(unsafe.Pointer(rw)) + heldReadLock)
	rw.releaseRead()
}

// Lock wraps the library's method, and adds a heldWriteLock entry.
//
//gocell:original acquireWrite
func (rw *RWMutex) Lock() {
	rw.acquireWrite()
	rw.recordWriteLock()
}

// TryLock wraps the library's method, and adds a heldWriteLock entry on success.
//
//gocell:original tryAcquireWrite
func (rw *RWMutex) TryLock() bool {
	isAcquired := rw.tryAcquireWrite()
	if isAcquired {
		rw.recordWriteLock()
	}
	return isAcquired
}

// recordWriteLock replaces the entry of the writers' mutex, which must not be unlocked by itself.
func (rw *RWMutex) recordWriteLock() {
	removeHeldLock(uintptr(unsafe.Pointer(&rw.w)) + heldMutex)
	addHeldLock(uintptr(unsafe.Pointer(rw)) + heldWriteLock)
}

// Unlock reverses recordWriteLock before the library's method runs.
//
//gocell:original releaseWrite
func (rw *RWMutex) Unlock() {
	removeHeldLock(uintptr(unsafe.Pointer(rw)) + heldWriteLock)
	addHeldLock(uintptr(unsafe.Pointer(&rw.w)) + heldMutex) // for releaseWrite to remove
	rw.releaseWrite()
}
