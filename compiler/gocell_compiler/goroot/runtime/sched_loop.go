package runtime

// The scheduling loop: an M:N scheduler with work stealing.
//
// A thread must hold a processor to run goroutines. It takes them from that processor's run queue, then from
// the global queues, and then steals from other processors. A thread that finds nothing releases its
// processor and sleeps. Queuing a goroutine wakes a thread only if none is searching already.

import (
	"internal/runtime/atomic"
	"unsafe"
)

const maxProcessors = 256

var scheduler struct {
	processorCount atomic.Int32 // GOMAXPROCS
	busyCount      atomic.Int32 // processors that a thread holds
	searchingCount atomic.Int32 // threads that hold one and are searching for work
	processors     *[maxProcessors]processor
	cpuCount       int

	_            [64]byte
	lock         mutex
	woken        runQueue // made ready by a thread that has no processor
	yielded      runQueue // preempted, or called Gosched
	prefersWoken bool     // alternates, so that the two queues are served in turn
	idleThreads  *thread
}

func initScheduler() {
	memory := allocateMapping(unsafe.Sizeof(*scheduler.processors))
	scheduler.processors = (*[maxProcessors]processor)(unsafe.Pointer(memory))
	for i := range scheduler.processors {
		scheduler.processors[i].id = i
	}
	scheduler.cpuCount = countCPUs()
	processorCount := settings.processorCount
	if processorCount == 0 {
		processorCount = getDefaultProcessorCount()
	}
	scheduler.processorCount.Store(int32(min(processorCount, maxProcessors)))
}

func getActiveProcessors() []processor { return scheduler.processors[:scheduler.processorCount.Load()] }

// runScheduler is the main function of a thread that runs goroutines. It regains control when a goroutine
// cannot switch directly to the next.
func runScheduler(t *thread) {
	t.awaitProcessor()
	for {
		g := t.nextGoroutine
		t.nextGoroutine = nil
		if g == nil {
			g = t.findRunnable()
		}
		if g.thread != nil && g.thread != t {
			g.thread.wakeWithProcessor(t.detachProcessor())
			t.waitWhileIdle()
			continue
		}
		t.current = g
		t.markRunning()
		t.prepareSwitch(g)
		switchContext(&t.scheduler, &g.context)

		hasExited := t.switchReason == switchExit
		t.current = nil
		t.finishSwitch()
		t.markNotRunning()
		if t.lockedGoroutine != nil {
			handOffProcessor(t.detachProcessor())
			if hasExited {
				return // the goroutine may have changed the thread's state, so no other may use it
			}
			t.awaitProcessor()
			t.nextGoroutine = t.lockedGoroutine
		}
	}
}

// findRunnable returns the next goroutine to run. While there is none, t releases its processor and sleeps.
func (t *thread) findRunnable() *goroutine {
	for {
		var g *goroutine
		if !t.processor.isRetired() {
			if g = t.processor.dequeue(); g == nil {
				g = t.searchForWork()
			}
		}
		wasSearching := t.isSearching
		if wasSearching {
			t.isSearching = false
			scheduler.searchingCount.Add(-1)
		}
		if g != nil {
			if wasSearching && hasRunnableGoroutine() {
				wakeSearcher()
			}
			return g
		}
		t.releaseProcessorAndWait(t.detachProcessor())
	}
}

const (
	stealQueueLength = 16    // a queue of this length is stolen from
	stealStallTime   = 4e3   // and any queue whose processor has not switched for this many nanoseconds
	searchSpinTime   = 40e3  // how long a searching thread spins
	searchSleepTime  = 100e3 // how long it then sleeps between attempts
)

