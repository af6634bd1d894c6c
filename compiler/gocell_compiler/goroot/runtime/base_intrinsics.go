package runtime

// Intrinsics: functions without a body, whose calls the compiler replaces with instructions
// (ssa/intrinsics.py). A few helpers for address arithmetic follow them.

import "unsafe"

// threadLoad reads the word at offset in the calling thread's record.
func threadLoad(offset uintptr) unsafe.Pointer
func threadLoadVolatile(offset uintptr) uintptr
func threadStore(offset uintptr, p unsafe.Pointer)

// frameAddress returns the frame pointer of the calling function.
func frameAddress() unsafe.Pointer

// returnAddress returns the address at which the calling function's caller will continue.
func returnAddress() uintptr

func memmove(dst, src unsafe.Pointer, n uintptr)
func memclr(p unsafe.Pointer, n uintptr)
func memcmp(p, q unsafe.Pointer, n uintptr) int32

// rawSyscall returns the kernel's result, which is the negated error number on failure.
func rawSyscall(number, a1, a2, a3, a4, a5, a6 uintptr) uintptr

// spinPause tells the CPU that the caller is in a spin-wait loop.
func spinPause()
func trap()
func prefetch(p unsafe.Pointer)

// compilerBarrier keeps the optimizer from reordering memory accesses across it, so that a signal handler on
// this thread observes them in program order. It emits no instruction.
func compilerBarrier()

// KeepAlive keeps its argument reachable until this point.
func KeepAlive(any)

//gocell:inline
func add(p unsafe.Pointer, n uintptr) unsafe.Pointer { return unsafe.Add(p, n) }

// wordAt returns a pointer to the word at address.
//
//gocell:inline
func wordAt(address uintptr) *uintptr { return (*uintptr)(unsafe.Pointer(address)) }

//gocell:inline
func roundUp(n, powerOfTwo uintptr) uintptr { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }
