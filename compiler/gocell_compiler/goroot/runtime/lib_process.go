package runtime

// The runtime's side of packages os and syscall: arguments, environment, exit and raw system calls. The
// public constants and functions that describe the platform are here too.

import "unsafe"

const GOOS string = "linux"

// Compiler names the toolchain whose build tag and type sizes gocell follows. Packages go/build,
// go/importer and go/types accept no name of ours.
const Compiler = "gc"

// Version returns the version of Go that gocell implements.
func Version() string { return "go1.26.3" }

// GOROOT returns the environment variable of that name, as it was when the process started.
func GOROOT() string { return getStartupEnv("GOROOT") }

// NumCgoCall returns 0, because gocell has no cgo.
func NumCgoCall() int64 { return 0 }

func Breakpoint() { trap() }

func getStartupEnv(name string) string { return findStartupEnv(name + "=") }

//go:linkname osGetArgs os.runtime_args
func osGetArgs() []string { return append([]string(nil), getHostArgs()...) }

//go:linkname syscallGetEnv syscall.runtime_envs
func syscallGetEnv() []string { return append([]string(nil), getHostEnv()...) }

// osBeforeExit does nothing: only coverage and the race detector would have work to do.
//
//go:linkname osBeforeExit os.runtime_beforeExit
func osBeforeExit(status int) {}

//go:linkname syscallExit syscall.Exit
func syscallExit(status int) { endCell(outcomeExit, status) }

//go:linkname syscallGetPageSize syscall.Getpagesize
func syscallGetPageSize() int { return int(libcGetpagesize()) }

//go:linkname libcGetpagesize getpagesize
func libcGetpagesize() int32

//go:linkname syscallWithErrno internal/runtime/syscall/linux.Syscall6
func syscallWithErrno(number, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	r1 = rawSyscall(number, a1, a2, a3, a4, a5, a6)
	if errno = uintptr(getErrno(r1)); errno != 0 {
		r1 = ^uintptr(0)
	}
	return r1, 0, errno
}

//go:linkname syscallWithoutErrno syscall.rawSyscallNoError
func syscallWithoutErrno(number, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	return rawSyscall(number, a1, a2, a3, 0, 0, 0), 0
}

//go:linkname syscallGetTimeOfDay syscall.gettimeofday
func syscallGetTimeOfDay(now *struct{ seconds, microseconds int64 }) (errno uintptr) {
	seconds, nanoseconds := walltime()
	now.seconds, now.microseconds = seconds, int64(nanoseconds/1000)
	return 0
}

// syscallOnAllThreads fails with ENOTSUP, because the runtime does not control the host's threads. Go does
// the same in a program with cgo.
//
//go:linkname syscallOnAllThreads syscall.runtime_doAllThreadsSyscall
func syscallOnAllThreads(number, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	const notSupported = 95
	return ^uintptr(0), 0, notSupported
}

//go:linkname libcFcntl fcntl
func libcFcntl(fd, command int32, argument uintptr) int32

//go:linkname libcErrnoLocation __errno_location
func libcErrnoLocation() *int32

func fcntl(fd, command, argument int32) (result, errno int32) {
	enterCritical() // errno belongs to the thread
	if result = libcFcntl(fd, command, uintptr(argument)); result == -1 {
		errno = *libcErrnoLocation()
	}
	leaveCritical()
	return result, errno
}

// vgetrandom reports that it is unsupported, so its caller makes the system call.
func vgetrandom(p []byte, flags uint32) (count int, supported bool) { return 0, false }

func write(fd uintptr, p unsafe.Pointer, count int32) int32 {
	writeBytes(int(fd), p, int(count))
	return count
}
