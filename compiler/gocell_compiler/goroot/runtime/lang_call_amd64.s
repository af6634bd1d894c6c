# Calls that Go cannot express: those that recover returns to (lang_defer.go), and reflect's (lang_call.go).

	.text

# func deferRun(body func(guard *stackFrame))
	.globl runtime.deferRun
	.type runtime.deferRun, @function
	.p2align 4
runtime.deferRun:
	push %rbp
	mov %rsp, %rbp
	push %rbx
	push %r12
	push %r13
	push %r14
	push %r15
	push $0                 # aligns the stack
	mov %rdi, %r10
	mov %rbp, %rdi
	call *(%r10)
.LguardedReturn:
	pop %rax
	pop %r15
	pop %r14
	pop %r13
	pop %r12
	pop %rbx
	pop %rbp
	ret

# func deferResume(guard *stackFrame)
	.globl runtime.deferResume
	.type runtime.deferResume, @function
runtime.deferResume:
	lea -48(%rdi), %rsp
	jmp .LguardedReturn

# The layout of type callRegisters.
	.set .Lfloats, 48
	.set .Lstack, 112
	.set .LstackWords, 120
	.set .LregistersSize, 128

# func callWithRegisters(closure unsafe.Pointer, r *callRegisters)
	.globl runtime.callWithRegisters
	.type runtime.callWithRegisters, @function
	.p2align 4
runtime.callWithRegisters:
	push %rbp
	mov %rsp, %rbp
	push %rbx
	mov %rdi, %r10
	mov %rsi, %rbx
	mov .Lstack(%rbx), %rsi
	mov .LstackWords(%rbx), %rcx
	test $1, %cl
	jnz 1f
	push %rax               # aligns the stack
	jmp 2f
1:	push -8(%rsi,%rcx,8)
	dec %rcx
2:	test %rcx, %rcx
	jnz 1b
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	movq .Lfloats+8*\i(%rbx), %xmm\i
	.endr
	mov 0(%rbx), %rdi
	mov 8(%rbx), %rsi
	mov 16(%rbx), %rdx
	mov 24(%rbx), %rcx
	mov 32(%rbx), %r8
	mov 40(%rbx), %r9
	call *(%r10)
	mov %rax, 0(%rbx)
	mov %rdx, 8(%rbx)
	mov %rcx, 16(%rbx)
	movq %xmm0, .Lfloats(%rbx)
	movq %xmm1, .Lfloats+8(%rbx)
	mov -8(%rbp), %rbx
	leave
	ret

# The trampoline of reflect's funcs. It saves the arguments, and calls handler(closure, *callRegisters).
	.macro receiver name, handler
	.globl \name
	.type \name, @function
	.p2align 4
\name:
	push %rbp
	mov %rsp, %rbp
	sub $.LregistersSize, %rsp
	mov %rdi, 0(%rsp)
	mov %rsi, 8(%rsp)
	mov %rdx, 16(%rsp)
	mov %rcx, 24(%rsp)
	mov %r8, 32(%rsp)
	mov %r9, 40(%rsp)
	movq %xmm0, .Lfloats(%rsp)
	movq %xmm1, .Lfloats+8(%rsp)
	movq %xmm2, .Lfloats+16(%rsp)
	movq %xmm3, .Lfloats+24(%rsp)
	movq %xmm4, .Lfloats+32(%rsp)
	movq %xmm5, .Lfloats+40(%rsp)
	movq %xmm6, .Lfloats+48(%rsp)
	movq %xmm7, .Lfloats+56(%rsp)
	lea 16(%rbp), %rax
	mov %rax, .Lstack(%rsp)
	mov %r10, %rdi
	mov %rsp, %rsi
	call \handler
	mov 0(%rsp), %rax
	mov 8(%rsp), %rdx
	mov 16(%rsp), %rcx
	movq .Lfloats(%rsp), %xmm0
	movq .Lfloats+8(%rsp), %xmm1
	leave
	ret
	.endm

	receiver reflect.makeFuncStub, reflect.receiveMakeFunc
	receiver reflect.methodValueCall, reflect.receiveMethodValue
