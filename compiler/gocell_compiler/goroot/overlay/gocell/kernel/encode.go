package kernel

// Encoding Go values for Python. Each value starts with a tag byte and a count.

import (
	"bufio"
	"errors"
	"fmt"
	"internal/fmtsort"
	"reflect"
	"unsafe"
)

const (
	tagNil     = 'n'
	tagString  = 's'
	tagList    = 'l'
	tagMap     = 'm'
	tagNumbers = 'a'
	tagError   = 'e'

	tagObject    = 'o'
	tagReference = 'r'

	maxDepth = 200
)

var errTooDeep = errors.New(": the value is cyclic, or nested too deeply")

// prefixErrorPath prefixes err with a component of the path to the value that caused it. Each error starts
// with ": ", or with a further component.
func prefixErrorPath(err error, format string, component any) error {
	if err == errTooDeep {
		return err
	}
	return fmt.Errorf(format+"%w", component, err)
}

func isNumber(kind reflect.Kind) bool { return reflect.Bool <= kind && kind <= reflect.Complex128 }

func isList(kind reflect.Kind) bool { return kind == reflect.Slice || kind == reflect.Array }

// makeAddressable returns v, or an addressable copy, whose memory and unexported fields can be accessed.
func makeAddressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// getField returns field i of the addressable struct v, without reflect's restrictions on unexported fields.
func getField(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// getBytes returns the memory of a number, or of the elements of a list of numbers.
func getBytes(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), uintptr(v.Len())*v.Type().Elem().Size())
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// An encoder stops at the first error, at a position where a tag is expected.
type encoder struct {
	*bufio.Writer
	objectIDs map[referenceKey]int // if not nil, these values are written as a tagReference
}

func (e encoder) writeCount(n int) { e.Write(unsafe.Slice((*byte)(unsafe.Pointer(&n)), 8)) }

func (e encoder) writeHeader(tag byte, n int) {
	e.WriteByte(tag)
	e.writeCount(n)
}

func (e encoder) writeText(tag byte, text string) {
	e.writeHeader(tag, len(text))
	e.WriteString(text)
}

// encodeValue writes v, or a reference to it if it is in objectIDs.
func (e encoder) encodeValue(v reflect.Value, depth int) error {
	if key, isReference := getReferenceKey(v); isReference {
		if objectID, isTracked := e.objectIDs[key]; isTracked {
			e.writeHeader(tagReference, objectID)
			return nil
		}
	}
	return e.encodeContent(v, depth)
}

func (e encoder) encodeContent(v reflect.Value, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if shape, kind := getArrayShape(v); kind != reflect.Invalid && (len(shape) <= 1 || e.objectIDs == nil) {
		e.writeHeader(tagNumbers, len(shape))
		e.WriteByte(byte(kind))
		for _, length := range shape {
			e.writeCount(length)
		}
		e.writeNumericArray(v, len(shape))
		return nil
	}
	switch v.Kind() {
	case reflect.String:
		e.writeText(tagString, v.String())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return e.encodeValue(makeAddressable(v.Elem()), depth+1)
		}
		e.writeHeader(tagNil, 0)
	case reflect.Slice, reflect.Array:
		e.writeHeader(tagList, v.Len())
		for i := range v.Len() {
			if err := e.encodeValue(v.Index(i), depth+1); err != nil {
				return prefixErrorPath(err, "[%d]", i)
			}
		}
	case reflect.Struct:
		if text, ok := formatOpaqueStruct(v); ok {
			e.writeText(tagString, text)
			break
		}
		e.writeHeader(tagMap, v.NumField())
		for i := range v.NumField() {
			name := v.Type().Field(i).Name
			e.writeText(tagString, name)
			if err := e.encodeValue(getField(v, i), depth+1); err != nil {
				return prefixErrorPath(err, ".%s", name)
			}
		}
	case reflect.Map:
		entries := fmtsort.Sort(v)
		e.writeHeader(tagMap, len(entries))
		for _, entry := range entries {
			err := encoder{Writer: e.Writer}.encodeValue(makeAddressable(entry.Key), depth+1)
			if err == nil {
				err = e.encodeValue(makeAddressable(entry.Value), depth+1)
			}
			if err != nil {
				return prefixErrorPath(err, "[%#v]", entry.Key)
			}
		}
	default:
		// An argument's struct may have a channel or func field, which the decoder leaves nil.
		if e.objectIDs == nil || !v.IsNil() {
			return fmt.Errorf(": a %s cannot go to Python", v.Type())
		}
		e.writeHeader(tagNil, 0)
	}
	return nil
}

// formatOpaqueStruct returns the text of an imported struct that has only unexported fields, such as a time
// or a big number.
func formatOpaqueStruct(v reflect.Value) (text string, ok bool) {
	if path := v.Type().PkgPath(); path == "" || path == "main" {
		return "", false
	}
	for field := range v.Type().Fields() {
		if field.IsExported() {
			return "", false
		}
	}
	switch value := v.Addr().Interface().(type) {
	case interface{ Text(byte, int) string }: // the String of a big.Float has only 10 digits
		return value.Text('g', -1), true
	case error:
		return value.Error(), true
	case fmt.Stringer:
		return value.String(), true
	}
	return "", false
}

// getArrayShape returns the shape and the element kind of a number, or of rectangular nested lists of
// numbers. The kind is Invalid for any other value.
func getArrayShape(v reflect.Value) (shape []int, kind reflect.Kind) {
	const maxDimensions = 32
	t, first := v.Type(), v
	for ; isList(t.Kind()) && len(shape) < maxDimensions; t = t.Elem() {
		length := 0
		if first.IsValid() {
			length = first.Len()
		}
		if shape = append(shape, length); length > 0 {
			first = first.Index(0)
		} else {
			first = reflect.Value{}
		}
	}
	if !isNumber(t.Kind()) || !hasShape(v, shape) {
		return nil, reflect.Invalid
	}
	return shape, t.Kind()
}

func hasShape(v reflect.Value, shape []int) bool {
	if len(shape) == 0 {
		return true
	}
	ok := v.Len() == shape[0]
	for i := 0; ok && len(shape) > 1 && i < v.Len(); i++ {
		ok = hasShape(v.Index(i), shape[1:])
	}
	return ok
}

func (e encoder) writeNumericArray(v reflect.Value, dimensions int) {
	if dimensions <= 1 {
		e.Write(getBytes(v))
		return
	}
	for i := range v.Len() {
		e.writeNumericArray(v.Index(i), dimensions-1)
	}
}
