package runtime

// The list of loaded modules. The linker adds a record for each object that it loads, and the runtime uses
// them to map a program counter to its debug information, and to tell notebook code from the library.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A module describes one loaded object. The linker writes these records and the runtime only reads them.
//
// An address in the DWARF sections is an offset from text, so loading them takes no relocation.
type module struct {
	older         *module
	text, textEnd uintptr

	info, abbrev, line, str, ranges rawSlice[byte] // the .debug_ sections of these names

	// The descriptors that this module was the first to define, as offsets from imageBase.
	types rawSlice[int32]

	isNotebook uintptr // 1 for the user's code, 0 for the library's
}

// A rawSlice is a pointer and a length, for an array outside the heap.
type rawSlice[T any] struct {
	first *T
	count int
}

func (s rawSlice[T]) items() []T { return unsafe.Slice(s.first, s.count) }

// modules points to the newest record. The linker stores here once the record is complete.
var modules unsafe.Pointer

func getNewestModule() *module { return (*module)(atomic.Loadp(unsafe.Pointer(&modules))) }

// findModule returns the module whose code includes pc, or nil.
func findModule(pc uintptr) *module {
	m := getNewestModule()
	for m != nil && (pc < m.text || pc >= m.textEnd) {
		m = m.older
	}
	return m
}

func isNotebookCode(pc uintptr) bool {
	m := findModule(pc)
	return m != nil && m.isNotebook != 0
}

// resolveEntryStub returns the target of the entry stub at pc, or pc if it is not one. A func value of a
// notebook's function points to such a stub, which lies between the modules and jumps to the latest version.
func resolveEntryStub(pc uintptr) uintptr {
	codeStart, dataStart := uintptr(unsafe.Pointer(&imageBase)), uintptr(unsafe.Pointer(&modules))
	if codeStart < pc && pc < dataStart && findModule(pc) == nil {
		if slot := decodeEntryStub(pc); slot != 0 {
			return *wordAt(slot)
		}
	}
	return pc
}

// imageBase is the first byte of the arena that holds all code and data. The linker places it there.
var imageBase byte

// getImageAddress returns the address offset bytes after imageBase.
func getImageAddress(offset int32) unsafe.Pointer {
	// The conversion to an integer keeps LLVM from assuming that the result points into a one-byte object.
	return unsafe.Pointer(uintptr(unsafe.Pointer(&imageBase)) + uintptr(offset))
}
