package runtime

// Allocation of goroutine stacks.
//
// A stack never moves: it has a fixed address range above a guard. The first ten thousand have Go's limit of
// 1 GB, and later ones come from pools of smaller sizes.
//
// A growable stack commits memory when an access below its committed part faults (stack_fault.go). Each needs
// a mapping of its own, of which a process has about 65,000. So the other stacks are packed into writable
// slabs, with the guard regions of Linux 6.13, which need no mapping. Older systems use protection guards,
// made with mprotect, and only for the packed stacks that ran most recently.

import "unsafe"

const (
	maxGuardSize        = 128 << 10
	maxProtectionGuards = 8192
	maxSlabStacks       = 64
	stackBatchSize      = 64 // new stacks for each check of the memory budget
)

type stack struct {
	limit, high uintptr // the guard ends at limit
	low         uintptr // the lowest accessible address: above limit until it has grown, below after an overflow
	pool        *stackPool
	next        *stack
	isGuarded   bool
	refusedSize uintptr // if not 0: limit was raised, because this much growth was refused
}

// A stackPool holds the stacks of one size.
type stackPool struct {
	size       uintptr // with the guard
	maxCount   uintptr
	isGrowable bool

	dirty, trimmed   *stack // free stacks that may have resident pages, and that have none
	dirtyCount       int
	minDirtyCount    int // in the current period
	pendingTrimCount int
	next, slabEnd    uintptr
	createdCount     uintptr
}

var stacks struct {
	lock                mutex
	pools               [5]stackPool // the largest size first
	initialSize         uintptr      // what a growable stack commits at first, and keeps when it is trimmed
	budgetedCount       int          // new stacks that the memory budget has been charged for in advance
	useProtectionGuards bool
	protected           *[maxProtectionGuards]*stack // a ring of the packed stacks that have a protection guard
	oldestProtected     int
	periodEnd           int64
}

// initStacks sizes the pools for the address space and the process's memory limits.
func initStacks() {
	const unlimitedCount = ^uintptr(0)
	vm := &virtualMemory
	stacks.useProtectionGuards = settings.useProtectionGuards || !supportsGuardRegions()
	stacks.protected = (*[maxProtectionGuards]*stack)(allocatePermanent(unsafe.Sizeof(*stacks.protected)))
	divisor := uintptr(1)
	if vm.size < 1<<47 { // as on some arm64 systems, where the heap takes a larger share too
		divisor = 1 << 49 / vm.size
	}
	if !vm.isLimited {
		stacks.initialSize = 256 << 10
		stacks.pools = [...]stackPool{
			{size: 1 << 30, maxCount: 1024 / divisor, isGrowable: true}, // a packed one is faster to create
			{size: 1 << 30, maxCount: (10240 - 1024) / divisor},
			{size: 128 << 20, maxCount: (1<<17 - 10240) / divisor},
			{size: 16 << 20, maxCount: (1<<19 - 1<<17) / divisor},
			{size: 1 << 20, maxCount: unlimitedCount}, // two share a page table
		}
		return
	}
	// All of a packed stack counts towards the limit, so as many as possible are growable.
	stacks.initialSize = max(8<<10, vm.pageSize)
	growableCount := subtractSaturating(countSpareMappings(), 10240/divisor)
	packedSize := max(min(vm.limit>>16, 128<<10)&^(vm.pageSize-1), 8*vm.pageSize)
	stacks.pools = [len(stacks.pools)]stackPool{
		{size: 1 << 30, maxCount: 10240 / divisor, isGrowable: true},
		{size: 80 << 20, maxCount: growableCount / divisor, isGrowable: true},
		{size: 1 << 20, maxCount: growableCount - growableCount/divisor, isGrowable: true},
		{size: packedSize, maxCount: unlimitedCount},
	}
}

// countSpareMappings returns how many mappings are not needed for the heap, threads, guards and the host.
func countSpareMappings() uintptr {
	const defaultCount, otherCount = 65530, 4096
	var buffer systemFileBuffer
	count := findField(buffer.readFile("/proc/sys/vm/max_map_count\x00"), "")
	if count == 0 {
		count = defaultCount
	}
	if stacks.useProtectionGuards {
		count = subtractSaturating(count, 2*maxProtectionGuards)
	}
	return subtractSaturating(count, otherCount)
}

// supportsGuardRegions installs a guard region and checks that it faults, since emulators accept madvise
// flags that they do not implement.
func supportsGuardRegions() bool {
	page := allocateMapping(virtualMemory.pageSize)
	return adviseMemory(page, virtualMemory.pageSize, adviseGuardInstall) &&
		getErrno(rawSyscall(sysNanosleep, page, 0, 0, 0, 0, 0)) == errBadAddress
}

