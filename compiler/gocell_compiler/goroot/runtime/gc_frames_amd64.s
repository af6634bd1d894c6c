# Clearing the stale pointers that finished calls leave in registers and on the stack, on amd64.
# See gc_frames.go.

	.text

# Compiled code expects these two functions to clobber every register.
	.macro CLEAR_REGISTERS name
	.globl \name
	.type \name, @function
	.p2align 4
\name:
	.irp register, ebx, r12d, r13d, r14d, r15d
	xorl %\register, %\register
	.endr
	.endm

	CLEAR_REGISTERS runtime.clearRegisters
	retq

	CLEAR_REGISTERS runtime.clearRegistersAndStack

# func clearDeadStack()
	.globl runtime.clearDeadStack
	.type runtime.clearDeadStack, @function
runtime.clearDeadStack:
	xorps %xmm0, %xmm0
	movq %rsp, %rax
	leaq -2048(%rsp), %rdx
1:	subq $32, %rax
	movups %xmm0, 16(%rax)
	movups %xmm0, (%rax)
	cmpq %rdx, %rax
	ja 1b
	retq
