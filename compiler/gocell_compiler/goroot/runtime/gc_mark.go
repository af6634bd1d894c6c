package runtime

// The mark phase: a parallel depth-first traversal with prefetching.
//
// Each marker has its own stack of tasks. The collecting thread starts alone, and wakes helper threads if the
// heap proves large. A marker that has tasks donates the older half to a shared pool whenever another has
// none.
//
// Every candidate pointer is validated against the span table, so an integer that looks like a pointer can
// retain garbage but do no other harm.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"math/bits"
	"unsafe"
)

// A markTask is a marked object whose pointers have yet to be visited: a grey object.
type markTask struct{ address, layout uintptr }

const (
	markTaskSize    = unsafe.Sizeof(markTask{})
	scanChunkSize   = 32 << 10 // large objects are scanned in pieces, so that markers can share them
	prefetchDepth   = 16
	nearbyDistance  = 32   // an object this close to the previous one is probably cached
	serialTaskLimit = 8192 // a smaller heap is marked before a helper would wake
)

// A marker is one thread's stack of tasks. It donates tasks from the bottom.
type marker struct {
	base, bottom, top uintptr
	isParallel        bool // other markers are running
}

func (m *marker) init() {
	m.base = allocateMapping(markStackSize)
	m.bottom, m.top = m.base, m.base
}

//gocell:inline
func getMarkBit(address uintptr) (word *uint64, bit uint64) {
	index := (address - heap.base) / 8
	return (*uint64)(unsafe.Pointer(heap.marks + index/64*8)), 1 << (index % 64)
}

func isMarked(address uintptr) bool {
	word, bit := getMarkBit(address)
	return *word&bit != 0
}

// hasSparseMarks reports whether s has fewer objects than its mark bits have words.
func (s *heapSpan) hasSparseMarks() bool { return s.size > 8*64 }

func (s *heapSpan) getMarkWords() []uint64 {
	first, _ := getMarkBit(s.base)
	return unsafe.Slice(first, s.pageCount*(pageSize/8/64))
}

func (s *heapSpan) countMarked() (count uintptr) {
	if !s.hasSparseMarks() {
		for _, word := range s.getMarkWords() {
			count += uintptr(bits.OnesCount64(word))
		}
		return count
	}
	for address := s.base; address < s.limit; address += s.size {
		if isMarked(address) {
			count++
		}
	}
	return count
}

// clearMarks clears the mark bits of all used pages. Those of free pages are already clear.
func clearMarks() {
	for page := heap.used.findSet(0, heap.top); page < heap.top; {
		s := &heap.spans[page]
		if s.hasSparseMarks() {
			for address := s.base; address < s.limit; address += s.size {
				word, _ := getMarkBit(address)
				*word = 0
			}
		} else {
			clear(s.getMarkWords())
		}
		page = heap.used.findSet(page+uintptr(s.pageCount), heap.top)
	}
}

// A markContext is a local copy of the state that the marking loops read, which the optimizer can keep in
// registers.
type markContext struct {
	base, size, spans, marks, top uintptr
	isParallel                    bool
	stackObjects                  *stackObjectTable
}

//gocell:inline
func (m *marker) loadContext() markContext {
	spans := uintptr(unsafe.Pointer(heap.spans))
	return markContext{heap.base, heap.top * pageSize, spans, heap.marks, m.top, m.isParallel, collector.stackObjects}
}

//gocell:inline
func (c *markContext) push(address, layout uintptr) {
	*wordAt(c.top), *wordAt(c.top + 8) = address, layout
	c.top += markTaskSize
}

// markPointer marks the object that p points into, if there is one, and pushes a task if it has pointers.
//
//gocell:inline
func (c *markContext) markPointer(p uintptr) {
	if p-c.base >= c.size {
		if p-c.stackObjects.low < c.stackObjects.extent {
			c.push(p, layoutInStack)
		}
		return
	}
	s := (*heapSpan)(unsafe.Pointer(c.spans + (p-c.base)>>pageShift*unsafe.Sizeof(heapSpan{})))
	if p >= s.limit {
		return
	}
	start := s.getObjectStart(p)
	index := (start - c.base) / 8
	word, bit := (*uint64)(unsafe.Pointer(c.marks+index/64*8)), uint64(1)<<(index%64)
	if *word&bit != 0 {
		return
	}
	if c.isParallel {
		atomic.Or64(word, bit) // two markers may both scan the object, which is harmless
	} else {
		*word |= bit
	}
	if s.layout != 0 {
		c.push(start, s.layout)
	}
}