// getGuardSize returns a multiple of four pages.
func (pool *stackPool) getGuardSize() uintptr {
	return roundUp(min(pool.size/8, maxGuardSize), 4*virtualMemory.pageSize)
}

// prepareStack ensures that g has a guarded stack. A goroutine gets its stack only when it first runs, so
// that many short-lived ones share a few.
//
//go:noinline
func (g *goroutine) prepareStack() {
	if g.stack == nil {
		g.acquireStack()
		g.context.initialize(g.stack.high)
	}
	if !g.stack.isGuarded {
		g.stack.installGuard()
	}
}

// acquireStack gives g the largest stack that is available.
func (g *goroutine) acquireStack() {
	lock(&stacks.lock)
	for i := 0; i < len(stacks.pools) && g.stack == nil; i++ {
		pool := &stacks.pools[i]
		if g.stack = pool.takeFreeStack(); g.stack == nil && pool.createdCount < pool.maxCount {
			g.exceedsBudget = !pool.chargeNewStack() || g.exceedsBudget
			g.stack = pool.createStack()
		}
	}
	unlock(&stacks.lock)
	if g.stack == nil {
		throwOutOfMemory(stacks.initialSize)
	}
}

// chargeNewStack reports whether the memory budget has room for another of the pool's stacks.
func (pool *stackPool) chargeNewStack() bool {
	const touchedSize = 16 << 10 // with its page tables
	if stacks.budgetedCount == 0 {
		committedSize, headroom := pool.size, getFullHeadroom()/2
		if pool.isGrowable {
			committedSize = stacks.initialSize
		}
		if !hasVirtualRoom(stackBatchSize*committedSize, headroom) ||
			!chargePhysicalMemory(stackBatchSize*touchedSize, headroom) {
			return false
		}
		stacks.budgetedCount = stackBatchSize
	}
	stacks.budgetedCount--
	return true
}

// takeFreeStack returns a free stack, preferably a dirty one, or nil.
func (pool *stackPool) takeFreeStack() *stack {
	s := pool.dirty
	if s != nil {
		pool.dirty = s.next
		pool.dirtyCount--
		pool.minDirtyCount = min(pool.minDirtyCount, pool.dirtyCount)
	} else if s = pool.trimmed; s != nil {
		pool.trimmed = s.next
	}
	return s
}

// createStack takes a new stack from the pool's slab. It returns nil if the system refuses the memory.
func (pool *stackPool) createStack() *stack {
	if pool.next == pool.slabEnd && !pool.addSlab() {
		return nil
	}
	limit, end := pool.next+pool.getGuardSize(), pool.next+pool.size
	low := limit
	if pool.isGrowable {
		if low = end - stacks.initialSize; !commitMemory(low, stacks.initialSize) {
			return nil
		}
	}
	s := (*stack)(allocatePermanent(unsafe.Sizeof(stack{})))
	stagger := pool.createdCount % 8 * 128 // spreads the tops over the cache's sets
	*s = stack{limit: limit, high: end - stagger, low: low, pool: pool, isGuarded: pool.isGrowable}
	pool.next = end
	pool.createdCount++
	return s
}

// addSlab maps or reserves the range for further stacks, and reports whether it succeeded.
func (pool *stackPool) addSlab() bool {
	bytes := pool.size * min(max(pool.createdCount, 1), maxSlabStacks)
	// The skew lets a stack's top share its page table with the next one's guard.
	var slab, skew uintptr
	if pool.size >= hugePageSize {
		skew = 512 << 10
	}
	if pool.isGrowable {
		slab = reserveRange(bytes + skew)
	} else {
		slab = mapMemory(0, bytes+skew, protReadWrite)
	}
	if slab == 0 || getErrno(slab) != 0 {
		return false
	}
	adviseMemory(slab, bytes+skew, adviseNoHugePage)
	pool.next, pool.slabEnd = slab+skew, slab+skew+bytes
	return true
}

// release returns s to its pool.
func (s *stack) release() {
	if s.low < s.limit {
		s.resetAfterOverflow()
	}
	pool := s.pool
	lock(&stacks.lock)
	s.next, pool.dirty = pool.dirty, s
	pool.dirtyCount++
	unlock(&stacks.lock)
}

func (s *stack) getEnd() uintptr { return roundUp(s.high, virtualMemory.pageSize) }

