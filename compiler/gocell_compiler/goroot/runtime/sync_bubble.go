package runtime

// The bubbles of testing/synctest.
//
// A bubble counts its goroutines that are not durably blocked. The goroutine that called Run stays outside
// the bubble, and whenever that count reaches zero it ends a Wait, advances the fake clock or reports a
// deadlock.

import (
	"internal/abi"
	"unsafe"
)

const (
	bubbleEpoch = 946684800e9 // a bubble's initial clock, in Unix nanoseconds

	// Package sync says which of its waits are durable.
	durableGroupWait = "sync.WaitGroup.Wait (durable)"
)

type bubble struct {
	id     uint32
	driver *goroutine // the goroutine that called Run

	lock        mutex
	memberCount int
	activeCount int        // members that are not durably blocked
	root        *goroutine // nil once it has exited
	waiter      *goroutine // in synctest.Wait

	// timers.lock guards these fields.
	now    int64
	timers timerHeap
	next   *bubble // in bubbles.live
}

// bubbles lists the open bubbles. timers.lock guards it.
var bubbles struct {
	live   *bubble
	lastID uint32
}

// synctestRun runs body in a new bubble, and returns when all its goroutines have exited.
//
//go:linkname synctestRun internal/synctest.Run
func synctestRun(body func()) {
	g := getGoroutine()
	if g.bubble != nil {
		panic("synctest.Run called from within a synctest bubble")
	}
	if godebug.asyncTimers {
		panic("synctest.Run not supported with asynctimerchan!=0")
	}
	b := openBubble(g)
	defer b.close()
	g.bubble = b
	go body()
	g.bubble = nil
	for {
		b.waitUntilIdle()
		switch waiting := b.waiter; {
		case waiting != nil:
			b.waiter = nil
			unpark(waiting)
		case b.memberCount == 0:
			return
		case b.root == nil:
			panicPlain("deadlock: main bubble goroutine has exited but blocked goroutines remain")
		case !b.advanceClock():
			panicPlain("deadlock: all goroutines in bubble are blocked")
		}
	}
}

func openBubble(driver *goroutine) *bubble {
	b := abi.Escape(&bubble{driver: driver, now: bubbleEpoch})
	lock(&timers.lock)
	bubbles.lastID++
	b.id, b.next, bubbles.live = bubbles.lastID, bubbles.live, b
	unlock(&timers.lock)
	return b
}

func (b *bubble) close() {
	lock(&timers.lock)
	link := &bubbles.live
	for *link != b {
		link = &(*link).next
	}
	*link = b.next
	for len(b.timers) > 0 {
		b.timers[0].timer().cancel()
	}
	unlock(&timers.lock)
	removeDeadAssociations()
}

func (b *bubble) waitUntilIdle() {
	for {
		lock(&b.lock)
		active := b.activeCount
		unlock(&b.lock)
		if active == 0 {
			return
		}
		if !park("synctest.Run", unsafe.Pointer(b)) {
			stopGoroutine()
		}
	}
}

// advanceClock moves the fake clock to the next timer, and reports whether there was one. It fires
// simultaneous timers in random order, so that no test depends on their order.
func (b *bubble) advanceClock() bool {
	var due []*timer
	lock(&timers.lock)
	for len(b.timers) > 0 && (due == nil || b.timers[0].when <= b.now) {
		t := b.timers[0].timer()
		b.now, due = max(b.now, t.when), append(due, t)
		t.cancel()
	}
	for remaining := due; len(remaining) > 0; remaining = remaining[1:] {
		chosen := cheaprandn(uint32(len(remaining)))
		remaining[chosen].fire(b.now)
		remaining[chosen] = remaining[0]
	}
	unlock(&timers.lock)
	return due != nil
}

// synctestWait blocks until all other goroutines of the caller's bubble are durably blocked.
//
//go:linkname synctestWait internal/synctest.Wait
func synctestWait() {
	g := getGoroutine()
	b := g.bubble
	if b == nil {
		panic("goroutine is not in a bubble")
	}
	lock(&b.lock)
	other := b.waiter
	if other == nil {
		b.waiter = g
	}
	unlock(&b.lock)
	if other != nil {
		panic("wait already in progress")
	}
	for b.waiter == g {
		if !park("synctest.Wait", unsafe.Pointer(b)) {
			stopGoroutine()
		}
	}
}

func (b *bubble) sleep(duration int64) {
	g, deadline := getGoroutine(), addDuration(b.now, duration)
	wakeupTimer := &timer{waiter: g, owner: g.owner}
	lock(&timers.lock)
	wakeupTimer.schedule(deadline)
	unlock(&timers.lock)
	for b.now < deadline {
		if !park("sleep", unsafe.Pointer(b)) {
			stopGoroutine()
		}
	}
}

