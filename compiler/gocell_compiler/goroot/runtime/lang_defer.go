package runtime

// Deferred calls.
//
// A function that defers has a deferFrame on its stack, and the goroutine keeps a list of those frames. A
// panic makes their calls on top of the stack, so nothing is unwound until one of them recovers. Then the
// stack is cut back to that frame's deferRun.
//
// Tracebacks omit the functions whose names start with "defer".

import (
	"internal/abi"
	"unsafe"
)

// A languageState is the per-goroutine state of panics, precise frames and the library.
type languageState struct {
	panics        *panicRecord  // newest first
	preciseFrames *preciseFrame // innermost first

	skipsNotebookDefers bool
	fipsIndicator       uint8
	fipsBypassed        bool
	profileLabels       unsafe.Pointer
}

// The compiler depends on the layout of these two types, and inlines the functions from deferEnter to
// deferExit.

type deferFrame struct {
	outer *deferFrame
	calls *deferRecord // newest first
	guard *stackFrame  // of the deferRun that called the function; nil if none of the calls can recover
}

type deferRecord struct {
	older *deferRecord
	call  func()
}

// deferRun saves the callee-saved registers, and calls the body of a function that may recover.
//
//go:noescape
func deferRun(body func(guard *stackFrame))

// deferResume makes the call of deferRun whose frame is guard return.
//
//gocell:noreturn
func deferResume(guard *stackFrame)

// deferEnter pushes frame on the goroutine's list.
//
//go:noescape
func deferEnter(frame *deferFrame) {
	g := getGoroutine()
	frame.outer, g.deferFrames = g.deferFrames, frame
}

// deferPush adds call to frame, using the storage of record.
//
//go:noescape
func deferPush(frame *deferFrame, record *deferRecord, call func()) {
	record.older, record.call = frame.calls, call
	frame.calls = record
}

//go:noescape
func deferPop(frame *deferFrame, record *deferRecord) { frame.calls = record.older }

// deferExit pops frame from the goroutine's list.
//
//go:noescape
func deferExit(frame *deferFrame) { getGoroutine().deferFrames = frame.outer }

// deferLeave makes frame's pending calls and pops it. It serves a return at which the compiler does not know
// which calls are pending.
//
//go:noescape
func deferLeave(frame *deferFrame) {
	for frame.calls != nil {
		frame.popCall()()
	}
	deferExit(frame)
}

// deferPushHeap is deferPush with a record on the heap, for a defer statement that may run many times.
func deferPushHeap(frame *deferFrame, call func()) {
	// Escape analysis does not see into deferPush, so record and call are made to escape here.
	record := abi.Escape(&deferRecord{call: call})
	deferPush(frame, record, call)
}

// deferAfterBody returns from a function that has recovered. Its other deferred calls are stored in its
// frame, so they are made before the stack is cut back. The frame chain is patched first, so that tracebacks
// omit the abandoned frames.
//
//go:noinline
//gocell:noreturn
func deferAfterBody(frame *deferFrame) {
	*(*stackFrame)(frameAddress()) = *frame.guard
	deferLeave(frame)
	state := &getGoroutine().language
	for state.preciseFrames != nil && state.preciseFrames.fp < uintptr(unsafe.Pointer(frame.guard)) {
		state.preciseFrames = state.preciseFrames.outer
	}
	deferResume(frame.guard)
}

func (frame *deferFrame) popCall() func() {
	record := frame.calls
	deferPop(frame, record)
	if record.call == nil {
		return panicNil // deferring a nil func is allowed, and calling it is not
	}
	return record.call
}

// popDeferredCall removes and returns g's newest deferred call, or nil. Afterwards g.deferFrames is the frame
// that it belonged to.
func (g *goroutine) popDeferredCall() func() {
	for g.deferFrames != nil {
		if frame := g.deferFrames; frame.calls == nil {
			g.deferFrames = frame.outer
		} else if call := frame.popCall(); !g.language.skipsNotebookDefers || !isProgramProcess && !isNotebookFunc(call) {
			return call
		}
	}
	return nil
}
