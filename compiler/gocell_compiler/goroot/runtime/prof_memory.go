package runtime

// The memory profile.
//
// Each allocated byte has the same probability of being sampled, and an object is recorded if one of its
// bytes is. The allocator's fast path has no check for that: a buffer is truncated just before the next
// object to record. The profile's records are outside the heap, so they neither appear in it nor keep
// anything alive.

import (
	"internal/profilerecord"
	"math/bits"
	"unsafe"
)

// MemProfileRate is the average number of bytes between samples. 1 records every object, and 0 none.
var MemProfileRate int = 512 << 10

// isMemoryProfileEnabled is set by the linker, once some code refers to a function that reads the profile.
var isMemoryProfileEnabled uintptr

// An allocationSite counts the sampled objects of one size that one call stack has allocated.
type allocationSite struct {
	returnPCs                  rawSlice[uintptr]
	size, hash                 uintptr
	allocatedCount, freedCount int64
	next                       *allocationSite // with the same slot in the table
}

type sampledObject struct {
	address uintptr
	site    *allocationSite
	next    *sampledObject
}

var memoryProfile struct {
	lock  mutex
	sites *[1 << 12]*allocationSite
	// Objects count only from the next collection on, or recent garbage would seem to be in use.
	recent, counted, freeList *sampledObject
}

// A MemProfileRecord is the public form of profilerecord.MemProfileRecord, with the stack truncated to Stack0.
type MemProfileRecord struct {
	AllocBytes, FreeBytes     int64
	AllocObjects, FreeObjects int64
	Stack0                    [32]uintptr
}

func (r *MemProfileRecord) Stack() []uintptr    { return trimAtZero(r.Stack0[:]) }
func (r *MemProfileRecord) InUseBytes() int64   { return r.AllocBytes - r.FreeBytes }
func (r *MemProfileRecord) InUseObjects() int64 { return r.AllocObjects - r.FreeObjects }

func isProfilingMemory() bool { return isMemoryProfileEnabled != 0 && MemProfileRate > 0 }

// applyMemProfileRate is called by compiled code after each assignment to MemProfileRate. It truncates the
// buffers that were sized for the old rate.
//
//go:noinline
func applyMemProfileRate() {
	runWithWorldStopped(func() {
		isMemoryProfileEnabled = 1
		for t := getFirstThread(); t != nil; t = t.next {
			if t.signalFrame == 0 {
				t.truncateBuffers()
			}
		}
	})
}

// drawSampleDistance returns the number of bytes before the next sample, from an exponential distribution.
func drawSampleDistance() uintptr {
	if MemProfileRate == 1 {
		return 0
	}
	return uintptr(min(computeNegativeLog(rand()|1)*float64(MemProfileRate), maxAlloc))
}

// computeNegativeLog returns -ln(n / 2⁶⁴) to four digits, from the series of ln((1+x) / (1-x)).
func computeNegativeLog(n uint64) float64 {
	const ln2 = 0.6931471805599453
	halvings := bits.LeadingZeros64(n)
	fraction := float64(n<<halvings) / (1 << 64) // at least a half
	x := (1 - fraction) / (1 + fraction)
	return float64(halvings)*ln2 + 2*x*(1+x*x*(1.0/3+x*x*(1.0/5+x*x/7)))
}

// sampleRun samples the object at start, the first of the run [start, end), and returns the buffer's limit:
// the next object to sample, or end.
//
//go:noinline
func (source *runSource) sampleRun(class, start, end uintptr) uintptr {
	size := getObjectSize(class)
	if source.isSampleNext || drawSampleDistance() < size {
		recordAllocation(start, size)
	}
	next := start + (1+drawSampleDistance()/size)*getSlotSize(class)
	source.isSampleNext = next < end
	return min(next, end)
}

// recordAllocation adds the object at address to the profile, with the caller's stack.
//
//go:noinline
func recordAllocation(address, size uintptr) {
	var buffer [maxProfiledFrames]uintptr
	frame := uintptr(frameAddress())
	returnPCs := buffer[:getGoroutine().copyReturnPCs(buffer[:], frame, frame)]
	lock(&memoryProfile.lock)
	object := memoryProfile.freeList
	if object == nil {
		object = (*sampledObject)(allocatePermanent(unsafe.Sizeof(*object)))
	}
	memoryProfile.freeList = object.next
	*object = sampledObject{address, findOrAddSite(returnPCs, size), memoryProfile.recent}
	memoryProfile.recent = object
	unlock(&memoryProfile.lock)
}

