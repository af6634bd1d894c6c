package runtime

// Run queues and processors.
//
// Each processor has a FIFO queue, and one slot for the goroutine that was woken last. Two global queues hold
// the goroutines that were woken without a processor, and those that yielded. Goroutines move between queues
// in batches.

import "internal/runtime/atomic"

// A runQueue is a first-in, first-out list of goroutines. Its length may be read without its lock.
type runQueue struct {
	head, tail *goroutine
	length     atomic.Uint32
}

func (q *runQueue) isEmpty() bool { return q.length.Load() == 0 }

//gocell:inline
func (q *runQueue) push(g *goroutine) {
	g.next = nil
	if q.head == nil {
		q.head = g
	} else {
		q.tail.next = g
	}
	q.tail = g
	q.length.StoreRelease(q.length.Load() + 1)
}

//gocell:inline
func (q *runQueue) pop() *goroutine {
	g := q.head
	if g != nil {
		q.head = g.next
		q.length.StoreRelease(q.length.Load() - 1)
	}
	return g
}

// moveTo moves up to limit goroutines from the head of q to the tail of other.
func (q *runQueue) moveTo(other *runQueue, limit uint32) {
	for range min(limit, q.length.Load()) {
		other.push(q.pop())
	}
}

// A processor is the permit that a thread needs to run Go code, with a queue of runnable goroutines. There
// are GOMAXPROCS of them.
type processor struct {
	lock        mutex
	queue       runQueue
	lastWoken   *goroutine    // runs first, while its data is still in the cache
	switchCount atomic.Uint32 // other threads sample it to detect a long-running goroutine

	id            int
	isBusy        bool
	thread        *thread
	syscallThread atomic.Uintptr // the thread, while it is in a system call and may lose the processor
	syscallCount  atomic.Uint32

	_ [64]byte // prevents false sharing
}

const (
	fairnessPeriod = 32 // once in this many switches, goroutines that have waited longer go first
	maxBatchSize   = 64 // the most goroutines that move between queues at once
)

// isRetired reports whether GOMAXPROCS has been lowered to exclude p.
func (p *processor) isRetired() bool { return p.id >= int(scheduler.processorCount.Load()) }

// hasWork reports whether p has a queued goroutine. The result is only a hint unless the caller holds p.lock.
func (p *processor) hasWork() bool { return p.lastWoken != nil || !p.queue.isEmpty() }

// enqueue makes g the next goroutine of the caller's processor, or queues it globally if the caller has none.
// The caller is in a critical section.
func enqueue(g *goroutine) {
	p := getThread().processor
	if p == nil {
		enqueueGlobal(&scheduler.woken, g)
		return
	}
	lock(&p.lock)
	if p.lastWoken != nil {
		p.queue.push(p.lastWoken)
	}
	p.lastWoken = g
	unlock(&p.lock)
	wakeSearcher()
}

func enqueueGlobal(q *runQueue, g *goroutine) {
	lock(&scheduler.lock)
	q.push(g)
	unlock(&scheduler.lock)
	wakeSearcher()
}

// dequeue returns the goroutine that p's own thread should run next, or nil.
func (p *processor) dequeue() *goroutine {
	switchCount := p.switchCount.Load() + 1
	p.switchCount.StoreRelease(switchCount)
	if switchCount%fairnessPeriod == 0 {
		if g := p.dequeueGlobal(); g != nil {
			return g
		}
	}
	lock(&p.lock)
	g := p.lastWoken
	if g == nil || switchCount%fairnessPeriod == 1 && !p.queue.isEmpty() {
		g = p.queue.pop()
	} else {
		p.lastWoken = nil
	}
	unlock(&p.lock)
	if g == nil {
		return p.dequeueGlobal()
	}
	return g
}

func hasGlobalWork() bool { return !scheduler.woken.isEmpty() || !scheduler.yielded.isEmpty() }

// dequeueGlobal returns a goroutine from the global queues, or nil. It alternates between the two, so that a
// woken goroutine does not wait for every preempted one to use another time slice.
func (p *processor) dequeueGlobal() *goroutine {
	if !hasGlobalWork() {
		return nil
	}
	var batch runQueue
	lock(&scheduler.lock)
	scheduler.prefersWoken = !scheduler.prefersWoken
	if !scheduler.woken.isEmpty() && (scheduler.prefersWoken || scheduler.yielded.isEmpty()) {
		fairShare := scheduler.woken.length.Load()/uint32(scheduler.processorCount.Load()) + 1
		scheduler.woken.moveTo(&batch, min(maxBatchSize, fairShare))
	} else {
		scheduler.yielded.moveTo(&batch, 1)
	}
	unlock(&scheduler.lock)
	return p.enqueueBatch(&batch)
}

// stealFrom moves half of victim's queued goroutines to p, and returns the first, or nil.
func (p *processor) stealFrom(victim *processor) *goroutine {
	var batch runQueue
	lock(&victim.lock)
	victim.queue.moveTo(&batch, min(maxBatchSize, (victim.queue.length.Load()+1)/2))
	if batch.isEmpty() && victim.lastWoken != nil {
		batch.push(victim.lastWoken)
		victim.lastWoken = nil
	}
	unlock(&victim.lock)
	return p.enqueueBatch(&batch)
}

// enqueueBatch returns the first goroutine of batch, and queues the rest on p.
func (p *processor) enqueueBatch(batch *runQueue) *goroutine {
	first := batch.pop()
	if !batch.isEmpty() {
		lock(&p.lock)
		batch.moveTo(&p.queue, maxBatchSize)
		unlock(&p.lock)
	}
	return first
}

// flushQueue moves all of p's goroutines to the global queue.
func (p *processor) flushQueue() {
	for g := p.dequeueOldest(); g != nil; g = p.dequeueOldest() {
		enqueueGlobal(&scheduler.woken, g)
	}
}

func (p *processor) dequeueOldest() *goroutine {
	lock(&p.lock)
	g := p.queue.pop()
	if g == nil {
		g, p.lastWoken = p.lastWoken, nil
	}
	unlock(&p.lock)
	return g
}
