package runtime

// The C interface through which the host, the Python code of the worker process, starts the runtime and runs
// jobs.
//
// The host's threads have no thread record, so these functions take no lock and do not allocate: they store a
// request and wake the monitor.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// cStrings is a nil-terminated array of C strings.
type cStrings = [1 << 24]*byte

var host struct {
	args, env            *cStrings
	rootsStart, rootsEnd atomic.Uintptr
	inputFD              int

	functions []uintptr     // the code addresses that the requested job calls
	kind      jobKind       // and its kind
	requested atomic.Uint32 // a job waits to be started
	interrupt atomic.Uint32
	outcome   atomic.Uint32 // of the latest job; outcomeRunning until it has ended
	status    int
}

// hostStart starts the runtime. The host keeps both arrays alive.
func hostStart(args, env *cStrings) {
	host.args, host.env = args, env
	readSettings()
	monitor.wakeup, poller.epoll = newWakeupFD(), epollCreate()
	installSignalHandlers()
	newThread(runMonitor).start()
}

// hostSetRoots sets the address range of the package variables, which the collector scans.
func hostSetRoots(start, end uintptr) {
	host.rootsStart.Store(start)
	host.rootsEnd.Store(end)
}

// hostSetInputFD sets the descriptor to which a byte is written whenever a goroutine waits for standard
// input.
func hostSetInputFD(fd int) { host.inputFD = fd }

// hostRun starts a job, which calls count functions in order on a new goroutine. One job runs at a time.
func hostRun(functions *[1 << 24]uintptr, count int, kind jobKind) {
	host.functions, host.kind = nil, kind
	if count > 0 {
		host.functions = functions[:count]
	}
	host.interrupt.Store(0)
	host.outcome.Store(outcomeRunning)
	host.requested.Store(1)
	wakeMonitor()
}

// hostWait returns the job's outcome. It waits for at most the given time, unless that is negative.
func hostWait(milliseconds int64) int {
	for host.outcome.Load() == outcomeRunning {
		futexWait(&host.outcome, outcomeRunning, milliseconds*1e6)
		if milliseconds >= 0 {
			break
		}
	}
	return int(host.outcome.Load())
}

// hostGetExitStatus returns the exit status of the job that has ended.
func hostGetExitStatus() int { return host.status }

// hostInterrupt stops the running cell, if there is one.
func hostInterrupt() {
	host.interrupt.Store(1)
	wakeMonitor()
}

func getHostArgs() []string { return copyCStrings(host.args) }
func getHostEnv() []string  { return copyCStrings(host.env) }

func copyCStrings(array *cStrings) []string {
	var all []string
	for i := 0; array[i] != nil; i++ {
		// A copy in the heap can move to another process with a variable that holds it.
		all = append(all, string(append([]byte(nil), viewCString(array[i])...)))
	}
	return all
}

// serveHostRequests starts a requested job, and delivers an interrupt. The monitor calls it.
func serveHostRequests() {
	if host.requested.Swap(0) != 0 {
		startJob(host.kind)
	}
	// A request that came after the check above owns any interrupt that follows it.
	if host.requested.Load() == 0 && host.interrupt.Swap(0) != 0 {
		if c := getRunningJob(); c != nil && c.kind != jobInit {
			c.interrupt()
		}
	}
}

// runHostFunctions is the body of a job's main goroutine.
func runHostFunctions() {
	for i := range host.functions {
		closure := &host.functions[i] // a func value points to its code address
		(*(*func())(unsafe.Pointer(&closure)))()
		clearDeadStack()
	}
	getGoroutine().cell.handleMainReturn()
}

func notifyHostOfInputWait() {
	if host.inputFD != 0 {
		var signal byte
		writeBytes(host.inputFD, unsafe.Pointer(&signal), 1)
	}
}