// markPointer is markContext.markPointer for a single pointer.
func (m *marker) markPointer(p uintptr) {
	m.ensureCapacity()
	c := m.loadContext()
	c.markPointer(p)
	m.top = c.top
}

// scanWords scans [from, to) conservatively.
func (m *marker) scanWords(from, to uintptr) {
	for from < to {
		m.ensureCapacity()
		c := m.loadContext()
		for end := min(to, from+scanChunkSize); from < end; from += 8 {
			c.markPointer(*wordAt(from))
		}
		m.top = c.top
	}
}

// scanFrames is scanWords for stacks and registers, where the optimizer may have kept only a pointer to an
// object's end.
func (m *marker) scanFrames(from, to uintptr) {
	for from &^= 7; from < to; {
		m.ensureCapacity()
		c := m.loadContext()
		for end := min(to, from+scanChunkSize); from < end; from += 8 {
			p := *wordAt(from)
			c.markPointer(p)
			c.markPointer(p - 1)
		}
		m.top = c.top
	}
}

// scanTyped scans an object by its type's pointer mask: a small object of size bytes that has a trailer, or
// the chunk of a large one that starts at from.
func (m *marker) scanTyped(from, size uintptr) {
	start, end, elemAddress := from, from+size, uintptr(0)
	if size == layoutLarge/layoutTyped {
		s := getSpan(from)
		start, end, elemAddress = s.base, s.limit, s.elem
	} else {
		elemAddress = *wordAt(end)
	}
	if elemAddress == 0 {
		return // the allocator has not stored the trailer yet
	}
	m.ensureCapacity()
	c := m.loadContext()
	c.markPointer(elemAddress)
	if end-from > scanChunkSize {
		end = from + scanChunkSize
		c.push(end, layoutLarge)
	}
	elem := (*abi.Type)(unsafe.Pointer(elemAddress))
	size, pointerBytes, masks := elem.Size_, elem.PtrBytes, uintptr(unsafe.Pointer(elem.GCData))
	if size == 8 || !hasPointerMask(elem) {
		m.top = c.top
		m.scanWords(from, end)
		return
	}
	// A word of the mask covers a group of 64 words. Only the first value may be entered midway.
	const groupBytes = 64 * 8
	value, offset := start, uintptr(0)
	if from != start {
		value = from - (from-start)%size
		offset = (from - value) &^ (groupBytes - 1)
	}
	for ; value < end; value, offset = value+size, 0 {
		for ; offset < pointerBytes && value+offset < end; offset += groupBytes {
			for mask := *wordAt(masks + offset/64); mask != 0; mask &= mask - 1 {
				if field := value + offset + 8*uintptr(bits.TrailingZeros64(uint64(mask))); field < end {
					c.markPointer(*wordAt(field))
				}
			}
		}
	}
	m.top = c.top
}

// scanContents pushes a task for the object at start, without marking the object itself.
func (m *marker) scanContents(start uintptr) {
	if layout := getSpan(start).layout; layout != 0 {
		m.push(start, layout)
	}
}

func (m *marker) push(address, layout uintptr) {
	m.ensureCapacity()
	c := m.loadContext()
	c.push(address, layout)
	m.top = c.top
}

// processTasks runs up to about budget tasks, depth first. An object that is not adjacent to the previous one
// is probably not cached, so it waits in a short FIFO queue while it is prefetched.
func (m *marker) processTasks(budget int) {
	var queue [prefetchDepth]markTask
	var head, tail, last uintptr
	m.ensureCapacity()
	c, bottom := m.loadContext(), m.bottom
	for {
		var next markTask
		if c.top > bottom && budget > 0 {
			budget--
			c.top -= markTaskSize
			next = markTask{*wordAt(c.top), *wordAt(c.top + 8)}
			isDistant := next.address-last+nearbyDistance > 2*nearbyDistance
			if isDistant && (c.top > bottom || head != tail) {
				prefetch(unsafe.Pointer(next.address))
				prefetch(unsafe.Pointer(next.address + next.layout/layoutTyped))
				slot := &queue[tail%prefetchDepth]
				next, *slot = *slot, next
				if tail++; tail-head <= prefetchDepth {
					continue
				}
				head++
			}
		} else if head != tail {
			next = queue[head%prefetchDepth]
			head++
		} else {
			m.top = c.top
			return
		}
		last = next.address
		if next.layout >= layoutTyped {
			m.top = c.top
			switch next.layout {
			case layoutInStack:
				m.scanStackObject(next.address)
			case layoutGoroutine:
				m.scanGoroutine((*goroutine)(unsafe.Pointer(next.address)), nil)
			default:
				m.scanTyped(next.address, next.layout/layoutTyped)
			}
			c.top, bottom = m.top, m.bottom
			budget -= 8
			continue
		}
		// The first field is pushed last, as what it points to was often allocated next.
		for mask := next.layout; mask != 0; {
			field := uintptr(bits.Len64(uint64(mask))-1) & 63
			mask ^= 1 << field
			c.markPointer(*wordAt(next.address + 8*field))
		}
	}
}

