package runtime

// Timers, and the runtime's side of package time.
//
// Pending timers form one binary min-heap, and the monitor fires them. It holds timers.lock as it does, so no
// value is sent after Stop or Reset has returned. The callbacks of package time never block. A synctest
// bubble has a heap and a clock of its own, under the same lock.

import (
	"internal/abi"
	"unsafe"
)

type timer struct {
	when, period int64
	position     int // in the heap, counted from 1; 0 if it is not there

	waiter *goroutine // if set, the timer just wakes this goroutine

	callback func(argument any, sequence uintptr, delay int64)
	argument any
	channel  unsafe.Pointer // where callback sends, if it does
	owner
}

// A timerEntry holds its timer's address as an integer, so that the timer is not a root. scanTimers decides
// which are.
type timerEntry struct {
	when    int64
	address uintptr
}

func (e timerEntry) timer() *timer { return (*timer)(unsafe.Pointer(e.address)) }

type timerHeap []timerEntry

var timers struct {
	lock     mutex
	heap     timerHeap
	wakeupAt int64 // when the monitor will next wake
}

func (t *timer) getHeap() *timerHeap {
	if t.bubble != nil {
		return &t.bubble.timers
	}
	return &timers.heap
}

// schedule adds t to its heap, to fire at when. The caller holds timers.lock, as for every method that
// changes a heap.
func (t *timer) schedule(when int64) {
	t.when = when
	t.getHeap().push(timerEntry{when, uintptr(unsafe.Pointer(t))})
	if when < timers.wakeupAt && t.bubble == nil {
		timers.wakeupAt = when
		wakeMonitor()
	}
}

// cancel removes t from its heap, and reports whether it was there.
func (t *timer) cancel() (wasPending bool) {
	if t.position == 0 {
		return false
	}
	heap := t.getHeap()
	count := len(*heap)
	last := (*heap)[count-1]
	*heap = (*heap)[:count-1]
	if t.position != count {
		heap.sift(last, t.position)
	}
	t.position = 0
	return true
}

func (heap *timerHeap) push(e timerEntry) {
	*heap = append(*heap, e)
	heap.sift(e, len(*heap))
}

// sift stores e at the vacant position, which counts from 1, and moves it up or down to restore the heap
// order.
func (heap timerHeap) sift(e timerEntry, position int) {
	for {
		other := position / 2
		if other == 0 || heap[other-1].when <= e.when {
			other = 2 * position
			if other < len(heap) && heap[other].when < heap[other-1].when {
				other++
			}
			if other > len(heap) || e.when <= heap[other-1].when {
				break
			}
		}
		heap[position-1] = heap[other-1]
		heap[position-1].timer().position = position
		position = other
	}
	heap[position-1], e.timer().position = e, position
}

// scanTimers marks the pending timers. Unless includesChannelTimers is set, it skips those outside bubbles
// that only send on a channel.
func (m *marker) scanTimers(includesChannelTimers bool) {
	for _, e := range timers.heap {
		if includesChannelTimers || e.timer().channel == nil {
			m.markPointer(e.address)
		}
	}
	for b := bubbles.live; b != nil; b = b.next {
		for _, e := range b.timers {
			m.markPointer(e.address)
		}
	}
}

// cancelUnreachableTimers runs after marking. It cancels the timers whose channels are unreachable, and marks
// the others.
func (m *marker) cancelUnreachableTimers() {
	pending := timers.heap
	timers.heap = pending[:0]
	for _, e := range pending {
		if c := e.timer().channel; c == nil || mayBeReachable(c) {
			timers.heap.push(e)
			m.markPointer(e.address)
		}
	}
	m.markTransitively()
}

func fireExpiredTimers(now int64) {
	for hasExpired := true; hasExpired; {
		lock(&timers.lock)
		timers.wakeupAt = 0 // the monitor is awake
		if hasExpired = len(timers.heap) > 0 && timers.heap[0].when <= now; hasExpired {
			timers.heap[0].timer().fire(now)
		}
		unlock(&timers.lock)
	}
}

// fire wakes t's waiter or calls its callback, and reschedules t if it is periodic.
func (t *timer) fire(now int64) {
	t.cancel()
	if t.waiter != nil {
		unpark(t.waiter)
		return
	}
	delay := now - t.when
	if t.period > 0 {
		t.schedule(addDuration(now, t.period-delay%t.period))
	}
	g := getGoroutine()
	savedOwner := g.owner
	g.owner = t.owner // for the goroutine that AfterFunc starts, and a bubble's clock
	t.callback(t.argument, 0, delay)
	g.owner = savedOwner
}

// addDuration returns now + duration, saturating at maxTime. duration must be positive.
func addDuration(now, duration int64) int64 { return now + min(duration, maxTime-now) }

