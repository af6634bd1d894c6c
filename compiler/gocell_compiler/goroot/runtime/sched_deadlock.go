package runtime

// Deadlock detection for the running job.
//
// The global check finds that no goroutine runs and none waits for a timer or I/O. In a notebook an earlier
// cell's goroutine may run indefinitely, so there is also a reachability check, which uses the collector's
// marker: a cell is deadlocked if no goroutine that could still run can reach anything that its goroutines
// wait on.

import "unsafe"

const initialReachabilityDelay = 300e6 // nanoseconds

type deadlockDetector struct {
	isReporting  bool
	blockedSince int64 // when the cell's main goroutine was first seen blocked
	delay        int64 // before the next reachability check; doubles after each
}

// checkDeadlock starts the report if c is deadlocked. If c is already stopping, it requests another stop
// instead. The monitor calls it.
func (c *cell) checkDeadlock(now int64) {
	isStopping := c.stopCount.Load() > 0
	switch {
	case isStopping && c.isGraceExpired.Load() == 0:
	case isStopping:
		if isGloballyDeadlocked() {
			c.stopCount.Add(1) // a deferred call is deadlocked
		}
	case c.deadlockDetector.isReporting:
	case isGloballyDeadlocked() || c.isReachabilityCheckDue(now) && c.isDeadlockedByReachability():
		if getRunningJob() == c && c.stopCount.Load() == 0 {
			c.deadlockDetector.isReporting = true
			startSystemGoroutine(reportDeadlock)
		}
	}
}

// isGloballyDeadlocked reports whether every goroutine is blocked, and no timer or signal can wake one.
func isGloballyDeadlocked() bool {
	// A goroutine that returns from a system call claims a processor before it clears its flag,
	// so the order of these checks matters.
	if scheduler.busyCount.Load() != 0 || hasSignalSubscription() || hasWakingTimer(nil) {
		return false
	}
	all := getGoroutineRecords()
	for i := range all {
		if g := &all[i]; g.isAlive() && !g.isBlocked() {
			return false
		}
	}
	return scheduler.busyCount.Load() == 0
}

// isBlocked reports whether only another goroutine can wake g.
func (g *goroutine) isBlocked() bool {
	return g.isSuspendedCoroutine || g.state.Load() == goroutineParked && !g.isWaitingForOS
}

// isReachabilityCheckDue applies exponential backoff to the reachability checks, since each costs a
// collection.
func (c *cell) isReachabilityCheckDue(now int64) bool {
	detector, main := &c.deadlockDetector, c.main
	switch {
	case isProgramProcess || c.kind != jobCell && c.kind != jobProgram:
	case detector.blockedSince == 0 || main != nil && !main.isBlocked():
		detector.blockedSince, detector.delay = now, max(detector.delay, initialReachabilityDelay)
	case now-detector.blockedSince > detector.delay:
		detector.blockedSince, detector.delay = now, min(2*detector.delay, 10e9)
		return true
	}
	return false
}

// isDeadlockedByReachability stops the world, and reports whether nothing can wake a goroutine of c.
func (c *cell) isDeadlockedByReachability() bool {
	if hasWakingTimer(c) || !c.areAllGoroutinesBlocked() || !tryStopWorld() {
		return false
	}
	isDeadlocked := c.areAllGoroutinesBlocked() && !hasWakingTimer(c) && !c.canBeWoken()
	collectGarbage(false) // canBeWoken has overwritten the mark bits, which the allocator depends on
	startWorld()
	return isDeadlocked
}

func (c *cell) areAllGoroutinesBlocked() bool {
	all := getGoroutineRecords()
	for i := range all {
		if g := &all[i]; g.isAlive() && g.cell == c && !g.isBlocked() {
			return false
		}
	}
	return true
}

// canBeWoken reports whether a goroutine of c could run again. It marks from the goroutines that can run,
// then from those that they could wake, up to a fixed point.
func (c *cell) canBeWoken() bool {
	m := beginMarking()
	m.scanGlobals()
	m.scanTimers(true)
	all := getGoroutineRecords()
	for i := range all {
		all[i].isReachable = false
	}
	for hasChanged := true; hasChanged; {
		m.markTransitively()
		hasChanged = false
		for i := range all {
			g := &all[i]
			if !g.isAlive() || g.isReachable || g.isBlocked() && !g.isWaitObjectReachable() {
				continue
			}
			if g.cell == c {
				m.markTransitively()
				return true
			}
			g.isReachable, hasChanged = true, true
			m.scanGoroutine(g, nil)
		}
	}
	return false
}

func (g *goroutine) isWaitObjectReachable() bool {
	for i := range g.waitCases {
		if g.mayShareObject(unsafe.Pointer(g.waitCases[i].c)) {
			return true
		}
	}
	return g.mayShareObject(g.waitObject)
}

// mayShareObject reports whether a goroutine that can run may have a pointer to p. Escape analysis has proved
// that none has a pointer into g's stack.
func (g *goroutine) mayShareObject(p unsafe.Pointer) bool {
	return mayBeReachable(p) && !(g.stack != nil && g.stack.contains(uintptr(p)))
}

// mayBeReachable reports whether p points to a marked object, or is not nil and points outside the heap.
func mayBeReachable(p unsafe.Pointer) bool {
	start := findObject(uintptr(p))
	return p != nil && (start == 0 || isMarked(start))
}

// reportDeadlock writes the tracebacks of the running job's blocked goroutines, and ends the job.
func reportDeadlock() {
	c := getRunningJob()
	if c == nil {
		return
	}
	const maxTracebackCount = 20
	var tracebacks []byte
	tracebackCount := 0
	forEachGoroutine(func(g *goroutine) {
		if g.cell == c && g.isBlocked() && tracebackCount < maxTracebackCount {
			tracebackCount++
			tracebacks = appendTraceback(append(tracebacks, '\n'), g)
		}
	})
	cause := "all goroutines are asleep"
	if tracebackCount == 0 {
		cause = "no goroutines (main called runtime.Goexit)"
	}
	writeReport(c, append([]byte("fatal error: "+cause+" - deadlock!\n"), tracebacks...))
	c.end(outcomeDeadlock, 2)
}
