package runtime

// Suspending threads, for preemption and to stop the world.
//
// Compiled code has no safe points. A signal suspends a thread at any instruction outside a critical section,
// and the thread blocks in the handler. The goroutine keeps its thread, so its registers need not be restored
// elsewhere. Threads that are idle or in a system call do not count as running, and need no signal.

import "internal/runtime/atomic"

var world struct{ stopped atomic.Uint32 }

// markNotRunning declares that t does not access the heap until markRunning. Its goroutine's context must
// have been saved.
func (t *thread) markNotRunning() { t.running.StoreRelease(0) }

// markRunning undoes markNotRunning. It blocks while the world is stopped, and exchanges a retired processor.
func (t *thread) markRunning() {
	for {
		t.running.Store(1)
		switch {
		case world.stopped.Load() != 0:
			t.markNotRunning()
			futexWait(&world.stopped, 1, -1)
		case t.processor != nil && t.processor.isRetired():
			t.markNotRunning()
			t.yieldProcessor()
		default:
			return
		}
	}
}

// suspend yields t's processor if it was preempted, and blocks while the world is stopped.
func (t *thread) suspend() {
	t.markNotRunning()
	if t.preempt.Swap(0) != 0 {
		t.yieldProcessor()
	}
	t.markRunning()
}

// handleSuspendSignal suspends the interrupted thread, or defers that until the end of its critical section.
func handleSuspendSignal(signal uint32, info *signalInfo, interrupted *signalContext) {
	forwardSharedSignal(signal, info)
	t := bindSignalledThread()
	switch {
	case t == nil:
	case t.critical > 0:
		t.hasDeferredSignal = true
	default:
		t.critical++
		t.current.context = context{sp: interrupted.sp - redZone, pc: interrupted.pc + 1, fp: interrupted.fp}
		t.signalFrame, t.current.isSuspendedBySignal = uintptr(frameAddress()), true
		t.suspend()
		t.signalFrame, t.current.isSuspendedBySignal = 0, false
		t.critical--
	}
}

// handleDeferredSignal acts on a suspension or a stack overflow that a critical section has deferred, once
// the outermost section has ended.
//
//go:noinline
func (t *thread) handleDeferredSignal() {
	if t.critical > 0 {
		return
	}
	t.hasDeferredSignal = false
	if t.current.hasStackOverflow {
		reportStackOverflow()
	}
	runOnSystemStack(func() { getThread().suspend() })
}

// tryStopWorld returns true once no other thread is running. If another thread is already stopping the world,
// it blocks until that restarts it, and returns false. The caller is on its system stack.
func tryStopWorld() bool {
	self := getThread()
	if !world.stopped.CompareAndSwap(0, 1) {
		self.markNotRunning()
		self.markRunning()
		return false
	}
	for t := getFirstThread(); t != nil; t = t.next {
		if t != self && t.running.Load() != 0 {
			signalThread(t.id, sigSuspend)
		}
	}
	for t := getFirstThread(); t != nil; t = t.next {
		for attempt := 0; t != self && t.running.Load() != 0; attempt++ {
			backOff(attempt)
		}
	}
	return true
}

func startWorld() {
	world.stopped.Store(0)
	futexWakeAll(&world.stopped)
	getThread().markRunning()
}

// runWithWorldStopped runs fn on the system stack while all other threads are suspended.
//
//go:noescape
func runWithWorldStopped(fn func()) {
	runOnSystemStack(func() {
		for !tryStopWorld() {
		}
		fn()
		startWorld()
	})
}
