package runtime

// The state that a notebook's process shares with the process of a whole program.
//
// The two have the same code and static data at the same addresses, and each has its own runtime. Their heaps
// cover the same range but never use the same page, so an object can be copied from one to the other with no
// change to any pointer (heap_transfer.go).

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A sharedState lies in memory that both processes map. One program runs at a time.
type sharedState struct {
	smallIntegers [maxSystemPageSize / 8]uint64 // read-only: see getStaticuint64s

	notebookPages, programPages pageSet // each process's heap.used
	programTop                  uintptr // no program page from here on was allocated
	heapBase                    uintptr

	kernelPID          int
	startTime          int64 // time.Time's monotonic readings count from here
	reflectOffsetCount atomic.Int32
	canonical          canonicalTable
}

const maxSystemPageSize = 64 << 10

var (
	shared    *sharedState // nil in an executable
	peerPages *pageSet     // those of the other process

	isNotebookProcess, isProgramProcess bool
)

// hostShareState sets the shared memory, and the transfer file for each direction. The host calls it before
// hostStart.
func hostShareState(state *sharedState, isProgram int, toProgramFD, toNotebookFD uintptr) {
	shared, isNotebookProcess, isProgramProcess = state, isProgram == 0, isProgram != 0
	heapTransfer.inputFD, heapTransfer.outputFD = toProgramFD, toNotebookFD
	if isNotebookProcess {
		heapTransfer.inputFD, heapTransfer.outputFD = toNotebookFD, toProgramFD
		shared.kernelPID, shared.startTime = int(libcGetppid()), nanotime()-1
		for i := range 256 {
			shared.smallIntegers[i] = uint64(i)
		}
	}
	protectMemory(uintptr(unsafe.Pointer(&shared.smallIntegers)), maxSystemPageSize, protRead)
}

//go:linkname libcGetppid getppid
func libcGetppid() int32

// getKernelPID returns the process that reads this one's standard output, if any does.
//
//go:linkname getKernelPID internal/frontend.getKernelPID
func getKernelPID() int {
	if shared != nil {
		return shared.kernelPID
	}
	return int(libcGetppid())
}

//go:linkname getStartTime time.getStartTime
func getStartTime() int64 {
	if shared != nil {
		return shared.startTime
	}
	return nanotime() - 1 // no reading may be 0
}

// shareHeap makes the heap, which must be empty, use the shared page bitmaps.
func shareHeap() {
	heap.used, peerPages = &shared.notebookPages, &shared.programPages
	if isNotebookProcess {
		shared.heapBase = heap.base
	} else if heap.used, peerPages = peerPages, heap.used; heap.base != shared.heapBase {
		throw("the address range of the notebook's heap is not free in the program's process")
	}
	allocateCanonicalSpan()
}

// tryClaimPages marks count pages from first on as used, unless the other process uses one of them. It also
// returns the page at which to continue the search. Each process sets its bits before it reads the other's,
// so no lock is needed, which a killed program could leave held.
func tryClaimPages(first, count uintptr) (isClaimed bool, next uintptr) {
	end := first + count
	conflict := peerPages.findSet(first, end)
	if conflict == end {
		for page := first; page < end; page++ {
			atomic.Or64(&heap.used[page/64], 1<<(page%64))
		}
		for conflict = first; conflict < end && atomic.Load64(&peerPages[conflict/64])>>(conflict%64)&1 == 0; {
			conflict++
		}
		if conflict == end {
			if isProgramProcess {
				shared.programTop = max(shared.programTop, end)
			}
			return true, end
		}
		heap.used.removeRange(first, end)
	}
	return false, peerPages.findClear(conflict+1, heap.capacity)
}

func (s *pageSet) removeRange(first, end uintptr) {
	for page := first; page < end; page++ {
		s.remove(page)
	}
}

// releaseProgramPages clears the program's page bitmap. The notebook calls it once that process has exited.
func releaseProgramPages() {
	clear(shared.programPages[:(max(shared.programTop, heap.highWater)+63)/64])
	shared.programTop = 0
	clear(heap.searchFrom[:])
}

// trackDescriptor registers a field of a heap object that holds a file descriptor, or -1 once that is
// closed. A copy of the object in another process gets -1, after a call of any invalidate(field).
//
//go:linkname trackDescriptor
func trackDescriptor(field *int, invalidate func(field unsafe.Pointer)) {
	if address := uintptr(unsafe.Pointer(field)); shared != nil && findObject(address) != 0 {
		w := &weakRecord{address: address, kind: kindWeakPointer, id: descriptorRecordID, action: invalidate}
		lock(&weakTable.lock)
		w.register()
		unlock(&weakTable.lock)
	}
}

// descriptorRecordID distinguishes a descriptor's weakRecord from a weak pointer's, whose id is 0.
const descriptorRecordID = 1

func (w *weakRecord) isForDescriptor() bool {
	return w.kind == kindWeakPointer && w.id == descriptorRecordID
}

func (w *weakRecord) isWeakPointer() bool { return w.kind == kindWeakPointer && w.id == 0 }

func (w *weakRecord) getDescriptorField() *int { return (*int)(unsafe.Pointer(w.address)) }
