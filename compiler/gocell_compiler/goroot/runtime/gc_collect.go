package runtime

// The collection cycle and its pacing: a stop-the-world, non-moving mark-sweep collector.
//
// A cycle marks the reachable objects and frees the spans that have none. The allocator sweeps the other
// spans lazily. No goroutine runs during a cycle, so compiled code needs no write barriers. Stacks, registers
// and package variables are scanned conservatively, and the heap precisely.

import "unsafe"

// The range of collector.minGrowth, by which even a small heap may grow between collections.
const lowestMinGrowth, highestMinGrowth = 4 << 20, 8 << 20

var collector struct {
	marker         marker
	clearSyncPools func()

	stackObjects *stackObjectTable

	liveBytes     uintptr // that the last collection kept
	rootBytes     uintptr // that it scanned outside the heap
	minGrowth     uintptr
	retainedBytes uintptr // free pages up to this heap size are not returned to the system

	count, forcedCount    uint32
	startedAt, endedAt    int64 // the process, and the last collection
	totalPause            uint64
	pauses, pauseEndTimes [256]uint64
}

func initCollector() {
	collector.marker.init()
	collector.stackObjects = (*stackObjectTable)(allocatePermanent(unsafe.Sizeof(stackObjectTable{})))
	collector.startedAt = nanotime()
	collector.endedAt, collector.minGrowth = collector.startedAt, lowestMinGrowth
	setHeapGoal()
}

// collectIfDue collects if allocating extraBytes would reach the heap goal. In a critical section it does
// nothing.
func collectIfDue(extraBytes uintptr) {
	if (heap.inUse+extraBytes >= heap.goal || settings.gcStress) && getThread().critical == 0 {
		runOnSystemStack(func() {
			if tryStopWorld() {
				collectGarbage(false)
				startWorld()
			}
		})
	}
}

// collectPeriodically collects a large heap after two minutes without a collection, so that an idle process
// returns its memory. It returns when the monitor should call it again.
func collectPeriodically(now int64) (nextCallTime int64) {
	const period, minHeapSize = 120e9, 64 << 20
	if settings.gcPercent < 0 || max(heap.inUse, collector.retainedBytes) < minHeapSize {
		return maxTime
	}
	if now >= collector.endedAt+period && tryStopWorld() {
		collector.retainedBytes = 0
		collectGarbage(false)
		startWorld()
	}
	return collector.endedAt + period
}

// GC runs a collection. It yields to other goroutines before, and to finalizers after, because programs that
// were written for a concurrent collector rely on those running meanwhile.
//
//go:noinline
func GC() {
	Gosched()
	clearDeadStack()
	queuedCount := weakTable.queuedCount
	runWithWorldStopped(func() { collectGarbage(true) })
	if weakTable.queuedCount != queuedCount {
		yieldToFinalizers()
	}
}

// collectGarbage runs one cycle. The world must be stopped.
func collectGarbage(isForced bool) {
	start, bytesBefore := nanotime(), heap.inUse
	if collector.clearSyncPools != nil {
		collector.clearSyncPools()
	}
	releaseRetiredVariables(isForced)
	m := beginMarking()
	stackBytes := m.scanGoroutines()
	m.scanGlobals() // after the goroutines, since a suspended thread's registers may point to stack objects
	m.scanTimers(false)
	m.markTransitively()
	m.processWeakRecords()
	m.cancelUnreachableTimers()
	updateMemoryProfile()
	for t := getFirstThread(); t != nil; t = t.next {
		t.flushBuffers()
	}
	sweepSpans()
	updateMemoryBudget()

	collector.liveBytes, collector.rootBytes = heap.inUse, stackBytes+host.rootsEnd.Load()-host.rootsStart.Load()
	if !isForced {
		adjustMinGrowth(nanotime()-start, start-collector.endedAt)
	}
	setHeapGoal()
	// Memory is released gradually, since a heap that has shrunk often grows again.
	collector.retainedBytes = max(min(heap.goal, maxHeap), collector.retainedBytes-collector.retainedBytes/8)
	releaseFreePages(min(collector.retainedBytes+collector.retainedBytes/4, uintptr(settings.memoryLimit)))
	startFinalizers()
	recordCollection(start, bytesBefore, isForced)
}

// beginMarking clears the mark bits, and returns the collecting thread's marker.
func beginMarking() *marker {
	clearMarks()
	collector.stackObjects.count, collector.stackObjects.extent = 0, 0
	return &collector.marker
}

// scanGlobals scans the package variables and the signal frames.
func (m *marker) scanGlobals() {
	m.scanWords(host.rootsStart.Load(), host.rootsEnd.Load())
	m.scanSignalFrames()
}

