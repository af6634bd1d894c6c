package maps

// Key classes. The map operations are instantiated once for each class, with its hash and its comparison
// inlined.

import (
	"internal/abi"
	"internal/runtime/hashing"
	"unsafe"
)

type key[K any] interface {
	load(typ *abi.MapType, slot unsafe.Pointer) K // ignores its receiver
	hash(seed uintptr) uintptr
	matchesSlot(slot unsafe.Pointer) bool
	prepareSlot(m *Map, slot unsafe.Pointer) // before store, while the slot is still free
	store(slot unsafe.Pointer)
	overwrite(slot unsafe.Pointer) // an equal key, which may still differ as -0 does from 0
}

type keyClass uint8

const (
	classOther keyClass = iota
	class8
	class32
	class64
	class128
	classString
)

func getKeyClass(typ *abi.MapType) keyClass {
	switch {
	case typ.IndirectElem():
	case typ.Key.Kind() == abi.String:
		return classString
	case typ.Key.TFlag&abi.TFlagRegularMemory == 0:
	case typ.Key.Size_ == 8:
		return class64
	case typ.Key.Size_ == 4:
		return class32
	case typ.Key.Size_ == 1:
		return class8
	case typ.Key.Size_ == 16:
		return class128
	}
	return classOther
}

// A wordKey is a key of any type that is equal when its bits are.
type wordKey[T uint8 | uint32 | uint64] struct{ bits T }

type (
	key8  = wordKey[uint8]
	key32 = wordKey[uint32]
	key64 = wordKey[uint64]
)

func (wordKey[T]) load(_ *abi.MapType, slot unsafe.Pointer) wordKey[T] { return *(*wordKey[T])(slot) }
func (k wordKey[T]) hash(seed uintptr) uintptr                         { return hashing.HashWord(uint64(k.bits), seed) }
func (k wordKey[T]) matchesSlot(slot unsafe.Pointer) bool              { return *(*T)(slot) == k.bits }
func (k wordKey[T]) store(slot unsafe.Pointer)                         { *(*T)(slot) = k.bits }
func (wordKey[T]) prepareSlot(*Map, unsafe.Pointer)                    {}
func (wordKey[T]) overwrite(unsafe.Pointer)                            {}

type key128 struct{ low, high uint64 }

func (key128) load(_ *abi.MapType, slot unsafe.Pointer) key128 { return *(*key128)(slot) }
func (k key128) hash(seed uintptr) uintptr                     { return hashing.HashWords(k.low, k.high, 0, seed) }
func (k key128) matchesSlot(slot unsafe.Pointer) bool          { return *(*key128)(slot) == k }
func (k key128) store(slot unsafe.Pointer)                     { *(*key128)(slot) = k }
func (key128) prepareSlot(*Map, unsafe.Pointer)                {}
func (key128) overwrite(unsafe.Pointer)                        {}

type keyString string

func (k keyString) bytes() unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(string(k))) }

func (keyString) load(_ *abi.MapType, slot unsafe.Pointer) keyString { return *(*keyString)(slot) }
func (keyString) prepareSlot(*Map, unsafe.Pointer)                   {}
func (k keyString) store(slot unsafe.Pointer)                        { *(*keyString)(slot) = k }
func (k keyString) overwrite(slot unsafe.Pointer)                    { k.store(slot) } // releases the older bytes

//gocell:inline
func (k keyString) hash(seed uintptr) uintptr {
	return hashing.HashBytes(k.bytes(), uintptr(len(k)), seed)
}

//gocell:inline
func (k keyString) matchesSlot(slot unsafe.Pointer) bool {
	other := *(*keyString)(slot)
	return len(k) == len(other) && hashing.Equal(k.bytes(), other.bytes(), uintptr(len(k)))
}

// A keyOther is hashed and compared through the functions in the map's type descriptor.
type keyOther struct {
	typ *abi.MapType
	p   unsafe.Pointer
}

func (keyOther) load(typ *abi.MapType, slot unsafe.Pointer) keyOther {
	return keyOther{typ, getKey(typ, slot)}
}

func (k keyOther) hash(seed uintptr) uintptr { return k.typ.Hasher(k.p, seed) }
func (k keyOther) matchesSlot(slot unsafe.Pointer) bool {
	return k.typ.Key.Equal(k.p, getKey(k.typ, slot))
}

func (k keyOther) prepareSlot(m *Map, slot unsafe.Pointer) {
	if k.typ.IndirectKey() || k.typ.IndirectElem() {
		m.stopWriting() // as in grow
		k.allocateIndirect(slot)
		m.startWriting()
	}
}

// allocateIndirect gives the slot the objects that hold a large key and a large element.
func (k keyOther) allocateIndirect(slot unsafe.Pointer) {
	if k.typ.IndirectKey() {
		*(*unsafe.Pointer)(slot) = newobject(k.typ.Key)
	}
	if k.typ.IndirectElem() {
		*(*unsafe.Pointer)(unsafe.Add(slot, k.typ.ElemOff)) = newobject(k.typ.Elem)
	}
}

func (k keyOther) store(slot unsafe.Pointer) {
	memmove(getKey(k.typ, slot), k.p, k.typ.Key.Size_)
}

func (k keyOther) overwrite(slot unsafe.Pointer) {
	if k.typ.NeedKeyUpdate() {
		memmove(getKey(k.typ, slot), k.p, k.typ.Key.Size_)
	}
}

// getKey returns the address of slot's key. A slot holds only a pointer to a large key or element.
func getKey(typ *abi.MapType, slot unsafe.Pointer) unsafe.Pointer {
	if typ.IndirectKey() {
		return *(*unsafe.Pointer)(slot)
	}
	return slot
}

func getElem(typ *abi.MapType, slot unsafe.Pointer) unsafe.Pointer {
	elem := unsafe.Add(slot, typ.ElemOff)
	if typ.IndirectElem() {
		return *(*unsafe.Pointer)(elem)
	}
	return elem
}

// checkHashable panics if the key at p has an unhashable dynamic type, as the spec requires even of an empty
// map.
func checkHashable(t *abi.Type, p unsafe.Pointer) {
	switch t.Kind() {
	case abi.Array:
		for i := range t.ArrayType().Len {
			checkHashable(t.Elem(), unsafe.Add(p, i*t.Elem().Size_))
		}
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if !field.Name.IsBlank() {
				checkHashable(field.Typ, unsafe.Add(p, field.Offset))
			}
		}
	case abi.Interface:
		words := (*abi.EmptyInterface)(p)
		dynamicType := words.Type
		if dynamicType != nil && t.NumMethod() > 0 {
			dynamicType = (*abi.NonEmptyInterface)(p).ITab.Type
		}
		if dynamicType != nil && dynamicType.Equal == nil {
			panic(unhashableTypeError("hash of unhashable type: " + typeString(dynamicType)))
		}
		if dynamicType != nil && !dynamicType.IsDirectIface() {
			checkHashable(dynamicType, words.Data)
		}
	}
}

// An unhashableTypeError is a complete message, like runtime.plainError. Programs can observe the type's name.
type unhashableTypeError string

func (e unhashableTypeError) Error() string { return string(e) }
func (unhashableTypeError) RuntimeError()   {}