// searchForWork polls the network and the global queues, and steals from other processors. It returns nil if
// it finds no goroutine.
//
// Goroutines that exchange messages rapidly run faster on one core than on two, so it does not steal those.
// It keeps sampling their processor instead: while a thread counts as searching, they do not pay for waking
// another.
func (t *thread) searchForWork() *goroutine {
	if !t.isSearching {
		t.isSearching = true
		scheduler.searchingCount.Add(1)
	}
	var switches [maxProcessors]uint32
	for start := nanotime(); !t.processor.isRetired(); {
		if pollWhileSearching() {
			if g := t.processor.dequeue(); g != nil {
				return g
			}
		}
		processors := getActiveProcessors()
		totalBefore := uint32(0)
		for i := range processors {
			switches[i] = processors[i].switchCount.Load()
			totalBefore += switches[i]
		}
		now := nanotime()
		for deadline := now + stealStallTime; now < deadline; now = nanotime() {
			if g := t.processor.dequeueGlobal(); g != nil {
				return g
			}
			spinPause()
		}
		totalAfter := uint32(0)
		for i := range processors {
			victim := &processors[i]
			switchCount := victim.switchCount.Load()
			totalAfter += switchCount
			if victim.hasWork() && (switchCount == switches[i] || victim.queue.length.Load() >= stealQueueLength) {
				if g := t.processor.stealFrom(victim); g != nil {
					return g
				}
			}
		}
		if now-start > searchSpinTime {
			if totalAfter == totalBefore || scheduler.searchingCount.Load() > 1 {
				break
			}
			sleepThread(searchSleepTime)
		}
	}
	return nil
}

// hasRunnableGoroutine reports whether any goroutine is queued. It takes each queue's lock, so that a thread
// that queues one later observes the caller's earlier writes.
func hasRunnableGoroutine() bool {
	lock(&scheduler.lock)
	found := hasGlobalWork()
	unlock(&scheduler.lock)
	all := getActiveProcessors()
	for i := 0; i < len(all) && !found; i++ {
		lock(&all[i].lock)
		found = all[i].hasWork()
		unlock(&all[i].lock)
	}
	return found
}

// needsSearcher reports whether a processor is idle while no thread is searching.
//
//gocell:inline
func needsSearcher() bool {
	return scheduler.searchingCount.Load() == 0 && scheduler.busyCount.Load() < scheduler.processorCount.Load()
}

// wakeSearcher ensures that an idle processor finds the goroutine that the caller has queued. A thread that is
// searching or busy suffices, since it calls hasRunnableGoroutine after it leaves either count.
//
//gocell:inline
func wakeSearcher() {
	if needsSearcher() {
		startSearcher()
	}
}

// startSearcher is the slow path of wakeSearcher. If the system refuses a thread, checkThreadShortage retries.
//
//go:noinline
func startSearcher() {
	p := claimProcessorForSearch()
	if p == nil {
		return
	}
	if t := acquireThread(); t != nil {
		t.isSearching = true
		t.wakeWithProcessor(p)
	} else {
		p.markIdle()
		scheduler.searchingCount.Add(-1)
	}
}

// claimProcessorForSearch returns an idle processor, counted as busy and as searching, or nil if no searcher
// is needed. scheduler.lock covers the test and both counts, so only one of several concurrent callers
// succeeds, and the others change nothing.
func claimProcessorForSearch() (p *processor) {
	lock(&scheduler.lock)
	if needsSearcher() {
		p = claimIdleProcessor()
	}
	if p != nil {
		scheduler.searchingCount.Add(1)
	}
	unlock(&scheduler.lock)
	return p
}

// claimIdleProcessor marks an idle processor as busy and returns it, or nil. The caller holds scheduler.lock.
func claimIdleProcessor() *processor {
	all := getActiveProcessors()
	for i := range all {
		if p := &all[i]; !p.isBusy {
			p.isBusy = true
			scheduler.busyCount.Add(1)
			return p
		}
	}
	return nil
}

func (p *processor) markIdle() {
	lock(&scheduler.lock)
	p.isBusy = false
	scheduler.busyCount.Add(-1)
	unlock(&scheduler.lock)
}

