package runtime

// The print and println built-ins. The operands of one call are buffered between printlock and printunlock,
// so that the lines of different goroutines do not interleave. Nothing here allocates.

import (
	"internal/strconv"
	"unsafe"
)

var printer struct {
	lock   mutex
	length int
	buffer [1024]byte
}

func printlock() { lock(&printer.lock) }

func printunlock() {
	flushPrinter()
	unlock(&printer.lock)
}

func flushPrinter() {
	writeBytes(getOutputFD(2), unsafe.Pointer(&printer.buffer), printer.length)
	printer.length = 0
}

// getPrintBuffer returns the buffered text, with enough capacity to append any one number.
func getPrintBuffer() []byte {
	const longestNumber = 64
	if printer.length > len(printer.buffer)-longestNumber {
		flushPrinter()
	}
	return printer.buffer[:printer.length]
}

func setPrintBuffer(text []byte) { printer.length = len(text) }

//go:noinline
func printstring(s string) {
	for s != "" {
		count := copy(printer.buffer[len(getPrintBuffer()):], s)
		printer.length += count
		s = s[count:]
	}
}

func printbool(v bool)   { printstring(strconv.FormatBool(v)) }
func printint(v int64)   { setPrintBuffer(strconv.AppendInt(getPrintBuffer(), v, 10)) }
func printuint(v uint64) { setPrintBuffer(strconv.AppendUint(getPrintBuffer(), v, 10)) }
func printfloat32(v float32) {
	setPrintBuffer(strconv.AppendFloat(getPrintBuffer(), float64(v), 'g', -1, 32))
}
func printfloat64(v float64)        { setPrintBuffer(strconv.AppendFloat(getPrintBuffer(), v, 'g', -1, 64)) }
func printpointer(p unsafe.Pointer) { setPrintBuffer(appendHex(getPrintBuffer(), uintptr(p))) }

func printcomplex64(v complex64) {
	setPrintBuffer(strconv.AppendComplex(getPrintBuffer(), complex128(v), 'g', -1, 64))
}

func printcomplex128(v complex128) {
	setPrintBuffer(strconv.AppendComplex(getPrintBuffer(), v, 'g', -1, 128))
}

func printslice(p unsafe.Pointer, length, capacity int) {
	printstring("[")
	printint(int64(length))
	printstring("/")
	printint(int64(capacity))
	printstring("]")
	printpointer(p)
}

func printiface(table, data unsafe.Pointer) {
	printstring("(")
	printpointer(table)
	printstring(",")
	printpointer(data)
	printstring(")")
}
