package runtime

// The page allocator.
//
// The heap is one address range, divided into 8 KB pages. A span is a run of pages that holds objects of one
// class, or one large object. Free runs are found by first fit in a bitmap. Objects never move.

import (
	"math/bits"
	"unsafe"
)

const (
	pageShift = 13
	pageSize  = 1 << pageShift

	maxHeap      = 1 << 39
	maxPages     = maxHeap / pageSize
	hugePageSize = 2 << 20
	chunkPages   = hugePageSize / pageSize // the heap commits memory in chunks of one huge page

	maxAlloc = 1 << 48 // Go's limit, beyond which make panics

	reciprocalShift = 40
)

// A heapSpan describes a span. Each page of the span has a copy, so that one lookup maps an address to it.
type heapSpan struct {
	base       uintptr
	limit      uintptr   // the end of the last object; 0 in a free page
	size       uintptr   // the stride from one object to the next
	reciprocal uintptr   // of size, in fixed point, to divide by multiplication; 0 for a large object
	layout     uintptr   // where the pointers are; 0 if there are none
	elem       uintptr   // a large object's type
	next       *heapSpan // in heap.partial
	pageCount  uint32
	class      uint16 // 0 for a large object

	isPinned    bool  // its unmarked slots are not free: another process may use them
	needsRescan uint8 // of this page alone: a marker has dropped a task in it
}

// A layout below layoutTyped has a bit for each word that is a pointer. Any other object is an array
// of some type, and its layout is layoutLarge, or its size times layoutTyped.
const (
	layoutTyped = 1 << maxMaskedWords
	layoutLarge = layoutTyped

	// Only a marker's tasks have these.
	layoutInStack   = 2 * layoutTyped // the address may be in a stackObject
	layoutGoroutine = 3 * layoutTyped // the address is that of a goroutine's record
)

// A pageSet is a bitmap of pages.
type pageSet [maxPages / 64]uint64

var heap struct {
	base     uintptr
	capacity uintptr // in pages
	top      uintptr // no page from here on is used
	spans    *[maxPages]heapSpan
	marks    uintptr // a bit for each word, set at the start of each object that the last collection kept

	_          [64]byte
	lock       mutex
	used       *pageSet
	dirty      *pageSet // pages that may be resident, and may not be zero
	dirtyCount uintptr
	highWater  uintptr               // no page from here on has ever been used
	searchFrom [32]uintptr           // by page count: no such free run begins earlier
	partial    [classCount]*heapSpan // by class: the spans that have free slots
	inUse      uintptr               // bytes that survived the last collection, or have been allocated since
	goal       uintptr               // the next collection begins when inUse gets here

	committed              *pageSet // by chunk
	spanRegion, markRegion growingRegion
}

func initHeap() {
	// Under a limit, the range has room to spare for the gaps between large objects.
	size := roundUp(min(maxHeap, virtualMemory.size/16, min(virtualMemory.limit, maxHeap)*4), 64*hugePageSize)
	heap.base, heap.capacity = reserveRegion(size).base, size/pageSize
	heap.spanRegion = reserveRegion(heap.capacity * unsafe.Sizeof(heapSpan{}))
	heap.markRegion = reserveRegion(size / 64)
	heap.spans, heap.marks = (*[maxPages]heapSpan)(unsafe.Pointer(heap.spanRegion.base)), heap.markRegion.base
	heap.used = (*pageSet)(unsafe.Pointer(allocateMapping(heap.capacity / 8)))
	heap.dirty = (*pageSet)(unsafe.Pointer(allocateMapping(heap.capacity / 8)))
	heap.committed = (*pageSet)(unsafe.Pointer(allocateMapping(heap.capacity / chunkPages / 8)))
	initSizeClasses()
	initCollector()
	if shared != nil {
		shareHeap()
	}
}

// firstPage skips page 0: the collector scans package variables, so heap.base would keep an object there
// alive.
const firstPage = 1

func getSpan(address uintptr) *heapSpan { return &heap.spans[(address-heap.base)>>pageShift] }

