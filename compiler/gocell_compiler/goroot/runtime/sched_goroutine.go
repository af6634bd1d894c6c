package runtime

// The life cycle of a goroutine: its record, creation, first instructions and exit. The records form one
// array outside the heap, and those of exited goroutines are reused through a free list.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A goroutine is the record of one goroutine.
type goroutine struct {
	// Compiled code and the assembly depend on the offsets of these two fields.
	deferFrames *deferFrame // innermost first
	context     context     // valid while the goroutine is not running

	state  atomic.Uint32
	next   *goroutine // in a run queue, or the free list
	thread *thread    // the only thread that may run it, if any
	stack  *stack     // nil until it first runs
	owner

	waitReason           string
	waitObject           unsafe.Pointer // the channel or semaphore that it waits on
	waitCases            []selectCase   // the channels that it waits on, in a select
	isWaitingForOS       bool           // a timer or an I/O event will wake it
	inSyscall            bool
	isSuspendedCoroutine bool // it waits for its peer coroutine to switch back
	isDurablyBlocked     bool // as its synctest bubble counts it

	isSystem            bool // started by the runtime: not counted and not listed
	isSuspendedBySignal bool // at an arbitrary instruction
	hasStackOverflow    bool
	panicOnFault        bool
	isReachable         bool       // scratch state of the deadlock detector
	needsRescan         bool       // a marker has dropped its task
	threadLockCount     int32      // nesting depth of LockOSThread
	coroutine           *coroutine // the coroutine whose body it runs

	heldLocks     heldLockList
	releasesLocks bool // it unlocks heldLocks when it exits
	exceedsBudget bool // its record or stack came out of the headroom, so it fails when it starts
	isOutOfMemory bool // it is reporting an allocation failure

	entry        func()
	id, parentID uint64
	creatorPC    uintptr

	language languageState
}

// The states of a goroutine.
const (
	goroutineDead     = iota
	goroutineActive   // running, queued to run, or suspended
	goroutineNotified // active, and its next park returns at once
	goroutineParked
)

const (
	maxGoroutines   = 1 << 24
	mainGoroutineID = 1
)

var goroutines struct {
	lock        mutex
	records     []goroutine
	region      growingRegion  // holds records
	recordCount atomic.Uintptr // how many records have ever been in use
	freeList    *goroutine
	count       int // live goroutines, excluding system goroutines
	lastID      uint64
}

func initGoroutines() {
	goroutines.region = reserveRegion(maxGoroutines * unsafe.Sizeof(goroutine{}))
	goroutines.records = unsafe.Slice((*goroutine)(unsafe.Pointer(goroutines.region.base)), maxGoroutines)
	goroutines.lastID = mainGoroutineID
}

// getGoroutineRecords returns all records, including those of dead goroutines.
func getGoroutineRecords() []goroutine { return goroutines.records[:goroutines.recordCount.Load()] }

func (g *goroutine) isAlive() bool { return g.state.Load() != goroutineDead }

// forEachGoroutine calls visit for each live goroutine that is not a system goroutine.
//
//go:noescape
func forEachGoroutine(visit func(*goroutine)) {
	all := getGoroutineRecords()
	for i := range all {
		if g := &all[i]; g.isAlive() && !g.isSystem {
			visit(g)
		}
	}
}

// getSavedFrame returns the program counter and frame pointer at which g will resume. g must not be running.
func (g *goroutine) getSavedFrame() (pc, fp uintptr) { return g.context.pc, g.context.fp }

// newGoroutine creates a goroutine that will call entry. The caller must enqueue it within the same critical
// section.
func newGoroutine(entry func(), initialOwner owner, isSystem bool) *goroutine {
	lock(&goroutines.lock)
	g := goroutines.freeList
	if g != nil {
		goroutines.freeList = g.next
	} else {
		g = addGoroutineRecord()
	}
	if !isSystem {
		goroutines.count++
	}
	goroutines.lastID++
	g.id = goroutines.lastID
	unlock(&goroutines.lock)
	g.entry, g.owner, g.isSystem = entry, initialOwner, isSystem
	g.state.StoreRelease(goroutineActive)
	return g
}