func findOrAddSite(returnPCs []uintptr, size uintptr) *allocationSite {
	if memoryProfile.sites == nil {
		memoryProfile.sites = (*[1 << 12]*allocationSite)(allocatePermanent(unsafe.Sizeof(*memoryProfile.sites)))
	}
	calls, bytes := unsafe.Pointer(unsafe.SliceData(returnPCs)), 8*uintptr(len(returnPCs))
	hash := memhash(calls, size, bytes)
	slot := &memoryProfile.sites[hash%uintptr(len(memoryProfile.sites))]
	for site := *slot; site != nil; site = site.next {
		if site.hash == hash && site.size == size && site.returnPCs.count == len(returnPCs) &&
			memcmp(unsafe.Pointer(site.returnPCs.first), calls, bytes) == 0 {
			return site
		}
	}
	site := (*allocationSite)(allocatePermanent(unsafe.Sizeof(allocationSite{})))
	site.returnPCs = rawSlice[uintptr]{(*uintptr)(allocatePermanent(bytes)), len(returnPCs)}
	copy(site.returnPCs.items(), returnPCs)
	site.size, site.hash, site.next, *slot = size, hash, *slot, site
	return site
}

// moveSample takes the object that link points to off its list, and puts it on another.
func moveSample(link, list **sampledObject) {
	object := *link
	*link, object.next, *list = object.next, *list, object
}

func countRecentSamples() {
	for memoryProfile.recent != nil {
		memoryProfile.recent.site.allocatedCount++
		moveSample(&memoryProfile.recent, &memoryProfile.counted)
	}
}

// updateMemoryProfile runs after marking, and counts the sampled objects that have died.
func updateMemoryProfile() {
	countRecentSamples()
	for link := &memoryProfile.counted; *link != nil; {
		if object := *link; isMarked(object.address) {
			link = &object.next
		} else {
			object.site.freedCount++
			moveSample(link, &memoryProfile.freeList)
		}
	}
}

// copyAllocationSites returns a copy of each site. It must not allocate under the lock, so it retries with a
// larger slice.
func copyAllocationSites() []allocationSite {
	for sites := []allocationSite(nil); ; {
		count := 0
		lock(&memoryProfile.lock)
		if collector.count == 0 {
			countRecentSamples()
		}
		for i := 0; memoryProfile.sites != nil && i < len(memoryProfile.sites); i++ {
			for site := memoryProfile.sites[i]; site != nil; site = site.next {
				if count < len(sites) {
					sites[count] = *site
				}
				count++
			}
		}
		unlock(&memoryProfile.lock)
		if count <= len(sites) {
			return sites[:count]
		}
		sites = make([]allocationSite, count+16)
	}
}

func getMemoryRecords(includesFreed bool) (records []profilerecord.MemProfileRecord) {
	for _, site := range copyAllocationSites() {
		if site.allocatedCount == 0 || site.allocatedCount == site.freedCount && !includesFreed {
			continue
		}
		stack := expandInlinedCalls(site.returnPCs.items())
		for len(stack) > 1 && findLocation(stack[0]-1).isRuntime {
			stack = stack[1:]
		}
		records = append(records, profilerecord.MemProfileRecord{
			AllocBytes: site.allocatedCount * int64(site.size), FreeBytes: site.freedCount * int64(site.size),
			AllocObjects: site.allocatedCount, FreeObjects: site.freedCount,
			Stack: stack,
		})
	}
	return records
}

// MemProfile converts the result of getMemoryRecords into p: see convertIfFits.
//
//go:noinline
func MemProfile(p []MemProfileRecord, inuseZero bool) (n int, ok bool) {
	return convertIfFits(p, getMemoryRecords(inuseZero), func(r profilerecord.MemProfileRecord) MemProfileRecord {
		public := MemProfileRecord{r.AllocBytes, r.FreeBytes, r.AllocObjects, r.FreeObjects, [32]uintptr{}}
		copy(public.Stack0[:], r.Stack)
		return public
	})
}

//go:noinline
func pprof_memProfileInternal(p []profilerecord.MemProfileRecord, inuseZero bool) (n int, ok bool) {
	return copyIfFits(p, getMemoryRecords(inuseZero))
}
