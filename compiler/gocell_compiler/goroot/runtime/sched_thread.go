package runtime

// The runtime's OS threads. Each has a record, which a reserved register points to, and a system stack for
// the scheduling loop and the collector.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A thread is the record of one OS thread. Compiled code and the assembly depend on the offsets of the fields
// up to buffers.
type thread struct {
	self              *thread
	current           *goroutine
	stopHint          atomic.Uintptr // tells poll that the current goroutine may have to stop
	critical          int32          // depth of critical sections; never 0 off a goroutine's stack
	hasDeferredSignal bool           // a signal arrived during a critical section
	switchReason      switchReason   // why previous was descheduled
	previous          *goroutine     // the goroutine that this thread has just switched away from
	processor         *processor
	random            uint64
	running           atomic.Uint32 // 0 while the thread does not access the heap or its goroutine's stack
	preempt           atomic.Uint32 // the monitor has requested the processor for other goroutines
	buffers           [classCount]allocationBuffer

	runSources   [classCount]runSource
	hasAllocated bool // buffers or runSources are in use

	scheduler          context    // the scheduling loop, on the thread's own stack
	nextGoroutine      *goroutine // what that loop must run next, if not nil
	lockedGoroutine    *goroutine // set by LockOSThread
	handedOffProcessor *processor // set before wakeup is posted
	isSearching        bool       // counted in scheduler.searchingCount
	wakeup             event

	main        func(*thread)
	id          uintptr
	signalStack uintptr
	signalFrame uintptr // the frame that holds all registers while a signal handler suspends the thread
	next        *thread // in threads.all
	nextIdle    *thread
}

const (
	threadCurrentOffset  = unsafe.Offsetof(thread{}.current)
	threadStopHintOffset = unsafe.Offsetof(thread{}.stopHint)
	threadBuffersOffset  = unsafe.Offsetof(thread{}.buffers)

	signalStackSize = 64 << 10
)

var threads struct {
	all   atomic.UnsafePointer
	count atomic.Int32
}

// getThread returns the calling thread's record.
//
//gocell:inline
func getThread() *thread { return (*thread)(threadLoad(0)) }

// getGoroutine returns the calling goroutine's record.
//
//gocell:inline
func getGoroutine() *goroutine { return (*goroutine)(threadLoad(threadCurrentOffset)) }

func getFirstThread() *thread { return (*thread)(threads.all.Load()) }

// newThread creates the record of a thread that will run main. It takes no lock, so the host may call it.
func newThread(main func(*thread)) *thread {
	if int(threads.count.Add(1)) > settings.maxThreads {
		throw("thread exhaustion")
	}
	memory := allocateMapping(signalStackSize + unsafe.Sizeof(thread{}))
	t := (*thread)(unsafe.Pointer(memory + signalStackSize))
	t.self, t.main, t.signalStack, t.critical, t.random = t, main, memory, 1, getRandomSeed()
	for {
		t.next = getFirstThread()
		if threads.all.CompareAndSwapNoWB(unsafe.Pointer(t.next), unsafe.Pointer(t)) {
			return t
		}
	}
}

func (t *thread) tryStart() (errno int) { return createThread(abi.FuncPCABIInternal(threadMain), t) }

func (t *thread) start() {
	if errno := t.tryStart(); errno != 0 {
		throwThreadError(errno)
	}
}

// threadMain is the start routine of every thread.
func threadMain(t *thread) uintptr {
	previous := bindThread(t)
	t.id = getThreadID()
	setSignalStack(t.signalStack, signalStackSize)
	setSignalMask(0)
	t.main(t)
	t.id = 0
	threads.count.Add(-1)
	bindThread(previous)
	return 0
}

// bindSignalledThread returns the record of the thread that runs a signal handler, or nil if that is a thread
// of the host. It also sets the thread register, which interrupted C code may have been using.
func bindSignalledThread() *thread {
	id := getThreadID()
	for t := getFirstThread(); t != nil; t = t.next {
		if t.id == id {
			bindThread(t)
			return t
		}
	}
	return nil
}

// switchContext saves the caller's registers in from, and resumes to.
//
//go:noescape
func switchContext(from, to *context)

// callOnStack saves the caller's registers in caller, for the collector to scan, and calls fn on the stack at
// sp.
//
//go:noescape
func callOnStack(caller *context, sp uintptr, fn func())

// goroutineEntry is the assembly stub that calls goroutineMain on a new stack.
func goroutineEntry()

// getCallerFrame returns the return address and the caller's frame pointer that are saved in the frame fp.
func getCallerFrame(fp uintptr) (pc, callerFP uintptr) { return *wordAt(fp + 8), *wordAt(fp) }

// runOnSystemStack saves the goroutine's registers, and runs fn on the thread's own stack as a
// critical section. Calls do not nest.
//
//go:noescape
//gocell:inline
func runOnSystemStack(fn func()) {
	enterCritical()
	t := getThread()
	callOnStack(&t.current.context, t.scheduler.sp-redZone, fn)
	leaveCritical()
}
