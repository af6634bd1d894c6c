package runtime

// The semaphores on which package sync builds its locks. The library owns each counter, and the runtime keeps
// the waiters in a hash table of queues, keyed by the counter's address.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A waiter is a blocked goroutine's entry in a waitQueue. It is on that goroutine's stack.
type waiter struct {
	goroutine      *goroutine
	key            uintptr // a semaphore's address, or a ticket
	previous, next *waiter
	isWoken        atomic.Uint32
	startTime      int64 // when it began to wait for a lock, if the mutex profile is on
}

// A waitQueue is a doubly linked list of waiters.
type waitQueue struct{ first, last *waiter }

// insertBefore inserts w before next, or at the end if next is nil.
func (q *waitQueue) insertBefore(w, next *waiter) {
	w.next = next
	if next == nil {
		w.previous, q.last = q.last, w
	} else {
		w.previous, next.previous = next.previous, w
	}
	if w.previous == nil {
		q.first = w
	} else {
		w.previous.next = w
	}
}

func (q *waitQueue) remove(w *waiter) {
	if w.previous == nil {
		q.first = w.next
	} else {
		w.previous.next = w.next
	}
	if w.next == nil {
		q.last = w.previous
	} else {
		w.next.previous = w.previous
	}
}

func (q *waitQueue) find(key uintptr) *waiter {
	w := q.first
	for w != nil && w.key != key {
		w = w.next
	}
	return w
}

// wake removes w and wakes its goroutine. It returns false if w is the placeholder of a stopped goroutine.
func (q *waitQueue) wake(w *waiter) bool {
	q.remove(w)
	g := w.goroutine
	w.isWoken.StoreRelease(1)
	if g != nil {
		unpark(g)
	}
	return g != nil
}

// A semaphoreBucket holds the waiters of all semaphores with the same hash.
type semaphoreBucket struct {
	lock  mutex
	queue waitQueue
}

var semaphores [509]semaphoreBucket

func getSemaphoreBucket(count *uint32) *semaphoreBucket {
	return &semaphores[uintptr(unsafe.Pointer(count))/4%uintptr(len(semaphores))]
}

// semaphoreOptions says how acquireSemaphore waits.
type semaphoreOptions struct {
	reason  string
	atFront bool
	isLock  bool // a stopping cell will probably release it, so the wait has a grace period
	// The library's state still counts a waiter that was stopped. If undo is set, a system goroutine acquires
	// the semaphore instead, and then calls undo.
	undo func(count *uint32)
}

// acquireSemaphore decrements *count, and blocks while that is zero.
func acquireSemaphore(count *uint32, options semaphoreOptions) {
	g, b := getGoroutine(), getSemaphoreBucket(count)
	entry := waiter{goroutine: g, key: uintptr(unsafe.Pointer(count))}
	if options.isLock {
		entry.startTime = mutexProfile.getStartTime()
	}
	w := (*waiter)(abi.NoEscape(unsafe.Pointer(&entry)))
	lock(&b.lock)
	switch {
	case *count > 0:
		*count--
		w.isWoken.StoreRelease(1)
	case options.atFront:
		b.queue.insertBefore(w, b.queue.first)
	default:
		b.queue.insertBefore(w, nil)
	}
	unlock(&b.lock)

	for w.isWoken.Load() == 0 {
		if options.isLock && !g.mustStopAfterGrace() || !options.isLock && !g.mustStop() {
			g.block(options.reason, unsafe.Pointer(count))
			continue
		}
		lock(&b.lock)
		isWoken := w.isWoken.Load() != 0
		if !isWoken {
			b.queue.remove(w)
		}
		unlock(&b.lock)
		if !isWoken {
			abandonSemaphore(count, options.undo)
		}
	}
}

// abandonSemaphore stops the calling goroutine, which was waiting on count. See semaphoreOptions for undo.
//
//gocell:noreturn
func abandonSemaphore(count *uint32, undo func(*uint32)) {
	if undo != nil {
		startSystemGoroutine(func() {
			acquireSemaphore(count, semaphoreOptions{reason: "semacquire", atFront: true})
			undo(count)
		})
	}
	stopGoroutine()
}

