package runtime

// The interface to Linux and its C library: clocks, futexes, threads, signals and epoll. os_linux_amd64.go
// and os_linux_arm64.go have the system call numbers and register layouts.

import (
	"internal/runtime/atomic"
	"math/bits"
	"unsafe"
)

const (
	errInterrupted = 4
	errTryAgain    = 11
	errNoMemory    = 12
	errBadAddress  = 14

	openCloseOnExec = 0x80000
	openNonBlocking = 0x800

	noDescriptor     = ^uintptr(0)
	futexWakePrivate = 129
)

// getErrno returns the error number in a raw system call's result, or 0.
func getErrno(result uintptr) int {
	if result > ^uintptr(4095) {
		return -int(result)
	}
	return 0
}

type timespec struct{ seconds, nanoseconds int64 }

func toTimespec(ns int64) timespec { return timespec{ns / 1e9, ns % 1e9} }

//go:linkname libcClockGettime clock_gettime
//go:noescape
func libcClockGettime(clock int32, result *timespec) int32

// nanotime returns the monotonic clock in nanoseconds.
func nanotime() int64 {
	const monotonic = 1
	var now timespec
	libcClockGettime(monotonic, &now)
	return now.seconds*1e9 + now.nanoseconds
}

func walltime() (sec int64, nsec int32) {
	const realtime = 0
	var now timespec
	libcClockGettime(realtime, &now)
	return now.seconds, int32(now.nanoseconds)
}

func sleepThread(ns int64) {
	duration := toTimespec(ns)
	rawSyscall(sysNanosleep, uintptr(unsafe.Pointer(&duration)), 0, 0, 0, 0, 0)
}

func yieldThread() { rawSyscall(sysSchedYield, 0, 0, 0, 0, 0, 0) }

// futexWait sleeps while word holds value, for at most ns nanoseconds unless ns is negative. It may return
// spuriously.
func futexWait(word *atomic.Uint32, value uint32, ns int64) {
	const waitPrivate = 128
	address := uintptr(unsafe.Pointer(word))
	if ns < 0 {
		rawSyscall(sysFutex, address, waitPrivate, uintptr(value), 0, 0, 0)
		return
	}
	timeout := toTimespec(ns)
	rawSyscall(sysFutex, address, waitPrivate, uintptr(value), uintptr(unsafe.Pointer(&timeout)), 0, 0)
}

func futexWakeAll(word *atomic.Uint32) {
	rawSyscall(sysFutex, uintptr(unsafe.Pointer(word)), futexWakePrivate, 1<<31-1, 0, 0, 0)
}

type pthreadAttributes [8]uintptr

//go:linkname libcAttrInit pthread_attr_init
//go:noescape
func libcAttrInit(attributes *pthreadAttributes) int32

//go:linkname libcAttrSetStackSize pthread_attr_setstacksize
//go:noescape
func libcAttrSetStackSize(attributes *pthreadAttributes, size uintptr) int32

//go:linkname libcAttrSetDetachState pthread_attr_setdetachstate
//go:noescape
func libcAttrSetDetachState(attributes *pthreadAttributes, state int32) int32

//go:linkname libcCreateThread pthread_create
//go:noescape
func libcCreateThread(id *uintptr, attributes *pthreadAttributes, code uintptr, t *thread) int32

// createThread calls code(t) on a new thread, which starts with all signals blocked.
func createThread(code uintptr, t *thread) (errno int) {
	const detached = 1
	var attributes pthreadAttributes
	var id uintptr
	libcAttrInit(&attributes)
	libcAttrSetStackSize(&attributes, threadStackSize)
	libcAttrSetDetachState(&attributes, detached)
	mask := setSignalMask(allSignals)
	errno = int(libcCreateThread(&id, &attributes, code, t))
	setSignalMask(mask)
	return errno
}

// countCPUs returns the number of CPUs in the process's affinity mask.
func countCPUs() int {
	var mask [128]uint64
	rawSyscall(sysSchedGetaffinity, 0, unsafe.Sizeof(mask), uintptr(unsafe.Pointer(&mask)), 0, 0, 0)
	count := 0
	for i := range mask {
		count += bits.OnesCount64(mask[i])
	}
	return max(count, 1)
}

// readCPUQuota returns the container's CPU quota in processors, rounded up, or 0 if there is none.
func readCPUQuota() int {
	var buffer systemFileBuffer
	// The file holds "QUOTA PERIOD", or "max PERIOD".
	quota, rest, isLimited := parseLeadingNumber(buffer.readFile("/sys/fs/cgroup/cpu.max\x00"))
	if !isLimited {
		return 0
	}
	period, _, _ := parseLeadingNumber(rest[1:])
	return int((quota + period - 1) / period)
}

func getRandomSeed() uint64 {
	var seed uint64
	rawSyscall(sysGetrandom, uintptr(unsafe.Pointer(&seed)), 8, 0, 0, 0, 0)
	return seed ^ uint64(nanotime())
}

// writeBytes writes all n bytes unless the descriptor fails. It works on any thread and stack.
func writeBytes(fd int, p unsafe.Pointer, n int) {
	for done := 0; done < n; {
		result := rawSyscall(sysWrite, uintptr(fd), uintptr(p)+uintptr(done), uintptr(n-done), 0, 0, 0)
		switch getErrno(result) {
		case 0:
			done += int(result)
		case errInterrupted, errTryAgain:
			sleepThread(100e3)
		default:
			return
		}
	}
}

