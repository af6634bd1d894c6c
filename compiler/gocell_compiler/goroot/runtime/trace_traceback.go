package runtime

// Stack walking and tracebacks.
//
// Every function keeps a frame pointer, so the return addresses form a chain. Debug information maps each of
// them to source locations: one for the function, and one for each inlined call.

import (
	"internal/strconv"
	"unsafe"
)

// A stackFrame is what a frame pointer points to.
type stackFrame struct {
	caller   *stackFrame
	returnPC uintptr
}

// A sourceLocation is a line in a function.
type sourceLocation struct {
	function, file string
	line           int
	entry          uintptr // of the function that holds the machine code
	offset         uintptr // of the return address from entry; 0 in an inlined call
	isWrapper      bool    // it only forwards a call, so it is hidden from programs
	isRuntime      bool
}

// newSourceLocation applies the rules that rename or hide function. The compiler marks a wrapper with a
// leading "~".
func newSourceLocation(function, file string, line int, entry uintptr) sourceLocation {
	location := sourceLocation{function: function, file: file, line: line, entry: entry}
	switch function {
	// Programs look for Go's names of the two outermost frames.
	case "runtime.goroutineMain":
		location.function = "runtime.goexit"
	case "runtime.runHostFunctions":
		location.function = "runtime.main"
	case "reflect.receiveMakeFunc", "reflect.callReflect", "reflect.receiveMethodValue", "reflect.callMethod",
		"reflect.call", "runtime.callWithFrame", "runtime.unwindGoroutine":
		location.isWrapper = true
	default:
		location.isWrapper = hasPrefix(function, "runtime.defer") && isInRuntimePackage(function)
	}
	if hasPrefix(function, "~") {
		location.function, location.isWrapper = function[1:], true
	}
	location.isRuntime = isInRuntimePackage(location.function) || hasPrefix(location.function, "internal/runtime/")
	return location
}

// isInRuntimePackage reports whether function belongs to package runtime, and not to runtime.example/m.
func isInRuntimePackage(function string) bool {
	for i := range len(function) {
		if function[i] == '/' {
			return false
		} else if function[i] == '[' || function[i] == '(' {
			break
		}
	}
	return hasPrefix(function, "runtime.")
}

var (
	locationCache  readMostlyTable[[]sourceLocation] // by address
	debugInfoCache readMostlyTable[*debugInfo]       // by the address of the code
)

// findLocations returns the calls that are in progress at the instruction that holds pc, innermost first.
// There are none in assembly and in C.
func findLocations(pc uintptr) []sourceLocation {
	return locationCache.getOrAdd(pc, func() []sourceLocation {
		m := findModule(pc)
		if m == nil {
			return nil
		}
		return debugInfoCache.getOrAdd(m.text, func() *debugInfo { return readDebugInfo(m) }).findLocations(pc)
	})
}

// A stackWalker iterates over the source locations of a stack, innermost first, and skips wrappers.
type stackWalker struct {
	returnPC  uintptr
	frame     *stackFrame // of the function that returnPC is in
	locations []sourceLocation
	depth     int // the index of the current one in locations

	// In a function that may recover, the closure that holds the body is shown instead of the function, which
	// is marked as a wrapper. Once the body has returned, the function itself is shown.
	hasBodyReturned bool
}

func newStackWalker(returnPC uintptr, frame *stackFrame) stackWalker {
	return stackWalker{returnPC: returnPC, frame: frame, locations: findLocations(returnPC - 1), depth: -1}
}

// newGoroutineWalker starts at the caller's caller if g is the current goroutine. Any other must be
// suspended.
//
//go:noinline
func newGoroutineWalker(g *goroutine) stackWalker {
	if g == getGoroutine() {
		frame := (*stackFrame)(frameAddress()).caller
		return newStackWalker(frame.returnPC, frame.caller)
	}
	pc, fp := g.getSavedFrame()
	return newStackWalker(pc, (*stackFrame)(unsafe.Pointer(fp)))
}

