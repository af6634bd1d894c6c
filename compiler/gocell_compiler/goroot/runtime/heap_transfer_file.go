package runtime

// The file format of a transfer (heap_transfer.go), with its writer and reader. The file is a sequence of
// records, each with a kind, an address, a size and possibly a payload.

import (
	"math/bits"
	"unsafe"
)

type transferRecord struct {
	kind          recordKind
	address, size uintptr
}

type recordKind uintptr

const (
	recordSpan          recordKind = iota // followed by size bytes: the heapSpan, then its first mark words
	recordBytes                           // followed by the size bytes at address
	recordZeros                           // size bytes at address are zero
	recordRetained                        // the object at address must stay alive
	recordWeakPointer                     // the weakRecord at address must be registered
	recordReflectOffset                   // reflectOffsets.pointers[size] is address
)

const (
	transferChunkSize = 64 << 10
	// Each side frees what it has copied in steps of this size, so that large values do not exist twice.
	transferReleaseSize = 16 << 20
)

func (r *transferRecord) getPayload() unsafe.Pointer {
	return add(unsafe.Pointer(r), unsafe.Sizeof(*r))
}

func (r *transferRecord) getPayloadSize() uintptr {
	if r.kind == recordSpan || r.kind == recordBytes {
		return roundUp(r.size, 8)
	}
	return 0
}

type transferWriter struct {
	buffer, length uintptr
	releasedEnd    uintptr // in a program: the heap below this address has been written and discarded
}

const transferBufferSize = 4 * transferChunkSize

func newTransferWriter() transferWriter {
	return transferWriter{buffer: allocateMapping(transferBufferSize), releasedEnd: heap.base}
}

// writeRecord appends a record, and returns the address at which to store its payload.
func (w *transferWriter) writeRecord(kind recordKind, address, size uintptr) unsafe.Pointer {
	record := transferRecord{kind, address, size}
	total := unsafe.Sizeof(record) + record.getPayloadSize()
	if w.length+total > transferBufferSize {
		w.flush()
	}
	stored := (*transferRecord)(unsafe.Pointer(w.buffer + w.length))
	*stored = record
	w.length += total
	return stored.getPayload()
}

func (w *transferWriter) flush() {
	for done := uintptr(0); done < w.length; {
		result := rawSyscall(sysWrite, heapTransfer.outputFD, w.buffer+done, w.length-done, 0, 0, 0)
		if getErrno(result) != errInterrupted {
			done += requireSyscall("write of transferred variables", result)
		}
	}
	w.length = 0
}

func (w *transferWriter) close() {
	w.flush()
	unmapMemory(w.buffer, transferBufferSize)
}

func (w *transferWriter) writeBytes(address, size uintptr) {
	for end := address + size; address < end; address += transferChunkSize {
		if size = min(end-address, transferChunkSize); size == transferChunkSize && isZero(address, size) {
			w.writeRecord(recordZeros, address, size)
		} else {
			memmove(w.writeRecord(recordBytes, address, size), unsafe.Pointer(address), size)
		}
	}
}

func isZero(address, size uintptr) bool {
	p := unsafe.Pointer(address)
	return *(*byte)(p) == 0 && memcmp(p, add(p, 1), size-1) == 0
}

func (w *transferWriter) writeVariables(isDeclaredFlag uintptr) {
	for _, v := range heapTransfer.variables.items() {
		if v.flags&variableIsDeclared == isDeclaredFlag {
			w.writeBytes(v.address, v.size)
		}
	}
}

func (w *transferWriter) writeReflectOffsets() {
	for index, pointer := range reflectOffsets.pointers {
		if isMarkedObject(uintptr(pointer)) || pointer != nil && findObject(uintptr(pointer)) == 0 {
			w.writeRecord(recordReflectOffset, uintptr(pointer), uintptr(index))
		}
	}
}

