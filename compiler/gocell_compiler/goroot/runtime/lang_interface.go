package runtime

// Itabs that are built at run time, for type assertions and conversions to interface types, and interface
// equality. Each pair of interface and concrete type is resolved once, and then found in a cache.

import (
	"internal/abi"
	"unsafe"
)

type itabEntry struct {
	inter *abi.InterfaceType
	typ   *abi.Type
	itab  *abi.ITab // nil if typ does not implement inter
}

var itabs struct {
	cache readMostlyTable[itabEntry]
	lock  mutex
	all   []*abi.ITab // the collector does not follow an interface's first word
}

// findItab returns the itab of t for inter, or nil if t is nil or does not implement inter.
func findItab(inter *abi.InterfaceType, t *abi.Type) *abi.ITab {
	if t == nil {
		return nil
	}
	for link := itabs.cache.getChain(hashItabKey(inter, t)); link != nil; link = link.next {
		if link.value.typ == t && link.value.inter == inter {
			return link.value.itab
		}
	}
	return addItab(inter, t)
}

func hashItabKey(inter *abi.InterfaceType, t *abi.Type) uintptr {
	return uintptr(inter.Hash*31 + t.Hash)
}

// addItab is the slow path of findItab. It caches a negative result too.
//
//go:noinline
func addItab(inter *abi.InterfaceType, t *abi.Type) *abi.ITab {
	itab, _ := buildItab(inter, t)
	if itab != nil {
		lock(&itabs.lock)
		itabs.all = append(itabs.all, itab)
		unlock(&itabs.lock)
	}
	itabs.cache.add(hashItabKey(inter, t), itabEntry{inter, t, itab})
	return itab
}

// invalidateItabCache is run by the host when a notebook type gains or loses a method.
func invalidateItabCache() { itabs.cache.reset() }

// buildItab returns t's methods in inter's order, or the name of the first one that t lacks.
func buildItab(inter *abi.InterfaceType, t *abi.Type) (itab *abi.ITab, missing string) {
	count := len(inter.Methods)
	itab = (*abi.ITab)(mallocgc(unsafe.Sizeof(*itab)+uintptr(count)*unsafe.Sizeof(itab.Fun[0]), nil, true))
	itab.Inter, itab.Type, itab.Hash = inter, t, t.Hash
	code := unsafe.Slice(&itab.Fun[0], count)
	for i, required := range inter.Methods {
		method := findMethod(t, inter, required)
		if method == nil {
			return nil, resolveName(required.Name).Name()
		}
		code[i] = uintptr(resolveOffset(int32(method.Ifn)))
	}
	return itab, ""
}

// findMethod returns the method of t that has the name, package and signature of required, a method of inter,
// or nil.
func findMethod(t *abi.Type, inter *abi.InterfaceType, required abi.Imethod) *abi.Method {
	uncommon := t.Uncommon()
	if uncommon == nil {
		return nil
	}
	requiredName, signature := resolveName(required.Name), resolveOffset(int32(required.Typ))
	methods := uncommon.Methods()
	for i := range methods {
		name := resolveName(methods[i].Name)
		if resolveOffset(int32(methods[i].Mtyp)) != signature || name.Name() != requiredName.Name() {
			continue
		}
		if name.IsExported() ||
			getMethodPackage(name, resolveName(uncommon.PkgPath)) == getMethodPackage(requiredName, inter.PkgPath) {
			return &methods[i]
		}
	}
	return nil
}

// isComparedInMemory reports whether equality and hashing read an interface value of the dynamic type t
// through its data word. If not, the word is the whole value. If t does not support ==, it panics with
// messagePrefix and the type.
//
//gocell:inline
func isComparedInMemory(t *abi.Type, messagePrefix string) bool {
	if t.Equal == nil {
		panicWithType(messagePrefix, t)
	}
	return !t.IsDirectIface()
}

//gocell:noreturn
func panicWithType(messagePrefix string, t *abi.Type) {
	panic(errorString(messagePrefix + typeString(t)))
}

// efaceEqual compares two values of the dynamic type t, given the data words of their interfaces.
func efaceEqual(t *abi.Type, p, q unsafe.Pointer) bool {
	if t == nil {
		return true
	}
	if isComparedInMemory(t, "comparing uncomparable type ") {
		return t.Equal(p, q)
	}
	return p == q
}

func unpackEface(v any) abi.EmptyInterface { return *(*abi.EmptyInterface)(unsafe.Pointer(&v)) }

// getInterfaceWord returns the first word of an inter that holds a t, or nil if t does not implement inter.
func getInterfaceWord(inter *abi.InterfaceType, t *abi.Type) unsafe.Pointer {
	if len(inter.Methods) == 0 {
		return unsafe.Pointer(t)
	}
	return unsafe.Pointer(findItab(inter, t))
}
