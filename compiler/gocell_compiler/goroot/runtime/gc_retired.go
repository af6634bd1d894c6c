package runtime

// Releasing a notebook's retired variables: those that were removed, or replaced by one of another type.
//
// Their storage is static, so they would be roots indefinitely. They cannot simply be zeroed, since a
// pointer, an old closure or a running call may still use them. So the host lists the guards of each: the
// address ranges of the variable, and of all code and data that refer to it. A conservative trace looks for
// those addresses, and the variables that it does not reach are zeroed.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The host writes these two records. See worker/retired_variables.py.

type retiredVariable struct {
	start, end uintptr
	isReleased uintptr
	isReached  uintptr
}

type variableGuard struct {
	start, end    uintptr
	variableIndex uintptr
	isCode        uintptr // only a running call counts, and not a program counter that was stored
}

var retired struct {
	inUse     atomic.Uint32             // by the host or by a trace
	variables rawSlice[retiredVariable] // sorted by address
	guards    rawSlice[variableGuard]   // sorted by address; two ranges are equal or disjoint
	isTraced  bool                      // since the host set the table
	tracedIn  *cell                     // the job that was running at the last trace
}

// hostSetRetiredVariables replaces the table. When it returns, the runtime no longer uses the previous one.
func hostSetRetiredVariables(variables *retiredVariable, variableCount int, guards *variableGuard, guardCount int) {
	for attempt := 0; !retired.inUse.CompareAndSwap(0, 1); attempt++ {
		backOff(attempt)
	}
	retired.variables = rawSlice[retiredVariable]{variables, variableCount}
	retired.guards = rawSlice[variableGuard]{guards, guardCount}
	retired.isTraced = false
	retired.inUse.Store(0)
}

// releaseRetiredVariables runs before a collection, and overwrites the mark bits. Unless isForced is set, it
// traces only once in each job, so that a variable that stays in use does not slow down every collection.
func releaseRetiredVariables(isForced bool) {
	if retired.variables.count == 0 || !retired.inUse.CompareAndSwap(0, 1) {
		return
	}
	if isForced || !retired.isTraced || retired.tracedIn != getRunningJob() {
		retired.isTraced, retired.tracedIn = true, getRunningJob()
		tracer := guardTracer{variables: retired.variables.items(), guards: retired.guards.items()}
		tracer.trace()
		for i := range tracer.variables {
			if v := &tracer.variables[i]; v.isReached == 0 {
				v.release()
			}
		}
	}
	retired.inUse.Store(0)
}

// release zeroes the variable, and returns its whole pages to the system.
func (v *retiredVariable) release() {
	const alignment = 64 << 10 // a multiple of any system's page size
	low, high := (v.start+alignment-1)&^(alignment-1), v.end&^(alignment-1)
	if low >= high || !adviseMemory(low, high-low, adviseDontNeed) {
		low, high = v.end, v.end
	}
	memclr(unsafe.Pointer(v.start), low-v.start)
	memclr(unsafe.Pointer(high), v.end-high)
	v.isReleased = 1
}

// A guardTracer reads every word of each reachable object, since the collector's layouts leave out
// the type of an interface value and the code of a closure.
type guardTracer struct {
	variables      []retiredVariable
	guards         []variableGuard
	unreachedCount int

	worklist      *[1 << 16]addressRange // in the memory of the marker's stack
	worklistCount int
	hasOverflowed bool // a marked object found no room in the worklist
}

type addressRange struct{ start, end uintptr }

// trace sets isReached in each variable that has a reachable guard.
func (t *guardTracer) trace() {
	for i := range t.variables {
		v := &t.variables[i]
		if v.isReached = v.isReleased; v.isReached == 0 {
			t.unreachedCount++
		}
	}
	if t.unreachedCount == 0 {
		return
	}
	t.worklist = (*[1 << 16]addressRange)(unsafe.Pointer(beginMarking().base))
	// The table of itabs also has those of types with no values left, so it counts as already scanned.
	for offset := uintptr(0); offset < unsafe.Sizeof(itabs); offset += 8 {
		if start := findObject(*wordAt(uintptr(unsafe.Pointer(&itabs)) + offset)); start != 0 {
			t.markObject(start)
		}
	}
	t.scanRoots()
	for t.drain(); t.hasOverflowed && t.unreachedCount > 0; {
		t.hasOverflowed = false
		t.rescanMarked()
	}
}

func (t *guardTracer) push(start, end uintptr) {
	if t.worklistCount == len(t.worklist) {
		t.hasOverflowed = true
		return
	}
	t.worklist[t.worklistCount] = addressRange{start, end}
	t.worklistCount++
}

