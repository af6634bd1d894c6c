package runtime

// The runtime's own synchronization: critical sections, spin locks and thread events.
//
// A signal can suspend a thread at any instruction (sched_suspend.go). A critical section defers that until
// its end, so the collector never sees the runtime's data structures in an inconsistent state.

import "internal/runtime/atomic"

// enterCritical keeps the thread from being suspended until leaveCritical. Sections nest.
// Code in one may allocate, but must not park.
//
//gocell:inline
func enterCritical() {
	getThread().critical++
	compilerBarrier()
}

// leaveCritical ends a critical section, and handles any signal that it has deferred.
//
//gocell:inline
func leaveCritical() {
	t := getThread()
	compilerBarrier()
	t.critical--
	compilerBarrier()
	if t.hasDeferredSignal {
		t.handleDeferredSignal()
	}
}

// A mutex is a spin lock, held within a critical section. Its holder is never suspended, so waiters spin
// rather than queue, and unlocking is a plain store.
type mutex struct{ held atomic.Uint32 }

//gocell:inline
func lock(m *mutex) {
	enterCritical()
	if m.held.Swap(1) != 0 {
		m.lockContended()
	}
}

//gocell:inline
func unlock(m *mutex) {
	m.held.StoreRelease(0)
	leaveCritical()
}

// lockContended spins until it has acquired m.
//
//go:noinline
func (m *mutex) lockContended() {
	for attempt := 0; m.held.Load() != 0 || m.held.Swap(1) != 0; attempt++ {
		backOff(attempt)
	}
}

// backOff waits for another thread. As attempt grows it spins, then yields the CPU, then sleeps.
func backOff(attempt int) {
	switch {
	case attempt < 60:
		for range 1 + attempt/4 {
			spinPause()
		}
	case attempt < 200:
		yieldThread()
	default:
		sleepThread(20e3)
	}
}

// An event lets one thread sleep until another calls post. Each post ends one wait.
type event struct{ posted atomic.Uint32 }

func (e *event) wait() {
	for e.posted.Swap(0) == 0 {
		futexWait(&e.posted, 0, -1)
	}
}

func (e *event) post() {
	e.posted.Store(1)
	futexWakeAll(&e.posted)
}
