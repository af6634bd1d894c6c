package reflect

import (
	"internal/abi"
	"sync"
	"unsafe"
)

// Built as for a processor with no argument registers, reflect keeps arguments and results in a frame in
// memory. The runtime moves them between that frame and gocell's calling convention.

//go:linkname callWithFrame runtime.callWithFrame
func callWithFrame(t *funcType, hasReceiver bool, closure, frame unsafe.Pointer)

//go:linkname receiveArguments runtime.receiveArguments
func receiveArguments(t *funcType, registers, frame unsafe.Pointer)

//go:linkname returnResults runtime.returnResults
func returnResults(t *funcType, registers, frame unsafe.Pointer)

//go:linkname typesByString runtime.findTypesByString
func typesByString(s string) []*abi.Type

func registerTypeCache(variable unsafe.Pointer, size uintptr)

// The descriptors in these caches move between a notebook and its whole programs.
func init() {
	registerTypeCache(unsafe.Pointer(&ptrMap), unsafe.Sizeof(ptrMap))
	registerTypeCache(unsafe.Pointer(&lookupCache), unsafe.Sizeof(lookupCache))
	registerTypeCache(unsafe.Pointer(&funcLookupCache), unsafe.Sizeof(funcLookupCache))
	registerTypeCache(unsafe.Pointer(&structLookupCache), unsafe.Sizeof(structLookupCache))
}

// frameSignatures is layoutCache in reverse: it maps a frame's type to the layoutKey that it was made for.
var frameSignatures sync.Map

func getFrameSignature(frameType *abi.Type) layoutKey {
	signature, known := frameSignatures.Load(frameType)
	if !known {
		layoutCache.Range(func(key, layout any) bool {
			signature = key
			return layout.(layoutType).t != frameType
		})
		frameSignatures.Store(frameType, signature)
	}
	return signature.(layoutKey)
}

func call(frameType *abi.Type, closure, frame unsafe.Pointer, _, _, _ uint32, _ *abi.RegArgs) {
	signature := getFrameSignature(frameType)
	callWithFrame(signature.ftyp, signature.rcvr != nil, closure, frame)
}

// The runtime's makeFuncStub and methodValueCall save the argument registers and call these two.

func receiveMakeFunc(made *makeFuncImpl, registers unsafe.Pointer) {
	frame := newFrameFromRegisters(made.ftyp, registers)
	callReflect(made, frame, new(bool), nil)
	returnResults(made.ftyp, registers, frame)
}

func receiveMethodValue(method *methodValue, registers unsafe.Pointer) {
	_, t, _ := methodReceiver("call", method.rcvr, method.method)
	frame := newFrameFromRegisters(t, registers)
	callMethod(method, frame, new(bool), nil)
	returnResults(t, registers, frame)
}

func newFrameFromRegisters(t *funcType, registers unsafe.Pointer) unsafe.Pointer {
	frameType, _, _ := funcLayout(t, nil)
	frame := unsafe_New(frameType)
	receiveArguments(t, registers, frame)
	return frame
}
