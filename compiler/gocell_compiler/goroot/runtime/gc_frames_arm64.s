// Clearing the stale pointers that finished calls leave in registers and on the stack, on arm64.
// See gc_frames.go.

	.text

// Compiled code expects these two functions to clobber every register.
	.macro clear_registers name
	.globl \name
	.type \name, %function
	.p2align 4
\name:
	.irp register, x19, x20, x21, x22, x23, x24, x25, x26, x27
	mov \register, xzr
	.endr
	.irp register, d8, d9, d10, d11, d12, d13, d14, d15
	fmov \register, xzr
	.endr
	.endm

	clear_registers runtime.clearRegisters
	ret

	clear_registers runtime.clearRegistersAndStack

// func clearDeadStack()
	.globl runtime.clearDeadStack
	.type runtime.clearDeadStack, %function
runtime.clearDeadStack:
	mov x9, sp
	sub x10, x9, #2048
1:	stp xzr, xzr, [x9, #-16]!
	cmp x9, x10
	b.hi 1b
	ret