// markTaskPool holds the tasks that markers donate to each other, and detects termination.
var markTaskPool struct {
	lock         mutex
	tasks        [512]markTask
	count        atomic.Uint32
	activeCount  atomic.Int32  // markers that hold tasks
	waitingCount atomic.Int32  // markers that wait for tasks
	round        atomic.Uint32 // incremented to wake the helpers
	helperCount  int
}

// markTransitively marks everything that is reachable from the collecting thread's tasks, including any that
// were dropped.
func (m *marker) markTransitively() {
	for m.drainWithHelpers(); markOverflow.Swap(0) != 0; m.drainWithHelpers() {
		m.rescanDroppedTasks()
	}
}

// drainWithHelpers runs the collecting thread's tasks, and wakes the helpers after serialTaskLimit of them.
func (m *marker) drainWithHelpers() {
	m.processTasks(serialTaskLimit)
	if m.top == m.bottom {
		return
	}
	markTaskPool.activeCount.Add(1)
	m.isParallel = wakeMarkHelpers()
	for m.drain(); m.awaitTasks(); {
		m.drain()
	}
	m.isParallel = false
}

// wakeMarkHelpers starts or wakes the helper threads. It returns false if only one CPU may be used.
func wakeMarkHelpers() bool {
	const maxMarkers = 8
	helperCount := min(int(scheduler.processorCount.Load()), scheduler.cpuCount, maxMarkers) - 1
	if helperCount == 0 {
		return false
	}
	for ; markTaskPool.helperCount < helperCount; markTaskPool.helperCount++ {
		newThread(runMarkHelper).tryStart() // marking works with any number of helpers
	}
	markTaskPool.round.Add(1)
	futexWakeAll(&markTaskPool.round)
	return true
}

// runMarkHelper is the main function of a helper thread.
func runMarkHelper(*thread) {
	m := marker{isParallel: true}
	m.init()
	for {
		round := markTaskPool.round.Load()
		for m.awaitTasks() {
			m.drain()
		}
		futexWait(&markTaskPool.round, round, -1)
	}
}

// drain runs tasks until m has none, and donates some whenever another marker is waiting.
func (m *marker) drain() {
	for m.top > m.bottom {
		if m.isParallel && markTaskPool.waitingCount.Load() > 0 && markTaskPool.count.Load() == 0 {
			m.donateTasks()
		}
		m.processTasks(512)
	}
	m.bottom, m.top = m.base, m.base
	markTaskPool.activeCount.Add(-1)
}

// donateTasks moves the older half of m's tasks, which tend to reach the most objects, to the pool.
func (m *marker) donateTasks() {
	lock(&markTaskPool.lock)
	if markTaskPool.count.Load() == 0 {
		count := min((m.top-m.bottom)/markTaskSize/2, uintptr(len(markTaskPool.tasks)))
		memmove(unsafe.Pointer(&markTaskPool.tasks), unsafe.Pointer(m.bottom), count*markTaskSize)
		m.bottom += count * markTaskSize
		markTaskPool.count.Store(uint32(count))
	}
	unlock(&markTaskPool.lock)
}

// awaitTasks waits for donated tasks and takes them. It returns false once no marker has any.
func (m *marker) awaitTasks() bool {
	markTaskPool.waitingCount.Add(1)
	for attempt := 0; ; attempt++ {
		if markTaskPool.count.Load() == 0 && markTaskPool.activeCount.Load() > 0 {
			backOff(attempt)
			continue
		}
		lock(&markTaskPool.lock)
		bytes := uintptr(markTaskPool.count.Swap(0)) * markTaskSize
		isFinished := bytes == 0 && markTaskPool.activeCount.Load() == 0
		if bytes > 0 {
			markTaskPool.activeCount.Add(1)
			memmove(unsafe.Pointer(m.top), unsafe.Pointer(&markTaskPool.tasks), bytes)
			memclr(unsafe.Pointer(&markTaskPool.tasks), bytes) // the next collection must not see them
			m.top += bytes
		}
		unlock(&markTaskPool.lock)
		if isFinished || bytes > 0 {
			markTaskPool.waitingCount.Add(-1)
			return !isFinished
		}
	}
}
