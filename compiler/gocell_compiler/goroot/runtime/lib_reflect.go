package runtime

// The functions that packages reflect and internal/reflectlite declare without a body. Most forward to the
// operation that compiled code uses.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/maps"
	"unsafe"
)

//go:linkname reflectResolveName reflect.resolveNameOff
func reflectResolveName(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveOffset(offset) }

//go:linkname reflectResolveType reflect.resolveTypeOff
func reflectResolveType(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveOffset(offset) }

//go:linkname reflectResolveText reflect.resolveTextOff
func reflectResolveText(_ unsafe.Pointer, offset int32) unsafe.Pointer { return resolveOffset(offset) }

//go:linkname reflectliteResolveName internal/reflectlite.resolveNameOff
func reflectliteResolveName(_ unsafe.Pointer, offset int32) unsafe.Pointer {
	return resolveOffset(offset)
}

//go:linkname reflectliteResolveType internal/reflectlite.resolveTypeOff
func reflectliteResolveType(_ unsafe.Pointer, offset int32) unsafe.Pointer {
	return resolveOffset(offset)
}

// getStaticuint64s returns a table of 0 to 255. Package reflect exposes pointers into it, so its memory is
// read-only.
func getStaticuint64s() *[256]uint64 {
	if shared != nil {
		return (*[256]uint64)(shared.smallIntegers[:])
	}
	if readOnlyIntegers.Load() == nil {
		address := allocateMapping(unsafe.Sizeof(smallIntegers))
		table := (*[256]uint64)(unsafe.Pointer(address))
		*table = smallIntegers
		protectMemory(address, unsafe.Sizeof(smallIntegers), protRead)
		readOnlyIntegers.StoreNoWB(table)
	}
	return readOnlyIntegers.Load()
}

var readOnlyIntegers atomic.Pointer[[256]uint64]

// Memory.

//go:linkname reflectNew reflect.unsafe_New
func reflectNew(t *abi.Type) unsafe.Pointer { return newobject(t) }

//go:linkname reflectliteNew internal/reflectlite.unsafe_New
func reflectliteNew(t *abi.Type) unsafe.Pointer { return newobject(t) }

//go:linkname reflectNewArray reflect.unsafe_NewArray
func reflectNewArray(t *abi.Type, count int) unsafe.Pointer { return newarray(t, count) }

//go:linkname reflectMoveBytes reflect.memmove
func reflectMoveBytes(dst, src unsafe.Pointer, size uintptr) { memmove(dst, src, size) }

//go:linkname reflectMove reflect.typedmemmove
func reflectMove(t *abi.Type, dst, src unsafe.Pointer) { typedmemmove(t, dst, src) }

//go:linkname reflectliteMove internal/reflectlite.typedmemmove
func reflectliteMove(t *abi.Type, dst, src unsafe.Pointer) { typedmemmove(t, dst, src) }

//go:linkname reflectClear reflect.typedmemclr
func reflectClear(t *abi.Type, p unsafe.Pointer) { typedmemclr(t, p) }

//go:linkname reflectClearPart reflect.typedmemclrpartial
func reflectClearPart(_ *abi.Type, part unsafe.Pointer, _, size uintptr) { memclr(part, size) }

//go:linkname reflectClearArray reflect.typedarrayclear
func reflectClearArray(elem *abi.Type, p unsafe.Pointer, count int) {
	memclr(p, uintptr(count)*elem.Size_)
}

// reflectVerifyNotInHeap always succeeds, because the collector ignores pointers outside the heap.
//
//go:linkname reflectVerifyNotInHeap reflect.verifyNotInHeapPtr
func reflectVerifyNotInHeap(uintptr) bool { return true }

// Interfaces.

//go:linkname reflectConvert reflect.ifaceE2I
func reflectConvert(inter *abi.Type, src any, dst *[2]unsafe.Pointer) {
	v := unpackEface(src)
	word := getInterfaceWord(inter.InterfaceType(), v.Type)
	if word == nil {
		panicAssert(v.Type, inter, nil)
	}
	dst[0], dst[1] = word, v.Data
}

//go:linkname reflectliteConvert internal/reflectlite.ifaceE2I
func reflectliteConvert(inter *abi.Type, src any, dst *[2]unsafe.Pointer) {
	reflectConvert(inter, src, dst)
}

// Slices.

type sliceHeader struct {
	array            unsafe.Pointer
	length, capacity int
}

//go:linkname reflectCopy reflect.typedslicecopy
func reflectCopy(elem *abi.Type, dst, src sliceHeader) int {
	count := min(dst.length, src.length)
	memmove(dst.array, src.array, uintptr(count)*elem.Size_)
	return count
}