// getObjectStart rounds address, which lies in s, down to the start of its slot.
//
//gocell:inline
func (s *heapSpan) getObjectStart(address uintptr) uintptr {
	return s.base + (address-s.base)*s.reciprocal>>reciprocalShift*s.size
}

// findObject returns the start of the heap slot that contains address, or 0.
func findObject(address uintptr) uintptr {
	if (address-heap.base)>>pageShift >= heap.top || address >= getSpan(address).limit {
		return 0
	}
	return getSpan(address).getObjectStart(address)
}

// findFirstBit returns the index of the first bit in [from, to) of bitmap that differs from skip, or to. skip
// is all zeros or all ones.
func findFirstBit(bitmap, from, to, skip uintptr) uintptr {
	for from < to {
		if word := (*wordAt(bitmap + from/64*8) ^ skip) >> (from % 64); word != 0 {
			return min(from+uintptr(bits.TrailingZeros64(uint64(word))), to)
		}
		from = from&^63 + 64
	}
	return to
}

// findSet returns the first index in [from, to) that is in s, or to.
func (s *pageSet) findSet(from, to uintptr) uintptr {
	return findFirstBit(uintptr(unsafe.Pointer(s)), from, to, 0)
}

// findClear returns the first index in [from, to) that is not in s, or to.
func (s *pageSet) findClear(from, to uintptr) uintptr {
	return findFirstBit(uintptr(unsafe.Pointer(s)), from, to, ^uintptr(0))
}

func (s *pageSet) contains(page uintptr) bool { return s[page/64]>>(page%64)&1 != 0 }
func (s *pageSet) add(page uintptr)           { s[page/64] |= 1 << (page % 64) }
func (s *pageSet) remove(page uintptr)        { s[page/64] &^= 1 << (page % 64) }

// countClear returns how many indices in [from, to) are not in the set.
func (s *pageSet) countClear(from, to uintptr) (count uintptr) {
	for from < to {
		start := s.findClear(from, to)
		from = s.findSet(start, to)
		count += from - start
	}
	return count
}

func (s *pageSet) countSet() uintptr {
	total := 0
	for _, word := range s[:(heap.highWater+63)/64] {
		total += bits.OnesCount64(word)
	}
	return uintptr(total)
}

// findFreePages returns the first page of the lowest free run of count pages, or 0. Only a collection frees
// pages, so the search resumes where the last one for that count ended.
func findFreePages(count uintptr) uintptr {
	slot := min(count, uintptr(len(heap.searchFrom))-1)
	for page := max(heap.searchFrom[slot], firstPage); ; {
		page = heap.used.findClear(page, heap.capacity)
		if count > heap.capacity-page {
			return 0
		}
		end := heap.used.findSet(page, page+count)
		isFree := end == page+count
		if isFree && peerPages != nil {
			isFree, end = tryClaimPages(page, count)
		}
		if isFree {
			if slot == count {
				heap.searchFrom[slot] = end
			}
			return page
		}
		page = end
	}
}

// allocateSpan allocates a span like template, whose limit is relative to its base. The first dirtyBytes of
// it may not be zero. It returns nil if less than headroom bytes of memory would remain. The caller holds
// heap.lock.
func allocateSpan(template *heapSpan, headroom uintptr) (s *heapSpan, dirtyBytes uintptr) {
	first := findFreePages(uintptr(template.pageCount))
	if first == 0 {
		return nil, 0
	}
	if s, dirtyBytes = allocateSpanAt(template, first, headroom); s == nil {
		heap.used.removeRange(first, first+uintptr(template.pageCount))
		clear(heap.searchFrom[:]) // the search has passed these pages
	}
	return s, dirtyBytes
}