// trim returns an unused stack's memory to the system.
func (s *stack) trim() {
	const keptSize = 32 << 10
	end := s.getEnd()
	if s.pool.isGrowable {
		s.shrinkTo(end - stacks.initialSize)
		end = (end - keptSize) &^ (virtualMemory.pageSize - 1)
	}
	if s.low < end {
		adviseMemory(s.low, end-s.low, adviseDontNeed)
	}
}

// shrinkTo decommits the part of a growable stack that lies below the page boundary low.
func (s *stack) shrinkTo(low uintptr) {
	if previous := s.low; previous < low {
		s.low = low
		decommitMemory(previous, low-previous)
	}
}

// shrinkAllStacks returns the stack memory that no goroutine is using. The world is stopped.
func shrinkAllStacks() {
	const margin = 256 << 10 // a goroutine that returns from a system call may be running in it
	all := getGoroutineRecords()
	for i := range all {
		g := &all[i]
		if s := g.stack; g.isAlive() && s != nil && s.pool.isGrowable && s.low >= s.limit {
			s.shrinkTo((g.context.sp - margin) &^ (virtualMemory.pageSize - 1))
		}
	}
	lock(&stacks.lock)
	for i := range stacks.pools {
		for pool := &stacks.pools[i]; pool.dirtyCount > 0; {
			pool.trimDirtyStack()
		}
	}
	unlock(&stacks.lock)
}

func (pool *stackPool) trimDirtyStack() {
	s := pool.takeFreeStack()
	s.trim()
	s.next, pool.trimmed = pool.trimmed, s
}

// trimIdleStacks trims, in batches, as many free stacks as were unused throughout the last second. It returns
// when the monitor should call it again.
func trimIdleStacks(now int64) (nextCallTime int64) {
	const period, batchInterval, batchSize = 1e9, 1e6, 64
	lock(&stacks.lock)
	isNewPeriod := now >= stacks.periodEnd
	if isNewPeriod {
		stacks.periodEnd = now + period
	}
	nextCallTime = maxTime
	for i := range stacks.pools {
		pool := &stacks.pools[i]
		if isNewPeriod {
			pool.pendingTrimCount, pool.minDirtyCount = pool.minDirtyCount, pool.dirtyCount
		}
		pool.pendingTrimCount = min(pool.pendingTrimCount, pool.dirtyCount)
		for range min(pool.pendingTrimCount, batchSize) {
			pool.trimDirtyStack()
			pool.pendingTrimCount--
		}
		if pool.pendingTrimCount > 0 {
			nextCallTime = min(nextCallTime, now+batchInterval)
		} else if pool.dirtyCount > 0 {
			nextCallTime = min(nextCallTime, stacks.periodEnd)
		}
	}
	unlock(&stacks.lock)
	return nextCallTime
}

// installGuard makes the memory below a packed stack inaccessible.
func (s *stack) installGuard() {
	if !stacks.useProtectionGuards {
		size := s.pool.getGuardSize()
		requireSyscall("madvise(MADV_GUARD_INSTALL)",
			rawSyscall(sysMadvise, s.limit-size, size, adviseGuardInstall, 0, 0, 0))
		s.isGuarded = true
		return
	}
	lock(&stacks.lock)
	s.replaceOldestGuard()
	s.setGuardProtection(protNone)
	s.isGuarded = true
	unlock(&stacks.lock)
}

func (s *stack) setGuardProtection(protection uintptr) {
	start := s.limit - s.pool.getGuardSize()
	protectMemory(start, s.low-start, protection)
}

// replaceOldestGuard adds s to the ring of protected stacks, and removes the guard of the oldest one that is
// not in use by a thread.
func (s *stack) replaceOldestGuard() {
	for {
		slot := &stacks.protected[stacks.oldestProtected]
		stacks.oldestProtected = (stacks.oldestProtected + 1) % len(stacks.protected)
		old := *slot
		if old != nil && old != s && old.isInUseByThread() {
			continue
		}
		if old != nil {
			old.isGuarded = false
			old.setGuardProtection(protReadWrite)
		}
		*slot = s
		return
	}
}

func (s *stack) isInUseByThread() bool {
	for t := getFirstThread(); t != nil; t = t.next {
		if g := t.current; g != nil && g.stack == s {
			return true
		}
	}
	return false
}

// debugSetMaxStack only records the setting, because stacks have a fixed size.
//
//go:linkname debugSetMaxStack runtime/debug.setMaxStack
func debugSetMaxStack(bytes int) (previous int) {
	previous, settings.maxStack = settings.maxStack, bytes
	return previous
}
