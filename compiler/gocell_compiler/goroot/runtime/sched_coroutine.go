package runtime

// The coroutines of iter.Pull. A coroutine is a pair of goroutines, of which one runs at a time. They switch
// to each other directly, without the run queues.

import "unsafe"

type coroutine struct {
	body      func(*coroutine)
	waiting   *goroutine // the side that is not running
	hasExited bool
}

// newcoro creates a suspended coroutine that will call body.
//
//go:noinline
func newcoro(body func(*coroutine)) *coroutine {
	c, parent := &coroutine{body: body}, getGoroutine()
	enterCritical()
	g := newGoroutine(runCoroutine, parent.owner, false)
	g.coroutine, g.parentID, g.creatorPC = c, parent.id, returnAddress()
	g.language.profileLabels = parent.language.profileLabels
	c.suspend(g)
	leaveCritical()
	return c
}

//gocell:inline
func (c *coroutine) suspend(g *goroutine) {
	c.waiting = g
	g.waitReason, g.waitObject, g.isSuspendedCoroutine = "coroutine", unsafe.Pointer(c), true
}

// coroswitch suspends the calling goroutine, and resumes the other side of c.
func coroswitch(c *coroutine) {
	if c.hasExited {
		fatal("coroswitch on exited coro")
	}
	g := getGoroutine()
	enterCritical()
	next := c.waiting
	c.suspend(g)
	next.owner = g.owner // the body works for whichever cell resumes it
	switchCoroutine(g, next, switchNone)
	if c.hasExited && g.mustStop() {
		stopGoroutine()
	}
}

func runCoroutine() {
	c := getGoroutine().coroutine
	c.body(c)
}

// exit ends the body's goroutine, and resumes the other side.
func (c *coroutine) exit() {
	enterCritical()
	next := c.waiting
	c.waiting, c.hasExited = nil, true
	switchCoroutine(getGoroutine(), next, switchExit)
}

// switchCoroutine switches from g to next, which inherits any thread lock, and leaves the caller's critical
// section.
func switchCoroutine(g, next *goroutine, reason switchReason) {
	t := getThread()
	if t.lockedGoroutine != nil {
		t.lockedGoroutine, next.thread, next.threadLockCount = next, t, g.threadLockCount
		g.thread, g.threadLockCount = nil, 0
	}
	next.waitReason, next.waitObject, next.isSuspendedCoroutine = "", nil, false
	t.previous, t.switchReason = g, reason
	t.prepareSwitch(next)
	switchContext(&g.context, &next.context)
	resumeAfterSwitch()
}
