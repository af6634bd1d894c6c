package runtime

// The goroutine and thread profiles, and the code that all profiles of runtime/pprof share. Execution traces
// are not supported: programs may add annotations, which have no effect, but cannot start one.

import (
	"internal/abi"
	"internal/profilerecord"
	"unsafe"
)

const maxProfiledFrames = 128

// A StackRecord holds the result of Callers, ended by a zero.
type StackRecord struct {
	Stack0 [32]uintptr
}

func (r *StackRecord) Stack() []uintptr { return trimAtZero(r.Stack0[:]) }

func trimAtZero(pcs []uintptr) []uintptr {
	for i, pc := range pcs {
		if pc == 0 {
			return pcs[:i]
		}
	}
	return pcs
}

func toPublicStackRecord(r profilerecord.StackRecord) (public StackRecord) {
	copy(public.Stack0[:], r.Stack)
	return public
}

// convertIfFits returns the number of records, and converts them into buffer only if all fit.
func convertIfFits[R, P any](buffer []P, records []R, convert func(R) P) (count int, ok bool) {
	if len(records) > len(buffer) {
		return len(records), false
	}
	for i, record := range records {
		buffer[i] = convert(record)
	}
	return len(records), true
}

func copyIfFits[R any](buffer, records []R) (count int, ok bool) {
	return convertIfFits(buffer, records, func(r R) R { return r })
}

func isInternalFrame(location *sourceLocation) bool {
	return location.isRuntime ||
		hasPrefix(location.function, "internal/sync.") || hasPrefix(location.function, "sync.runtime_")
}

// captureStack returns g's stack without the runtime's internal frames. g must be the caller, or suspended.
//
//go:noinline
func captureStack(g *goroutine) []uintptr {
	var buffer [maxProfiledFrames]uintptr
	walk := newGoroutineWalker(g)
	stack := buffer[:walk.collectPCs(0, buffer[:])]
	for i, pc := range stack {
		if location := findLocation(pc - 1); !isInternalFrame(location) {
			if !hasPrefix(location.function, "sync.") { // a frame of package sync identifies the wait by itself
				i = max(i-1, 0)
			}
			stack = stack[i:]
			break
		}
	}
	if len(stack) == 0 && g.entry != nil { // it has not started
		return []uintptr{resolveEntryStub(abi.FuncPCABIInternal(g.entry)) + 1}
	}
	return append([]uintptr(nil), stack...)
}

func getGoroutineProfile() (records []profilerecord.StackRecord, labels []unsafe.Pointer) {
	self := getGoroutine()
	addRecord := func(g *goroutine) {
		records = append(records, profilerecord.StackRecord{Stack: captureStack(g)})
		labels = append(labels, g.language.profileLabels)
	}
	addRecord(self)
	runWithWorldStopped(func() {
		forEachGoroutine(func(g *goroutine) {
			if g != self {
				addRecord(g)
			}
		})
	})
	return records, labels
}

// GoroutineProfile returns the number of goroutines, and their stacks if records has room for all.
func GoroutineProfile(records []StackRecord) (count int, ok bool) {
	all, _ := getGoroutineProfile()
	return convertIfFits(records, all, toPublicStackRecord)
}

func pprof_goroutineProfileWithLabels(records []profilerecord.StackRecord, labels []unsafe.Pointer) (count int, ok bool) {
	all, allLabels := getGoroutineProfile()
	copy(labels, allLabels)
	return copyIfFits(records, all)
}

// ThreadCreateProfile has a record for each thread. The scheduler starts them, so no record has a stack.
func ThreadCreateProfile(records []StackRecord) (count int, ok bool) {
	return copyIfFits(records, make([]StackRecord, threads.count.Load()))
}

func pprof_threadCreateInternal(records []profilerecord.StackRecord) (count int, ok bool) {
	return copyIfFits(records, make([]profilerecord.StackRecord, threads.count.Load()))
}

func pprof_makeProfStack() []uintptr { return make([]uintptr, maxProfiledFrames) }

// pprofExpandFinalInlineFrame returns stack unchanged, since each inlined call already has a program counter
// of its own.
//
//go:linkname pprofExpandFinalInlineFrame runtime/pprof.runtime_expandFinalInlineFrame
func pprofExpandFinalInlineFrame(stack []uintptr) []uintptr { return stack }

//go:linkname pprofGetFrameSymbolName runtime/pprof.runtime_FrameSymbolName
func pprofGetFrameSymbolName(frame *Frame) string { return frame.Function }

// pprofGetFrameStartLine returns 0, which means that the line of the function's declaration is unknown.
//
//go:linkname pprofGetFrameStartLine runtime/pprof.runtime_FrameStartLine
func pprofGetFrameStartLine(*Frame) int { return 0 }

func CPUProfile() []byte                                  { panic("CPUProfile no longer available") }
func SetCgoTraceback(version int, _, _, _ unsafe.Pointer) { panic(newUnsupportedError("cgo")) }

func StartTrace() error { return newUnsupportedError("execution traces") }
func StopTrace()        {}
func ReadTrace() []byte { return nil }

//go:linkname setProfileLabels runtime/pprof.runtime_setProfLabel
func setProfileLabels(labels unsafe.Pointer) { getGoroutine().language.profileLabels = labels }

//go:linkname getProfileLabels runtime/pprof.runtime_getProfLabel
func getProfileLabels() unsafe.Pointer { return getGoroutine().language.profileLabels }

//go:linkname traceTaskCreate runtime/trace.userTaskCreate
func traceTaskCreate(id, parentID uint64, taskType string) {}

//go:linkname traceTaskEnd runtime/trace.userTaskEnd
func traceTaskEnd(id uint64) {}

//go:linkname traceRegion runtime/trace.userRegion
func traceRegion(id, mode uint64, regionType string) {}

//go:linkname traceLog runtime/trace.userLog
func traceLog(id uint64, category, message string) {}