// next returns the next location, or nil at the end of the stack.
func (w *stackWalker) next() *sourceLocation {
	for {
		for w.depth++; w.depth < len(w.locations); w.depth++ {
			switch location := &w.locations[w.depth]; {
			case location.function == "runtime.deferAfterBody":
				w.hasBodyReturned = true
			case location.function == "runtime.resumed": // a baseline frame, which on-stack replacement has superseded
				w.depth = len(w.locations)
			case !location.isWrapper || w.hasBodyReturned && !location.isRuntime:
				w.hasBodyReturned = false
				return location
			}
		}
		if w.frame == nil {
			return nil
		}
		caller := w.frame.caller
		if uintptr(unsafe.Pointer(caller)) <= uintptr(unsafe.Pointer(w.frame)) {
			caller = nil
		}
		w.returnPC, w.frame, w.depth = w.frame.returnPC, caller, -1
		w.locations = findLocations(w.returnPC - 1)
	}
}

// appendTraceback appends g's traceback in Go's format. Arguments are not known, so calls show "(...)".
//
//go:noinline
func appendTraceback(text []byte, g *goroutine) []byte {
	const framesPerEnd = 50
	state := g.waitReason
	switch {
	case g == getGoroutine():
		state = "running"
	case state == "":
		state = "runnable"
	}
	text = append(text, "goroutine "+strconv.FormatUint(g.id, 10)+" ["+state+"]:\n"...)

	var innermost []*sourceLocation
	var outermost [framesPerEnd]*sourceLocation // a ring
	count := 0
	walk := newGoroutineWalker(g)
	for location := walk.next(); location != nil; location = walk.next() {
		if location.isRuntime && !isShownInTraceback(location.function, count == 0) {
			continue
		}
		if count < framesPerEnd {
			innermost = append(innermost, location)
		}
		outermost[count%framesPerEnd] = location
		count++
	}
	for _, location := range innermost {
		text = appendCall(text, location)
	}
	if elided := count - 2*framesPerEnd; elided > 0 {
		text = append(text, "..."+strconv.Itoa(elided)+" frames elided...\n"...)
	}
	for i := max(framesPerEnd, count-framesPerEnd); i < count; i++ {
		text = appendCall(text, outermost[i%framesPerEnd])
	}
	return appendCreator(text, g)
}

func isShownInTraceback(runtimeFunction string, isInnermost bool) bool {
	initial := runtimeFunction[len("runtime.")]
	isExported := 'A' <= initial && initial <= 'Z'
	return isExported && runtimeFunction != "runtime.Stack" || runtimeFunction == "runtime.gopanic" && !isInnermost
}

func appendCall(text []byte, location *sourceLocation) []byte {
	call := location.function + "(...)"
	switch location.function {
	case "runtime.gopanic":
		call = "panic(...)"
	case "main.main":
		call = "main.main()"
	}
	return appendPosition(append(text, call...), location)
}

func appendCreator(text []byte, g *goroutine) []byte {
	walk := newStackWalker(g.creatorPC, nil)
	location := walk.next()
	if location == nil || location.isRuntime {
		return text
	}
	text = append(text, "created by "+location.function+" in goroutine "+strconv.FormatUint(g.parentID, 10)...)
	return appendPosition(text, location)
}

func appendPosition(text []byte, location *sourceLocation) []byte {
	text = append(text, "\n\t"+location.file+":"+strconv.Itoa(location.line)...)
	if location.offset != 0 && hasSuffix(location.file, ".go") { // in a cell it would only be noise
		text = appendHex(append(text, " +"...), location.offset)
	}
	return append(text, '\n')
}

// Stack builds the traceback text on the heap, and copies the prefix that fits in buf. With all, it stops the
// world and appends further goroutines until the text is as long as buf.
func Stack(buf []byte, all bool) int {
	self := getGoroutine()
	text := appendTraceback(nil, self)
	if all {
		runWithWorldStopped(func() {
			forEachGoroutine(func(g *goroutine) {
				if g != self && len(text) < len(buf) {
					text = appendTraceback(append(text, '\n'), g)
				}
			})
		})
	}
	return copy(buf, text)
}
