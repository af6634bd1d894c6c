package runtime

// Remote calls to the SSA interpreter, which runs in the kernel's process and accesses this process's memory.

import "unsafe"

var interpreter struct {
	lock mutex
	fd   uintptr
}

func hostSetInterpreterFD(fd uintptr) { interpreter.fd = fd }

// callInterpreter runs the interpreter on a stub's frame, and returns the stub's next action. The frame's
// first word is the number of the function at the start of a call, and zero afterwards.
//
// The interpreter moves pointers. The collector cannot start meanwhile, because the holder of a lock is never
// suspended.
//
//go:noinline
//go:noescape
func callInterpreter(frame *uintptr) (reply int) {
	request := [3]uintptr{getGoroutine().stack.high, uintptr(unsafe.Pointer(frame)), *frame}
	lock(&interpreter.lock)
	transferMessage(sysWrite, unsafe.Pointer(&request), unsafe.Sizeof(request))
	transferMessage(sysRead, unsafe.Pointer(&reply), unsafe.Sizeof(reply))
	unlock(&interpreter.lock)
	return reply
}

// transferMessage sends or receives one whole message.
//
//go:noescape
func transferMessage(syscallNumber uintptr, message unsafe.Pointer, size uintptr) {
	for {
		result := rawSyscall(syscallNumber, interpreter.fd, uintptr(message), size, 0, 0, 0)
		if result == size {
			return
		}
		if getErrno(result) != errInterrupted {
			throw("lost the connection to the SSA interpreter")
		}
	}
}
