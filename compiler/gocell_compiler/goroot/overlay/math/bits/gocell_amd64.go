package bits

// divWide is the processor's instruction, which traps unless hi < y.
func divWide(hi, lo, y uint64) (quo, rem uint64)

// Div64 needs one comparison, since a zero y also fails the precondition of divWide.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if hi < y {
		return divWide(hi, lo, y)
	}
	failure := overflowError
	if y == 0 {
		failure = divideError
	}
	panic(failure)
}
