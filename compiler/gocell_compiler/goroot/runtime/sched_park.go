package runtime

// Blocking, waking and context switches.
//
// A goroutine that blocks switches directly to the next one in its processor's queue. No other thread may
// resume it while this thread is still on its stack, so the goroutine that was switched to completes the
// state change. A wakeup that arrives earlier is recorded in the state:
//
//	active --park-->   parked   --unpark--> active
//	active --unpark--> notified --park-->   active, without blocking

import "unsafe"

// A switchReason says what finishSwitch must do with the goroutine that a thread has switched away from.
type switchReason uint8

const (
	switchNone switchReason = iota // nothing
	switchPark
	switchYield
	switchExit
)

// park blocks until unpark is called for this goroutine, unless that has happened since the last park. It may
// also return spuriously, so callers loop. It returns false if the goroutine must stop: the caller then
// leaves its wait queues and calls stopGoroutine.
//
//go:noescape
func park(reason string, object unsafe.Pointer) bool {
	g := getGoroutine()
	if g.mustStop() {
		return false
	}
	g.block(reason, object)
	return true
}

// parkForOS is park for a wait that a timer or an I/O event will end, and that is therefore no deadlock.
func parkForOS(reason string) bool {
	g := getGoroutine()
	g.isWaitingForOS = true
	canContinue := park(reason, nil)
	g.isWaitingForOS = false
	return canContinue
}

// block is park without the check for a stop request. g is the calling goroutine.
//
//go:noescape
//gocell:inline
func (g *goroutine) block(reason string, object unsafe.Pointer) {
	if g.state.Load() == goroutineNotified {
		g.state.Store(goroutineActive)
		return
	}
	g.waitReason, g.waitObject = reason, object
	if g.bubble == nil && blockProfile.rate.Load() == 0 {
		deschedule(switchPark)
	} else {
		g.blockInstrumented()
	}
	g.waitReason, g.waitObject = "", nil
}

// blockInstrumented is the slow path of block, which informs the synctest bubble and the block profile.
//
//go:noinline
func (g *goroutine) blockInstrumented() {
	startTime := blockProfile.getStartTime()
	if g.bubble == nil {
		deschedule(switchPark)
	} else {
		g.bubble.block(g)
	}
	if startTime != 0 && !g.isWaitingForOS && !g.isSystem {
		sampleWait(startTime)
	}
}

// unpark ends g's current park, or makes its next one return at once.
func unpark(g *goroutine) {
	if b := g.bubble; b != nil {
		b.unpark(g)
	} else {
		g.notify()
	}
}

// notify is unpark without the accounting for a synctest bubble.
//
//gocell:inline
func (g *goroutine) notify() {
	enterCritical()
	for {
		if g.state.CompareAndSwap(goroutineParked, goroutineActive) {
			enqueue(g)
			break
		}
		if g.state.CompareAndSwap(goroutineActive, goroutineNotified) {
			break
		}
		if state := g.state.Load(); state == goroutineNotified || state == goroutineDead {
			break
		}
	}
	leaveCritical()
}

// Gosched lets other goroutines run.
func Gosched() {
	if getGoroutine().mustStop() {
		stopGoroutine()
	}
	deschedule(switchYield)
}

// deschedule switches from the calling goroutine to the next runnable one, or to the scheduling loop if the
// processor has none that this thread may run.
//
//go:noinline
func deschedule(reason switchReason) {
	enterCritical()
	t := getThread()
	if t.critical != 1 {
		throw("goroutine blocked in a critical section")
	}
	g := t.current
	t.previous, t.switchReason = g, reason
	target := &t.scheduler
	if t.lockedGoroutine == nil {
		if next := t.processor.dequeue(); next != nil && next.thread == nil {
			t.prepareSwitch(next)
			target = &next.context
		} else {
			t.nextGoroutine = next
		}
	}
	switchContext(&g.context, target)
	resumeAfterSwitch()
}

// prepareSwitch makes g the current goroutine of t, and ensures that it has a guarded stack.
//
//gocell:inline
func (t *thread) prepareSwitch(g *goroutine) {
	if g.stack == nil || !g.stack.isGuarded {
		g.prepareStack()
	}
	t.current = g
	if g.isStopPending() {
		t.stopHint.Store(1)
	}
}

// resumeAfterSwitch is the first call of a goroutine after a switch to it. It ends the critical section of
// the switch.
//
//gocell:inline
func resumeAfterSwitch() {
	getThread().finishSwitch()
	leaveCritical()
}

// finishSwitch parks, requeues or frees t.previous, whose stack the thread has left.
//
//gocell:inline
func (t *thread) finishSwitch() {
	g, reason := t.previous, t.switchReason
	t.switchReason = switchNone
	switch reason {
	case switchPark:
		if !g.state.CompareAndSwap(goroutineActive, goroutineParked) {
			g.state.Store(goroutineActive)
			enqueue(g)
		}
	case switchYield:
		enqueueGlobal(&scheduler.yielded, g)
	case switchExit:
		g.free()
	}
}
