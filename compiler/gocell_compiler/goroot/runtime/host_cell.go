package runtime

// Jobs, and cooperative cancellation of their goroutines.
//
// Each goroutine belongs to the cell that started it. A cell that fails or is interrupted requests a stop,
// and each of its goroutines stops itself: at a poll, or when it blocks. So no map is left in the middle of
// an update, and no library lock stays held. A goroutine that the library started, and that blocks with no
// notebook code on its stack, is detached from the cell and continues.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

type jobKind int

const (
	jobModuleInit jobKind = iota - 1 // like jobInit, but an interrupt stops it
	jobInit                          // initializes packages; its goroutines belong to no cell
	jobCell                          // its goroutines outlive it
	jobProgram                       // its goroutines stop when it returns
	jobProcess                       // the process exits with it
)

const (
	outcomeRunning = iota
	outcomeReturned
	outcomePanic
	outcomeExit
	outcomeDeadlock
	outcomeInterrupted
	outcomeFatal
)

const (
	// Aborting a wait for a lock or a system call may break the library's invariants. Such waits usually end
	// by themselves, so they get this many nanoseconds first.
	stopGracePeriod = 20e6
	// After this long, a cell whose main goroutine has stopped does not wait for the others.
	stopReportTimeout = 300e6
	// A goroutine in imported code gets this long to release its locks.
	stopLibraryTimeout = 1e9
)

// A cell is the record of one job.
type cell struct {
	stopCount      atomic.Uint32 // how many stops have been requested
	isGraceExpired atomic.Uint32 // stopGracePeriod has passed
	firstStopAt    atomic.Int64  // 0 until the monitor has broadcast a stop
	kind           jobKind
	main           *goroutine // nil once it has exited

	lock               mutex
	outcome            int
	status             int
	runsNotebookDefers bool // its goroutines run all their deferred calls, and not just the library's

	// Only the monitor accesses these fields.
	broadcastCount   uint32
	broadcastAt      int64
	deadlockDetector deadlockDetector
}

// An owner is the cell of a goroutine or a timer, and its synctest bubble, if any.
type owner struct {
	cell             *cell
	handledStopCount uint32
	bubble           *bubble
}

var (
	noCell     cell // owns the library's goroutines
	currentJob atomic.UnsafePointer
)

func getRunningJob() *cell { return (*cell)(currentJob.Load()) }

// getChildOwner returns the owner of the goroutines and timers that o starts.
func (o *owner) getChildOwner() owner {
	if o.cell.kind <= jobInit {
		return owner{cell: &noCell, bubble: o.bubble}
	}
	return *o
}

// startJob creates a cell, and queues its main goroutine.
func startJob(kind jobKind) {
	c := (*cell)(allocatePermanent(unsafe.Sizeof(cell{})))
	c.kind = kind
	memoryBudget.heapAtJobStart = heap.inUse
	c.main = newGoroutine(runHostFunctions, owner{cell: c}, false)
	c.main.id = mainGoroutineID
	currentJob.StoreNoWB(unsafe.Pointer(c))
	enqueue(c.main)
}

// setOutcome records how c ends, unless that is already set, and reports whether it did. A jobProcess exits
// at once.
func (c *cell) setOutcome(outcome, status int) (isFirst bool) {
	if c.kind == jobProcess {
		exitProcess(status)
	}
	lock(&c.lock)
	if isFirst = c.outcome == outcomeRunning; isFirst {
		c.outcome, c.status = outcome, status
		// A program that has ended prints nothing more.
		c.runsNotebookDefers = c.kind == jobCell || outcome == outcomeInterrupted
	}
	unlock(&c.lock)
	return isFirst
}

// end sets c's outcome and requests a stop. The monitor reports to the host once the goroutines have stopped.
func (c *cell) end(outcome, status int) {
	if c.setOutcome(outcome, status) {
		c.stopCount.Add(1)
		wakeMonitor()
	}
}

// interrupt requests a stop of c. If c is already stopping, that aborts the deferred calls that are running.
func (c *cell) interrupt() {
	const status = 130
	if c.setOutcome(outcomeInterrupted, status) || c.stopCount.Load() > 0 {
		c.stopCount.Add(1)
	}
}

// reportOutcome publishes c's outcome, and wakes the host.
func (c *cell) reportOutcome() {
	currentJob.StoreNoWB(nil)
	host.status = c.status
	host.outcome.Store(uint32(c.outcome))
	futexWakeAll(&host.outcome)
}

// handleMainReturn ends a program when its main function returns.
func (c *cell) handleMainReturn() {
	if c.kind >= jobProgram {
		c.end(outcomeReturned, 0)
	}
}

// handleMainExit runs when c's main goroutine exits, even through Goexit. That ends a cell, but not a
// program.
func (c *cell) handleMainExit() {
	UnlockOSThread() // package initialization may have locked it
	c.main = nil
	if c.kind < jobProgram && c.setOutcome(outcomeReturned, 0) {
		c.reportOutcome()
	} else {
		wakeMonitor()
	}
}

// endCell ends the calling goroutine after a panic, a fatal error or os.Exit, and its cell if that is still
// running.
//
//gocell:noreturn
func endCell(outcome, status int) {
	g := getGoroutine()
	c := g.cell
	if job := getRunningJob(); job != nil && job.kind == jobProcess {
		c = job
	}
	if c != &noCell {
		c.end(outcome, status)
	}
	g.handledStopCount = c.stopCount.Load()
	g.releasesLocks = g.releasesLocks || outcome == outcomeFatal
	unwindGoroutine(false)
}

//gocell:inline
func (o *owner) isStopPending() bool { return o.cell.stopCount.Load() != o.handledStopCount }