// release makes p idle, and moves its goroutines to the global queue.
func (p *processor) release() {
	p.flushQueue()
	p.markIdle()
	endPollingDelegation()
	if hasRunnableGoroutine() {
		wakeSearcher()
	}
}

// handOffProcessor gives p, which its thread can no longer use, to another thread if there is work, and
// otherwise releases it.
func handOffProcessor(p *processor) {
	var t *thread
	if !p.isRetired() && (p.hasWork() || hasGlobalWork()) {
		if t = acquireThread(); t == nil {
			t = takeWaitingThread()
		}
	}
	if t != nil {
		t.wakeWithProcessor(p)
	} else {
		p.release()
	}
}

// wakeWithProcessor wakes t, which is blocked in awaitProcessor, and gives it p.
func (t *thread) wakeWithProcessor(p *processor) {
	t.handedOffProcessor = p
	t.wakeup.post()
}

// awaitProcessor blocks until another thread calls wakeWithProcessor.
func (t *thread) awaitProcessor() {
	t.wakeup.wait()
	t.attachProcessor(t.handedOffProcessor)
}

func (t *thread) attachProcessor(p *processor) {
	t.processor, p.thread = p, t
	t.preempt.Store(0)
}

func (t *thread) detachProcessor() *processor {
	p := t.processor
	t.processor, p.thread = nil, nil
	return p
}

func (t *thread) joinIdleThreads() {
	lock(&scheduler.lock)
	t.nextIdle, scheduler.idleThreads = scheduler.idleThreads, t
	unlock(&scheduler.lock)
}

func (t *thread) waitWhileIdle() {
	t.joinIdleThreads()
	t.awaitProcessor()
}

// releaseProcessorAndWait releases p and sleeps. It joins the idle list first, so that work that has just
// arrived needs no new thread.
func (t *thread) releaseProcessorAndWait(p *processor) {
	t.joinIdleThreads()
	p.release()
	t.awaitProcessor()
}

// yieldProcessor lets other goroutines use t's processor, while the current goroutine keeps its thread.
func (t *thread) yieldProcessor() {
	handOffProcessor(t.detachProcessor())
	t.reacquireProcessor(&scheduler.yielded)
}

// reacquireProcessor claims an idle processor, or else queues the current goroutine in q and blocks until it
// is scheduled.
func (t *thread) reacquireProcessor(q *runQueue) {
	g := t.current
	lock(&scheduler.lock)
	p := claimIdleProcessor()
	if p == nil {
		g.thread = t
		q.push(g)
	}
	unlock(&scheduler.lock)
	if p != nil {
		t.attachProcessor(p)
		if scheduler.busyCount.Load() == 1 {
			wakeMonitor() // it sleeps while all processors are idle
		}
		return
	}
	t.awaitProcessor()
	if t.lockedGoroutine == nil {
		g.thread = nil
	}
}

// NumCPU returns the number of processors that the process could use when it started.
func NumCPU() int { return scheduler.cpuCount }

// GOMAXPROCS exchanges scheduler.processorCount for n, at most maxProcessors, with the world stopped. An n
// below 1 only reads it.
func GOMAXPROCS(n int) int {
	previous := int(scheduler.processorCount.Load())
	if n > 0 && n != previous {
		// Each thread checks its processor as it resumes.
		runWithWorldStopped(func() { scheduler.processorCount.Store(int32(min(n, maxProcessors))) })
		enterCritical()
		wakeSearcher()
		leaveCritical()
	}
	return previous
}

// SetDefaultGOMAXPROCS sets GOMAXPROCS as if the environment had not.
func SetDefaultGOMAXPROCS() { GOMAXPROCS(getDefaultProcessorCount()) }

// getDefaultProcessorCount returns the number of CPUs, limited by the container's quota. A quota below 2
// counts as 2.
func getDefaultProcessorCount() int {
	if quota := readCPUQuota(); quota > 0 {
		return min(scheduler.cpuCount, max(quota, 2))
	}
	return scheduler.cpuCount
}
