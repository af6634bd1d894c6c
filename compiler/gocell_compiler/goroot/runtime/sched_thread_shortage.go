package runtime

// Scheduling when the system refuses to create a thread.
//
// Each preempted goroutine keeps its thread, so a program may need more threads than it would in Go, and more
// than a container allows. It then continues with those that it has: their goroutines share the processors,
// and the others start as those block or exit.

const (
	threadStackSize     = 512 << 10
	threadRetryInterval = 10e6 // nanoseconds after a refusal in which no thread is requested
	threadStallTimeout  = 5e9  // after this long with runnable goroutines and no thread, the process ends
)

var threadShortage struct {
	errno      int     // of the latest refusal
	retryAt    int64   // 0 if there has been none
	unstarted  *thread // a record whose thread could not be created, for reuse
	hasStarted bool    // some thread runs goroutines

	stalledSince int64 // 0 unless goroutines wait while no processor is busy
}

// acquireThread returns an idle thread or a new one, or nil if the system refuses.
func acquireThread() *thread {
	shortage := &threadShortage
	lock(&scheduler.lock)
	t := scheduler.idleThreads
	if t != nil {
		scheduler.idleThreads = t.nextIdle
	}
	if t != nil || shortage.retryAt != 0 && nanotime() < shortage.retryAt {
		unlock(&scheduler.lock)
		return t
	}
	t, shortage.unstarted = shortage.unstarted, nil
	unlock(&scheduler.lock)

	prepareToBlockSignals()
	errno := errNoMemory
	if !shortage.hasStarted || hasVirtualRoom(threadStackSize, getThreadHeadroom()) {
		if t == nil {
			t = newThread(runScheduler)
		}
		errno = t.tryStart()
	}
	if errno == 0 {
		shortage.hasStarted = true
		return t
	}
	if !shortage.hasStarted {
		throwThreadError(errno)
	}
	lock(&scheduler.lock)
	shortage.errno, shortage.retryAt, shortage.unstarted = errno, nanotime()+threadRetryInterval, t
	unlock(&scheduler.lock)
	wakeMonitor()
	return nil
}

// getThreadHeadroom returns the memory that must remain after a thread is created. Threads that only
// preemption needs must leave much more, so that they do not take the heap's share of a limit.
func getThreadHeadroom() uintptr {
	if threads.count.Load() < 2*scheduler.processorCount.Load()+4 || threadShortage.stalledSince != 0 {
		return getFullHeadroom() / 8
	}
	return min(virtualMemory.limit/2, 1<<30)
}

// takeWaitingThread dequeues a runnable goroutine that is bound to a thread, and returns that thread, or nil.
func takeWaitingThread() *thread {
	lock(&scheduler.lock)
	g := scheduler.woken.removeBoundGoroutine()
	if g == nil {
		g = scheduler.yielded.removeBoundGoroutine()
	}
	unlock(&scheduler.lock)
	if g == nil {
		return nil
	}
	return g.thread
}

// removeBoundGoroutine removes and returns the first goroutine near the head of q that is bound to a thread,
// or nil.
func (q *runQueue) removeBoundGoroutine() *goroutine {
	const maxSearched = 1024
	var previous *goroutine
	for g, index := q.head, 0; g != nil && index < maxSearched; previous, g, index = g, g.next, index+1 {
		if g.thread == nil {
			continue
		}
		if previous == nil {
			return q.pop()
		}
		if previous.next = g.next; q.tail == g {
			q.tail = previous
		}
		q.length.StoreRelease(q.length.Load() - 1)
		return g
	}
	return nil
}

// checkThreadShortage retries thread creation while goroutines wait for one, and throws after
// threadStallTimeout without progress. The monitor calls it.
func checkThreadShortage(now int64) {
	shortage := &threadShortage
	if shortage.retryAt == 0 {
		return
	}
	if scheduler.busyCount.Load() > 0 || !hasGlobalWork() {
		shortage.stalledSince = 0
	} else if shortage.stalledSince == 0 {
		shortage.stalledSince = now
	} else if now-shortage.stalledSince > threadStallTimeout {
		throwThreadError(shortage.errno)
	}
	if hasGlobalWork() {
		wakeSearcher()
	}
}

//gocell:noreturn
func throwThreadError(errno int) {
	throwSyscallError("another thread (see ulimit -u, ulimit -v and the cgroup's pids.max)", errno)
}
