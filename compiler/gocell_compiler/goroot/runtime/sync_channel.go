package runtime

// Channels: a ring buffer and two queues of waiters, under one lock.
//
// A goroutine that must block adds a waiter to the channel's queue. Stacks do not move, so the waiter is on
// its stack, and the goroutine that completes the operation copies the value directly to or from there.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

type channel struct {
	lock     mutex
	closed   uint32
	isTimer  bool   // it belongs to a timer, and appears unbuffered to programs
	bubbleID uint32 // the id of the synctest bubble that made it, or 0

	count, capacity, head uintptr // the buffer is a ring
	buffer                unsafe.Pointer
	elem                  *abi.Type

	senders, receivers channelWaitQueue
}

// A channelWait is the state of one blocked operation. In a select, several waiters share it, and one of them
// completes it.
type channelWait struct {
	goroutine      *goroutine
	state          atomic.Uint32
	completedIndex int  // the index of the waiter that completed it
	ok             bool // false if its channel was closed
}

const (
	waitPending   = iota
	waitClaimed   // by a goroutine that is completing it, or by its own, which cancels it
	waitCompleted // its goroutine may return, and so free it, at any time
)

// A channelWaiter is an entry in a channel's queue of senders or receivers.
type channelWaiter struct {
	wait           *channelWait
	elem           unsafe.Pointer
	index          int
	next, previous *channelWaiter
}

type channelWaitQueue struct{ first, last *channelWaiter }

func (q *channelWaitQueue) add(w *channelWaiter) {
	w = keepOnStack(w)
	if w.previous = q.last; w.previous == nil {
		q.first = w
	} else {
		w.previous.next = w
	}
	q.last = w
}

// remove unlinks w, if it is still in q.
func (q *channelWaitQueue) remove(w *channelWaiter) {
	switch {
	case w.previous != nil:
		w.previous.next = w.next
	case q.first == w:
		q.first = w.next
	default:
		return
	}
	if w.next == nil {
		q.last = w.previous
	} else {
		w.next.previous = w.previous
	}
	w.next, w.previous = nil, nil
}

// claimWaiter dequeues waiters until it has claimed one whose wait is pending, and returns that, or nil. The
// caller must complete it.
func (q *channelWaitQueue) claimWaiter() *channelWaiter {
	for w := q.first; w != nil; w = q.first {
		q.remove(w)
		if w.wait.state.CompareAndSwap(waitPending, waitClaimed) {
			return w
		}
	}
	return nil
}

// complete ends w's claimed wait with the result ok, and returns the goroutine to wake.
func (w *channelWaiter) complete(ok bool) *goroutine {
	wait := w.wait
	g := wait.goroutine
	wait.completedIndex, wait.ok = w.index, ok
	wait.state.StoreRelease(waitCompleted)
	return g
}

// block parks until wait is completed, and returns true. It returns false if the goroutine must stop.
func (wait *channelWait) block(reason string, c *channel) bool {
	for wait.state.Load() != waitCompleted {
		if !park(reason, unsafe.Pointer(c)) && wait.state.CompareAndSwap(waitPending, waitClaimed) {
			return false
		}
	}
	return true
}

// blockForever parks the calling goroutine until its cell stops it.
//
//gocell:noreturn
func blockForever(reason string) {
	for park(reason, nil) {
	}
	stopGoroutine()
}

// makechan implements make for a channel type.
func makechan(t *abi.ChanType, capacity int) *channel {
	size, ok := getArraySize(t.Elem.Size_, capacity)
	if !ok || size > maxAlloc-unsafe.Sizeof(channel{}) {
		panicPlain("makechan: size out of range")
	}
	return &channel{
		capacity: uintptr(capacity), buffer: mallocgc(size, t.Elem, true), elem: t.Elem, bubbleID: getBubbleID(),
	}
}

// getSlot returns the address of the buffer's element i, counted from the oldest.
func (c *channel) getSlot(i uintptr) unsafe.Pointer {
	if i += c.head; i >= c.capacity {
		i -= c.capacity
	}
	return unsafe.Add(c.buffer, i*c.elem.Size_)
}

// copyElement copies the element at src to dst. A nil dst discards it, and a nil src is the zero value.
func (c *channel) copyElement(dst, src unsafe.Pointer) {
	switch {
	case dst == nil:
	case src == nil:
		typedmemclr(c.elem, dst)
	default:
		typedmemmove(c.elem, dst, src)
	}
}

// A channelResult is the result of trying to send or receive without blocking.
type channelResult struct {
	isDone bool
	ok     bool       // false if the channel is closed
	peer   *goroutine // the goroutine to wake, if any
}

// finish wakes the peer, and panics after a send on a closed channel. The channel must have been unlocked.
func (r channelResult) finish(isSend bool) (ok bool) {
	if r.peer != nil {
		unpark(r.peer)
	}
	if isSend && !r.ok {
		panicPlain("send on closed channel")
	}
	return r.ok
}

