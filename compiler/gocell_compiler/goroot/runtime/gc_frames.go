package runtime

// Scanning goroutine stacks.
//
// Frames are scanned conservatively, except for precise frames. The compiler emits those in the functions
// that lead to runtime.GC: before such a call, the function lists its live pointers in a record, and the
// collector scans that record instead of the frame.

import "unsafe"

// A preciseFrame is that record, stored in the frame that it describes. Compiled code depends on its layout.
// The frame's stack objects follow it, and then its roots: the pointers that are live after the call.
type preciseFrame struct {
	objectCount uintptr
	rootCount   uintptr
	sp, fp      uintptr
	outer       *preciseFrame
}

// A stackObject is a variable in a precise frame's memory. Like a heap object, it is live only if it is
// reachable.
type stackObject struct{ address, size uintptr }

func (f *preciseFrame) getObjects() []stackObject {
	return unsafe.Slice((*stackObject)(add(unsafe.Pointer(f), unsafe.Sizeof(*f))), f.objectCount)
}

func (f *preciseFrame) getRootRange() (from, to uintptr) {
	from = uintptr(unsafe.Pointer(f)) + unsafe.Sizeof(*f) + f.objectCount*unsafe.Sizeof(stackObject{})
	return from, from + 8*f.rootCount
}

// beginPreciseCall pushes f on the goroutine's list of precise frames. Compiled code calls it before a
// precise call, and endPreciseCall after.
//
//go:noescape
func beginPreciseCall(f *preciseFrame, rootCount, sp, fp uintptr) {
	state := &getGoroutine().language
	f.rootCount, f.sp, f.fp, f.outer = rootCount, sp, fp, state.preciseFrames
	compilerBarrier()
	state.preciseFrames = f
}

func endPreciseCall() {
	state := &getGoroutine().language
	state.preciseFrames = state.preciseFrames.outer
}

// clearDeadStack zeroes the 2 KB below the caller's frame, which is more than the runtime's own frames take.
// Later frames would otherwise expose stale pointers to the collector, in the slots that they do not write.
func clearDeadStack()

// scanGoroutines pushes a task for each goroutine, and returns the total size of their stacks. It scans those
// with precise frames at once, because their stack objects must be known before any pointer is followed.
func (m *marker) scanGoroutines() (stackBytes uintptr) {
	all := getGoroutineRecords()
	for i := range all {
		g := &all[i]
		if !g.isAlive() {
			continue
		}
		if precise := g.getPreciseFrames(); precise != nil {
			m.scanGoroutine(g, precise)
		} else {
			m.push(uintptr(unsafe.Pointer(g)), layoutGoroutine)
		}
		if g.stack != nil {
			stackBytes += g.stack.high - g.context.sp
		}
	}
	return stackBytes
}

// scanGoroutine scans g's record and stack. It uses the records from precise outwards, if that is not nil,
// and scans all other frames conservatively.
func (m *marker) scanGoroutine(g *goroutine, precise *preciseFrame) {
	for f := precise; f != nil; f = f.outer {
		m.addStackObjects(f.getObjects())
	}
	record := uintptr(unsafe.Pointer(g))
	m.scanFrames(record, record+unsafe.Offsetof(g.state)) // the saved registers
	m.scanWords(record+unsafe.Offsetof(g.state), record+unsafe.Sizeof(*g))
	if g.stack == nil {
		return
	}
	from := max(g.context.sp, g.stack.low)
	for f := precise; f != nil; f = f.outer {
		m.scanFrames(from, f.sp)
		m.scanWords(f.getRootRange())
		// The caller's registers are saved here, and are roots unless its frame is precise too.
		if f.outer != nil && f.outer.fp == *wordAt(f.fp) {
			from = f.outer.sp
		} else {
			m.scanFrames(f.fp-calleeSavedSize, f.fp+calleeSavedGap)
			from = f.fp + calleeSavedGap + 8
		}
	}
	m.scanFrames(from, g.stack.high)
}

// getPreciseFrames returns the innermost precise frame whose call is certainly in progress. A signal may have
// arrived just before or after the innermost call.
func (g *goroutine) getPreciseFrames() *preciseFrame {
	if f := g.language.preciseFrames; f != nil && g.isSuspendedBySignal {
		return f.outer
	}
	return g.language.preciseFrames
}

// A stackObjectTable holds one collection's stack objects, sorted by address. It must not be among the
// package variables, where it would be a root for all of them.
type stackObjectTable struct {
	low, extent uintptr // all of them lie in this range
	count       int
	entries     [1024]stackObjectEntry
}

type stackObjectEntry struct {
	stackObject
	isScanned, needsRescan bool
}

// addStackObjects inserts objects into the table. Those that do not fit are scanned as live.
func (m *marker) addStackObjects(objects []stackObject) {
	table := collector.stackObjects
	for _, object := range objects {
		if table.count == len(table.entries) {
			m.scanFrames(object.address, object.address+object.size)
			continue
		}
		i := table.findFirstAbove(object.address)
		table.count++
		copy(table.entries[i+1:table.count], table.entries[i:])
		table.entries[i] = stackObjectEntry{stackObject: object}
		last := table.entries[table.count-1]
		table.low = table.entries[0].address
		table.extent = last.address + last.size - table.low
	}
}

// findFirstAbove returns the index of the first entry that starts above address.
func (table *stackObjectTable) findFirstAbove(address uintptr) int {
	low, high := 0, table.count
	for low < high {
		if middle := (low + high) / 2; table.entries[middle].address <= address {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// findEntry returns the entry of the object that p points into, or nil. p lies in the table's range.
func (table *stackObjectTable) findEntry(p uintptr) *stackObjectEntry {
	if entry := &table.entries[table.findFirstAbove(p)-1]; p-entry.address < entry.size {
		return entry
	}
	return nil
}

// scanStackObject scans the stack object that p points into, if there is one and it has not been scanned.
func (m *marker) scanStackObject(p uintptr) {
	if entry := collector.stackObjects.findEntry(p); entry != nil && !entry.isScanned {
		entry.isScanned = true
		m.scanWords(entry.address, entry.address+entry.size)
	}
}