// drain scans large objects in chunks, which keeps the worklist short.
func (t *guardTracer) drain() {
	for t.worklistCount > 0 && t.unreachedCount > 0 {
		next := &t.worklist[t.worklistCount-1]
		start, end := next.start, min(next.end, next.start+scanChunkSize)
		if next.start = end; end == next.end {
			t.worklistCount--
		}
		t.scanWords(start, end)
	}
}

// rescanMarked rescans everything that has been reached, to recover from a worklist overflow.
func (t *guardTracer) rescanMarked() {
	for _, v := range t.variables {
		if v.isReached != 0 {
			t.push(v.start, v.end)
			t.drain()
		}
	}
	for page := heap.used.findSet(0, heap.top); page < heap.top; {
		s := &heap.spans[page]
		for object := s.base; s.layout != 0 && object < s.limit; object += s.size {
			if isMarked(object) {
				t.push(object, min(object+s.size, s.limit))
				t.drain()
			}
		}
		page = heap.used.findSet(page+uintptr(s.pageCount), heap.top)
	}
}

// scanRoots scans the timers, the goroutines and all package variables but the retired ones.
func (t *guardTracer) scanRoots() {
	from := host.rootsStart.Load()
	for _, v := range t.variables {
		if from <= v.start && v.start < host.rootsEnd.Load() {
			t.scanWords(from, v.start)
			from = v.end
		}
	}
	t.scanWords(from, host.rootsEnd.Load())
	for _, e := range timers.heap {
		t.visitWord(e.address)
	}
	for b := bubbles.live; b != nil; b = b.next {
		for _, e := range b.timers {
			t.visitWord(e.address)
		}
	}
	for thread := getFirstThread(); thread != nil; thread = thread.next {
		if thread.signalFrame != 0 {
			t.scanFrames(thread.signalFrame, thread.signalStack+signalStackSize, true)
		}
	}
	all := getGoroutineRecords()
	for i := range all {
		if g := &all[i]; g.isAlive() {
			t.scanGoroutine(g)
		}
	}
}

func (t *guardTracer) scanGoroutine(g *goroutine) {
	record := uintptr(unsafe.Pointer(g))
	t.scanFrames(record, record+unsafe.Sizeof(*g), false)
	if g.stack == nil {
		return
	}
	// A signal may have come before a function had linked its frame, so then any word may be a return address.
	low, high := max(g.context.sp, g.stack.low), g.stack.high
	t.scanFrames(low, high, g.isSuspendedBySignal)
	pc, fp := g.getSavedFrame()
	t.checkGuards(pc-1, true)
	for low <= fp && fp <= high-unsafe.Sizeof(stackFrame{}) && fp%8 == 0 {
		low = fp + 1
		pc, fp = getCallerFrame(fp)
		t.checkGuards(pc-1, true)
	}
}

func (t *guardTracer) scanWords(from, to uintptr) {
	for ; from+8 <= to; from += 8 {
		t.visitWord(*wordAt(from))
	}
}

// scanFrames is scanWords for stacks and registers. It also follows pointers to an object's end, and counts
// each word as running code if hasReturnAddresses is set.
func (t *guardTracer) scanFrames(from, to uintptr, hasReturnAddresses bool) {
	for from &^= 7; from < to; from += 8 {
		word := *wordAt(from)
		t.visitWord(word)
		t.visitWord(word - 1)
		t.checkGuards(word-1, hasReturnAddresses)
	}
}

// visitWord marks and queues the heap object that word points into, or else checks word against the guards.
func (t *guardTracer) visitWord(word uintptr) {
	start := findObject(word)
	if start == 0 {
		t.checkGuards(word, false)
		return
	}
	if isMarked(start) {
		return
	}
	t.markObject(start)
	if s := getSpan(start); s.layout != 0 {
		t.push(start, min(start+s.size, s.limit))
	} else { // it has no pointers, but may be a closure, with its code first, or an itab, with its type second
		for offset := uintptr(0); offset < min(s.size, 16); offset += 8 {
			t.checkGuards(*wordAt(start + offset), false)
		}
	}
}

func (t *guardTracer) markObject(start uintptr) {
	word, bit := getMarkBit(start)
	*word |= bit
}

// checkGuards marks the variables that have a guard at address, and queues their contents.
func (t *guardTracer) checkGuards(address uintptr, isRunningCode bool) {
	guards := t.guards
	if address < guards[0].start || address >= guards[len(guards)-1].end {
		return
	}
	low, high := 0, len(guards)
	for low < high {
		if middle := (low + high) / 2; guards[middle].end <= address {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for ; low < len(guards) && guards[low].start <= address; low++ {
		v := &t.variables[guards[low].variableIndex]
		if v.isReached == 0 && (isRunningCode || guards[low].isCode == 0) {
			v.isReached = 1
			t.unreachedCount--
			t.push(v.start, v.end)
		}
	}
}
