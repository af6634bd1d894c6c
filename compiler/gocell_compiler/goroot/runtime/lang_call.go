package runtime

// Calls whose signature is known only at run time, for reflect and finalizers.
//
// Package reflect keeps arguments and results in a frame: consecutively in memory, each aligned, with the
// results starting at a word boundary. Compiled code passes each scalar in a register or a stack slot. A
// callPlan, cached for each signature, lists the moves between the two.

import (
	"internal/abi"
	"unsafe"
)

// callRegisters holds the argument registers and points to the stack arguments. The assembly depends on its
// layout. A location is an index into words, continued in stack.
type callRegisters struct {
	words      [integerArgumentCount + floatArgumentCount]uint64
	stack      *uint64
	stackWords int
}

func (r *callRegisters) getWord(location int) *uint64 {
	if location < len(r.words) {
		return &r.words[location]
	}
	return (*uint64)(unsafe.Add(unsafe.Pointer(r.stack), 8*(location-len(r.words))))
}

// callWithRegisters loads the registers, calls the closure, and stores the result registers.
//
//go:noescape
func callWithRegisters(closure unsafe.Pointer, r *callRegisters)

// A callOperand is a scalar, or a big value, which is passed by address.
type callOperand struct {
	offset, size   uintptr // in the frame
	isFloat, isBig bool
	location       int
}

type callPlan struct {
	arguments, results []callOperand
	stackWords         int

	// Results that do not fit the registers are written through a hidden first argument.
	resultsInMemory        bool
	resultStart, frameSize uintptr
}

var callPlans readMostlyTable[*callPlan]

// getCallPlan returns the plan for signature t. A receiver is one word: the data word of an interface.
func getCallPlan(t *abi.FuncType, hasReceiver bool) *callPlan {
	key := uintptr(unsafe.Pointer(t))
	if hasReceiver {
		key++
	}
	return callPlans.getOrAdd(key, func() *callPlan { return newCallPlan(t, hasReceiver) })
}

func newCallPlan(t *abi.FuncType, hasReceiver bool) *callPlan {
	plan, params := new(callPlan), t.InSlice()
	if hasReceiver {
		params = append([]*abi.Type{abi.TypeFor[unsafe.Pointer]()}, params...)
	}
	var end uintptr
	plan.arguments, end = layOutFrame(params, 0)
	plan.resultStart = roundUp(end, 8)
	plan.results, plan.frameSize = layOutFrame(t.OutSlice(), plan.resultStart)

	plan.resultsInMemory = assignLocations(plan.results, 0, integerResultCount, floatResultCount) > 0
	for _, result := range plan.results {
		plan.resultsInMemory = plan.resultsInMemory || result.isBig
	}
	firstInteger := 0
	if plan.resultsInMemory {
		plan.results, firstInteger = nil, 1
	}
	plan.stackWords = assignLocations(plan.arguments, firstInteger, integerArgumentCount, floatArgumentCount)
	return plan
}

// layOutFrame assigns frame offsets to types, starting at offset, and returns their operands.
func layOutFrame(types []*abi.Type, offset uintptr) (operands []callOperand, end uintptr) {
	for _, t := range types {
		offset = roundUp(offset, uintptr(t.Align_))
		operands = appendOperands(operands, t, offset)
		offset += t.Size_
	}
	return operands, offset
}

// appendOperands flattens a value of type t at offset into operands. It must agree with
// abi/representation.py.
func appendOperands(operands []callOperand, t *abi.Type, offset uintptr) []callOperand {
	if isBig(t) {
		return append(operands, callOperand{offset: offset, size: t.Size_, isBig: true})
	}
	size, isFloat := min(t.Size_, 8), false
	switch t.Kind() {
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			operands = appendOperands(operands, field.Typ, offset+field.Offset)
		}
		return operands
	case abi.Array:
		if t.Len() == 1 {
			return appendOperands(operands, t.Elem(), offset)
		}
	case abi.Float32, abi.Float64:
		isFloat = true
	case abi.Complex64, abi.Complex128:
		size, isFloat = t.Size_/2, true
	}
	for part := uintptr(0); part < t.Size_; part += size {
		operands = append(operands, callOperand{offset: offset + part, size: size, isFloat: isFloat})
	}
	return operands
}

// isBig reports whether a value of type t is passed by address. It must agree with abi/representation.py.
func isBig(t *abi.Type) bool {
	const maxRegisterBytes = 64
	switch t.Kind() {
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if isBig(field.Typ) {
				return true
			}
		}
		return t.Size_ > maxRegisterBytes
	case abi.Array:
		return t.Size_ > 0 && (t.Len() > 1 || isBig(t.Elem()))
	}
	return false
}

