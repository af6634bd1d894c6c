package runtime

// The hash functions of map keys, by kind of type. Each map passes its own random seed.

import (
	"internal/abi"
	"internal/runtime/hashing"
	"unsafe"
)

func memhash32(p unsafe.Pointer, seed uintptr) uintptr {
	return hashing.HashWord(hashing.Load[uint32](p), seed)
}
func memhash64(p unsafe.Pointer, seed uintptr) uintptr {
	return hashing.HashWord(hashing.Load[uint64](p), seed)
}

func memhash(p unsafe.Pointer, seed, size uintptr) uintptr {
	switch size {
	case 4:
		return memhash32(p, seed)
	case 8:
		return memhash64(p, seed)
	}
	return hashing.HashBytes(p, size, seed)
}

func strhash(p unsafe.Pointer, seed uintptr) uintptr {
	s := *(*string)(p)
	return hashing.HashBytes(getStringData(s), uintptr(len(s)), seed)
}

func f32hash(p unsafe.Pointer, seed uintptr) uintptr { return hashFloat(float64(*(*float32)(p)), seed) }
func f64hash(p unsafe.Pointer, seed uintptr) uintptr { return hashFloat(*(*float64)(p), seed) }

// hashFloat hashes the bits of x + 0, which IEEE 754 defines as +0 for both zeros. A NaN gets random bits: it
// matches no key, so NaNs with one hash would only lengthen a probe sequence.
func hashFloat(x float64, seed uintptr) uintptr {
	word := floatBits(x + 0)
	if x != x {
		word = rand()
	}
	return hashing.HashWord(word, seed)
}

func nilinterhash(p unsafe.Pointer, seed uintptr) uintptr { return hashInterface(p, seed, false) }
func interhash(p unsafe.Pointer, seed uintptr) uintptr    { return hashInterface(p, seed, true) }

// hashInterface hashes the dynamic type and value of the interface at p. hasItab says that its first word is
// an itab rather than a type.
//
//gocell:inline
func hashInterface(p unsafe.Pointer, seed uintptr, hasItab bool) uintptr {
	words := (*[2]unsafe.Pointer)(p)
	if words[0] == nil {
		return seed
	}
	t := (*abi.Type)(words[0])
	if hasItab {
		t = (*abi.ITab)(words[0]).Type
	}
	seed ^= uintptr(t.Hash)
	if isComparedInMemory(t, "hash of unhashable type ") {
		return typehash(t, words[1], seed)
	}
	return hashing.HashWord(uint64(uintptr(words[1])), seed)
}

// scalarHashers holds the hash function of each basic kind whose equality is not that of its bytes.
var scalarHashers = [abi.UnsafePointer + 1]func(p unsafe.Pointer, seed uintptr) uintptr{
	abi.String:     strhash,
	abi.Float32:    f32hash,
	abi.Float64:    f64hash,
	abi.Complex64:  func(p unsafe.Pointer, seed uintptr) uintptr { return f32hash(add(p, 4), f32hash(p, seed)) },
	abi.Complex128: func(p unsafe.Pointer, seed uintptr) uintptr { return f64hash(add(p, 8), f64hash(p, seed)) },
}

// typehash hashes the value at p, whose comparable type t is known only at run time. The result equals that
// of the function that ssagen/hashing.py generates for t, since reflect can convert a map between a type that
// uses one and a type that uses the other.
//
//go:linkname typehash reflect.typehash
//gocell:inline
func typehash(t *abi.Type, p unsafe.Pointer, seed uintptr) uintptr {
	if t.TFlag&abi.TFlagRegularMemory != 0 {
		return memhash(p, seed, t.Size_)
	}
	if hash := scalarHashers[t.Kind()]; hash != nil {
		return hash(p, seed)
	}
	return hashComponents(t, p, seed)
}

// hashComponents hashes the interface, array or struct at p. Each component's hash is the seed of the next.
//
//go:noinline
func hashComponents(t *abi.Type, p unsafe.Pointer, seed uintptr) uintptr {
	if t.Kind() == abi.Interface {
		return hashInterface(p, seed, len(t.InterfaceType().Methods) > 0)
	}
	for i := range countComponents(t) {
		if component, offset, isCompared := getComponent(t, i); isCompared {
			seed = typehash(component, add(p, offset), seed)
		}
	}
	return seed
}

// countComponents returns the number of elements or fields of the array or struct type t.
//
//gocell:inline
func countComponents(t *abi.Type) uintptr {
	if t.Kind() == abi.Array {
		return t.ArrayType().Len
	}
	return uintptr(len(t.StructType().Fields))
}

// getComponent returns the type and offset of element or field i of t, and whether == reads it.
//
//gocell:inline
func getComponent(t *abi.Type, i uintptr) (component *abi.Type, offset uintptr, isCompared bool) {
	if t.Kind() == abi.Array {
		elem := t.ArrayType().Elem
		return elem, i * elem.Size_, true
	}
	field := &t.StructType().Fields[i]
	return field.Typ, field.Offset, !field.Name.IsBlank()
}
