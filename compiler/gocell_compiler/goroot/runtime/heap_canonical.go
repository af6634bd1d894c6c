package runtime

// Canonical objects: those that have the same address in a notebook and in each of its whole programs.
//
// Every process initializes packages for itself, yet an io.EOF that one stored must equal the other's. So
// during package initialization a small object is identified by the call stack that allocates it, and a
// shared table assigns each such stack a slot in one span. The first initialization shows whether a package
// variable points to the object. If none does, later ones allocate it as usual.

import "unsafe"

const (
	canonicalPages     = 64
	canonicalSlotSize  = maxMaskedWords * 8
	canonicalSlotCount = canonicalPages * pageSize / canonicalSlotSize
	maxCanonicalDepth  = 8 // frames between the job and the allocation
)

type slotState uint8

const (
	slotUndecided slotState = iota
	slotCanonical
	slotPrivate // to the process that allocated it first, like any other object
)

type canonicalTable struct {
	lastSlot uint16                         // slot 0 is never assigned
	index    [2 * canonicalSlotCount]uint16 // slots, hashed by key with linear probing
	keys     [canonicalSlotCount]uint64
	states   [canonicalSlotCount]slotState
}

var canonical struct {
	base    unsafe.Pointer // of the span, which this keeps alive
	claimed [canonicalSlotCount / 64]uint64
	objects []unsafe.Pointer // the claimed ones that are not private: another process may refer to them

	job         *cell   // whose main goroutine is initializing packages
	jobFrame    uintptr // the frame that calls their initializers
	runtimeCode *module
}

func allocateCanonicalSpan() {
	var template heapSpan
	template.initTemplate(firstPointerFreeClass - 1) // any of its words may be a pointer
	template.pageCount, template.limit, template.isPinned = canonicalPages, canonicalPages*pageSize, true
	s, _ := allocateSpanAt(&template, firstPage, 0)
	if s == nil {
		throwOutOfMemory(template.limit)
	}
	canonical.base = unsafe.Pointer(s.base)
}

// beginPackageInit and endPackageInit surround the initializers in a job. Between them the thread's
// buffers stay empty, so that each allocation calls refill.
//
//go:noinline
func beginPackageInit() {
	LockOSThread()
	enterCritical()
	getThread().truncateBuffers()
	leaveCritical()
	canonical.job, canonical.runtimeCode = getGoroutine().cell, findModule(returnAddress())
	_, canonical.jobFrame = getCallerFrame(uintptr(frameAddress()))
}

func endPackageInit() {
	canonical.job = nil
	UnlockOSThread()
	classifyNewSlots()
}

//gocell:inline
func isInitializingPackages() bool {
	return canonical.job != nil && canonical.job.main == getGoroutine()
}

// allocateCanonical returns the canonical object for the call stack above allocatorFrame, or nil if it has
// none. It serves only objects with pointers: others may hold the bytes of strings, which can differ between
// processes.
func allocateCanonical(allocatorFrame uintptr) unsafe.Pointer {
	pc, fp := getCallerFrame(allocatorFrame)
	if code := canonical.runtimeCode; code.text <= pc && pc < code.textEnd {
		return nil // the runtime's own records, and arrays whose length varies
	}
	var key uint64
	for depth := 0; fp != canonical.jobFrame; depth++ {
		if depth == maxCanonicalDepth || fp == 0 {
			return nil
		}
		key = (key ^ uint64(pc)) * 0x9e3779b97f4a7c15
		pc, fp = getCallerFrame(fp)
	}
	slot := shared.canonical.findOrAssignSlot(key)
	if slot == 0 || isSlotClaimed(slot) || shared.canonical.states[slot] == slotPrivate {
		return nil
	}
	canonical.claimed[slot/64] |= 1 << (slot % 64)
	object := add(canonical.base, slot*canonicalSlotSize)
	memclr(object, canonicalSlotSize)
	canonical.objects = append(canonical.objects, object)
	return object
}

// findOrAssignSlot returns the slot for the stack hash key, or 0 if the table is full.
func (t *canonicalTable) findOrAssignSlot(key uint64) uintptr {
	for position := key >> 32; ; position++ {
		entry := &t.index[position%uint64(len(t.index))]
		if *entry == 0 && t.lastSlot < canonicalSlotCount-1 {
			t.lastSlot++
			t.keys[t.lastSlot], *entry = key, t.lastSlot
		}
		if *entry == 0 || t.keys[*entry] == key {
			return uintptr(*entry)
		}
	}
}

func isSlotClaimed(slot uintptr) bool { return canonical.claimed[slot/64]>>(slot%64)&1 != 0 }

// getCanonicalSlot returns the index of the slot at address, which is canonicalSlotCount or more outside the
// span.
func getCanonicalSlot(address uintptr) uintptr {
	return (address - uintptr(canonical.base)) / canonicalSlotSize
}

// isInitializedLocally reports whether address is in an object that each process initializes for itself.
func isInitializedLocally(address uintptr) bool {
	slot := getCanonicalSlot(address)
	return slot < canonicalSlotCount && isSlotClaimed(slot) && shared.canonical.states[slot] != slotPrivate
}

// classifyNewSlots makes each slot that this process was the first to claim canonical or private.
func classifyNewSlots() {
	states, isScanned := &shared.canonical.states, false
	kept := canonical.objects[:0]
	for _, object := range canonical.objects {
		state := &states[getCanonicalSlot(uintptr(object))]
		if *state == slotUndecided && !isScanned {
			isScanned = true
			markReferencedSlots()
		}
		if *state == slotUndecided {
			*state = slotPrivate
		} else {
			kept = append(kept, object)
		}
	}
	clear(canonical.objects[len(kept):])
	canonical.objects = kept
}

// markReferencedSlots makes canonical the undecided slots that a package variable points to.
func markReferencedSlots() {
	for address, end := host.rootsStart.Load(), host.rootsEnd.Load(); address < end; address += 8 {
		slot := getCanonicalSlot(*wordAt(address))
		if slot < canonicalSlotCount && isSlotClaimed(slot) && shared.canonical.states[slot] == slotUndecided {
			shared.canonical.states[slot] = slotCanonical
		}
	}
}
