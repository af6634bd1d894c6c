package runtime

// System call numbers, register layouts and the thread register on amd64.

import (
	"internal/abi"
	"unsafe"
)

const (
	sysRead             = 0
	sysWrite            = 1
	sysClose            = 3
	sysMmap             = 9
	sysMprotect         = 10
	sysMunmap           = 11
	sysSigprocmask      = 14
	sysSchedYield       = 24
	sysMadvise          = 28
	sysNanosleep        = 35
	sysGetpid           = 39
	sysGetrlimit        = 97
	sysSigaltstack      = 131
	sysArchPrctl        = 158
	sysGettid           = 186
	sysFutex            = 202
	sysSchedGetaffinity = 204
	sysExitGroup        = 231
	sysEpollCtl         = 233
	sysTgkill           = 234
	sysOpenat           = 257
	sysPpoll            = 271
	sysEpollPwait       = 281
	sysEventfd          = 290
	sysEpollCreate      = 291
	sysGetrandom        = 318

	archSetGS = 0x1001

	redZone = 128 // C code may use this much below the stack pointer

	// A prologue that saves all callee-saved registers uses calleeSavedSize bytes below the frame pointer.
	// The word at calleeSavedGap above it is skipped when a precise frame is scanned.
	calleeSavedSize = 5 * 8
	calleeSavedGap  = 0 // the caller's frame pointer
)

// A context holds the callee-saved registers of a goroutine or thread. The assembly depends on its layout.
type context struct {
	sp, pc, fp uintptr
	registers  [5]uintptr
}

// initialize sets up c so that a switch to it enters goroutineMain on the stack that ends at top.
func (c *context) initialize(top uintptr) {
	*c = context{sp: top - 24}
	*wordAt(c.sp) = abi.FuncPCABI0(goroutineEntry)
}

// bindThread makes t the calling thread's record, by setting the GS base. C code does not change that, so it
// never has to be restored.
func bindThread(t *thread) (previous *thread) {
	requireSyscall("arch_prctl(ARCH_SET_GS)", rawSyscall(sysArchPrctl, archSetGS, uintptr(unsafe.Pointer(t)), 0, 0, 0, 0))
	return t
}

// A signalContext is a prefix of the kernel's ucontext.
type signalContext struct {
	_  [15]uintptr
	fp uintptr
	_  [4]uintptr
	sp uintptr
	pc uintptr
}

// injectCall makes the interrupted code call code(argument) when the handler returns. That call must not
// return.
func (c *signalContext) injectCall(code, argument uintptr) {
	const rdi = 13
	c.sp = (c.sp-redZone)&^15 - 8
	*wordAt(c.sp) = c.pc + 1 // tracebacks subtract 1 from a return address
	(*[15]uintptr)(unsafe.Pointer(c))[rdi] = argument
	c.pc = code
}

// An epollEvent is packed on amd64.
type epollEvent struct {
	events uint32
	data   [2]uint32
}
