package runtime

// Creating, clearing and iterating over maps. The hash table is in overlay/internal/runtime/maps, which also
// defines the lookups, assignments and deletions that compiled code calls.

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

func makemap(t *abi.MapType, hint int) *maps.Map {
	return maps.NewMap(t, uintptr(max(hint, 0)), maxAlloc)
}

func mapclear(t *abi.MapType, m *maps.Map) { m.Clear(t) }
func mapIterNext(it *maps.Iter)            { it.Next() }

func mapIterStart(t *abi.MapType, m *maps.Map, it *maps.Iter) {
	it.Init(t, m)
	it.Next()
}

//go:noescape
func mapaccess2(t *abi.MapType, m *maps.Map, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:noescape
func mapassign(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer

//go:noescape
func mapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer)

//go:linkname cloneMap maps.clone
func cloneMap(m any) any {
	words := (*abi.EmptyInterface)(unsafe.Pointer(&m))
	words.Data = unsafe.Pointer((*maps.Map)(words.Data).Clone(words.Type.MapType()))
	return m
}

//go:linkname errNilMapAssignment internal/runtime/maps.errNilAssign
var errNilMapAssignment error

func init() { errNilMapAssignment = plainError("assignment to entry in nil map") }