// trySend sends the value at elem if that needs no blocking. The caller holds c.lock.
func (c *channel) trySend(elem unsafe.Pointer) channelResult {
	if c.closed != 0 {
		return channelResult{isDone: true}
	}
	if receiver := c.receivers.claimWaiter(); receiver != nil {
		c.copyElement(receiver.elem, elem)
		return channelResult{isDone: true, ok: true, peer: receiver.complete(true)}
	}
	if c.count == c.capacity {
		return channelResult{}
	}
	typedmemmove(c.elem, c.getSlot(c.count), elem)
	c.count++
	return channelResult{isDone: true, ok: true}
}

// tryReceive receives into elem, which may be nil, if that needs no blocking. The caller holds c.lock.
func (c *channel) tryReceive(elem unsafe.Pointer) channelResult {
	sender := c.senders.claimWaiter()
	switch {
	case c.count > 0:
		c.takeOldest(elem)
		if sender == nil {
			c.count--
			return channelResult{isDone: true, ok: true}
		}
		typedmemmove(c.elem, c.getSlot(c.count-1), sender.elem)
	case sender != nil:
		c.copyElement(elem, sender.elem)
	case c.closed != 0:
		c.copyElement(elem, nil)
		return channelResult{isDone: true}
	default:
		return channelResult{}
	}
	return channelResult{isDone: true, ok: true, peer: sender.complete(true)}
}

// takeOldest moves the oldest buffered element to elem. The caller updates count: other threads read it
// without the lock, so it must not drop while a blocked sender refills the slot.
func (c *channel) takeOldest(elem unsafe.Pointer) {
	oldest := c.getSlot(0)
	c.copyElement(elem, oldest)
	if c.elem.Pointers() {
		typedmemclr(c.elem, oldest)
	}
	if c.head++; c.head == c.capacity {
		c.head = 0
	}
}

// blockInQueue adds a waiter to queue, unlocks c, and blocks until another goroutine completes the operation.
func (c *channel) blockInQueue(queue *channelWaitQueue, elem unsafe.Pointer, reason string) channelResult {
	wait := channelWait{goroutine: getGoroutine()}
	waiter := channelWaiter{wait: keepOnStack(&wait), elem: elem}
	queue.add(&waiter)
	unlock(&c.lock)
	if !wait.block(reason, c) {
		lock(&c.lock)
		queue.remove(&waiter)
		unlock(&c.lock)
		stopGoroutine()
	}
	return channelResult{isDone: true, ok: wait.ok}
}

// chansend implements c <- *elem.
//
//go:noescape
func chansend(c *channel, elem unsafe.Pointer) {
	if c == nil {
		blockForever("chan send (nil chan)")
	}
	c.checkBubble("send on")
	lock(&c.lock)
	result := c.trySend(elem)
	if result.isDone {
		unlock(&c.lock)
	} else {
		result = c.blockInQueue(&c.senders, elem, "chan send")
	}
	result.finish(true)
}

// chanrecv implements *elem, ok = <-c, and returns ok. elem may be nil.
//
//go:noescape
func chanrecv(c *channel, elem unsafe.Pointer) bool {
	if c == nil {
		blockForever("chan receive (nil chan)")
	}
	c.checkBubble("receive on")
	lock(&c.lock)
	result := c.tryReceive(elem)
	if result.isDone {
		unlock(&c.lock)
	} else {
		result = c.blockInQueue(&c.receivers, elem, "chan receive")
	}
	return result.finish(false)
}

// closechan implements close(c).
func closechan(c *channel) {
	if c == nil {
		panicPlain("close of nil channel")
	}
	c.checkBubble("close of")
	lock(&c.lock)
	if c.closed != 0 {
		unlock(&c.lock)
		panicPlain("close of closed channel")
	}
	atomic.Store(&c.closed, 1)
	for w := c.receivers.claimWaiter(); w != nil; w = c.receivers.claimWaiter() {
		c.copyElement(w.elem, nil)
		unpark(w.complete(false))
	}
	for w := c.senders.claimWaiter(); w != nil; w = c.senders.claimWaiter() {
		unpark(w.complete(false))
	}
	unlock(&c.lock)
}

func chanlen(c *channel) int {
	if c == nil || c.isTimer {
		return 0
	}
	return int(atomic.Loaduintptr(&c.count))
}

func chancap(c *channel) int {
	if c == nil || c.isTimer {
		return 0
	}
	return int(c.capacity)
}

// The operations that timers need on their channels.

func markTimerChannel(c unsafe.Pointer) { (*channel)(c).isTimer = true }

func hasReceiver(c unsafe.Pointer) bool {
	return atomic.Loadp(unsafe.Pointer(&(*channel)(c).receivers.first)) != nil
}

// drainChannel discards the buffered values, and reports whether there were any.
func drainChannel(p unsafe.Pointer) bool {
	c := (*channel)(p)
	lock(&c.lock)
	hadValues := c.count > 0
	for ; c.count > 0; c.count-- {
		c.takeOldest(nil)
	}
	unlock(&c.lock)
	return hadValues
}
