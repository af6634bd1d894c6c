package runtime

// The object allocator: bump allocation from thread-local buffers, with lazy sweeping.
//
// Each thread has a buffer for each class: a run of free, zeroed slots, from which it allocates by advancing
// a cursor. The compiler inlines that for objects of up to 8 words. When a buffer is empty, refill finds the
// next run of unmarked slots in a partly free span, or allocates a new span.

import (
	"internal/abi"
	"unsafe"
)

// An allocationBuffer is the unallocated part of a run. Compiled code depends on its layout.
type allocationBuffer struct{ cursor, limit uintptr }

// A runSource tracks where a thread's next run of one class comes from.
type runSource struct {
	runEnd       uintptr   // of the current run, which extends beyond a truncated buffer
	span         *heapSpan // searched for unmarked slots from runEnd on; nil if it has no more
	issuedCount  uintptr   // slots put into the buffer since the last collection
	isSampleNext bool      // the buffer was truncated before an object to sample
}

// zerobase is the address of every object of size 0.
var zerobase uintptr

// newobject allocates a zeroed value of type t.
//
//go:noinline
func newobject(t *abi.Type) unsafe.Pointer {
	if isInitializingPackages() && t.Pointers() && t.Size_ <= canonicalSlotSize {
		if p := allocateCanonical(uintptr(frameAddress())); p != nil {
			return p
		}
	}
	return mallocgc(t.Size_, t, true)
}

// mallocgc allocates size bytes for an array of t, or without pointers if t is nil. Unless zero is set, a
// large pointer-free object may be uninitialized.
//
//go:noinline
func mallocgc(size uintptr, t *abi.Type, zero bool) unsafe.Pointer { return allocate(size, t, zero) }

// allocate is the inlinable body of mallocgc.
//
//gocell:inline
func allocate(size uintptr, t *abi.Type, zero bool) unsafe.Pointer {
	isPointerFree := t == nil || t.PtrBytes == 0
	switch {
	case size == 0:
		return unsafe.Pointer(&zerobase)
	case size <= maxMaskedWords*8:
		words := (size + 7) / 8
		class := uintptr(1) << (words & 15)
		if !isPointerFree {
			class |= getArrayMask(t, words)
		}
		return bumpAllocate(class, words*8)
	case size > maxSmallSize:
		if isPointerFree {
			return allocateLarge(size, nil, zero)
		}
		return allocateLarge(size, t, true)
	}
	index := getSizeIndex(size)
	size = uintptr(sizeTable.bytes[index])
	if isPointerFree {
		return bumpAllocate(firstPointerFreeClass+index, size)
	}
	p := bumpAllocate(firstTypedClass+index, size+8)
	*(*uintptr)(add(p, size)) = uintptr(unsafe.Pointer(t))
	return p
}

// bumpAllocate takes a slot of size bytes from the thread's buffer for class. It needs no critical section,
// because a thread that is suspended in it keeps its buffers.
//
//gocell:inline
func bumpAllocate(class, size uintptr) unsafe.Pointer {
	offset := threadBuffersOffset + class*unsafe.Sizeof(allocationBuffer{})
	p := threadLoad(offset)
	next := add(p, size)
	if uintptr(next) > uintptr(threadLoad(offset+8)) {
		return refill(class)
	}
	threadStore(offset, next)
	return p
}

// refill gives the thread's buffer for class a new run, and returns its first slot. It is the slow path of
// inlined allocations.
//
//go:noinline
func refill(class uintptr) unsafe.Pointer {
	if isInitializingPackages() && class < firstPointerFreeClass && class&(class-1) != 0 { // its mask has a pointer
		if p := allocateCanonical(uintptr(frameAddress())); p != nil {
			return p
		}
	}
	p := tryRefill(class)
	if p == nil && reclaimMemory(getSlotSize(class)) {
		p = tryRefill(class)
	}
	if p == nil {
		failOutOfMemory(getSlotSize(class))
	}
	return p
}

// tryRefill is refill without the retry. It returns nil if the memory budget has no room for a new span.
func tryRefill(class uintptr) unsafe.Pointer {
	headroom := uintptr(0)
	if t := getThread(); settings.gcStress || t.runSources[class].isExhausted(t.buffers[class].limit) {
		collectIfDue(0)
		headroom = getHeadroom(0)
	}
	enterCritical()
	t := getThread()
	b, source := &t.buffers[class], &t.runSources[class]
	size := getSlotSize(class)
	start := b.limit
	if start >= source.runEnd {
		start = source.takeRun(class, headroom)
	}
	if start == 0 {
		leaveCritical()
		return nil
	}
	end := source.runEnd
	if settings.gcStress {
		end = min(end, start+(stressRunSize/size+1)*size)
	}
	if isInitializingPackages() {
		end = start + size
	}
	if isProfilingMemory() {
		end = source.sampleRun(class, start, end)
	}
	b.cursor, b.limit = start+size, end
	source.issuedCount += (end - start) / size
	t.hasAllocated = true
	p := unsafe.Pointer(start)
	leaveCritical()
	return p
}

