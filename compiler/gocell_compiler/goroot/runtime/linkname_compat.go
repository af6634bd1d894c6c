package runtime

// Compatibility with modules that reach into Go's runtime through //go:linkname. gocell itself needs none of
// these functions. A call of any other such name panics with "gocell does not support".

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

// A legacyMapIterator is allocated by the calling module, which reads its first three words and reserves at
// least a fourth.
type legacyMapIterator struct {
	key, elem unsafe.Pointer
	typ       *abi.MapType
	iterator  *maps.Iter
}

func mapiterinit(t *abi.MapType, m *maps.Map, it *legacyMapIterator) {
	it.typ, it.iterator = t, new(maps.Iter)
	it.iterator.Init(t, m)
	mapiternext(it)
}

func mapiternext(it *legacyMapIterator) {
	it.iterator.Next()
	it.key, it.elem = it.iterator.Key(), it.iterator.Elem()
}

//go:linkname reflectMapIterInit reflect.mapiterinit
func reflectMapIterInit(t *abi.MapType, m *maps.Map, it *legacyMapIterator) { mapiterinit(t, m, it) }

//go:linkname reflectMapIterNext reflect.mapiternext
func reflectMapIterNext(it *legacyMapIterator) { mapiternext(it) }

//go:linkname reflectMapIterKey reflect.mapiterkey
func reflectMapIterKey(it *legacyMapIterator) unsafe.Pointer { return it.key }

//go:linkname reflectMapIterElem reflect.mapiterelem
func reflectMapIterElem(it *legacyMapIterator) unsafe.Pointer { return it.elem }

func fastrand() uint32          { return cheaprand() }
func fastrandn(n uint32) uint32 { return cheaprandn(n) }
func fastrand64() uint64        { return rand() }
func cputicks() int64           { return nanotime() }
func procPin() int              { return syncPinProcessor() }
func procUnpin()                { syncUnpinProcessor() }

func procyield(pauses uint32) {
	for range pauses {
		spinPause()
	}
}

func stringHash(s string, seed uintptr) uintptr        { return strhash(unsafe.Pointer(&s), seed) }
func memclrNoHeapPointers(p unsafe.Pointer, n uintptr) { memclr(p, n) }
func noescape(p unsafe.Pointer) unsafe.Pointer         { return abi.NoEscape(p) }
