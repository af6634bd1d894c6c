package runtime

// The memory budget: failing an allocation before the system runs out of memory.
//
// Goroutines stop short of each limit by some headroom, which is left for reporting the failure, for the host
// and for later cells. In a notebook physical memory is a limit too, since the OOM killer would destroy every
// variable.

import "internal/runtime/atomic"

const (
	workerHeadroom     = 96 << 20
	executableHeadroom = 32 << 20
	jobAllowance       = 4 << 20  // by which each job may grow the heap into the headroom
	minMeasuredSize    = 16 << 20 // a smaller process does not measure physical memory
	cgroupIsUnlimited  = 0
)

var memoryBudget struct {
	cgroupLimit    uintptr
	cgroupStatPath *byte

	charged, nextMeasurement atomic.Uintptr // running totals of the bytes that were about to be touched
	heapAtJobStart           uintptr        // heap.inUse then, or after a later collection if that is less
	heapAtFailure            uintptr        // heap.inUse at the last failed allocation, until the heap has shrunk

	reclaimCount       uint32
	hasReclaimedEnough bool // in the latest reclaimMemory
}

// hostSetCgroup gives the container's memory limit in bytes, and the path of its memory.stat. The host
// keeps statPath alive.
func hostSetCgroup(limit uintptr, statPath *byte) {
	memoryBudget.cgroupLimit, memoryBudget.cgroupStatPath = limit, statPath
}

// isWorkerProcess reports whether the process belongs to a notebook, as opposed to a standalone executable.
func isWorkerProcess() bool { return reportFD != 0 }

func getFullHeadroom() uintptr {
	if isWorkerProcess() {
		return workerHeadroom
	}
	return min(executableHeadroom, virtualMemory.limit/8)
}

// getHeadroom returns how much memory must remain after the caller's allocation of size bytes. It is lower
// where a failure would do more damage.
func getHeadroom(size uintptr) uintptr {
	t := getThread()
	switch {
	case t.critical > 0 || t.current.isOutOfMemory:
		return 0
	case heap.inUse+size < memoryBudget.heapAtJobStart+jobAllowance:
		return getFullHeadroom() / 4
	case t.current.holdsLock():
		return getFullHeadroom() / 4 * 3
	case t.current.cell != getRunningJob(): // so that a background server survives a cell that exhausts memory
		return getFullHeadroom() / 8 * 7
	}
	return getFullHeadroom()
}

// hasVirtualRoom reports whether committing size bytes would leave headroom.
func hasVirtualRoom(size, headroom uintptr) bool {
	return !virtualMemory.isLimited || canMap(size+headroom, protReadWrite)
}

// chargePhysicalMemory reports whether touching size new bytes would leave headroom. Measuring reads
// several files, so each measurement is trusted for a quarter of the room that it found.
func chargePhysicalMemory(size, headroom uintptr) bool {
	const maxInterval = 256 << 20
	if size == 0 || headroom == 0 || !isWorkerProcess() || settings.overcommit {
		return true
	}
	charged := memoryBudget.charged.Add(size)
	if charged < max(memoryBudget.nextMeasurement.Load(), minMeasuredSize) {
		return true
	}
	available, _ := measureAvailableMemory()
	room := subtractSaturating(available, size+headroom)
	memoryBudget.nextMeasurement.Store(charged + min(subtractSaturating(room, workerHeadroom-headroom)/4, maxInterval))
	return room > 0
}

// measureAvailableMemory returns the physical memory that the machine and the cgroup have left. Heap
// pages that were allocated and not yet touched count as used.
func measureAvailableMemory() (available uintptr, isCgroupLower bool) {
	var buffer systemFileBuffer
	status := buffer.readFile("/proc/self/status\x00")
	resident := findField(status, "RssAnon:") << 10
	pageTables, untouched := findField(status, "VmPTE:")<<10, uintptr(0)
	if resident != 0 { // some sandboxes do not report it
		untouched = subtractSaturating(heap.dirtyCount*pageSize, resident+findField(status, "VmSwap:")<<10)
	}
	machine := buffer.readFile("/proc/meminfo\x00")
	if available = (findField(machine, "MemAvailable:") + findField(machine, "SwapFree:")) << 10; available == 0 {
		available = resourceUnlimited // /proc is not mounted
	}
	if memoryBudget.cgroupLimit != cgroupIsUnlimited {
		// The page cache does not count, as the system can reclaim it.
		stat := buffer.readFile(viewCString(memoryBudget.cgroupStatPath))
		used := findField(stat, "total_rss ") + findField(stat, "total_shmem ") // version 1
		if used == 0 {
			used = findField(stat, "anon ") + findField(stat, "shmem ") + findField(stat, "kernel ")
		}
		used = max(used, resident+pageTables)
		if inCgroup := subtractSaturating(memoryBudget.cgroupLimit, used); inCgroup < available {
			available, isCgroupLower = inCgroup, true
		}
	}
	return subtractSaturating(available, untouched), isCgroupLower
}

