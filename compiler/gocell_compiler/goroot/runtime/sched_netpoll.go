package runtime

// The network poller, behind internal/poll: one edge-triggered epoll instance, polled by the monitor and by
// threads that search for work.
//
// A waiting goroutine itself rechecks readiness, its deadline and whether the descriptor is closing, so code
// that changes one of these only has to wake it.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A pollDescriptor is reused and never freed, so a late event causes at most a spurious wakeup.
type pollDescriptor struct {
	fd          uintptr
	closing     atomic.Uint32
	read, write pollDirection
	next        *pollDescriptor
}

// A pollDirection is the state of a descriptor for reading, or for writing.
type pollDirection struct {
	isReady  atomic.Uint32
	deadline atomic.Int64 // 0 for none
	waiter   atomic.UnsafePointer
}

// The results that internal/poll expects.
const (
	pollOK = iota
	pollClosing
	pollTimeout
)

var poller struct {
	epoll    uintptr
	lock     mutex
	freeList *pollDescriptor

	waiterCount    atomic.Int32
	searcherPolled atomic.Uint32 // a searching thread has found events since the monitor's last iteration
	delegated      atomic.Uint32
}

const delegatedPollInterval = 1e6

// delegatePolling reports whether the monitor should leave polling to the searching threads. While those find
// events, waking the monitor for each would only add latency.
func delegatePolling() bool {
	delegated := poller.searcherPolled.Swap(0)
	poller.delegated.Store(delegated)
	return delegated != 0 && scheduler.busyCount.Load() > 0
}

// pollWhileSearching polls the network, and reports whether that may have queued goroutines on the caller's
// processor.
func pollWhileSearching() bool {
	if poller.waiterCount.Load() == 0 || pollNetwork() == 0 {
		return false
	}
	poller.searcherPolled.StoreRelease(1)
	return true
}

// endPollingDelegation makes the monitor poll again. It is called when a processor becomes idle.
func endPollingDelegation() {
	if poller.delegated.Swap(0) != 0 {
		poller.searcherPolled.Store(0)
		wakeMonitor()
	}
}

func (d *pollDirection) wake() {
	if g := (*goroutine)(d.waiter.Load()); g != nil {
		unpark(g)
	}
}

func (pd *pollDescriptor) getDirection(mode int) *pollDirection {
	if mode == 'r' {
		return &pd.read
	}
	return &pd.write
}

func (pd *pollDescriptor) getStatus(d *pollDirection) int {
	if pd.closing.Load() != 0 {
		return pollClosing
	}
	if deadline := d.deadline.Load(); deadline != 0 && deadline <= nanotime() {
		return pollTimeout
	}
	return pollOK
}

// pollNetwork wakes the goroutines whose descriptors have become ready, and returns the number of events.
func pollNetwork() int {
	var events [128]epollEvent
	count := pollEpollEvents(poller.epoll, events[:])
	for i := range count {
		pd := (*pollDescriptor)(unsafe.Pointer(events[i].userData()))
		if events[i].events&(epollReadable|epollBroken) != 0 {
			pd.read.isReady.Store(1)
			pd.read.wake()
		}
		if events[i].events&(epollWritable|epollBroken) != 0 {
			pd.write.isReady.Store(1)
			pd.write.wake()
		}
	}
	return count
}

// pollInitServer does nothing, because the poller starts with the runtime.
//
//go:linkname pollInitServer internal/poll.runtime_pollServerInit
func pollInitServer() {}

//go:linkname pollIsServerDescriptor internal/poll.runtime_isPollServerDescriptor
func pollIsServerDescriptor(fd uintptr) bool {
	return fd == poller.epoll || fd == uintptr(monitor.wakeup)
}

//go:linkname pollOpen internal/poll.runtime_pollOpen
func pollOpen(fd uintptr) (handle uintptr, errno int) {
	lock(&poller.lock)
	pd := poller.freeList
	if pd != nil {
		poller.freeList = pd.next
	} else {
		pd = (*pollDescriptor)(allocatePermanent(unsafe.Sizeof(*pd)))
	}
	unlock(&poller.lock)
	*pd = pollDescriptor{fd: fd}
	handle = uintptr(unsafe.Pointer(pd))
	if errno = epollControl(poller.epoll, epollAdd, fd, epollReadable|epollWritable|epollEdge, handle); errno != 0 {
		pd.free()
		return 0, errno
	}
	return handle, 0
}

func getPollDescriptor(handle uintptr) *pollDescriptor {
	return (*pollDescriptor)(unsafe.Pointer(handle))
}

func (pd *pollDescriptor) free() {
	lock(&poller.lock)
	pd.next, poller.freeList = poller.freeList, pd
	unlock(&poller.lock)
}

//go:linkname pollClose internal/poll.runtime_pollClose
func pollClose(handle uintptr) {
	pd := getPollDescriptor(handle)
	epollControl(poller.epoll, epollDelete, pd.fd, 0, 0)
	pd.free()
}

//go:linkname pollReset internal/poll.runtime_pollReset
func pollReset(handle uintptr, mode int) int {
	pd := getPollDescriptor(handle)
	d := pd.getDirection(mode)
	d.isReady.Store(0)
	return pd.getStatus(d)
}

// pollWait blocks until the descriptor is ready for mode, its deadline passes or it is closed.
//
//go:linkname pollWait internal/poll.runtime_pollWait
func pollWait(handle uintptr, mode int) int {
	pd := getPollDescriptor(handle)
	d := pd.getDirection(mode)
	d.waiter.StoreNoWB(unsafe.Pointer(getGoroutine()))
	for hasNotifiedHost := false; ; hasNotifiedHost = true {
		if status := pd.getStatus(d); status != pollOK || d.isReady.Swap(0) != 0 {
			d.waiter.StoreNoWB(nil)
			return status
		}
		if pd.fd == 0 && mode == 'r' && !hasNotifiedHost {
			notifyHostOfInputWait()
		}
		if !d.park() {
			d.waiter.StoreNoWB(nil)
			stopGoroutine()
		}
	}
}

func (d *pollDirection) park() (canContinue bool) {
	poller.waiterCount.Add(1)
	if deadline := d.deadline.Load(); deadline != 0 {
		canContinue = parkUntil("IO wait", deadline)
	} else {
		canContinue = parkForOS("IO wait")
	}
	poller.waiterCount.Add(-1)
	return canContinue
}

//go:linkname pollSetDeadline internal/poll.runtime_pollSetDeadline
func pollSetDeadline(handle uintptr, duration int64, mode int) {
	deadline := duration
	if duration > 0 {
		deadline = addDuration(nanotime(), duration)
	}
	pd := getPollDescriptor(handle)
	if mode != 'w' {
		pd.read.deadline.Store(deadline)
		pd.read.wake()
	}
	if mode != 'r' {
		pd.write.deadline.Store(deadline)
		pd.write.wake()
	}
}

//go:linkname pollUnblock internal/poll.runtime_pollUnblock
func pollUnblock(handle uintptr) {
	pd := getPollDescriptor(handle)
	pd.closing.Store(1)
	pd.read.wake()
	pd.write.wake()
}
