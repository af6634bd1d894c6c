// Context switches for arm64. The Go declarations are in sched_thread.go, sched_syscall.go and
// os_linux_arm64.go.

	.text

	.macro function name
	.globl \name
	.type \name, %function
	.p2align 4
\name:
	.endm

// Moves the callee-saved registers, other than sp, to or from a context.
	.macro preserved pair, single, context
	\pair x30, x29, [\context, #8]
	\pair x19, x20, [\context, #24]
	\pair x21, x22, [\context, #40]
	\pair x23, x24, [\context, #56]
	\pair x25, x26, [\context, #72]
	\single x27, [\context, #88]
	\pair d8, d9, [\context, #96]
	\pair d10, d11, [\context, #112]
	\pair d12, d13, [\context, #128]
	\pair d14, d15, [\context, #144]
	.endm

// Fills the context at x0 with the registers that the caller needs to resume after its call.
	.macro save_context
	mov x9, sp
	str x9, [x0]
	preserved stp, str, x0
	.endm

// func switchContext(from, to *context)
	function runtime.switchContext
	save_context
	ldr x9, [x1]
	mov sp, x9
	preserved ldp, ldr, x1
	ret

// func goroutineEntry()
	function runtime.goroutineEntry
	bl runtime.goroutineMain
	brk #0

// func callOnStack(caller *context, sp uintptr, fn func())
	function runtime.callOnStack
	save_context
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	and sp, x1, #-16
	mov x15, x2
	ldr x9, [x15]
	blr x9
	mov sp, x29
	ldp x29, x30, [sp], #16
	ret

// func entersyscall()
// The collector needs the caller's registers before any Go prologue has moved them.
	function runtime.entersyscall
	ldr w9, [x28, #24]              // thread.critical
	add w9, w9, #1
	str w9, [x28, #24]
	ldr x0, [x28, #8]               // thread.current
	add x0, x0, #8                  // its context
	save_context
	b runtime.beginSyscall

// func bindThread(t *thread) (previous *thread)
	function runtime.bindThread
	mov x9, x28
	mov x28, x0
	mov x0, x9
	ret

// The intrinsic rawSyscall.
	function runtime.syscall
	mov x8, x0
	mov x0, x1
	mov x1, x2
	mov x2, x3
	mov x3, x4
	mov x4, x5
	mov x5, x6
	svc #0
	ret

// func rawVforkSyscall(trap, a1, a2, a3 uintptr) (r1 uintptr, err Errno)
	function syscall.rawVforkSyscall
	mov x8, x0
	mov x0, x1
	mov x1, x2
	mov x2, x3
	mov x3, #0
	mov x4, #0
	svc #0
	cmn x0, #4095
	csneg x1, xzr, x0, lo
	csinv x0, x0, xzr, lo
	ret
