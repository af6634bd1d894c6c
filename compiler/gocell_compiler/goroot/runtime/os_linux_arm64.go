package runtime

// System call numbers, register layouts and the thread register on arm64.

import (
	"internal/abi"
	"unsafe"
)

const (
	sysEventfd          = 19
	sysEpollCreate      = 20
	sysEpollCtl         = 21
	sysEpollPwait       = 22
	sysOpenat           = 56
	sysClose            = 57
	sysRead             = 63
	sysWrite            = 64
	sysPpoll            = 73
	sysExitGroup        = 94
	sysFutex            = 98
	sysNanosleep        = 101
	sysSchedGetaffinity = 123
	sysSchedYield       = 124
	sysTgkill           = 131
	sysSigaltstack      = 132
	sysSigprocmask      = 135
	sysGetrlimit        = 163
	sysGetpid           = 172
	sysGettid           = 178
	sysMunmap           = 215
	sysMmap             = 222
	sysMprotect         = 226
	sysMadvise          = 233
	sysGetrandom        = 278

	redZone = 0

	// A prologue that saves all callee-saved registers uses calleeSavedSize bytes below the frame pointer.
	// The word at calleeSavedGap above it is skipped when a precise frame is scanned.
	calleeSavedSize = 8 * 8
	calleeSavedGap  = 3 * 8 // x28's slot, which LLVM uses for the function's own values
)

// A context holds the callee-saved registers of a goroutine or thread. The assembly depends on its layout.
type context struct {
	sp, pc, fp uintptr
	registers  [9 + 8]uintptr // x19 to x27, and d8 to d15
}

// initialize sets up c so that a switch to it enters goroutineMain on the stack that ends at top.
func (c *context) initialize(top uintptr) {
	*c = context{sp: top - 16, pc: abi.FuncPCABI0(goroutineEntry)}
}

// bindThread makes t the calling thread's record, by setting x28, and returns the previous value. Compiled
// code never writes x28. C code does, and expects it to be preserved.
func bindThread(t *thread) (previous *thread)

// A signalContext is a prefix of the kernel's ucontext.
type signalContext struct {
	_              [23]uintptr
	x              [29]uintptr
	fp, lr, sp, pc uintptr
}

// injectCall makes the interrupted code call code(argument) when the handler returns. That call must not
// return.
func (c *signalContext) injectCall(code, argument uintptr) {
	c.x[0], c.x[28] = argument, uintptr(unsafe.Pointer(getThread()))
	c.lr, c.pc = c.pc+4, code
}

type epollEvent struct {
	events, _ uint32
	data      [2]uint32
}