// addGoroutineRecord extends the array by one record. The caller holds goroutines.lock.
func addGoroutineRecord() *goroutine {
	used := goroutines.recordCount.Load()
	if used == maxGoroutines {
		throw("too many goroutines")
	}
	size, headroom := (used+1)*unsafe.Sizeof(goroutine{}), getFullHeadroom()/2
	isWithinBudget := size <= goroutines.region.committed ||
		hasVirtualRoom(regionStep, headroom) && chargePhysicalMemory(regionStep, headroom)
	if !goroutines.region.commitPrefix(size) {
		throwOutOfMemory(regionStep)
	}
	g := &goroutines.records[used]
	g.exceedsBudget = !isWithinBudget || used >= maxGoroutines-maxGoroutines/16
	goroutines.recordCount.StoreRelease(used + 1)
	return g
}

// newproc implements the go statement.
//
//go:noinline
func newproc(fn func()) {
	if fn == nil {
		fatal("go of nil func value")
	}
	parent := getGoroutine()
	enterCritical()
	g := newGoroutine(fn, parent.getChildOwner(), false)
	g.parentID, g.creatorPC = parent.id, returnAddress()
	g.language.profileLabels = parent.language.profileLabels
	if g.bubble != nil {
		g.bubble.addMember(g)
	}
	exceedsBudget := g.exceedsBudget
	enqueue(g)
	leaveCritical()
	if exceedsBudget {
		failOutOfMemory(regionStep)
	}
}

// startSystemGoroutine runs fn on a goroutine that belongs to no cell and is hidden from programs.
func startSystemGoroutine(fn func()) {
	enterCritical()
	enqueue(newGoroutine(fn, owner{cell: &noCell}, true))
	leaveCritical()
}

// goroutineMain is the first Go function on every goroutine's stack.
func goroutineMain() {
	resumeAfterSwitch()
	g := getGoroutine()
	if g.exceedsBudget && !g.isSystem && g != g.cell.main {
		failOutOfMemory(stacks.initialSize)
	}
	if !g.isStoppedBeforeStart() {
		entry := g.entry
		g.entry = nil // its captures may die before the goroutine does
		entry()
	}
	exitGoroutine()
}

// exitGoroutine ends the calling goroutine, and runs no deferred calls.
//
//gocell:noreturn
func exitGoroutine() {
	g := getGoroutine()
	if g.releasesLocks {
		g.releaseHeldLocks()
	}
	if g == g.cell.main {
		g.cell.handleMainExit()
	}
	if g.coroutine != nil {
		g.coroutine.exit()
	}
	if g.bubble != nil {
		g.bubble.removeMember(g)
	}
	deschedule(switchExit)
	throw("an exited goroutine was resumed")
}

// free recycles the record and the stack of an exited goroutine, once its thread has switched off that stack.
func (g *goroutine) free() {
	g.state.StoreRelease(goroutineDead)
	g.stack.release()
	isSystem := g.isSystem
	*g = goroutine{owner: owner{cell: &noCell}}
	lock(&goroutines.lock)
	if !isSystem {
		goroutines.count--
	}
	g.next = goroutines.freeList
	goroutines.freeList = g
	unlock(&goroutines.lock)
}

// NumGoroutine reads goroutines.count under its lock.
func NumGoroutine() int {
	lock(&goroutines.lock)
	count := goroutines.count
	unlock(&goroutines.lock)
	return count
}

// LockOSThread reserves the current thread for the calling goroutine, which runs on no other.
func LockOSThread() {
	enterCritical()
	t := getThread()
	t.lockedGoroutine, t.current.thread = t.current, t
	t.current.threadLockCount++
	leaveCritical()
}

// UnlockOSThread decrements threadLockCount, and at zero unbinds the goroutine from its thread.
func UnlockOSThread() {
	enterCritical()
	t := getThread()
	g := t.current
	g.threadLockCount = max(g.threadLockCount-1, 0)
	if g.threadLockCount == 0 {
		t.lockedGoroutine, g.thread = nil, nil
	}
	leaveCritical()
}
