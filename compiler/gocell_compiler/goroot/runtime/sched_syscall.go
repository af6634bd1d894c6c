package runtime

// System calls that may block.
//
// The thread stops counting as running, so a collection need not wait for it. It keeps its processor, which
// makes a short call cheap. If the call takes long, the monitor hands the processor to another thread.

import "unsafe"

// entersyscall enters a critical section, saves the goroutine's registers and continues in beginSyscall.
func entersyscall()

// beginSyscall completes entersyscall, which has entered a critical section and saved the context.
func beginSyscall() {
	t := getThread()
	if t.critical > 1 {
		return // the caller holds a runtime lock, so the world must not stop without it
	}
	if t.current.mustStopAfterGrace() {
		leaveCritical()
		stopGoroutine()
	}
	t.current.inSyscall = true
	t.processor.syscallCount.StoreRelease(t.processor.syscallCount.Load() + 1)
	t.processor.syscallThread.StoreRelease(uintptr(unsafe.Pointer(t)))
	t.markNotRunning()
}

// exitsyscall follows a system call, and reacquires a processor if the monitor has taken the thread's.
func exitsyscall() {
	if t := getThread(); t.critical == 1 {
		if !t.processor.syscallThread.CompareAndSwap(uintptr(unsafe.Pointer(t)), 0) {
			t.processor = nil
			t.reacquireProcessor(&scheduler.woken)
		}
		t.markRunning()
		t.current.inSyscall = false
	}
	leaveCritical()
}