// writeMarkedSpans writes each span that has a marked object, except those that a program has imported.
func (w *transferWriter) writeMarkedSpans() {
	for page := heap.used.findSet(0, heap.top); page < heap.top; {
		s := &heap.spans[page]
		if (!s.isPinned || s.base == uintptr(canonical.base)) && s.countMarked() > 0 {
			w.writeSpan(s)
		}
		page = heap.used.findSet(page+uintptr(s.pageCount), heap.top)
	}
}

func (w *transferWriter) writeSpan(s *heapSpan) {
	marks := s.getMarkWords()
	if s.class == 0 {
		marks = marks[:1]
	}
	payload := w.writeRecord(recordSpan, s.base, unsafe.Sizeof(*s)+8*uintptr(len(marks)))
	*(*heapSpan)(payload) = *s
	copy(unsafe.Slice((*uint64)(add(payload, unsafe.Sizeof(*s))), len(marks)), marks)
	for start := s.base; start < s.limit; {
		end := findUnmarkedSlot(s, start)
		for runEnd := min(end, s.limit); start < runEnd; start += transferReleaseSize {
			w.releaseHeapBelow(start)
			w.writeBytes(start, min(runEnd-start, transferReleaseSize))
		}
		start = end + s.size
	}
}

func (w *transferWriter) releaseHeapBelow(address uintptr) {
	if end := address &^ (hugePageSize - 1); isProgramProcess && end-w.releasedEnd >= transferReleaseSize {
		adviseMemory(w.releasedEnd, end-w.releasedEnd, adviseDontNeed)
		w.releasedEnd = end
	}
}

// writeChangesToInput writes only the words that differ from what was imported. The notebook's goroutines
// may have changed others meanwhile, such as the spare capacity after a string's bytes.
func (w *transferWriter) writeChangesToInput() {
	input, isMapped := mapInputFile()
	if !isMapped {
		throwOutOfMemory(input.size)
	}
	input.forEachRecord(func(r *transferRecord) {
		if r.kind == recordZeros && !isZero(r.address, r.size) {
			w.writeBytes(r.address, r.size)
		} else if r.kind == recordBytes && memcmp(unsafe.Pointer(r.address), r.getPayload(), r.size) != 0 {
			w.writeChangedWords(r)
		}
	})
}

func (w *transferWriter) writeChangedWords(r *transferRecord) {
	isChanged := func(offset uintptr) bool {
		return memcmp(unsafe.Pointer(r.address+offset), add(r.getPayload(), offset), min(8, r.size-offset)) != 0
	}
	for start := uintptr(0); start < r.size; start += 8 {
		end := start
		for end < r.size && isChanged(end) {
			end += 8
		}
		w.writeBytes(r.address+start, min(end, r.size)-start)
		start = end
	}
}

type mappedFile struct{ address, size uintptr }

func mapInputFile() (file mappedFile, isMapped bool) {
	const seekEnd, mapShared = 2, 1
	if file.size = uintptr(libcLseek(int32(heapTransfer.inputFD), 0, seekEnd)); file.size == 0 {
		return file, true
	}
	file.address = rawSyscall(sysMmap, 0, file.size, protReadWrite, mapShared, heapTransfer.inputFD, 0)
	return file, isWithinLimits("mmap of transferred variables", file.address)
}

//go:noescape
func (f mappedFile) forEachRecord(visit func(*transferRecord)) {
	for offset := uintptr(0); offset < f.size; {
		r := (*transferRecord)(unsafe.Pointer(f.address + offset))
		offset += unsafe.Sizeof(*r) + r.getPayloadSize()
		visit(r)
	}
}

//go:linkname libcLseek lseek
func libcLseek(fd int32, offset int64, whence int32) int64

//go:linkname libcFtruncate ftruncate
func libcFtruncate(fd int32, size int64) int32

func truncateFile(fd uintptr) {
	libcFtruncate(int32(fd), 0)
	libcLseek(int32(fd), 0, 0)
}