// The scheduler calls these methods as the bubble's goroutines start, block, wake and exit.

func (b *bubble) addMember(g *goroutine) {
	lock(&b.lock)
	if b.memberCount == 0 {
		b.root = g
	}
	b.memberCount++
	b.activeCount++
	unlock(&b.lock)
}

func (b *bubble) removeMember(g *goroutine) {
	lock(&b.lock)
	if g == b.root {
		b.root = nil
	}
	b.memberCount--
	b.deactivateAndUnlock()
}

func (b *bubble) deactivateAndUnlock() {
	b.activeCount--
	isIdle := b.activeCount == 0
	unlock(&b.lock)
	if isIdle {
		unpark(b.driver)
	}
}

// block parks g, the calling goroutine, and counts it as inactive meanwhile if its wait is durable.
func (b *bubble) block(g *goroutine) {
	if b.isDurable(g) {
		if g.waitReason != durableGroupWait {
			g.waitReason += " (durable)"
		}
		lock(&b.lock)
		if g.state.Load() == goroutineNotified {
			unlock(&b.lock)
		} else {
			g.isDurablyBlocked = true
			b.deactivateAndUnlock()
		}
	}
	deschedule(switchPark)
	lock(&b.lock)
	b.activate(g)
	unlock(&b.lock)
}

// unpark wakes g. It counts g as active before the waker can block, so the bubble never appears idle in
// between.
func (b *bubble) unpark(g *goroutine) {
	lock(&b.lock)
	b.activate(g)
	g.notify()
	unlock(&b.lock)
}

func (b *bubble) activate(g *goroutine) {
	if g.isDurablyBlocked {
		g.isDurablyBlocked = false
		b.activeCount++
	}
}

// isDurable reports whether only the bubble's own goroutines or its clock can end g's wait.
func (b *bubble) isDurable(g *goroutine) bool {
	switch g.waitReason {
	case "chan send", "chan receive":
		return (*channel)(g.waitObject).bubbleID == b.id
	case "select":
		for i := range g.waitCases {
			if c := g.waitCases[i].channel(); c != nil && c.bubbleID != b.id {
				return false
			}
		}
		return true
	case "sleep", durableGroupWait, "synctest.Wait", "sync.Cond.Wait",
		"chan send (nil chan)", "chan receive (nil chan)", "select (no cases)":
		return true
	}
	return false
}

// A channel or timer that was created in a bubble must not be used outside it.

//gocell:inline
func getBubbleID() uint32 {
	if b := getGoroutine().bubble; b != nil {
		return b.id
	}
	return 0
}

//gocell:inline
func (c *channel) checkBubble(operation string) {
	if c.bubbleID != 0 && c.bubbleID != getBubbleID() {
		fatalOutsideBubble(operation, "channel")
	}
}

//gocell:noreturn
func fatalOutsideBubble(operation, kind string) {
	fatal(operation + " synctest " + kind + " from outside bubble")
}

// associations maps a weak pointer to a WaitGroup to the id of its bubble, for which the WaitGroup has no
// field.
var associations struct {
	lock      mutex
	bubbleIDs map[unsafe.Pointer]uint32
}

//go:linkname synctestAssociate internal/synctest.associate
func synctestAssociate(p unsafe.Pointer) int {
	const withCurrentBubble, withOtherBubble = 1, 2
	handle, id := registerWeakPointer(p), getBubbleID()
	lock(&associations.lock)
	if associations.bubbleIDs == nil {
		associations.bubbleIDs = map[unsafe.Pointer]uint32{}
	}
	earlier := associations.bubbleIDs[handle]
	if earlier == 0 {
		associations.bubbleIDs[handle] = id
	}
	unlock(&associations.lock)
	if earlier != 0 && earlier != id {
		return withOtherBubble
	}
	return withCurrentBubble
}

//go:linkname synctestDisassociate internal/synctest.disassociate
func synctestDisassociate(p unsafe.Pointer) {
	handle := registerWeakPointer(p)
	lock(&associations.lock)
	delete(associations.bubbleIDs, handle)
	unlock(&associations.lock)
}

//go:linkname synctestIsAssociated internal/synctest.isAssociated
func synctestIsAssociated(p unsafe.Pointer) bool {
	handle := registerWeakPointer(p)
	lock(&associations.lock)
	id := associations.bubbleIDs[handle]
	unlock(&associations.lock)
	return id != 0 && id == getBubbleID()
}

func removeDeadAssociations() {
	lock(&associations.lock)
	for handle := range associations.bubbleIDs {
		if loadWeakPointer(handle) == nil {
			delete(associations.bubbleIDs, handle)
		}
	}
	unlock(&associations.lock)
}

//go:linkname synctestIsInBubble internal/synctest.IsInBubble
func synctestIsInBubble() bool { return getGoroutine().bubble != nil }