func subtractSaturating(a, b uintptr) uintptr { return a - min(a, b) }

// addOutOfMemory describes a failed request for size bytes, and names the limit that refused it.
//
//go:noescape
func (m *messageBuffer) addOutOfMemory(size uintptr) {
	m.addText("out of memory: cannot allocate ")
	m.addNumber(size)
	m.addText(" bytes within ")
	needed := size + getFullHeadroom() + 2*hugePageSize
	addressLimit, dataLimit := getResourceLimit(resourceAddressSpace), getResourceLimit(resourceData)
	available, isCgroupLower := measureAvailableMemory()
	switch isMappable := canMap(needed, protReadWrite); {
	case addressLimit != resourceUnlimited && !canMap(needed, protNone):
		m.addLimit("the limit on address space (ulimit -v)", addressLimit)
	case dataLimit != resourceUnlimited && !isMappable:
		m.addLimit("the limit on data size (ulimit -d)", dataLimit)
	case virtualMemory.isLimited && !isMappable:
		m.addText("the system's limits (vm.overcommit_memory, vm.max_map_count)")
	case isCgroupLower:
		m.addLimit("the cgroup's memory limit", memoryBudget.cgroupLimit)
	default:
		m.addLimit("the machine's available memory", available)
	}
}

//go:noescape
func (m *messageBuffer) addLimit(name string, bytes uintptr) {
	m.addText(name)
	m.addText(" of ")
	m.addNumber(bytes >> 20)
	m.addText(" MB")
}

// throwOutOfMemory ends the process.
//
//go:noinline
//gocell:noreturn
func throwOutOfMemory(size uintptr) {
	var message messageBuffer
	message.addOutOfMemory(size)
	throw(message.getText())
}

// failOutOfMemory ends the calling goroutine and its cell, after a request for size bytes was refused.
//
//go:noinline
//gocell:noreturn
func failOutOfMemory(size uintptr) {
	g := getGoroutine()
	if getThread().critical > 0 || g.isOutOfMemory {
		throwOutOfMemory(size)
	}
	g.isOutOfMemory, memoryBudget.heapAtFailure = true, heap.inUse
	if g.isStopPending() { // its cell has already failed
		unwindGoroutine(false)
	}
	var message messageBuffer
	runOnSystemStack(func() { message.addOutOfMemory(size) })
	fatal(message.getText())
}

// updateMemoryBudget runs after each collection. Once the heap has shrunk after a failure, it releases the
// memory that the report took from the headroom, or each failure would take more.
func updateMemoryBudget() {
	memoryBudget.heapAtJobStart = min(memoryBudget.heapAtJobStart, heap.inUse)
	if heap.inUse+2*jobAllowance < memoryBudget.heapAtFailure {
		memoryBudget.heapAtFailure = 0
		releaseFreePages(0)
	}
}

// reclaimMemory follows a refused allocation of size bytes. It collects, and returns all unused memory to the
// system. It reports whether that freed enough for a retry that does not collect again at once.
func reclaimMemory(size uintptr) (isWorthRetrying bool) {
	if getThread().critical > 0 || getGoroutine().isStopPending() {
		return false
	}
	reclaimCount := memoryBudget.reclaimCount
	runWithWorldStopped(func() {
		if memoryBudget.reclaimCount == reclaimCount { // or another goroutine has just done it
			before := heap.inUse
			collectGarbage(false)
			releaseFreePages(0)
			shrinkAllStacks()
			memoryBudget.reclaimCount++
			memoryBudget.hasReclaimedEnough = heap.inUse < before-before/64
		}
		isWorthRetrying = memoryBudget.hasReclaimedEnough
	})
	size, headroom := size+2*hugePageSize, getHeadroom(size)
	return isWorthRetrying || hasVirtualRoom(size, headroom) && chargePhysicalMemory(size, headroom)
}