// mustStop reports whether g, the calling goroutine, must call stopGoroutine.
//
//gocell:inline
func (g *goroutine) mustStop() bool { return g.isStopPending() && g.acceptStop() }

// mustStopAfterGrace is mustStop for waits on locks and system calls. It is false until stopGracePeriod has
// passed.
func (g *goroutine) mustStopAfterGrace() bool {
	return g.isStopPending() && g.cell.isGraceExpired.Load() != 0 && g.acceptStop()
}

// acceptStop reports whether a pending stop applies to g. If not, it detaches g from its cell.
//
//go:noinline
func (g *goroutine) acceptStop() bool {
	if g.isNotebookGoroutine() {
		return true
	}
	g.cell, g.handledStopCount = &noCell, 0
	return false
}

// isNotebookGoroutine reports whether notebook code started the calling goroutine, or is on its stack.
//
//go:noinline
func (g *goroutine) isNotebookGoroutine() bool {
	if isProgramProcess || g == g.cell.main || g.coroutine != nil || isNotebookCode(g.creatorPC-1) {
		return true
	}
	for pc, fp := getCallerFrame(uintptr(frameAddress())); fp != 0; pc, fp = getCallerFrame(fp) {
		if isNotebookCode(pc - 1) {
			return true
		}
	}
	return false
}

// isStoppedBeforeStart reports whether g must exit without calling its entry function.
func (g *goroutine) isStoppedBeforeStart() bool {
	return g.isStopPending() && !g.cell.runsNotebookDefers && (isProgramProcess || isNotebookFunc(g.entry))
}

// isNotebookFunc reports whether fn is notebook code. That includes entry stubs, which are in no module.
func isNotebookFunc(fn func()) bool {
	code := abi.FuncPCABIInternal(fn)
	return findModule(code) == nil || isNotebookCode(code)
}

// stopGoroutine acknowledges the stop request, runs the calling goroutine's deferred calls and ends it.
//
//gocell:noreturn
func stopGoroutine() {
	g := getGoroutine()
	g.handledStopCount = g.cell.stopCount.Load()
	g.waitCases = nil
	unwindGoroutine(g.cell.runsNotebookDefers)
}

// poll checks for a stop request. The compiler inserts its equivalent into loops and recursive functions.
//
//gocell:inline
func poll() {
	if threadLoadVolatile(threadStopHintOffset) != 0 {
		pollSlow()
	}
}

// pollSlow is the slow path of a poll in notebook code. A lock that the goroutine still holds stays locked,
// since a later cell can release it.
//
//go:noinline
func pollSlow() {
	g := takeStopHint()
	if g.isStopPending() && !(g.cell.outcome == outcomeInterrupted && g.holdsLock() && g.postponeStop(stopGracePeriod)) {
		stopGoroutine()
	}
}

// pollSlowInLibrary is the slow path of a poll in imported code, whose locks no later cell could release. It
// also postpones the stop of a goroutine that the library started: one that serves later cells will soon
// block, and be detached.
//
//go:noinline
func pollSlowInLibrary() {
	if getThread().critical > 0 {
		return
	}
	g := takeStopHint()
	if g.isStopPending() && isProgramProcess && !g.cell.runsNotebookDefers {
		stopGoroutine() // the program has ended
	}
	if g.isStopPending() && !((g.holdsLock() || !g.isNotebookGoroutine()) && g.postponeStop(stopLibraryTimeout)) {
		g.releasesLocks = g.releasesLocks || g.holdsLock()
		stopGoroutine()
	}
}

// takeStopHint clears the thread's stop hint, and returns the calling goroutine. It does not return if the
// stack has overflowed.
func takeStopHint() *goroutine {
	t := getThread()
	t.stopHint.Store(0)
	if t.current.hasStackOverflow {
		reportStackOverflow()
	}
	return t.current
}

// postponeStop reports whether the first stop of g's cell was requested within the last timeout nanoseconds.
// If so, it sets the stop hint again for the next poll.
func (g *goroutine) postponeStop(timeout int64) bool {
	requestTime := g.cell.firstStopAt.Load()
	if requestTime != 0 && nanotime()-requestTime > timeout {
		return false
	}
	getThread().stopHint.Store(1)
	return true
}

// advanceStop broadcasts a stop request, wakes c's blocked goroutines, and reports the outcome once they have
// stopped. The monitor calls it in each iteration until then.
func (c *cell) advanceStop(now int64) {
	shouldWake := false
	if stopCount := c.stopCount.Load(); stopCount != c.broadcastCount {
		c.broadcastCount, c.broadcastAt, shouldWake = stopCount, now, true
		monitor.interval = minMonitorInterval
		c.firstStopAt.CompareAndSwap(0, now)
		for t := getFirstThread(); t != nil; t = t.next {
			t.stopHint.Store(1)
		}
	}
	if now-c.broadcastAt > stopGracePeriod {
		shouldWake = c.isGraceExpired.Swap(1) == 0 || shouldWake
		c.interruptSyscalls()
	}
	hasGoroutines := false
	all := getGoroutineRecords()
	for i := 0; i < len(all) && (shouldWake || !hasGoroutines); i++ {
		if g := &all[i]; g.isAlive() && g.cell == c && !g.isSuspendedCoroutine {
			hasGoroutines = true
			if shouldWake {
				unpark(g)
			}
		}
	}
	if c.main == nil && (!hasGoroutines || now-c.broadcastAt > stopReportTimeout) {
		c.reportOutcome()
	}
}

// interruptSyscalls makes the blocked system calls of c's goroutines fail with EINTR. The library retries
// them, and stops in beginSyscall.
func (c *cell) interruptSyscalls() {
	for t := getFirstThread(); t != nil; t = t.next {
		if g := t.current; g != nil && g.cell == c && g.isStopPending() {
			signalThread(t.id, sigInterruptSyscall)
		}
	}
}
