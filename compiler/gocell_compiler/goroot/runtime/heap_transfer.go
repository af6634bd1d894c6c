package runtime

// Copying variables, with all objects that they reach, between a notebook and a whole program
// (host_program.go).
//
//	notebook: exportToProgram     the earlier variables that the program uses
//	program:  importFromNotebook
//	program:  exportToNotebook    its own variables, its new objects, and the imported words that it changed
//	notebook: importFromProgram
//
// The exporter marks from the variables, as a collection would, and writes the marked objects to a file
// (heap_transfer_file.go). The importer allocates their spans at the same pages.

import "unsafe"

// A transferredVariable is written by the host, in an array that is sorted by address.
type transferredVariable struct{ address, size, flags uintptr }

const (
	variableIsDeclared      = 1 << iota // by the program
	variableHoldsReferences             // to memory that can change
	variableIsContended                 // a goroutine of the notebook could access it in conflict with the program
)

var heapTransfer struct {
	inputFD, outputFD uintptr
	variables         rawSlice[transferredVariable]

	// In a program, the imported objects: other variables of the notebook may lead to them. In a notebook,
	// the method tables and descriptors that programs have made, which the collector cannot see in use.
	retained []unsafe.Pointer

	typeCaches     [4]struct{ address, size uintptr }
	typeCacheCount int
}

// hostSetTransfer sets the variables for the next export or import.
func hostSetTransfer(variables *transferredVariable, count int) {
	heapTransfer.variables = rawSlice[transferredVariable]{variables, count}
}

// registerTypeCache names a variable that keeps alive the descriptors which reflect makes.
//
//go:linkname registerTypeCache reflect.registerTypeCache
func registerTypeCache(variable unsafe.Pointer, size uintptr) {
	cache := &heapTransfer.typeCaches[heapTransfer.typeCacheCount]
	cache.address, cache.size = uintptr(variable), size
	heapTransfer.typeCacheCount++
}

func (v transferredVariable) hasPointers() bool {
	return host.rootsStart.Load() <= v.address && v.address < host.rootsEnd.Load()
}

// markVariables marks from the variables whose flags in mask are as expected. It reports whether any of
// them has pointers.
func (m *marker) markVariables(mask, expected uintptr) (hasPointers bool) {
	for _, v := range heapTransfer.variables.items() {
		if v.flags&mask == expected && v.hasPointers() {
			hasPointers = true
			m.scanWords(v.address, v.address+v.size)
		}
	}
	m.markTransitively()
	return hasPointers
}

// exportToProgram writes the earlier variables for a program. It ends its job with status 1 if a copy of them
// would not behave like the originals.
func exportToProgram() {
	var canExport bool
	runWithWorldStopped(func() {
		// The heap's own marks say which objects are allocated, so two other bitmaps stand in for them.
		heapMarks, size := heap.marks, heap.top*pageSize/64
		bitmaps := allocateMapping(2 * size)
		if canExport = markForProgram(bitmaps, bitmaps+size); canExport {
			writer := newTransferWriter()
			writer.writeMarkedSpans()
			writer.writeVariables(0)
			writer.writeReflectOffsets()
			writer.close()
		}
		heap.marks = heapMarks
		unmapMemory(bitmaps, 2*size)
	})
	if !canExport {
		endCell(outcomeExit, 1)
	}
}

// markForProgram marks the objects to export in the bitmap marks, with otherMarks as scratch space. It
// returns false if they cannot be copied.
func markForProgram(marks, otherMarks uintptr) bool {
	var flags uintptr
	for _, v := range heapTransfer.variables.items() {
		flags |= v.flags
	}
	isBusy := goroutines.count > 1 || len(timers.heap) > 0
	if isBusy && flags&variableIsContended != 0 {
		return false
	}
	if isBusy && flags&variableHoldsReferences != 0 {
		heap.marks = otherMarks
		beginMarking().markFromOtherRoots()
	}
	heap.marks = marks
	m := beginMarking()
	flipCanonicalMarks() // so that marking stops at them
	hasReferences := m.markVariables(variableHoldsReferences, variableHoldsReferences)
	flipCanonicalMarks()
	if hasReferences && (isBusy && haveCommonBit(marks, otherMarks, otherMarks-marks) || isAnyResourceMarked()) {
		return false
	}
	m.markVariables(variableIsDeclared|variableHoldsReferences, 0)
	if hasReferences {
		forEachTypeObject(m.markPointer)
		m.markPointers(heapTransfer.retained)
		m.markPointers(reflectOffsets.pointers)
		m.markTransitively()
	}
	return true
}

// markFromOtherRoots marks what the notebook can reach without the transferred variables.
func (m *marker) markFromOtherRoots() {
	m.scanGoroutines()
	m.scanSignalFrames()
	m.scanTimers(true)
	start := host.rootsStart.Load()
	for _, v := range heapTransfer.variables.items() {
		if v.hasPointers() {
			m.scanWords(start, v.address)
			start = v.address + v.size
		}
	}
	m.scanWords(start, host.rootsEnd.Load())
	m.markTransitively()
}

