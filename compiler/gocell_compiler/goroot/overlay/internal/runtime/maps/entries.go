package maps

// The entry points that compiled code calls, and the functions that this package needs from the runtime.
// Common key types are passed by value, and any other by address.

import (
	"internal/abi"
	"unsafe"
)

var errNilAssign error

//go:linkname fatal runtime.fatal
//gocell:noreturn
func fatal(message string)

//go:linkname rand runtime.rand
func rand() uint64

func typeString(t *abi.Type) string

//go:linkname newobject runtime.newobject
func newobject(t *abi.Type) unsafe.Pointer

//go:linkname newarray runtime.newarray
func newarray(t *abi.Type, count int) unsafe.Pointer

//go:linkname memmove runtime.memmove
func memmove(to, from unsafe.Pointer, size uintptr)

//go:linkname memclr runtime.memclr
func memclr(p unsafe.Pointer, size uintptr)

//go:linkname prefetch runtime.prefetch
func prefetch(p unsafe.Pointer)

//go:linkname compilerBarrier runtime.compilerBarrier
func compilerBarrier()

//gocell:nonilchecks
func getLookupResult(typ *abi.MapType, slot unsafe.Pointer) (elem unsafe.Pointer, ok bool) {
	if slot == nil {
		return nil, false
	}
	return unsafe.Add(slot, typ.ElemOff), true
}

//go:linkname lookUp32 runtime.mapaccess2_fast32
func lookUp32(typ *abi.MapType, m *Map, k key32) (unsafe.Pointer, bool) {
	return getLookupResult(typ, lookUp(typ, m, k))
}

//go:linkname assign32 runtime.mapassign_fast32
func assign32(typ *abi.MapType, m *Map, k key32) unsafe.Pointer {
	return unsafe.Add(assign(typ, m, k), typ.ElemOff)
}

//go:linkname remove32 runtime.mapdelete_fast32
func remove32(typ *abi.MapType, m *Map, k key32) { remove(typ, m, k) }

//go:linkname lookUp64 runtime.mapaccess2_fast64
func lookUp64(typ *abi.MapType, m *Map, k key64) (unsafe.Pointer, bool) {
	return getLookupResult(typ, lookUp(typ, m, k))
}

//go:linkname assign64 runtime.mapassign_fast64
func assign64(typ *abi.MapType, m *Map, k key64) unsafe.Pointer {
	return unsafe.Add(assign(typ, m, k), typ.ElemOff)
}

//go:linkname remove64 runtime.mapdelete_fast64
func remove64(typ *abi.MapType, m *Map, k key64) { remove(typ, m, k) }

//go:linkname lookUpString runtime.mapaccess2_faststr
func lookUpString(typ *abi.MapType, m *Map, k keyString) (unsafe.Pointer, bool) {
	return getLookupResult(typ, lookUp(typ, m, k))
}

//go:linkname assignString runtime.mapassign_faststr
func assignString(typ *abi.MapType, m *Map, k keyString) unsafe.Pointer {
	return unsafe.Add(assign(typ, m, k), typ.ElemOff)
}

//go:linkname removeString runtime.mapdelete_faststr
func removeString(typ *abi.MapType, m *Map, k keyString) { remove(typ, m, k) }

//go:linkname assignPointer runtime.mapassign_fast64ptr
//go:noinline
func assignPointer(typ *abi.MapType, m *Map, p unsafe.Pointer) unsafe.Pointer {
	return assign64(typ, m, key64{uint64(uintptr(p))})
}

//go:linkname lookUpAny runtime.mapaccess2
//go:noinline
//gocell:nonilchecks
func lookUpAny(typ *abi.MapType, m *Map, p unsafe.Pointer) (unsafe.Pointer, bool) {
	if m.isEmpty() {
		if typ.HashMightPanic() {
			checkHashable(typ.Key, p)
		}
	} else if slot := findSlot(typ, m, p); slot != nil {
		return getElem(typ, slot), true
	}
	return nil, false
}

// findSlot returns the slot of the key at p, or nil. It dispatches on the map's key class.
//
//gocell:inline
//gocell:nonilchecks
func findSlot(typ *abi.MapType, m *Map, p unsafe.Pointer) unsafe.Pointer {
	switch m.class {
	case class128:
		return lookUp(typ, m, *(*key128)(p))
	case class8:
		return lookUp(typ, m, *(*key8)(p))
	case class32:
		return lookUp(typ, m, *(*key32)(p))
	case class64:
		return lookUp(typ, m, *(*key64)(p))
	case classString:
		return lookUp(typ, m, *(*keyString)(p))
	}
	return lookUp(typ, m, keyOther{typ, p})
}

//go:linkname assignAny runtime.mapassign
//go:noinline
//gocell:nonilchecks
func assignAny(typ *abi.MapType, m *Map, p unsafe.Pointer) unsafe.Pointer {
	if m == nil {
		panic(errNilAssign)
	}
	switch m.class {
	case class128:
		return getElem(typ, assign(typ, m, *(*key128)(p)))
	case class8:
		return getElem(typ, assign(typ, m, *(*key8)(p)))
	case class32:
		return assign32(typ, m, *(*key32)(p))
	case class64:
		return assign64(typ, m, *(*key64)(p))
	case classString:
		return assignString(typ, m, *(*keyString)(p))
	}
	return getElem(typ, assign(typ, m, keyOther{typ, p}))
}

//go:linkname removeAny runtime.mapdelete
//go:noinline
func removeAny(typ *abi.MapType, m *Map, p unsafe.Pointer) {
	if m.isEmpty() {
		if typ.HashMightPanic() {
			checkHashable(typ.Key, p)
		}
		return
	}
	switch m.class {
	case class128:
		remove(typ, m, *(*key128)(p))
	case class8:
		remove(typ, m, *(*key8)(p))
	case class32:
		remove32(typ, m, *(*key32)(p))
	case class64:
		remove64(typ, m, *(*key64)(p))
	case classString:
		removeString(typ, m, *(*keyString)(p))
	default:
		remove(typ, m, keyOther{typ, p})
	}
}