// allocateSpanAt is allocateSpan for the free pages that start at first.
func allocateSpanAt(template *heapSpan, first, headroom uintptr) (s *heapSpan, dirtyBytes uintptr) {
	count := uintptr(template.pageCount)
	if !commitPages(first, first+count, headroom) {
		return nil, 0
	}
	base := heap.base + first*pageSize
	for page := first; page < first+count; page++ {
		if heap.dirty.contains(page) {
			dirtyBytes = (page + 1 - first) * pageSize
		} else {
			heap.dirtyCount++
		}
		heap.used.add(page)
		heap.dirty.add(page)
		record := &heap.spans[page]
		*record = *template
		record.base, record.limit = base, base+template.limit
	}
	heap.top = max(heap.top, first+count)
	heap.highWater = max(heap.highWater, heap.top)
	return &heap.spans[first], min(dirtyBytes, template.limit)
}

func (s *heapSpan) free() {
	first := (s.base - heap.base) >> pageShift
	for page := first; page < first+uintptr(s.pageCount); page++ {
		heap.used.remove(page)
		heap.spans[page].limit = 0
	}
}

// commitPages makes the pages in [first, end) accessible, with their records and marks, if that leaves
// headroom bytes of memory unused.
func commitPages(first, end, headroom uintptr) bool {
	cleanCount := heap.dirty.countClear(first, end)
	if cleanCount == 0 {
		return true
	}
	chunk, endChunk := first/chunkPages, (end+chunkPages-1)/chunkPages
	missingCount := heap.committed.countClear(chunk, endChunk)
	if missingCount > 0 && !hasVirtualRoom(addMetadataSize(missingCount*hugePageSize), headroom) ||
		!chargePhysicalMemory(addMetadataSize(cleanCount*pageSize), headroom) ||
		!heap.spanRegion.commitPrefix(end*unsafe.Sizeof(heapSpan{})) ||
		!heap.markRegion.commitPrefix(end*pageSize/64) {
		return false
	}
	for chunk = heap.committed.findClear(chunk, endChunk); chunk < endChunk; chunk = heap.committed.findClear(chunk, endChunk) {
		runEnd := heap.committed.findSet(chunk, endChunk)
		address, size := heap.base+chunk*hugePageSize, (runEnd-chunk)*hugePageSize
		if !commitMemory(address, size) {
			return false
		}
		if runEnd > 1 { // a tiny heap is not worth a huge page
			adviseMemory(address, size, adviseHugePage)
		}
		for ; chunk < runEnd; chunk++ {
			heap.committed.add(chunk)
		}
	}
	return true
}

// addMetadataSize returns size plus the size of the mark bits and span records for that much heap.
func addMetadataSize(size uintptr) uintptr {
	return size + size/64 + size/pageSize*unsafe.Sizeof(heapSpan{})
}

// releaseFreePages returns free pages to the system, the highest first, until about keep bytes of the heap
// are resident. It works in groups of 64 pages.
func releaseFreePages(keep uintptr) {
	for group := (heap.highWater + 63) / 64; group > 0 && heap.dirtyCount > keep/pageSize; {
		end := group
		for group > 0 && heap.dirtyCount > keep/pageSize && heap.used[group-1] == 0 && heap.dirty[group-1] != 0 {
			group--
			heap.dirtyCount -= uintptr(bits.OnesCount64(heap.dirty[group]))
			heap.dirty[group] = 0
		}
		if group == end {
			group--
		} else {
			discardMemory(heap.base+group*64*pageSize, (end-group)*64*pageSize)
			decommitCleanChunks(group*64/chunkPages, (end*64+chunkPages-1)/chunkPages)
		}
	}
}

// decommitCleanChunks decommits the chunks in [chunk, end) that have no dirty page, so that stacks and other
// parts of the heap can use their share of a limit. Without a limit that would only split the heap's mapping.
func decommitCleanChunks(chunk, end uintptr) {
	for ; virtualMemory.isLimited && chunk < end; chunk++ {
		if heap.dirty.countClear(chunk*chunkPages, (chunk+1)*chunkPages) == chunkPages {
			decommitMemory(heap.base+chunk*hugePageSize, hugePageSize)
			heap.committed.remove(chunk)
		}
	}
}