// scanSignalFrames scans the registers that the kernel has saved for each thread that a signal has suspended.
func (m *marker) scanSignalFrames() {
	for t := getFirstThread(); t != nil; t = t.next {
		if t.signalFrame != 0 {
			m.scanFrames(t.signalFrame, t.signalStack+signalStackSize)
		}
	}
}

// sweepSpans frees the spans without marked objects, and lists in heap.partial those that are at least an
// eighth free, in address order.
func sweepSpans() {
	var survivors [classCount]uintptr
	var large, largeBytes, top uintptr
	heap.inUse = 0
	clear(heap.partial[:])
	clear(heap.searchFrom[:])
	for page := heap.top; page > 0; {
		page--
		if heap.used[page/64] == 0 {
			page &^= 63 // a program's pages may lie far above the first
			continue
		}
		if heap.spans[page].limit == 0 {
			continue
		}
		page = (heap.spans[page].base - heap.base) >> pageShift
		s := &heap.spans[page]
		marked := s.countMarked()
		if s.class != 0 {
			survivors[s.class] += marked
		} else if marked > 0 {
			large++
			largeBytes += s.size
		}
		if marked == 0 {
			s.free()
			continue
		}
		top = max(top, page+uintptr(s.pageCount))
		heap.inUse += marked * s.size
		if bytes := s.limit - s.base; s.class != 0 && !s.isPinned && marked*s.size <= bytes-bytes/8 {
			s.next, heap.partial[s.class] = heap.partial[s.class], s
		}
	}
	heap.top = top
	for class := range survivors {
		heapStats.classes[class].recordSurvivors(survivors[class])
	}
	heapStats.large.recordSurvivors(large)
	heapStats.largeBytes.recordSurvivors(largeBytes)
}

// adjustMinGrowth raises collector.minGrowth while pauses take over a sixteenth of mutatorTime, and lowers it
// below a thirty-second.
func adjustMinGrowth(pause, mutatorTime int64) {
	const step = 1 << 20
	switch {
	case pause > mutatorTime/16:
		collector.minGrowth = min(collector.minGrowth+step, highestMinGrowth)
	case pause < mutatorTime/32:
		collector.minGrowth = max(collector.minGrowth-step, lowestMinGrowth)
	}
}

// setHeapGoal sets the heap size that triggers the next collection. The growth is proportional to the work of
// a collection, as GOGC specifies, and is capped by GOMEMLIMIT unless collections would then run back to
// back.
func setHeapGoal() {
	live, goal := collector.liveBytes, ^uintptr(0)
	if settings.gcPercent >= 0 {
		goal = live + max(live+collector.rootBytes, collector.minGrowth)/100*uintptr(settings.gcPercent)
	}
	if settings.memoryLimit != noMemoryLimit {
		limit := uintptr(settings.memoryLimit)
		goal = min(goal, limit-min(limit, limit/16+collector.rootBytes))
	}
	heap.goal = max(goal, live+live/16+256<<10)
}

func recordCollection(start int64, bytesBefore uintptr, isForced bool) {
	collector.endedAt = nanotime()
	pause := uint64(collector.endedAt - start)
	sec, nsec := walltime()
	slot := collector.count % uint32(len(collector.pauses))
	collector.pauses[slot], collector.pauseEndTimes[slot] = pause, uint64(sec)*1e9+uint64(nsec)
	collector.totalPause += pause
	collector.count++
	if isForced {
		collector.forcedCount++
	}
	if settings.gcTrace {
		print("gc ", collector.count, ": ", bytesBefore>>10, " -> ", collector.liveBytes>>10, " KB, ",
			collector.rootBytes>>10, " KB of roots, ", pause/1e3, " us\n")
	}
}

//go:linkname debugSetGCPercent runtime/debug.setGCPercent
func debugSetGCPercent(percent int32) (previous int32) {
	runWithWorldStopped(func() {
		previous, settings.gcPercent = int32(settings.gcPercent), max(int64(percent), -1)
		collector.retainedBytes = 0
		setHeapGoal()
	})
	return previous
}

//go:linkname debugSetMemoryLimit runtime/debug.setMemoryLimit
func debugSetMemoryLimit(limit int64) (previous int64) {
	runWithWorldStopped(func() {
		previous = settings.memoryLimit
		if limit >= 0 {
			settings.memoryLimit = limit
			setHeapGoal()
		}
	})
	return previous
}

//go:linkname debugFreeOSMemory runtime/debug.freeOSMemory
func debugFreeOSMemory() {
	runWithWorldStopped(func() {
		collectGarbage(true)
		releaseFreePages(0)
	})
}