// scheduleMonitorWakeup returns the earlier of latest and the first timer's time, and records it, so that
// scheduling an earlier timer wakes the monitor.
func scheduleMonitorWakeup(latest int64) int64 {
	lock(&timers.lock)
	if len(timers.heap) > 0 {
		latest = min(latest, timers.heap[0].when)
	}
	timers.wakeupAt = latest
	unlock(&timers.lock)
	return latest
}

// hasWakingTimer reports whether a pending timer will make a goroutine runnable. If c is not nil, only timers
// that would start a goroutine of c count.
func hasWakingTimer(c *cell) (found bool) {
	lock(&timers.lock)
	for i := 0; i < len(timers.heap) && !found; i++ {
		if t := timers.heap[i].timer(); t.channel != nil {
			found = c == nil && hasReceiver(t.channel)
		} else {
			found = c == nil || t.cell == c
		}
	}
	unlock(&timers.lock)
	return found
}

// parkUntil is parkForOS with a deadline.
func parkUntil(reason string, when int64) bool {
	wakeupTimer := timer{waiter: getGoroutine()}
	t := (*timer)(abi.NoEscape(unsafe.Pointer(&wakeupTimer)))
	lock(&timers.lock)
	t.schedule(when)
	unlock(&timers.lock)
	canContinue := parkForOS(reason)
	lock(&timers.lock)
	t.cancel()
	unlock(&timers.lock)
	return canContinue
}

//go:linkname timeSleep time.Sleep
func timeSleep(duration int64) {
	if duration <= 0 {
		return
	}
	if b := getGoroutine().bubble; b != nil {
		b.sleep(duration)
		return
	}
	for deadline := addDuration(nanotime(), duration); ; {
		if !parkUntil("sleep", deadline) {
			stopGoroutine()
		}
		if nanotime() >= deadline {
			return
		}
	}
}

// A libraryTimer starts with the fields of time.Timer and time.Ticker.
type libraryTimer struct {
	c           unsafe.Pointer
	initialized bool
	timer
}

//go:linkname timeNewTimer time.newTimer
func timeNewTimer(
	when, period int64, callback func(any, uintptr, int64), argument any, channel unsafe.Pointer,
) *libraryTimer {
	t := abi.Escape(&libraryTimer{initialized: true})
	t.callback, t.argument, t.bubble = callback, argument, getGoroutine().bubble
	if channel != nil && !godebug.asyncTimers {
		t.channel = channel
		markTimerChannel(channel)
	}
	timeResetTimer(t, when, period)
	return t
}

//go:linkname timeStopTimer time.stopTimer
func timeStopTimer(t *libraryTimer) bool {
	t.checkBubble("stop of")
	lock(&timers.lock)
	wasPending := t.cancelAndDrain()
	unlock(&timers.lock)
	return wasPending
}

//go:linkname timeResetTimer time.resetTimer
func timeResetTimer(t *libraryTimer, when, period int64) bool {
	t.checkBubble("reset of")
	now, childOwner := timeRuntimeNano(), getGoroutine().getChildOwner()
	lock(&timers.lock)
	wasPending := t.cancelAndDrain()
	t.when, t.period, t.cell, t.handledStopCount = when, period, childOwner.cell, childOwner.handledStopCount
	if when <= now && (t.channel != nil || t.bubble != nil) {
		t.fire(now) // a receive that follows at once must succeed, and a bubble need not block first
	} else {
		t.schedule(when)
	}
	unlock(&timers.lock)
	return wasPending
}

func (t *timer) checkBubble(operation string) {
	if t.bubble != nil && t.bubble != getGoroutine().bubble {
		fatalOutsideBubble(operation, "timer")
	}
}

// cancelAndDrain cancels t, and discards a value that it has sent and nobody has received.
func (t *timer) cancelAndDrain() (wasPending bool) {
	unreceived := t.channel != nil && drainChannel(t.channel)
	return t.cancel() || unreceived
}

//go:linkname timeNow time.now
func timeNow() (sec int64, nsec int32, monotonic int64) {
	sec, nsec = walltime()
	return sec, nsec, nanotime()
}

//go:linkname timeRuntimeNow time.runtimeNow
func timeRuntimeNow() (sec int64, nsec int32, monotonic int64) {
	if b := getGoroutine().bubble; b != nil {
		return b.now / 1e9, int32(b.now % 1e9), 0
	}
	return timeNow()
}

//go:linkname timeRuntimeNano time.runtimeNano
func timeRuntimeNano() int64 {
	if b := getGoroutine().bubble; b != nil {
		return b.now
	}
	return nanotime()
}

//go:linkname timeIsInBubble time.runtimeIsBubbled
func timeIsInBubble() bool { return synctestIsInBubble() }
