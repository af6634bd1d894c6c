package runtime

// The runtime's part of sync.Cond.
//
// A waiter takes a numbered ticket before it releases the condition's lock, and tickets are notified in order.
// So a notification that arrives before the waiter has blocked is not lost.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A notifyList is the part of sync.Cond that the runtime manages.
type notifyList struct {
	issuedCount   atomic.Uint32
	notifiedCount uint32
	lock          mutex
	queue         waitQueue
}

// A condPrefix has the layout of the first fields of sync.Cond.
type condPrefix struct {
	locker interface {
		Lock()
		Unlock()
	}
	list notifyList
}

//go:linkname condCheckLayout sync.runtime_notifyListCheck
func condCheckLayout(size uintptr) {
	if size != unsafe.Sizeof(notifyList{}) {
		throw("sync.Cond has an unexpected layout")
	}
}

// condTakeTicket returns the next ticket.
//
//go:linkname condTakeTicket sync.runtime_notifyListAdd
func condTakeTicket(l *notifyList) uint32 { return l.issuedCount.Add(1) - 1 }

// condWait blocks until ticket has been notified.
//
//go:linkname condWait sync.runtime_notifyListWait
func condWait(l *notifyList, ticket uint32) {
	entry := waiter{goroutine: getGoroutine(), key: uintptr(ticket)}
	w := (*waiter)(abi.NoEscape(unsafe.Pointer(&entry)))
	lock(&l.lock)
	if int32(ticket-l.notifiedCount) < 0 {
		w.isWoken.StoreRelease(1)
	} else {
		l.queue.insertBefore(w, nil)
	}
	unlock(&l.lock)
	for w.isWoken.Load() == 0 {
		if !park("sync.Cond.Wait", unsafe.Pointer(l)) {
			l.abandon(w)
		}
	}
}

// abandon stops the calling goroutine, and leaves a placeholder for w. It first reacquires the condition's
// lock, as Wait would, because the deferred calls expect to hold it.
//
//gocell:noreturn
func (l *notifyList) abandon(w *waiter) {
	lock(&l.lock)
	if w.isWoken.Load() == 0 {
		l.queue.insertBefore(&waiter{key: w.key}, w)
		l.queue.remove(w)
	}
	unlock(&l.lock)
	(*condPrefix)(unsafe.Add(unsafe.Pointer(l), -int(unsafe.Offsetof(condPrefix{}.list)))).locker.Lock()
	stopGoroutine()
}

// lockToNotify locks l, and fails if its first waiter is in another synctest bubble.
func (l *notifyList) lockToNotify() {
	lock(&l.lock)
	if w := l.queue.first; w != nil && w.goroutine != nil &&
		w.goroutine.bubble != nil && w.goroutine.bubble != getGoroutine().bubble {
		unlock(&l.lock)
		fatalOutsideBubble("semaphore wake of", "goroutine")
	}
}

//go:linkname condSignal sync.runtime_notifyListNotifyOne
func condSignal(l *notifyList) {
	l.lockToNotify()
	for l.notifiedCount != l.issuedCount.Load() {
		w := l.queue.find(uintptr(l.notifiedCount))
		l.notifiedCount++
		if w == nil || l.queue.wake(w) { // a waiter that has yet to queue will see notifiedCount
			break
		}
	}
	unlock(&l.lock)
}

//go:linkname condBroadcast sync.runtime_notifyListNotifyAll
func condBroadcast(l *notifyList) {
	l.lockToNotify()
	l.notifiedCount = l.issuedCount.Load()
	for l.queue.first != nil {
		l.queue.wake(l.queue.first)
	}
	unlock(&l.lock)
}
