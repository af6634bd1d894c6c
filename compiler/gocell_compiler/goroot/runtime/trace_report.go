package runtime

// The report of an unrecovered panic or a fatal error: its message and tracebacks, in Go's format.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/strconv"
	"unsafe"
)

// fatal reports an error that recover cannot catch, and ends the calling goroutine and its cell.
//
//gocell:noreturn
func fatal(message string) {
	reportFailure(appendIndented([]byte("fatal error: "), message))
	endCell(outcomeFatal, 2)
}

// reportPanic prints the panics that nothing recovered, oldest first.
//
//gocell:noreturn
func reportPanic(newest *panicRecord) {
	var panics []*panicRecord
	for p := newest; p != nil; p = p.older {
		if p.isBeingReported {
			fatal("panic while printing panic value: type " + typeString(abi.TypeOf(newest.value)))
		}
		if !p.isExit {
			panics = append(panics, p)
		} else if getGoroutine().handledStopCount != 0 && !hasNotebookFrameAbove(p) {
			// The cell has ended and stopped this goroutine. Some of the library's deferred calls, such as
			// package testing's, panic in response, which is not worth reporting.
			unwindGoroutine(false)
		}
	}
	newest.isBeingReported = true

	var text []byte
	for i := len(panics) - 1; i >= 0; i-- {
		if text != nil {
			text = append(text, "\n\t"...)
		}
		p, repanicked := panics[i], false
		for ; i > 0 && unpackEface(panics[i-1].value) == unpackEface(p.value); i-- {
			repanicked = true
		}
		text = appendPanicValue(append(text, "panic: "...), p.value)
		switch {
		case p.isRecovered && repanicked:
			text = append(text, " [recovered, repanicked]"...)
		case p.isRecovered:
			text = append(text, " [recovered]"...)
		}
	}
	reportFailure(text)
	endCell(outcomePanic, 2)
}

// hasNotebookFrameAbove reports whether any of the calls that p has started is notebook code.
//
//go:noinline
func hasNotebookFrameAbove(p *panicRecord) bool {
	for pc, fp := getCallerFrame(uintptr(frameAddress())); fp < uintptr(unsafe.Pointer(p)); pc, fp = getCallerFrame(fp) {
		if isNotebookCode(pc - 1) {
			return true
		}
	}
	return false
}

// reportFailure writes headline, and as many tracebacks as GOTRACEBACK selects.
func reportFailure(headline []byte) {
	g, text := getGoroutine(), append(headline, '\n')
	level := max(tracebackLevel, parseTracebackLevel(getStartupEnv("GOTRACEBACK")))
	if level > tracebackNone {
		text = appendTraceback(append(text, '\n'), g)
	}
	if level == tracebackAll && !g.hasStackOverflow {
		text = appendOtherGoroutines(text)
	}
	writeReport(g.cell, text)
}

func appendOtherGoroutines(text []byte) []byte {
	self := getGoroutine()
	runWithWorldStopped(func() {
		forEachGoroutine(func(g *goroutine) {
			if g != self {
				text = appendTraceback(append(text, '\n'), g)
			}
		})
	})
	return text
}

// The levels of GOTRACEBACK: which goroutines a report shows.
const (
	tracebackNone = iota
	tracebackSingle
	tracebackAll
)

// tracebackLevel is set by debug.SetTraceback. It can raise the level of GOTRACEBACK, but not lower it.
var tracebackLevel int

func parseTracebackLevel(name string) int {
	switch name {
	case "none", "0":
		return tracebackNone
	case "", "single":
		return tracebackSingle
	}
	return tracebackAll
}

//go:linkname debugSetTraceback runtime/debug.SetTraceback
func debugSetTraceback(name string) { tracebackLevel = parseTracebackLevel(name) }

// crashFD gets a copy of each report. It is stored inverted, so that zero means none.
var crashFD atomic.Uintptr

func setCrashFD(fd uintptr) (previous uintptr) { return ^crashFD.Swap(^fd) }

var reportFD int

// hostSetReportFD sets where the running cell's failure is reported. That text is the cell's error.
func hostSetReportFD(fd int) { reportFD = fd }

// backgroundFailureCount counts the goroutines that failed after their cell had ended. The host reads it.
var backgroundFailureCount atomic.Uint64

// writeReport sends text to the host if failed is the running job, and otherwise to standard error.
func writeReport(failed *cell, text []byte) {
	if inverted := crashFD.Load(); inverted != 0 {
		writeBytes(int(^inverted), unsafe.Pointer(unsafe.SliceData(text)), len(text))
	}
	if reportFD != 0 && failed == getRunningJob() {
		writeBytes(reportFD, unsafe.Pointer(unsafe.SliceData(text)), len(text))
	} else {
		backgroundFailureCount.Add(1)
		writeError(text)
	}
}

func printGoroutine(g *goroutine) { writeError(appendTraceback(nil, g)) }

func writeError(text []byte) { writeBytes(2, unsafe.Pointer(unsafe.SliceData(text)), len(text)) }

func appendPanicValue(text []byte, value any) []byte {
	switch v := value.(type) {
	case error:
		return appendIndented(text, v.Error())
	case interface{ String() string }:
		return appendIndented(text, v.String())
	}
	v := unpackEface(value)
	name, kind := typeString(v.Type), v.Type.Kind()
	basic, isBasic := formatBasicValue(v.Type, v.Data)
	switch {
	case !isBasic:
		return appendHex(append(text, "("+name+") "...), uintptr(v.Data))
	case name == kind.String():
		return appendIndented(text, basic)
	case kind == abi.String:
		return appendIndented(text, name+`("`+basic+`")`)
	case kind == abi.Complex64 || kind == abi.Complex128:
		return append(text, name+basic...)
	}
	return append(text, name+"("+basic+")"...)
}

// formatBasicValue formats a boolean, a number or a string as print does.
func formatBasicValue(t *abi.Type, p unsafe.Pointer) (text string, isBasic bool) {
	switch kind := t.Kind(); {
	case kind == abi.Bool:
		return strconv.FormatBool(*(*bool)(p)), true
	case abi.Int <= kind && kind <= abi.Int64:
		unused := 64 - 8*t.Size_
		return strconv.FormatInt(int64(loadScalar(p, t.Size_))<<unused>>unused, 10), true
	case abi.Uint <= kind && kind <= abi.Uintptr:
		return strconv.FormatUint(loadScalar(p, t.Size_), 10), true
	case kind == abi.Float32:
		return strconv.FormatFloat(float64(*(*float32)(p)), 'g', -1, 32), true
	case kind == abi.Float64:
		return strconv.FormatFloat(*(*float64)(p), 'g', -1, 64), true
	case kind == abi.Complex64:
		return strconv.FormatComplex(complex128(*(*complex64)(p)), 'g', -1, 64), true
	case kind == abi.Complex128:
		return strconv.FormatComplex(*(*complex128)(p), 'g', -1, 128), true
	case kind == abi.String:
		return *(*string)(p), true
	}
	return "", false
}

// appendIndented keeps the later lines of a message from looking like the start of a report.
func appendIndented(text []byte, message string) []byte {
	for _, c := range []byte(message) {
		if text = append(text, c); c == '\n' {
			text = append(text, '\t')
		}
	}
	return text
}

func appendHex(text []byte, n uintptr) []byte {
	return strconv.AppendUint(append(text, "0x"...), uint64(n), 16)
}