// importFile applies the input file. It returns false, with no variable changed, if a memory limit refuses
// the objects.
func importFile() (isImported bool) {
	input, isImported := mapInputFile()
	if input.size == 0 || !isImported {
		return isImported
	}
	runWithWorldStopped(func() {
		input.forEachRecord(func(r *transferRecord) {
			isImported = isImported && (r.kind != recordSpan || importSpan(r))
		})
		if isImported {
			input.importContents()
		}
	})
	unmapMemory(input.address, input.size)
	return isImported
}

func (r *transferRecord) getSpanMarks() []uint64 {
	const spanSize = unsafe.Sizeof(heapSpan{})
	return unsafe.Slice((*uint64)(add(r.getPayload(), spanSize)), (r.size-spanSize)/8)
}

// importSpan allocates the span of record r, with no contents yet, and counts its marked objects as
// allocated. A program imports all spans before it allocates: the notebook may have freed their pages since
// the export.
func importSpan(r *transferRecord) bool {
	if r.address == uintptr(canonical.base) {
		return true
	}
	// The span's other slots belong to the notebook, so a program must not allocate them.
	template := *(*heapSpan)(r.getPayload())
	template.limit, template.next, template.isPinned = template.limit-template.base, nil, isProgramProcess
	s, dirtyBytes := allocateSpanAt(&template, (r.address-heap.base)>>pageShift, 0)
	if s == nil {
		return false
	}
	memclr(unsafe.Pointer(s.base), dirtyBytes)
	copy(s.getMarkWords(), r.getSpanMarks())
	count := s.countMarked()
	heap.inUse += count * s.size
	if s.class != 0 {
		heapStats.classes[s.class].allocated += count
	} else {
		heapStats.large.allocated++
		heapStats.largeBytes.allocated += s.size
	}
	return true
}

func retainSpanObjects(r *transferRecord) {
	for i, word := range r.getSpanMarks() {
		for ; word != 0; word &= word - 1 {
			offset := uintptr(i*64+bits.TrailingZeros64(word)) * 8
			heapTransfer.retained = append(heapTransfer.retained, unsafe.Pointer(r.address+offset))
		}
	}
}

func (f mappedFile) importContents() {
	const adviseRemove = 9
	releasedEnd := f.address
	var weakPointers []*weakRecord
	f.forEachRecord(func(r *transferRecord) {
		switch pointer := unsafe.Pointer(r.address); r.kind {
		case recordSpan:
			if isProgramProcess {
				retainSpanObjects(r)
			}
		case recordBytes:
			importBytes(r)
		case recordZeros:
			if !isZero(r.address, r.size) { // pages that were never touched stay so
				memclr(pointer, r.size)
			}
		case recordRetained:
			heapTransfer.retained = append(heapTransfer.retained, pointer)
		case recordWeakPointer:
			weakPointers = append(weakPointers, (*weakRecord)(pointer))
		case recordReflectOffset:
			setReflectPointer(int(r.size), pointer)
		}
		if isNotebookProcess && uintptr(unsafe.Pointer(r))-releasedEnd >= transferReleaseSize {
			adviseMemory(releasedEnd, transferReleaseSize, adviseRemove)
			releasedEnd += transferReleaseSize
		}
	})
	for _, w := range weakPointers {
		w.register()
	}
}

// importBytes copies r's payload to its address, except into the canonical objects that this process has
// initialized.
func importBytes(r *transferRecord) {
	if getCanonicalSlot(r.address) >= canonicalSlotCount {
		memmove(unsafe.Pointer(r.address), r.getPayload(), r.size)
		return
	}
	for offset := uintptr(0); offset < r.size; offset += 8 {
		if !isInitializedLocally(r.address + offset) {
			*wordAt(r.address + offset) = *(*uintptr)(add(r.getPayload(), offset))
		}
	}
}
