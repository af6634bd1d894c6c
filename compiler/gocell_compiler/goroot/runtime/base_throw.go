package runtime

// Fatal errors that end the process. Reporting them needs no heap and no thread record. Errors that end only
// a goroutine and its cell are in trace_report.go.

import "unsafe"

// A messageBuffer builds a message on the stack, and truncates it at 256 bytes.
type messageBuffer struct {
	length int
	bytes  [256]byte
}

//go:noescape
func (m *messageBuffer) addText(text string) { m.length += copy(m.bytes[m.length:], text) }

//go:noescape
func (m *messageBuffer) addNumber(number uintptr) {
	if number >= 10 {
		m.addNumber(number / 10)
	}
	m.addText("0123456789"[number%10:][:1])
}

//go:noescape
func (m *messageBuffer) getText() string { return unsafe.String(&keepOnStack(m).bytes[0], m.length) }

// writeMessage writes to standard error, or in a notebook to the report that becomes the cell's error.
func writeMessage(text string) {
	writeBytes(max(reportFD, 2), unsafe.Pointer(unsafe.StringData(text)), len(text))
}

// throw reports an unrecoverable state of the runtime, and exits the process with status 2.
//
//gocell:noreturn
func throw(message string) {
	writeMessage("fatal error: ")
	writeMessage(message)
	writeMessage("\n")
	exitProcess(2)
}

// requireSyscall returns the result of the system call that name describes, and throws if that is an error.
func requireSyscall(name string, result uintptr) uintptr {
	if errno := getErrno(result); errno != 0 {
		throwSyscallError(name, errno)
	}
	return result
}

//go:linkname libcStrerror strerror
func libcStrerror(errno int32) *byte

// throwSyscallError throws with the name of a refused system call and the text of errno.
//
//go:noinline
//gocell:noreturn
func throwSyscallError(name string, errno int) {
	var message messageBuffer
	message.addText("gocell's runtime needs ")
	message.addText(name)
	message.addText(", which this system refuses: ")
	message.addText(viewCString(libcStrerror(int32(errno))))
	throw(message.getText())
}

// checkSyscalls probes the system calls whose failure would otherwise appear as a hang, because their callers
// expect timeouts and interruptions.
func checkSyscalls() {
	var zero timespec
	var event epollEvent
	zeroAddress := uintptr(unsafe.Pointer(&zero))
	requireSyscall("futex", rawSyscall(sysFutex, zeroAddress, futexWakePrivate, 1, 0, 0, 0))
	requireSyscall("ppoll", rawSyscall(sysPpoll, 0, 0, zeroAddress, 0, 0, 0))
	requireSyscall("epoll_pwait", rawSyscall(sysEpollPwait, poller.epoll, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0))
	requireSyscall("tgkill", signalThread(requireSyscall("gettid", getThreadID()), 0))
}