// stressRunSize is about how many bytes of a class are allocated between collections under gcstress.
const stressRunSize = 2048

// findUnmarkedSlot returns the first unmarked slot of s from address on, or the end of its last slot.
func findUnmarkedSlot(s *heapSpan, address uintptr) uintptr {
	for address < s.limit && isMarked(address) {
		address += s.size
	}
	return address
}

// isExhausted reports whether another span is needed once the buffer has reached limit.
func (source *runSource) isExhausted(limit uintptr) bool {
	return source.span == nil && limit >= source.runEnd
}

// takeRun returns the start of the next run, or 0 if there is no memory for one.
func (source *runSource) takeRun(class, headroom uintptr) (start uintptr) {
	if source.span != nil {
		return source.sweepNextRun(source.runEnd)
	}
	return source.takeSpan(class, headroom)
}

// sweepNextRun zeroes the span's next run of unmarked slots from address on, and returns its start.
func (source *runSource) sweepNextRun(address uintptr) (start uintptr) {
	s := source.span
	start = findUnmarkedSlot(s, address)
	source.runEnd = heap.base + 8*findFirstBit(heap.marks, (start-heap.base)/8, (s.limit-heap.base)/8, 0)
	memclr(unsafe.Pointer(start), source.runEnd-start)
	if findUnmarkedSlot(s, source.runEnd) == s.limit {
		source.span = nil
	}
	return start
}

// takeSpan returns the first run of a partly free span, or all of a new span, or 0.
func (source *runSource) takeSpan(class, headroom uintptr) (start uintptr) {
	lock(&heap.lock)
	if s := heap.partial[class]; s != nil {
		heap.partial[class] = s.next
		heap.inUse += s.limit - s.base - s.countMarked()*s.size
		unlock(&heap.lock)
		source.span = s
		return source.sweepNextRun(s.base)
	}
	var template heapSpan
	template.initTemplate(class)
	s, dirtyBytes := allocateSpan(&template, headroom)
	if s == nil {
		unlock(&heap.lock)
		return 0
	}
	heap.inUse += template.limit
	unlock(&heap.lock)
	source.runEnd = s.limit
	memclr(unsafe.Pointer(s.base), dirtyBytes)
	return s.base
}

// allocateLarge allocates a span for one object. t is nil if it has no pointers.
func allocateLarge(size uintptr, t *abi.Type, zero bool) unsafe.Pointer {
	if size > heap.capacity*pageSize {
		failOutOfMemory(size)
	}
	bytes := roundUp(size, pageSize)
	template := heapSpan{size: bytes, limit: roundUp(size, 8), pageCount: uint32(bytes / pageSize)}
	if t != nil {
		template.layout, template.elem = layoutLarge, uintptr(unsafe.Pointer(t))
	}
	collectIfDue(bytes)
	p, dirtyBytes := tryAllocateSpan(&template)
	if p == nil && reclaimMemory(bytes) {
		p, dirtyBytes = tryAllocateSpan(&template)
	}
	if p == nil {
		failOutOfMemory(size)
	}
	if zero {
		memclr(p, dirtyBytes)
	}
	if isProfilingMemory() && drawSampleDistance() < bytes {
		recordAllocation(uintptr(p), bytes)
	}
	return p
}

// tryAllocateSpan calls allocateSpan for a large object, and updates the statistics. It returns nil on
// failure.
func tryAllocateSpan(template *heapSpan) (p unsafe.Pointer, dirtyBytes uintptr) {
	headroom := getHeadroom(template.size)
	lock(&heap.lock)
	s, dirtyBytes := allocateSpan(template, headroom)
	if s != nil {
		p = unsafe.Pointer(s.base)
		heap.inUse += template.size
		heapStats.large.allocated++
		heapStats.largeBytes.allocated += template.size
	}
	unlock(&heap.lock)
	return p, dirtyBytes
}

// truncateBuffers makes the next allocation of each class call refill.
func (t *thread) truncateBuffers() {
	for class := range uintptr(classCount) {
		b, source := &t.buffers[class], &t.runSources[class]
		if b.cursor != b.limit {
			source.issuedCount -= (b.limit - b.cursor) / getSlotSize(class)
		}
		b.limit, source.isSampleNext = b.cursor, false
	}
}

// flushBuffers returns t's runs to the heap, at the end of marking. A thread that a signal has suspended may
// be in the middle of bumpAllocate, so it keeps its buffers, whose slots are marked to hide them from other
// threads.
func (t *thread) flushBuffers() {
	if !t.hasAllocated {
		return
	}
	if t.hasAllocated = t.signalFrame != 0; !t.hasAllocated {
		t.truncateBuffers()
	}
	for class := range uintptr(classCount) {
		b := &t.buffers[class]
		heapStats.classes[class].allocated += t.runSources[class].issuedCount
		t.runSources[class] = runSource{}
		for address := b.cursor; address < b.limit; address += getSlotSize(class) {
			word, bit := getMarkBit(address)
			*word |= bit
		}
	}
}