//gocell:noreturn
func exitProcess(code int) {
	rawSyscall(sysExitGroup, uintptr(code), 0, 0, 0, 0, 0)
	trap()
}

const (
	sigQuit             = 3
	sigBus              = 7
	sigSegv             = 11
	sigPipe             = 13
	sigSuspend          = 23 // SIGURG, which programs seldom use
	sigInterruptSyscall = 40 // a real-time signal
	numSignals          = 65

	// A bit for each signal that ends or stops a Go program as it would any other: HUP, INT, ILL, TRAP,
	// ABRT, FPE, KILL, TERM, STKFLT, STOP, TSTP, TTIN, TTOU and SYS. CHLD, CONT and WINCH do nothing anyway.
	defaultActionSignals = (1<<1 | 1<<2 | 1<<4 | 1<<5 | 1<<6 | 1<<8 | 1<<9 | 1<<15 | 1<<16 | 1<<19 | 1<<20 |
		1<<21 | 1<<22 | 1<<31 | 1<<17 | 1<<18 | 1<<28) >> 1

	allSignals = ^uint64(0)

	handlerDefault = 0
	handlerIgnore  = 1

	actionWithInfo = 0x4
	actionOnStack  = 0x8000000
	actionRestart  = 0x10000000
)

type signalAction struct {
	handler uintptr
	mask    [16]uint64
	flags   int32
	_       uintptr
}

type signalInfo struct {
	_, _, code int32
	address    uintptr
}

//go:linkname libcSigaction sigaction
//go:noescape
func libcSigaction(signal uint32, action, previous *signalAction) int32

// setSignalHandler installs code as the handler of signal. It runs on the signal stack with all signals
// blocked. The result is 0, or the negated error number.
func setSignalHandler(signal uint32, code uintptr, flags int32) uintptr {
	action := signalAction{handler: code, flags: flags | actionWithInfo | actionOnStack}
	action.mask[0] = allSignals
	if libcSigaction(signal, &action, nil) != 0 {
		return -uintptr(*libcErrnoLocation())
	}
	return 0
}

func setSignalMask(mask uint64) (previous uint64) {
	const set = 2
	result := rawSyscall(sysSigprocmask, set, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&previous)), 8, 0, 0)
	requireSyscall("rt_sigprocmask", result)
	return previous
}

func setSignalStack(base, size uintptr) {
	stack := [3]uintptr{base, 0, size}
	requireSyscall("sigaltstack", rawSyscall(sysSigaltstack, uintptr(unsafe.Pointer(&stack)), 0, 0, 0, 0, 0))
}

func getThreadID() uintptr { return rawSyscall(sysGettid, 0, 0, 0, 0, 0, 0) }

func signalThread(id, signal uintptr) (result uintptr) {
	return rawSyscall(sysTgkill, rawSyscall(sysGetpid, 0, 0, 0, 0, 0, 0), id, signal, 0, 0, 0)
}

const (
	epollAdd    = 1
	epollDelete = 2

	epollReadable = 0x1 | 0x2000 // data, or the peer has closed
	epollWritable = 0x4
	epollBroken   = 0x8 | 0x10
	epollEdge     = 1 << 31
)

func epollCreate() uintptr {
	return requireSyscall("epoll_create1", rawSyscall(sysEpollCreate, openCloseOnExec, 0, 0, 0, 0, 0))
}

func epollControl(epoll, operation, fd uintptr, events uint32, data uintptr) (errno int) {
	event := epollEvent{events: events, data: [2]uint32{uint32(data), uint32(data >> 32)}}
	return getErrno(rawSyscall(sysEpollCtl, epoll, operation, fd, uintptr(unsafe.Pointer(&event)), 0, 0))
}

func (e *epollEvent) userData() uintptr { return uintptr(e.data[0]) | uintptr(e.data[1])<<32 }

// pollEpollEvents fills events without blocking, and returns their number.
func pollEpollEvents(epoll uintptr, events []epollEvent) int {
	buffer := uintptr(unsafe.Pointer(unsafe.SliceData(events)))
	return max(int(rawSyscall(sysEpollPwait, epoll, buffer, uintptr(len(events)), 0, 0, 0)), 0)
}

// awaitReadable blocks for up to ns nanoseconds until either descriptor is readable, and reports which are.
func awaitReadable(first, second uintptr, ns int64) (bool, bool) {
	type request struct {
		fd             int32
		events, result int16
	}
	const readable = 1
	requests := [2]request{{int32(first), readable, 0}, {int32(second), readable, 0}}
	timeout := toTimespec(ns)
	rawSyscall(sysPpoll, uintptr(unsafe.Pointer(&requests)), 2, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return requests[0].result != 0, requests[1].result != 0
}

// A wakeupFD is an eventfd, which any thread or signal handler can make readable.
type wakeupFD uintptr

func newWakeupFD() wakeupFD {
	return wakeupFD(requireSyscall("eventfd", rawSyscall(sysEventfd, 0, openCloseOnExec|openNonBlocking, 0, 0, 0, 0)))
}

func (d wakeupFD) notify() {
	count := uint64(1)
	rawSyscall(sysWrite, uintptr(d), uintptr(unsafe.Pointer(&count)), 8, 0, 0, 0)
}

func (d wakeupFD) reset() {
	var count uint64
	rawSyscall(sysRead, uintptr(d), uintptr(unsafe.Pointer(&count)), 8, 0, 0, 0)
}