// releaseSemaphore wakes the first waiter on count, or increments *count if there is none.
func releaseSemaphore(count *uint32) {
	b := getSemaphoreBucket(count)
	var startTime int64
	lock(&b.lock)
	if w := b.queue.find(uintptr(unsafe.Pointer(count))); w != nil {
		startTime = w.startTime
		b.queue.wake(w)
	} else {
		*count++
	}
	unlock(&b.lock)
	if startTime != 0 {
		sampleUnlock(startTime)
	}
}

//go:linkname mutexSemacquire internal/sync.runtime_SemacquireMutex
func mutexSemacquire(count *uint32, atFront bool, _ int) {
	acquireSemaphore(count, semaphoreOptions{reason: "sync.Mutex.Lock", atFront: atFront, isLock: true})
}

//go:linkname mutexSemrelease internal/sync.runtime_Semrelease
func mutexSemrelease(count *uint32, handOff bool, _ int) {
	releaseSemaphore(count)
	if handOff && getThread().critical == 0 {
		deschedule(switchYield) // the waiter owns the mutex, so let it run
	}
}

//go:linkname mutexCanSpin internal/sync.runtime_canSpin
func mutexCanSpin(attempt int) bool {
	return attempt < 4 && scheduler.busyCount.Load()-scheduler.searchingCount.Load() > 1 &&
		!getThread().processor.hasWork()
}

//go:linkname mutexSpin internal/sync.runtime_doSpin
func mutexSpin() {
	for range 30 {
		spinPause()
	}
}

//go:linkname mutexNanotime internal/sync.runtime_nanotime
func mutexNanotime() int64 { return nanotime() }

//go:linkname syncSemacquire sync.runtime_Semacquire
func syncSemacquire(count *uint32) { acquireSemaphore(count, semaphoreOptions{reason: "semacquire"}) }

//go:linkname syncSemacquireWaitGroup sync.runtime_SemacquireWaitGroup
func syncSemacquireWaitGroup(count *uint32, isDurable bool) {
	reason := "sync.WaitGroup.Wait"
	if isDurable {
		reason = durableGroupWait
	}
	acquireSemaphore(count, semaphoreOptions{reason: reason, undo: func(*uint32) {}})
}

// An rwMutexPrefix has the layout of the first fields of sync.RWMutex.
type rwMutexPrefix struct {
	_                [2]uint32
	writers, readers uint32
}

//go:linkname rwMutexUnlock sync.(*RWMutex).Unlock
func rwMutexUnlock(unsafe.Pointer)

//go:linkname rwMutexRUnlock sync.(*RWMutex).RUnlock
func rwMutexRUnlock(unsafe.Pointer)

//go:linkname syncSemacquireWriter sync.runtime_SemacquireRWMutex
func syncSemacquireWriter(count *uint32, atFront bool, _ int) {
	acquireSemaphore(count, semaphoreOptions{"sync.RWMutex.Lock", atFront, true, func(count *uint32) {
		rwMutexUnlock(unsafe.Add(unsafe.Pointer(count), -int(unsafe.Offsetof(rwMutexPrefix{}.writers))))
	}})
}

//go:linkname syncSemacquireReader sync.runtime_SemacquireRWMutexR
func syncSemacquireReader(count *uint32, atFront bool, _ int) {
	acquireSemaphore(count, semaphoreOptions{"sync.RWMutex.RLock", atFront, true, func(count *uint32) {
		rwMutexRUnlock(unsafe.Add(unsafe.Pointer(count), -int(unsafe.Offsetof(rwMutexPrefix{}.readers))))
	}})
}

//go:linkname syncSemrelease sync.runtime_Semrelease
func syncSemrelease(count *uint32, _ bool, _ int) { releaseSemaphore(count) }

//go:linkname pollSemacquire internal/poll.runtime_Semacquire
func pollSemacquire(count *uint32) {
	acquireSemaphore(count, semaphoreOptions{reason: "semacquire", isLock: true})
}

//go:linkname pollSemrelease internal/poll.runtime_Semrelease
func pollSemrelease(count *uint32) { releaseSemaphore(count) }