// assignLocations assigns each operand the next free register, starting at integer register integers, or else
// a stack slot. It returns the number of stack slots.
func assignLocations(operands []callOperand, integers, maxIntegers, maxFloats int) (stackWords int) {
	floats := 0
	for i := range operands {
		switch operand := &operands[i]; {
		case !operand.isFloat && integers < maxIntegers:
			operand.location = integers
			integers++
		case operand.isFloat && floats < maxFloats:
			operand.location = integerArgumentCount + floats
			floats++
		default:
			operand.location = integerArgumentCount + floatArgumentCount + stackWords
			stackWords++
		}
	}
	return stackWords
}

func (r *callRegisters) loadFrom(frame unsafe.Pointer, operands []callOperand) {
	for _, operand := range operands {
		if value := unsafe.Add(frame, operand.offset); operand.isBig {
			*(*unsafe.Pointer)(unsafe.Pointer(r.getWord(operand.location))) = value
		} else {
			*r.getWord(operand.location) = loadScalar(value, operand.size)
		}
	}
}

func (r *callRegisters) storeTo(frame unsafe.Pointer, operands []callOperand) {
	for _, operand := range operands {
		value := unsafe.Pointer(r.getWord(operand.location))
		if operand.isBig {
			value = *(*unsafe.Pointer)(value)
		}
		memmove(unsafe.Add(frame, operand.offset), value, operand.size)
	}
}

func (r *callRegisters) getResultPointer() *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Pointer(r.getWord(0)))
}

// callWithFrame calls compiled code with the arguments in a frame, and leaves the results there.
func callWithFrame(t *abi.FuncType, hasReceiver bool, closure, frame unsafe.Pointer) {
	plan := getCallPlan(t, hasReceiver)
	r := callRegisters{stackWords: plan.stackWords}
	if plan.stackWords > 0 {
		r.stack = &make([]uint64, plan.stackWords)[0]
	}
	if plan.resultsInMemory {
		*r.getResultPointer() = unsafe.Add(frame, plan.resultStart)
	}
	r.loadFrom(frame, plan.arguments)
	callWithRegisters(closure, &r)
	r.storeTo(frame, plan.results)
	KeepAlive(frame)
}

// receiveArguments copies the arguments of a call from compiled code to reflect into frame.
func receiveArguments(t *abi.FuncType, r *callRegisters, frame unsafe.Pointer) {
	r.storeTo(frame, getCallPlan(t, false).arguments)
}

// returnResults copies the results of that call from frame to r.
func returnResults(t *abi.FuncType, r *callRegisters, frame unsafe.Pointer) {
	plan := getCallPlan(t, false)
	if plan.resultsInMemory {
		memmove(*r.getResultPointer(), unsafe.Add(frame, plan.resultStart), plan.frameSize-plan.resultStart)
	}
	r.loadFrom(frame, plan.results)
}

// newFinalizerAction checks the arguments of SetFinalizer, and returns a func that calls the finalizer.
func newFinalizerAction(object, finalizer any) func(unsafe.Pointer) {
	pointer, fn := abi.TypeOf(object), unpackEface(finalizer)
	t := fn.Type.FuncType()
	if t == nil {
		fatal("runtime.SetFinalizer: second argument is " + typeString(fn.Type) + ", not a function")
	}
	reportMismatch := func(reason string) {
		fatal("runtime.SetFinalizer: cannot pass " + typeString(pointer) +
			" to finalizer " + typeString(fn.Type) + reason)
	}
	switch {
	case t.IsVariadic():
		reportMismatch(" because dotdotdot")
	case t.NumIn() != 1:
		reportMismatch("")
	}

	var firstWord unsafe.Pointer // of the argument, if that is an interface
	switch param := t.In(0); {
	case param == pointer:
	case param.Kind() == abi.Pointer && param.Elem() == pointer.Elem() && !(param.HasName() && pointer.HasName()):
	case param.Kind() != abi.Interface:
		reportMismatch("")
	default:
		if firstWord = getInterfaceWord(param.InterfaceType(), pointer); firstWord == nil {
			reportMismatch("")
		}
	}
	return func(p unsafe.Pointer) {
		frame := make([]unsafe.Pointer, (getCallPlan(t, false).frameSize+7)/8)
		if frame[0] = p; firstWord != nil {
			frame[0], frame[1] = firstWord, p
		}
		callWithFrame(t, false, fn.Data, unsafe.Pointer(&frame[0]))
	}
}
