package runtime

// panic, recover and Goexit.
//
// Each pushes or inspects a record on the goroutine's list of panics. The deferred calls run on top of the
// panicking stack, and only a recovery unwinds it (lang_defer.go).

import (
	"internal/abi"
	"unsafe"
)

// A panicRecord is on the stack of the gopanic or unwindGoroutine that is making deferred calls.
type panicRecord struct {
	older           *panicRecord
	value           any
	frame           *stackFrame // gopanic's own
	isExit          bool        // not a panic: the goroutine is ending
	isRecovered     bool
	isBeingReported bool
}

func (state *languageState) pushPanic(p *panicRecord) {
	p.older, state.panics = state.panics, keepOnStack(p)
}

// gopanic implements panic.
//
//go:noinline
//gocell:noreturn
func gopanic(value any) {
	if value == nil && !godebug.panicNil {
		value = new(PanicNilError)
	}
	g := getGoroutine()
	state := &g.language
	p := panicRecord{value: abi.Escape(value), frame: (*stackFrame)(frameAddress())}
	state.pushPanic(&p)
	for call := g.popDeferredCall(); call != nil; call = g.popDeferredCall() {
		frame := g.deferFrames
		call()
		if p.isRecovered {
			state.resumeAfterRecover(frame)
		}
	}
	reportPanic(state.panics)
}

// resumeAfterRecover returns from the function of frame, whose deferred call has recovered. That ends all the
// panics above its frame, but it cannot end a Goexit.
//
//gocell:noreturn
func (state *languageState) resumeAfterRecover(frame *deferFrame) {
	for state.panics != nil && uintptr(unsafe.Pointer(state.panics)) < uintptr(unsafe.Pointer(frame)) {
		if state.panics.isExit {
			deferUntilExit()
		}
		state.panics = state.panics.older
	}
	if frame.guard == nil {
		throw("recover called in a function compiled without a recovery frame")
	}
	deferAfterBody(frame)
}

// gorecover implements recover.
func gorecover() any {
	if getGoroutine().language.panics == nil {
		return nil
	}
	return recoverPanic()
}

// recoverPanic is the slow path of gorecover.
//
//go:noinline
func recoverPanic() any {
	p := getGoroutine().language.panics
	if p.isExit || p.isRecovered {
		return nil
	}
	// Spec, "Handling panics": recover must be called directly by the deferred function.
	callerCount, ownFrame := 0, (*stackFrame)(frameAddress())
	walk := newStackWalker(ownFrame.returnPC, ownFrame.caller)
	for callerCount <= 1 {
		location := walk.next()
		if walk.frame == p.frame {
			break
		}
		if !location.isRuntime {
			callerCount++
		}
	}
	if callerCount != 1 {
		return nil
	}
	p.isRecovered = true
	return p.value
}

// Goexit ends the calling goroutine, after its deferred calls.
func Goexit() { unwindGoroutine(true) }

// unwindGoroutine makes the goroutine's deferred calls and ends it. Unless runsNotebookDefers is set, it
// makes only the library's. recover cannot stop it.
//
//go:noinline
//gocell:noreturn
func unwindGoroutine(runsNotebookDefers bool) {
	state := &getGoroutine().language
	if !runsNotebookDefers {
		state.skipsNotebookDefers = true
	}
	p := panicRecord{isExit: true}
	state.pushPanic(&p)
	deferUntilExit()
}

// deferUntilExit makes the remaining deferred calls, and exits the goroutine.
//
//gocell:noreturn
func deferUntilExit() {
	g := getGoroutine()
	for call := g.popDeferredCall(); call != nil; call = g.popDeferredCall() {
		call()
	}
	exitGoroutine()
}
