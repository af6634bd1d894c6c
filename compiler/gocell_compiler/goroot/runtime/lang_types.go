package runtime

// Type descriptors: resolving their offsets and names, and copying values by type. Package internal/abi
// defines their layout.

import (
	"internal/abi"
	"internal/runtime/hashing"
	"unsafe"
)

// reflectOffsets resolves negative offsets. Descriptors refer to names, types and code by 32-bit offsets from
// imageBase. What reflect creates at run time is on the heap, out of that range, so it gets the offset
// -index-1 for its index in pointers.
var reflectOffsets struct {
	lock     mutex
	pointers []unsafe.Pointer
	offsets  map[unsafe.Pointer]int32
}

// resolveOffset returns the address that an offset in a descriptor denotes.
func resolveOffset(offset int32) unsafe.Pointer {
	switch {
	case offset > 0:
		return getImageAddress(offset)
	case offset == 0:
		return nil
	}
	lock(&reflectOffsets.lock)
	p := reflectOffsets.pointers[-offset-1]
	unlock(&reflectOffsets.lock)
	return p
}

// addReflectOffset returns the negative offset of p, and assigns one on the first call.
//
//go:linkname addReflectOffset reflect.addReflectOff
func addReflectOffset(p unsafe.Pointer) int32 {
	registry := &reflectOffsets
	lock(&registry.lock)
	offset, isKnown := registry.offsets[p]
	if !isKnown {
		if registry.offsets == nil {
			registry.offsets = map[unsafe.Pointer]int32{}
		}
		index := len(registry.pointers)
		if shared != nil { // descriptors move between a notebook and its programs
			index = int(shared.reflectOffsetCount.Add(1)) - 1
		}
		setReflectPointer(index, p)
		offset = -int32(index) - 1
		registry.offsets[p] = offset
	}
	unlock(&registry.lock)
	return offset
}

func setReflectPointer(index int, p unsafe.Pointer) {
	for len(reflectOffsets.pointers) <= index {
		reflectOffsets.pointers = append(reflectOffsets.pointers, nil)
	}
	reflectOffsets.pointers[index] = p
}

func resolveName(offset abi.NameOff) abi.Name {
	return abi.Name{Bytes: (*byte)(resolveOffset(int32(offset)))}
}

// typeString returns t as %T prints it. The compiler stores that string whole, without abi.TFlagExtraStar.
//
//go:linkname typeString internal/runtime/maps.typeString
func typeString(t *abi.Type) string { return resolveName(t.Str).Name() }

// A typeWithMembers is the prefix that abi.StructType and abi.InterfaceType have in common.
type typeWithMembers struct {
	abi.Type
	memberPackage abi.Name // declares the unexported fields or methods
}

const kindsWithMembers = 1<<abi.Struct | 1<<abi.Interface

// getPackagePath returns the import path that distinguishes t from a type with the same string, or "".
func getPackagePath(t *abi.Type) string {
	var path abi.Name
	if t.TFlag&abi.TFlagUncommon != 0 {
		path = resolveName(t.Uncommon().PkgPath)
	} else if uint64(kindsWithMembers)>>t.Kind()&1 != 0 {
		path = (*typeWithMembers)(unsafe.Pointer(t)).memberPackage
	}
	return path.Name()
}

// getMethodPackage returns the import path that qualifies the unexported method name, of a type from
// typePackage. If the two differ, append_method_name in datagen/name_encoding.py sets a flag and stores the
// path's offset directly after the name's text.
func getMethodPackage(name, typePackage abi.Name) string {
	const hasOwnPackage = 4
	path := typePackage
	if text := name.Name(); *name.Bytes&hasOwnPackage != 0 {
		path = resolveName(abi.NameOff(hashing.Load[uint32](unsafe.Add(getStringData(text), len(text)))))
	}
	return path.Name()
}

// unnamedTypes indexes the linked descriptors of unnamed types. It is extended lazily.
var unnamedTypes struct {
	lock     mutex
	indexed  *module // this module and the older ones are in byString
	byString map[string][]*abi.Type
}

// findTypesByString returns the linked descriptors whose string is text, such as "[]T", so that reflect does
// not create a duplicate.
func findTypesByString(text string) []*abi.Type {
	index := &unnamedTypes
	lock(&index.lock)
	if index.byString == nil {
		index.byString = map[string][]*abi.Type{}
	}
	newest := getNewestModule()
	for m := newest; m != index.indexed; m = m.older {
		for _, offset := range m.types.items() {
			if t := (*abi.Type)(getImageAddress(offset)); !t.HasName() {
				key := typeString(t)
				index.byString[key] = append(index.byString[key], t)
			}
		}
	}
	index.indexed = newest
	types := index.byString[text]
	unlock(&index.lock)
	return types
}

// zeroVal is the zero value that the library returns for a missing map element.
var zeroVal [abi.ZeroValSize]byte

// typedmemmove copies a value of type t. The collector stops the world, so pointers need no write barrier.
func typedmemmove(t *abi.Type, dst, src unsafe.Pointer) {
	switch t.Size_ {
	case 0:
	case 8:
		memmove(dst, src, 8)
	case 16:
		memmove(dst, src, 16)
	default:
		memmove(dst, src, t.Size_)
	}
}

func typedmemclr(t *abi.Type, p unsafe.Pointer) { memclr(p, t.Size_) }

// loadScalar reads size bytes at p, at most 8, as an unsigned integer.
func loadScalar(p unsafe.Pointer, size uintptr) (v uint64) {
	memmove(unsafe.Pointer(&v), p, size)
	return v
}

// keepOnStack hides p from escape analysis, so that *p stays on the stack. The caller must ensure that p is not
// used after its frame is gone.
func keepOnStack[T any](p *T) *T { return (*T)(abi.NoEscape(unsafe.Pointer(p))) }
