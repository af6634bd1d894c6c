package runtime

// The select statement.
//
// It locks all its channels, in address order to avoid deadlock, and tries the cases in random order. If none
// can proceed, it adds a waiter to each channel and blocks until one of them is completed.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A selectCase is one send or receive. Compiled code depends on its layout.
type selectCase struct {
	c    unsafe.Pointer
	elem unsafe.Pointer
	send bool
}

// maxStackSelectCases is the number of cases up to which a select does not allocate.
const maxStackSelectCases = 8

func (s *selectCase) channel() *channel { return (*channel)(s.c) }

func (s *selectCase) tryOperation() channelResult {
	if s.send {
		return s.channel().trySend(s.elem)
	}
	return s.channel().tryReceive(s.elem)
}

func (s *selectCase) getQueue() *channelWaitQueue {
	if s.send {
		return &s.channel().senders
	}
	return &s.channel().receivers
}

// selectgo executes one of the cases that can proceed, and returns its index. If none can, it blocks, or
// returns -1 if block is false.
//
//go:noescape
func selectgo(cases []selectCase, block bool) (chosen int, received bool) {
	if !block && len(cases) == 1 && !cases[0].send && cases[0].channel().wouldBlockReceive() {
		return -1, false
	}
	var orderBuffer [maxStackSelectCases]int
	var channelBuffer [maxStackSelectCases]*channel
	order, channels := orderBuffer[:0], channelBuffer[:0]
	for i := range cases {
		if cases[i].c != nil {
			cases[i].channel().checkBubble("select on")
			order, channels = append(order, i), append(channels, cases[i].channel())
		}
	}
	channels = sortAndDeduplicate(channels)

	for _, c := range channels {
		lock(&c.lock)
	}
	for i := range order {
		// Trying in random order gives each ready case the same chance.
		other := i + int(cheaprandn(uint32(len(order)-i)))
		order[i], order[other] = order[other], order[i]
		if result := cases[order[i]].tryOperation(); result.isDone {
			unlockAll(channels)
			return order[i], result.finish(cases[order[i]].send)
		}
	}
	if !block {
		unlockAll(channels)
		return -1, false
	}
	return blockOnCases(cases, order, channels)
}

// wouldBlockReceive reports whether a receive would block, without taking the lock. A channel never reopens,
// so one that is observed empty and then open was both at the first observation.
func (c *channel) wouldBlockReceive() bool {
	switch {
	case c == nil:
		return true
	case c.capacity > 0:
		return atomic.Loaduintptr(&c.count) == 0 && atomic.Load(&c.closed) == 0
	}
	return atomic.Loadp(unsafe.Pointer(&c.senders.first)) == nil && atomic.Load(&c.closed) == 0
}

// blockOnCases adds a waiter for each case in order, unlocks the channels in locked, and blocks until one
// case is completed.
func blockOnCases(cases []selectCase, order []int, locked []*channel) (chosen int, received bool) {
	if len(cases) == 0 {
		blockForever("select (no cases)")
	}
	wait := channelWait{goroutine: getGoroutine()}
	var waiterBuffer [maxStackSelectCases]channelWaiter
	waiters := waiterBuffer[:]
	if len(order) > len(waiterBuffer) {
		waiters = make([]channelWaiter, len(order))
	}
	for i, index := range order {
		waiters[i] = channelWaiter{wait: keepOnStack(&wait), elem: cases[index].elem, index: index}
		cases[index].getQueue().add(&waiters[i])
	}
	unlockAll(locked)

	wait.goroutine.waitCases = cases
	isCompleted := wait.block("select", nil)
	wait.goroutine.waitCases = nil

	for i, index := range order {
		if !isCompleted || index != wait.completedIndex {
			c := cases[index].channel()
			lock(&c.lock)
			cases[index].getQueue().remove(&waiters[i])
			unlock(&c.lock)
		}
	}
	if !isCompleted {
		stopGoroutine()
	}
	return wait.completedIndex, channelResult{ok: wait.ok}.finish(cases[wait.completedIndex].send)
}

func unlockAll(channels []*channel) {
	for _, c := range channels {
		unlock(&c.lock)
	}
}

// sortAndDeduplicate orders channels by address and removes duplicates, in place. Shellsort is short, and
// fast for two channels or for thousands.
func sortAndDeduplicate(channels []*channel) []*channel {
	for gap := len(channels); gap > 1; {
		gap = (gap + 1) / 3
		for i := gap; i < len(channels); i++ {
			for j := i; j >= gap && uintptr(unsafe.Pointer(channels[j])) < uintptr(unsafe.Pointer(channels[j-gap])); j -= gap {
				channels[j], channels[j-gap] = channels[j-gap], channels[j]
			}
		}
	}
	count := 0
	for _, c := range channels {
		if count == 0 || c != channels[count-1] {
			channels[count] = c
			count++
		}
	}
	return channels[:count]
}
