// Calls that Go cannot express: those that recover returns to (lang_defer.go), and reflect's (lang_call.go).
// A closure is passed in x15.

	.text

// Moves the callee-saved registers to or from the frame of deferRun.
	.macro guarded pair, single
	\pair x19, x20, [sp, #16]
	\pair x21, x22, [sp, #32]
	\pair x23, x24, [sp, #48]
	\pair x25, x26, [sp, #64]
	\single x27, [sp, #80]
	\pair d8, d9, [sp, #96]
	\pair d10, d11, [sp, #112]
	\pair d12, d13, [sp, #128]
	\pair d14, d15, [sp, #144]
	.endm

// func deferRun(body func(guard *stackFrame))
	.globl runtime.deferRun
	.type runtime.deferRun, %function
	.p2align 4
runtime.deferRun:
	stp x29, x30, [sp, #-160]!
	mov x29, sp
	guarded stp, str
	str xzr, [sp, #88]
	mov x15, x0
	mov x0, x29
	ldr x9, [x15]
	blr x9
.LguardedReturn:
	guarded ldp, ldr
	ldp x29, x30, [sp], #160
	ret

// func deferResume(guard *stackFrame)
	.globl runtime.deferResume
	.type runtime.deferResume, %function
runtime.deferResume:
	mov sp, x0
	b .LguardedReturn

// The layout of type callRegisters.
	.set .Lfloats, 64
	.set .Lstack, 128
	.set .LregistersSize, 144

	.macro arguments pair, registers
	\pair x0, x1, [\registers, #0]
	\pair x2, x3, [\registers, #16]
	\pair x4, x5, [\registers, #32]
	\pair x6, x7, [\registers, #48]
	\pair d0, d1, [\registers, #.Lfloats]
	\pair d2, d3, [\registers, #.Lfloats+16]
	\pair d4, d5, [\registers, #.Lfloats+32]
	\pair d6, d7, [\registers, #.Lfloats+48]
	.endm

	.macro results pair, single, registers
	\pair x0, x1, [\registers, #0]
	\single x2, [\registers, #16]
	\pair d0, d1, [\registers, #.Lfloats]
	.endm

// func callWithRegisters(closure unsafe.Pointer, r *callRegisters)
	.globl runtime.callWithRegisters
	.type runtime.callWithRegisters, %function
	.p2align 4
runtime.callWithRegisters:
	stp x29, x30, [sp, #-32]!
	mov x29, sp
	str x19, [sp, #16]
	mov x15, x0
	mov x19, x1
	ldp x9, x10, [x19, #.Lstack]    // the stack's words, and their count
	sub x11, x29, x10, lsl #3
	and sp, x11, #-16
	cbz x10, 2f
1:	sub x10, x10, #1
	ldr x11, [x9, x10, lsl #3]
	str x11, [sp, x10, lsl #3]
	cbnz x10, 1b
2:	arguments ldp, x19
	ldr x9, [x15]
	blr x9
	results stp, str, x19
	mov sp, x29
	ldr x19, [sp, #16]
	ldp x29, x30, [sp], #32
	ret

// The trampoline of reflect's funcs. It saves the arguments, and calls handler(closure, *callRegisters).
	.macro receiver name, handler
	.globl \name
	.type \name, %function
	.p2align 4
\name:
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	sub sp, sp, #.LregistersSize
	arguments stp, sp
	add x9, x29, #16
	str x9, [sp, #.Lstack]
	mov x0, x15
	mov x1, sp
	bl \handler
	results ldp, ldr, sp
	mov sp, x29
	ldp x29, x30, [sp], #16
	ret
	.endm

	receiver reflect.makeFuncStub, reflect.receiveMakeFunc
	receiver reflect.methodValueCall, reflect.receiveMethodValue