// reflectGrow moves the whole array of old, up to its capacity, to one with room for extra elements after its
// length.
//
//go:linkname reflectGrow reflect.growslice
func reflectGrow(elem *abi.Type, old sliceHeader, extra int) sliceHeader {
	capacity := getNextCapacity(elem.Size_, old.length+extra, old.capacity)
	size, capacity := fitSizeClass(elem.Size_, capacity, elem.Pointers(), growthFailure)
	oldSize := uintptr(old.capacity) * elem.Size_
	array := allocateToFill(size, elem, oldSize)
	memmove(array, old.array, oldSize)
	return sliceHeader{array, old.length, capacity}
}

//go:linkname reflectCheckSlice reflect.unsafeslice
func reflectCheckSlice(elem *abi.Type, p unsafe.Pointer, length int) {
	unsafeSliceCheck(elem.Size_, p, length)
}

// Maps.

//go:linkname reflectMakeMap reflect.makemap
func reflectMakeMap(t *abi.MapType, hint int) *maps.Map { return makemap(t, hint) }

//go:linkname reflectGetMapLength reflect.maplen
func reflectGetMapLength(m *maps.Map) int {
	if m == nil {
		return 0
	}
	return int(m.Used())
}

//go:linkname reflectliteGetMapLength internal/reflectlite.maplen
func reflectliteGetMapLength(m *maps.Map) int { return reflectGetMapLength(m) }

//go:linkname reflectLookUp reflect.mapaccess
func reflectLookUp(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer {
	if elem, found := mapaccess2(t, m, key); found {
		return elem
	}
	return nil
}

//go:linkname reflectLookUpString reflect.mapaccess_faststr
func reflectLookUpString(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer {
	return reflectLookUp(t, m, unsafe.Pointer(&key))
}

//go:linkname reflectAssign reflect.mapassign0
func reflectAssign(t *abi.MapType, m *maps.Map, key, elem unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign(t, m, key), elem)
}

//go:linkname reflectAssignString reflect.mapassign_faststr0
func reflectAssignString(t *abi.MapType, m *maps.Map, key string, elem unsafe.Pointer) {
	reflectAssign(t, m, unsafe.Pointer(&key), elem)
}

//go:linkname reflectDelete reflect.mapdelete
func reflectDelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { mapdelete(t, m, key) }

//go:linkname reflectDeleteString reflect.mapdelete_faststr
func reflectDeleteString(t *abi.MapType, m *maps.Map, key string) {
	mapdelete(t, m, unsafe.Pointer(keepOnStack(&key)))
}

//go:linkname reflectClearMap reflect.mapclear
func reflectClearMap(t *abi.MapType, m *maps.Map) { mapclear(t, m) }

// Channels.

//go:linkname reflectMakeChannel reflect.makechan
func reflectMakeChannel(t *abi.ChanType, capacity int) *channel { return makechan(t, capacity) }

//go:linkname reflectGetChannelLength reflect.chanlen
func reflectGetChannelLength(c *channel) int { return chanlen(c) }

//go:linkname reflectliteGetChannelLength internal/reflectlite.chanlen
func reflectliteGetChannelLength(c *channel) int { return chanlen(c) }

//go:linkname reflectGetChannelCapacity reflect.chancap
func reflectGetChannelCapacity(c *channel) int { return chancap(c) }

//go:linkname reflectClose reflect.chanclose
func reflectClose(c *channel) { closechan(c) }

//go:linkname reflectSend reflect.chansend0
func reflectSend(c, elem unsafe.Pointer, isNonBlocking bool) (sent bool) {
	chosen, _ := selectgo([]selectCase{{c: c, elem: elem, send: true}}, !isNonBlocking)
	return chosen == 0
}

//go:linkname reflectReceive reflect.chanrecv
func reflectReceive(c unsafe.Pointer, isNonBlocking bool, elem unsafe.Pointer) (selected, received bool) {
	chosen, received := selectgo([]selectCase{{c: c, elem: elem}}, !isNonBlocking)
	return chosen == 0, received
}

// reflectCase has the layout of reflect.runtimeSelect.
type reflectCase struct {
	direction int
	typ       *abi.Type
	c, elem   unsafe.Pointer
}

//go:linkname reflectSelect reflect.rselect
func reflectSelect(reflectCases []reflectCase) (chosen int, received bool) {
	const selectSend, selectDefault = 1, 3
	cases, defaultIndex := make([]selectCase, len(reflectCases)), -1
	for i, c := range reflectCases {
		if c.direction == selectDefault {
			defaultIndex = i
		} else {
			cases[i] = selectCase{c: c.c, elem: c.elem, send: c.direction == selectSend}
		}
	}
	if chosen, received = selectgo(cases, defaultIndex < 0); chosen < 0 {
		return defaultIndex, false
	}
	return chosen, received && !cases[chosen].send
}
