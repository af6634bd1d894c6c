package runtime

// The panics of failed run-time checks. Programs can observe their types and texts, so both match Go's.

import (
	"internal/abi"
	"internal/strconv"
	"unsafe"
)

// Error is implemented by every value that the runtime panics with.
type Error interface {
	error
	RuntimeError()
}

// An errorString is a message that Error prefixes with "runtime error: ".
type errorString string

func (errorString) RuntimeError()   {}
func (e errorString) Error() string { return "runtime error: " + string(e) }

// A plainError is a message that Error returns unchanged.
type plainError string

func (plainError) RuntimeError()   {}
func (e plainError) Error() string { return string(e) }

const invalidAddress errorString = "invalid memory address or nil pointer dereference"

// An addressError is the panic of a memory fault, under debug.SetPanicOnFault.
type addressError struct {
	errorString
	address uintptr
}

func (e addressError) Addr() uintptr { return e.address }

// A PanicNilError replaces the argument of panic(nil), so that recover does not return nil.
type PanicNilError struct {
	_ [0]*PanicNilError
}

func (*PanicNilError) RuntimeError() {}
func (*PanicNilError) Error() string { return "panic called with nil argument" }

// A TypeAssertionError is the panic value of x.(T) when x does not hold a T.
type TypeAssertionError struct {
	static, actual, expected *abi.Type
	missingMethod            string
}

func (*TypeAssertionError) RuntimeError()   {}
func (e *TypeAssertionError) Error() string { return "interface conversion: " + e.describeMismatch() }

func (e *TypeAssertionError) describeMismatch() string {
	if e.missingMethod != "" {
		return typeString(e.actual) + " is not " + typeString(e.expected) + ": missing method " + e.missingMethod
	}
	return formatTypeOr(e.static, "interface") + " is " + formatTypeOr(e.actual, "nil") +
		", not " + typeString(e.expected) + explainEqualNames(e.actual, e.expected)
}

// formatTypeOr returns the string of t, or fallback if t is nil.
func formatTypeOr(t *abi.Type, fallback string) string {
	if t == nil {
		return fallback
	}
	return typeString(t)
}

// explainEqualNames returns a note on how two distinct types differ if they print alike, and otherwise "".
func explainEqualNames(actual, expected *abi.Type) string {
	if actual == nil || typeString(actual) != typeString(expected) {
		return ""
	}
	origins := "packages"
	if getPackagePath(actual) == getPackagePath(expected) {
		origins = "scopes"
	}
	return " (types from different " + origins + ")"
}

// The expressions that a bounds check guards, numbered like Bounds in ssa/ir.py. The index i has failed its
// check against the limit n.
const (
	boundsIndex      = iota // s[i]
	boundsSliceLen          // s[:i] of a string or an array
	boundsSliceCap          // s[:i]
	boundsSliceLow          // s[i:n]
	boundsSlice3Len         // s[::i] of an array
	boundsSlice3Cap         // s[::i]
	boundsSlice3High        // s[:i:n]
	boundsSlice3Low         // s[i:n:]
	boundsToArray           // [i]T(s), where s has length n
)

// A boundsError holds the arguments of panicBounds, and formats them on demand.
type boundsError struct{ index, limit, code int }

func (boundsError) RuntimeError()   {}
func (e boundsError) Error() string { return errorString(e.describeFailure()).Error() }

// formatOperands returns the texts of the index and the limit. A negative index is invalid whatever the
// limit is, so the limit is then "".
func (e boundsError) formatOperands() (index, limit string) {
	if isSigned := e.code&1 != 0; isSigned && e.index < 0 {
		return strconv.Itoa(e.index), ""
	}
	return strconv.FormatUint(uint64(e.index), 10), strconv.Itoa(e.limit)
}

func (e boundsError) describeFailure() string {
	const slicePrefix = "slice bounds out of range "
	index, limit := e.formatOperands()
	var withLength, withCapacity string
	if limit != "" {
		withLength, withCapacity = " with length "+limit, " with capacity "+limit
	}
	switch e.code >> 1 {
	case boundsIndex:
		return "index out of range [" + index + "]" + withLength
	case boundsSliceLen:
		return slicePrefix + "[:" + index + "]" + withLength
	case boundsSliceCap:
		return slicePrefix + "[:" + index + "]" + withCapacity
	case boundsSliceLow:
		return slicePrefix + "[" + index + ":" + limit + "]"
	case boundsSlice3Len:
		return slicePrefix + "[::" + index + "]" + withLength
	case boundsSlice3Cap:
		return slicePrefix + "[::" + index + "]" + withCapacity
	case boundsSlice3High:
		return slicePrefix + "[:" + index + ":" + limit + "]"
	case boundsSlice3Low:
		return slicePrefix + "[" + index + ":" + limit + ":]"
	default: // boundsToArray
		return "cannot convert slice" + withLength + " to array or pointer to array with length " + index
	}
}

// Package math/bits panics with these.
var (
	divideError   error = errorString("integer divide by zero")
	overflowError error = errorString("integer overflow")
)

// panicBounds reports that index i is out of range for limit n. code is the check's number times two, plus
// one if i is signed.
//
//gocell:noreturn
func panicBounds(i, n, code int) { panic(boundsError{i, n, code}) }

//gocell:noreturn
func panicNil() { panic(invalidAddress) }

//gocell:noreturn
func panicFault(address uintptr) { panic(addressError{invalidAddress, address}) }

//gocell:noreturn
func panicPlain(text string) { panic(plainError(text)) }

//gocell:noreturn
func panicErrorString(e errorString) { panic(e) }

//gocell:noreturn
func panicDivide() { panic(divideError) }

//gocell:noreturn
func panicShift() { panic(errorString("negative shift amount")) }

//gocell:noreturn
func panicNilReceiver(pkg, typ, method string) {
	panic(plainError("value method " + pkg + "." + typ + "." + method + " called using nil *" + typ + " pointer"))
}

var rangeStateMessages = [...]errorString{
	"range function continued iteration after function for loop body returned false",
	"range function continued iteration after loop body panic",
	"range function continued iteration after whole loop exit",
	"range function recovered a loop body panic and did not resume panicking",
}

//gocell:noreturn
func panicRangeState(state int) { panic(rangeStateMessages[state]) }

// panicAssert reports that a value of type actual, in an interface of type static, is not an expected.
//
//gocell:noreturn
func panicAssert(actual, expected, static *abi.Type) {
	failure := &TypeAssertionError{static: static, actual: actual, expected: expected}
	if expected.Kind() == abi.Interface {
		failure.static = nil
		if actual != nil {
			_, failure.missingMethod = buildItab((*abi.InterfaceType)(unsafe.Pointer(expected)), actual)
		}
	}
	panic(failure)
}

// unimplemented is called by the linker's stub for each function that no linked object defines.
//
//gocell:noreturn
func unimplemented(name string) { panic(newUnsupportedError(name)) }

func newUnsupportedError(feature string) error {
	return plainError("gocell does not support " + feature)
}
