package runtime

// The monitor: a thread without a processor, which initializes the runtime and then runs its event loop.
//
// Each iteration serves the host's requests, polls the network, fires timers, takes processors from long
// system calls and long-running goroutines, and checks the running job for a stop or a deadlock. The interval
// between iterations doubles while nothing happens.

const (
	minMonitorInterval  = 100e3 // nanoseconds between iterations, just after an event
	busyMonitorInterval = 4e6
	idleMonitorInterval = 50e6
	timeSlice           = 10e6
	maxTime             = 1<<63 - 1
)

var monitor struct {
	wakeup          wakeupFD
	interval        int64
	pseudoGoroutine goroutine // the current goroutine while timer callbacks run
}

// A processorSnapshot holds a processor's counters as of the monitor's previous iteration.
type processorSnapshot struct {
	switchCount, syscallCount uint32
	sliceStart                int64 // when the current time slice began
}

func wakeMonitor() { monitor.wakeup.notify() }

// runMonitor is the main function of the monitor thread.
func runMonitor(t *thread) {
	checkSyscalls()
	initHeap()
	initGoroutines()
	initStacks()
	initScheduler()
	monitor.pseudoGoroutine.cell, monitor.interval = &noCell, minMonitorInterval
	t.current = &monitor.pseudoGoroutine

	var snapshots [maxProcessors]processorSnapshot
	var isWoken, shouldPoll bool
	for {
		t.markRunning()
		if isWoken {
			monitor.wakeup.reset()
			serveHostRequests()
			deliverSignals()
		}
		if shouldPoll {
			pollNetwork()
		}
		now := nanotime()
		fireExpiredTimers(now)
		monitor.interval *= 2
		for i := range getActiveProcessors() {
			scheduler.processors[i].preemptIfOverdue(&snapshots[i], now)
		}
		checkThreadShortage(now)
		if c := getRunningJob(); c != nil && c.stopCount.Load() > 0 {
			c.advanceStop(now)
		}
		if c := getRunningJob(); c != nil {
			c.checkDeadlock(now)
		}
		wakeupTime := min(getNextCheckTime(now), trimIdleStacks(now), collectPeriodically(now))
		networkFD := poller.epoll
		if delegatePolling() {
			wakeupTime, networkFD = min(wakeupTime, now+delegatedPollInterval), noDescriptor
		}
		wakeupTime = scheduleMonitorWakeup(wakeupTime)
		t.markNotRunning()
		isWoken, shouldPoll = awaitReadable(uintptr(monitor.wakeup), networkFD, max(wakeupTime-nanotime(), 0))
		shouldPoll = shouldPoll || networkFD == noDescriptor
	}
}

// getNextCheckTime caps the monitor's interval, and returns the time of its next check of the processors and
// the job.
func getNextCheckTime(now int64) int64 {
	job := getRunningJob()
	if scheduler.busyCount.Load() > 0 || job != nil && job.stopCount.Load() > 0 {
		monitor.interval = min(monitor.interval, busyMonitorInterval)
		return now + monitor.interval
	}
	monitor.interval = min(monitor.interval, idleMonitorInterval)
	if job == nil {
		return maxTime
	}
	return now + monitor.interval
}

// preemptIfOverdue takes p from a thread in a long system call, or preempts its goroutine if that has used
// its time slice while others are runnable.
func (p *processor) preemptIfOverdue(snapshot *processorSnapshot, now int64) {
	switchCount, syscallCount := p.switchCount.Load(), p.syscallCount.Load()
	isSameSyscall := syscallCount == snapshot.syscallCount
	snapshot.syscallCount = syscallCount
	if switchCount != snapshot.switchCount {
		snapshot.switchCount, snapshot.sliceStart = switchCount, now
	}
	hasWaitingWork := p.hasWork() || hasGlobalWork()
	// Each preempted goroutine keeps a thread, so the time slice grows with the number of threads.
	isOverdue := hasWaitingWork && now-snapshot.sliceStart > timeSlice*int64(1+threads.count.Load()/256)

	if t := p.syscallThread.Load(); t != 0 && (isSameSyscall || isOverdue) && p.syscallThread.CompareAndSwap(t, 0) {
		p.thread = nil
		handOffProcessor(p)
		snapshot.sliceStart = now
		if hasWaitingWork {
			monitor.interval = minMonitorInterval
		}
	} else if t := p.thread; t != nil && isOverdue {
		snapshot.sliceStart = now
		t.preempt.Store(1)
		signalThread(t.id, sigSuspend)
	}
}
