# Context switches for amd64. The Go declarations are in sched_thread.go and sched_syscall.go.

	.text

# Fills a context with the registers that the caller needs to resume after its call.
	.macro SAVE_CONTEXT to
	movq (%rsp), %rax
	movq %rsp, 0(\to)
	movq %rax, 8(\to)
	movq %rbp, 16(\to)
	movq %rbx, 24(\to)
	movq %r12, 32(\to)
	movq %r13, 40(\to)
	movq %r14, 48(\to)
	movq %r15, 56(\to)
	.endm

# func switchContext(from, to *context)
# Both sides usually come through the same calls, so the processor predicts the returns.
	.globl runtime.switchContext
	.p2align 4
runtime.switchContext:
	SAVE_CONTEXT %rdi
	movq 0(%rsi), %rsp
	movq 16(%rsi), %rbp
	movq 24(%rsi), %rbx
	movq 32(%rsi), %r12
	movq 40(%rsi), %r13
	movq 48(%rsi), %r14
	movq 56(%rsi), %r15
	retq

# func goroutineEntry()
	.globl runtime.goroutineEntry
	.p2align 4
runtime.goroutineEntry:
	callq runtime.goroutineMain
	ud2

# func callOnStack(caller *context, sp uintptr, fn func())
	.globl runtime.callOnStack
	.p2align 4
runtime.callOnStack:
	SAVE_CONTEXT %rdi
	pushq %rbp
	movq %rsp, %rbp
	movq %rsi, %rsp
	andq $-16, %rsp
	movq %rdx, %r10
	callq *(%r10)
	movq %rbp, %rsp
	popq %rbp
	retq

# func entersyscall()
# The collector needs the caller's registers before any Go prologue has moved them.
	.globl runtime.entersyscall
	.p2align 4
runtime.entersyscall:
	incl %gs:24                     # thread.critical
	movq %gs:8, %rdi                # thread.current
	addq $8, %rdi                   # its context
	SAVE_CONTEXT %rdi
	jmp runtime.beginSyscall

# func rawVforkSyscall(trap, a1, a2, a3 uintptr) (r1 uintptr, err Errno)
# The child shares this stack and overwrites the return address, so a register holds it.
	.globl syscall.rawVforkSyscall
	.p2align 4
syscall.rawVforkSyscall:
	movq %rdi, %rax
	movq %rsi, %rdi
	movq %rdx, %rsi
	movq %rcx, %rdx
	xorl %r10d, %r10d
	xorl %r8d, %r8d
	popq %r9
	syscall
	pushq %r9
	xorl %edx, %edx
	cmpq $-4095, %rax
	jb 1f
	subq %rax, %rdx
	movq $-1, %rax
1:	retq
