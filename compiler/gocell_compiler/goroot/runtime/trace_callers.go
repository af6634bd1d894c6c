package runtime

// The public API for program counters: Callers, CallersFrames and FuncForPC.
//
// Inlined calls share one return address, so the program counters that programs see have the inlining depth
// in their upper bits.

import (
	"internal/abi"
	"unsafe"
)

const inlineDepthShift = 48

// findLocation returns the source location of pc, which includes an inlining depth, or nil.
func findLocation(pc uintptr) *sourceLocation {
	address, depth := pc&(1<<inlineDepthShift-1), int(pc>>inlineDepthShift)
	locations := findLocations(address)
	if len(locations) == 0 {
		return nil
	}
	if last := len(locations) - 1; depth > last || address == locations[last].entry {
		depth = last
	}
	return &locations[depth]
}

// collectPCs skips skip calls, stores the following ones in pcs, and returns their number. It stores the last
// byte of each call instruction: programs look up either that address or the one before, and the next
// instruction may belong to another inlined function.
func (w *stackWalker) collectPCs(skip int, pcs []uintptr) (count int) {
	for count < len(pcs) && w.next() != nil {
		if skip--; skip < 0 {
			pcs[count] = (w.returnPC - 1) | uintptr(w.depth)<<inlineDepthShift
			count++
		}
	}
	return count
}

// copyReturnPCs stores in returnPCs the return addresses along the frame pointer chain from fp, and returns
// their number. It needs no debug information. C code may keep anything in that register, so only addresses
// in g's stack are followed.
func (g *goroutine) copyReturnPCs(returnPCs []uintptr, sp, fp uintptr) (count int) {
	if g == nil || g.stack == nil {
		return 0
	}
	low, high := max(sp, g.stack.low), g.stack.high-unsafe.Sizeof(stackFrame{})
	for ; low <= fp && fp <= high && fp%8 == 0 && count < len(returnPCs); count++ {
		low = fp + 1
		returnPCs[count], fp = getCallerFrame(fp)
	}
	return count
}

// expandInlinedCalls converts raw return addresses to the form of Callers, with an entry for each inlined
// call.
func expandInlinedCalls(returnPCs []uintptr) (pcs []uintptr) {
	for _, returnPC := range returnPCs {
		for depth, location := range findLocations(returnPC - 1) {
			if !location.isWrapper {
				pcs = append(pcs, returnPC|uintptr(depth)<<inlineDepthShift)
			}
		}
	}
	return pcs
}

// callers is Callers, where a skip of 0 starts with its own caller.
//
//go:noinline
func callers(skip int, pcs []uintptr) int {
	walk := newGoroutineWalker(getGoroutine())
	return walk.collectPCs(skip, pcs)
}

// Callers exports callers. Its own frame counts toward skip.
func Callers(skip int, pcs []uintptr) int { return callers(skip, pcs) }

// Caller returns the position of a call on the stack. A skip of 0 means the call of Caller.
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var pcs [1]uintptr
	if callers(skip+1, pcs[:]) == 0 {
		return 0, "", 0, false
	}
	location := findLocation(pcs[0] - 1)
	return pcs[0] - 1, location.file, location.line, true
}

// Frames turns the result of Callers into functions, files and lines.
type Frames struct {
	pcs []uintptr
}

// A Frame describes one call.
type Frame struct {
	PC       uintptr
	Func     *Func
	Function string
	File     string
	Line     int
	Entry    uintptr
}

func CallersFrames(callers []uintptr) *Frames { return &Frames{callers} }

// Next returns the next call, and whether there is one after it.
func (frames *Frames) Next() (frame Frame, more bool) {
	if location := frames.peek(); location != nil {
		pc := frames.pcs[0] - 1
		depth := pc >> inlineDepthShift << inlineDepthShift // so that PC - Entry is an offset
		frame = Frame{pc, (*Func)(location), location.function, location.file, location.line, location.entry | depth}
		frames.pcs = frames.pcs[1:]
	}
	return frame, frames.peek() != nil
}

// peek returns the location of the next call, or nil. It discards addresses that are not in Go code.
func (frames *Frames) peek() *sourceLocation {
	for ; len(frames.pcs) > 0; frames.pcs = frames.pcs[1:] {
		if location := findLocation(frames.pcs[0] - 1); location != nil {
			return location
		}
	}
	return nil
}

// A Func stands for a function.
type Func sourceLocation

// FuncForPC looks pc up in the debug information, after resolving an entry stub. An unknown pc gives nil.
func FuncForPC(pc uintptr) *Func {
	// The code of reflect's func values is assembly, which has no debug information.
	switch pc {
	case abi.FuncPCABI0(reflectMakeFuncStub):
		return &Func{function: "reflect.makeFuncStub", entry: pc}
	case abi.FuncPCABI0(reflectMethodValueCall):
		return &Func{function: "reflect.methodValueCall", entry: pc}
	}
	return (*Func)(findLocation(resolveEntryStub(pc)))
}

//go:linkname reflectMakeFuncStub reflect.makeFuncStub
func reflectMakeFuncStub()

//go:linkname reflectMethodValueCall reflect.methodValueCall
func reflectMethodValueCall()

func (f *Func) Name() string {
	if f == nil {
		return ""
	}
	return f.function
}

func (f *Func) Entry() uintptr { return f.entry }

func (f *Func) FileLine(pc uintptr) (file string, line int) {
	if location := findLocation(resolveEntryStub(pc)); location != nil {
		return location.file, location.line
	}
	return "?", 0
}