func (m *marker) markPointers(objects []unsafe.Pointer) {
	for _, object := range objects {
		m.markPointer(uintptr(object))
	}
}

func flipCanonicalMarks() {
	for _, object := range canonical.objects {
		word, bit := getMarkBit(uintptr(object))
		*word ^= bit
	}
}

func haveCommonBit(first, second, size uintptr) bool {
	for offset := uintptr(0); offset < size; offset += 8 {
		if *wordAt(first + offset)&*wordAt(second + offset) != 0 {
			return true
		}
	}
	return false
}

func isMarkedObject(address uintptr) bool {
	start := findObject(address)
	return start != 0 && isMarked(start)
}

// isAnyResourceMarked reports whether an open descriptor, a weak pointer or a pending timer is marked.
func isAnyResourceMarked() bool {
	for _, w := range weakTable.buckets {
		for ; w != nil; w = w.next {
			if w.isForDescriptor() && isMarkedObject(w.address) && *w.getDescriptorField() >= 0 ||
				w.isWeakPointer() && isMarkedObject(uintptr(unsafe.Pointer(w))) {
				return true
			}
		}
	}
	for _, entry := range timers.heap {
		if isMarkedObject(entry.address) || isMarkedObject(uintptr(entry.timer().channel)) {
			return true
		}
	}
	return false
}

// forEachTypeObject visits the itabs and type descriptors on the heap. Marking misses those, since it skips
// the first word of an interface value.
//
//go:noescape
func forEachTypeObject(visit func(address uintptr)) {
	for _, itab := range itabs.all {
		visit(uintptr(unsafe.Pointer(itab)))
	}
	for _, cache := range heapTransfer.typeCaches[:heapTransfer.typeCacheCount] {
		for word := cache.address; word < cache.address+cache.size; word += 8 {
			if findObject(*wordAt(word)) != 0 {
				visit(*wordAt(word))
			}
		}
	}
}

// exportToNotebook writes the program's variables and changes, and exits with status 0 once the file is
// complete.
func exportToNotebook() {
	runWithWorldStopped(func() {
		writer := newTransferWriter()
		weakPointers := detachFromProcess()
		m := beginMarking() // which leaves the allocator unusable
		m.markPointers(heapTransfer.retained)
		if m.markVariables(0, 0) {
			forEachTypeObject(func(address uintptr) {
				m.markPointer(address)
				writer.writeRecord(recordRetained, address, 0)
			})
			m.markPointers(reflectOffsets.pointers)
			m.markTransitively()
			writer.writeReflectOffsets()
		}
		for _, w := range weakPointers {
			if w.isObjectDead() {
				w.address = 0
			} else if address := uintptr(unsafe.Pointer(w)); isMarked(address) {
				writer.writeRecord(recordWeakPointer, address, 0)
			}
		}
		writer.writeChangesToInput()
		writer.writeVariables(variableIsDeclared)
		writer.writeMarkedSpans()
		writer.close()
		exitProcess(0)
	})
}

// detachFromProcess invalidates the state that ends with the process: timers, coroutines, descriptors and
// finalizers. It returns the records of weak pointers.
func detachFromProcess() (weakPointers []*weakRecord) {
	for len(timers.heap) > 0 {
		timers.heap[0].timer().cancel()
	}
	forEachGoroutine(func(g *goroutine) {
		if c := g.coroutine; c != nil {
			c.waiting, c.hasExited = nil, true
		}
	})
	for i := range weakTable.buckets {
		for link := &weakTable.buckets[i]; *link != nil; unlinkWeakRecord(link) {
			switch w := *link; {
			case w.isWeakPointer():
				weakPointers = append(weakPointers, w)
			case w.isForDescriptor():
				if w.action != nil {
					w.action(unsafe.Pointer(w.address))
				}
				*w.getDescriptorField() = -1
			}
		}
	}
	return weakPointers
}

func importFromNotebook() {
	if !importFile() {
		fatal("out of memory: cannot copy the notebook's variables to the program")
	}
}

// importFromProgram reads what exportToNotebook wrote. It ends its job with status 1 if the values do not fit
// in memory.
func importFromProgram() {
	isImported := importFile()
	discardTransfer()
	if !isImported {
		endCell(outcomeExit, 1)
	}
	collectIfDue(0) // for the values that the variables had before
}

// discardTransfer empties the transfer files, and frees the pages of the program's process.
func discardTransfer() {
	truncateFile(heapTransfer.inputFD)
	truncateFile(heapTransfer.outputFD)
	lock(&heap.lock)
	releaseProgramPages()
	unlock(&heap.lock)
}
