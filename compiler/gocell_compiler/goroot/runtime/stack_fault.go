package runtime

// The handler of memory faults: it grows a stack, reports a stack overflow, or reports an invalid address.
//
// After an overflow the guard is opened in two steps. Its first quarter lets a cell reach its next poll, so
// that it does not stop in the middle of a map update. The next half is stack space for the report.

import (
	"internal/abi"
	"unsafe"
)

// handleFaultSignal handles SIGSEGV and SIGBUS.
func handleFaultSignal(signal uint32, info *signalInfo, interrupted *signalContext) {
	t := bindSignalledThread()
	if t == nil || info.code <= 0 {
		raiseWithDefaultAction(signal) // the host's own fault, or sent by another process
		return
	}
	g := t.findStackOwner(interrupted.sp)
	switch {
	case g != nil && g.stack.contains(info.address) && info.address < g.stack.low:
		if !g.stack.growTo(info.address) {
			t.handleOverflow(g, interrupted)
		}
	case g != nil && t.critical == 0:
		g.stack.growTo(interrupted.sp - 2*redZone - 16) // injectCall writes there
		interrupted.injectCall(abi.FuncPCABIInternal(reportMemoryFault), info.address)
	default:
		writeMessage("fatal error: bad memory access inside the runtime\n")
		raiseWithDefaultAction(signal)
	}
}

// findStackOwner returns the goroutine on whose stack the thread is, given its stack pointer, or nil.
// During a switch that is not yet the current one.
func (t *thread) findStackOwner(sp uintptr) *goroutine {
	if g := t.current; g != nil && g.stack != nil && g.stack.contains(sp) {
		return g
	}
	if g := t.previous; g != nil {
		if s := g.stack; s != nil && s.contains(sp) {
			return g
		}
	}
	return nil
}

// contains reports whether address is in s or in its guard.
func (s *stack) contains(address uintptr) bool {
	return s.limit-s.pool.getGuardSize() <= address && address < s.high
}

// growTo commits s down to address. It returns false if that exceeds the stack's limit or the memory budget.
func (s *stack) growTo(address uintptr) bool {
	const maxStep = 8 << 20
	if address >= s.low || address < s.limit {
		return address >= s.low
	}
	low := max(min(address, s.low-min(s.high-s.low, maxStep))&^(virtualMemory.pageSize-1), s.limit)
	size, headroom := s.low-low, getFullHeadroom()/2
	if s.high-low <= maxGuardSize {
		headroom = 0 // this may be the goroutine that reports a lack of memory
	}
	if !hasVirtualRoom(size, headroom) || !chargePhysicalMemory(size, headroom) || !commitMemory(low, size) {
		s.limit, s.refusedSize = s.low, size
		return false
	}
	s.low = low
	return true
}

// prepareToBlockSignals grows the caller's stack ahead of code that runs with SIGSEGV blocked.
func prepareToBlockSignals() {
	const neededSize = 16 << 10
	sp := uintptr(frameAddress())
	if g := getThread().findStackOwner(sp); g != nil {
		g.stack.growTo(sp - neededSize)
	}
}

// handleOverflow arranges for g to call reportStackOverflow: at its next poll, at the end of its critical
// section, or at once.
func (t *thread) handleOverflow(g *goroutine, interrupted *signalContext) {
	g.hasStackOverflow = true
	if isWorkerProcess() && g.stack.openGuard(1) {
		t.stopHint.Store(1)
	} else if !g.stack.openGuard(3) {
		throw("stack overflow")
	} else if t.critical > 0 {
		t.hasDeferredSignal = true
	} else {
		interrupted.injectCall(abi.FuncPCABIInternal(reportStackOverflow), 0)
	}
}

// openGuard makes the upper quarterCount quarters of the guard accessible. It returns false if they already
// were.
func (s *stack) openGuard(quarterCount uintptr) bool {
	low := s.limit - s.pool.getGuardSize()/4*quarterCount
	switch {
	case low >= s.low:
		return false
	case s.pool.isGrowable:
		if !commitMemory(low, s.low-low) {
			throwOutOfMemory(s.low - low)
		}
	case stacks.useProtectionGuards:
		protectMemory(low, s.low-low, protReadWrite)
	default:
		adviseMemory(low, s.low-low, adviseGuardRemove)
	}
	s.low = low
	return true
}

// resetAfterOverflow restores the limit and the guard of a stack that is no longer in use.
func (s *stack) resetAfterOverflow() {
	s.trim()
	s.limit, s.refusedSize = s.getEnd()-s.pool.size+s.pool.getGuardSize(), 0
	if !s.pool.isGrowable {
		s.low, s.isGuarded = s.limit, false
	}
}

//gocell:noreturn
func reportStackOverflow() {
	g := getGoroutine()
	g.hasStackOverflow = false
	s := g.stack
	s.openGuard(3)
	if s.refusedSize != 0 {
		print("runtime: goroutine stack cannot grow beyond ", s.getEnd()-s.limit, " bytes\n")
		failOutOfMemory(s.refusedSize)
	}
	print("runtime: goroutine stack exceeds ", s.pool.size, "-byte limit\n")
	fatal("stack overflow")
}

// reportMemoryFault runs as if the faulting instruction had called it. Compiled code has explicit nil checks,
// so the fault came from package unsafe, and memory may be corrupt: the process exits, unless
// debug.SetPanicOnFault is in effect.
//
//gocell:noreturn
func reportMemoryFault(address uintptr) {
	g := getGoroutine()
	if g.panicOnFault {
		panicFault(address)
	}
	print("unexpected fault address ", unsafe.Pointer(address), "\nfatal error: fault\n\n")
	printGoroutine(g)
	exitProcess(2)
}

//go:linkname debugSetPanicOnFault runtime/debug.setPanicOnFault
func debugSetPanicOnFault(enabled bool) (previous bool) {
	g := getGoroutine()
	previous, g.panicOnFault = g.panicOnFault, enabled
	return previous
}
