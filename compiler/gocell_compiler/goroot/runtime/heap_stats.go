package runtime

// Heap statistics, for ReadMemStats and debug.ReadGCStats. The allocator counts whole runs and the collector
// counts survivors, so allocation itself updates no counter.

import "unsafe"

// An allocationCounter counts objects, or their bytes.
type allocationCounter struct{ allocated, freed uintptr }

// recordSurvivors updates freed after a collection that left this many survivors. A stale word on a stack can
// revive a freed object, which is not counted again.
func (c *allocationCounter) recordSurvivors(survivors uintptr) {
	c.freed = max(c.freed, c.allocated-min(survivors, c.allocated))
}

// heapStats holds the totals. Threads add their counts of small objects at each collection.
var heapStats struct {
	classes           [classCount]allocationCounter
	large, largeBytes allocationCounter
}

// MemStats describes the heap. Fields for structures that this runtime does not have are zero.
type MemStats struct {
	Alloc, TotalAlloc, Sys, Lookups, Mallocs, Frees                    uint64
	HeapAlloc, HeapSys, HeapIdle, HeapInuse, HeapReleased, HeapObjects uint64
	StackInuse, StackSys                                               uint64
	MSpanInuse, MSpanSys, MCacheInuse, MCacheSys                       uint64
	BuckHashSys, GCSys, OtherSys                                       uint64
	NextGC, LastGC, PauseTotalNs                                       uint64
	PauseNs, PauseEnd                                                  [256]uint64
	NumGC, NumForcedGC                                                 uint32
	GCCPUFraction                                                      float64
	EnableGC, DebugGC                                                  bool
	BySize                                                             [61]struct {
		Size           uint32
		Mallocs, Frees uint64
	}
}

// ReadMemStats fills m with exact, current figures.
func ReadMemStats(m *MemStats) {
	*m = MemStats{EnableGC: true}
	runWithWorldStopped(func() {
		m.countObjects()
		m.countMemory()
		m.NextGC, m.PauseTotalNs = uint64(heap.goal), collector.totalPause
		m.NumGC, m.NumForcedGC = collector.count, collector.forcedCount
		m.PauseNs, m.PauseEnd = collector.pauses, collector.pauseEndTimes
		m.LastGC = m.PauseEnd[uint8(m.NumGC-1)]
		m.GCCPUFraction = float64(m.PauseTotalNs) / float64(nanotime()-collector.startedAt)
	})
}

func (m *MemStats) countObjects() {
	m.Mallocs, m.Frees = uint64(heapStats.large.allocated), uint64(heapStats.large.freed)
	m.TotalAlloc = uint64(heapStats.largeBytes.allocated)
	m.Alloc = m.TotalAlloc - uint64(heapStats.largeBytes.freed)
	for i := range m.BySize {
		m.BySize[i].Size = uint32(sizeTable.bytes[i])
	}
	for class := uintptr(2); class < classCount; class++ {
		allocated, size := heapStats.classes[class].allocated, getObjectSize(class)
		for t := getFirstThread(); t != nil; t = t.next {
			allocated += t.runSources[class].issuedCount
			if b := t.buffers[class]; b.cursor != b.limit {
				allocated -= (b.limit - b.cursor) / getSlotSize(class)
			}
		}
		freed := min(heapStats.classes[class].freed, allocated)
		m.Mallocs += uint64(allocated)
		m.Frees += uint64(freed)
		m.TotalAlloc += uint64(allocated * size)
		m.Alloc += uint64((allocated - freed) * size)
		if index := getSizeIndex(size); index < uintptr(len(m.BySize)) {
			m.BySize[index].Mallocs += uint64(allocated)
			m.BySize[index].Frees += uint64(freed)
		}
	}
	m.HeapAlloc, m.HeapObjects = m.Alloc, m.Mallocs-m.Frees
}

func (m *MemStats) countMemory() {
	m.HeapSys, m.HeapInuse = uint64(heap.highWater*pageSize), uint64(heap.used.countSet()*pageSize)
	m.HeapIdle, m.HeapReleased = m.HeapSys-m.HeapInuse, m.HeapSys-uint64(heap.dirtyCount*pageSize)
	forEachGoroutine(func(g *goroutine) {
		if g.stack != nil {
			m.StackInuse += uint64(roundUp(g.stack.high-g.context.sp, virtualMemory.pageSize))
		}
	})
	m.StackSys = m.StackInuse
	m.MSpanInuse = m.HeapInuse / pageSize * uint64(unsafe.Sizeof(heapSpan{}))
	m.MSpanSys = m.HeapSys / pageSize * uint64(unsafe.Sizeof(heapSpan{}))
	m.MCacheInuse = uint64(threads.count.Load()) * uint64(unsafe.Sizeof(thread{}))
	m.MCacheSys = m.MCacheInuse
	m.GCSys = m.HeapSys / 64
	m.OtherSys = uint64(permanentArena.totalBytes + goroutines.recordCount.Load()*unsafe.Sizeof(goroutine{}))
	m.Sys = m.HeapSys + m.StackSys + m.MSpanSys + m.MCacheSys + m.GCSys + m.OtherSys
}

// debugReadGCStats stores in *result the pause durations and their end times, newest first, then the time of
// the last collection, the count and the total pause. The caller provides the capacity.
//
//go:linkname debugReadGCStats runtime/debug.readGCStats
func debugReadGCStats(result *[]int64) {
	runWithWorldStopped(func() {
		n := min(int(collector.count), len(collector.pauses))
		newest := uint8(collector.count - 1)
		values := (*result)[:2*n+3]
		for i := range n {
			values[i] = int64(collector.pauses[newest-uint8(i)])
			values[n+i] = int64(collector.pauseEndTimes[newest-uint8(i)])
		}
		values[2*n] = int64(collector.pauseEndTimes[newest])
		values[2*n+1], values[2*n+2] = int64(collector.count), int64(collector.totalPause)
		*result = values
	})
}
