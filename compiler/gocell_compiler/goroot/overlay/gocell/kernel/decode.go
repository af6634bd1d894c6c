package kernel

// Decoding Python's values into Go variables, directed by their types.

import (
	"bufio"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unsafe"
)

var numberTypes = func() map[reflect.Kind]reflect.Type {
	types := map[reflect.Kind]reflect.Type{}
	for _, zero := range []any{
		false, 0, int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, complex64(0), 0i,
	} {
		types[reflect.TypeOf(zero).Kind()] = reflect.TypeOf(zero)
	}
	return types
}()

var tagNames = map[byte]string{tagNil: "None", tagString: "a string", tagList: "a list", tagMap: "a dict"}

type decoder struct {
	*bufio.Reader
	tracker *tracker // for the arguments of a call
}

func (d decoder) readFull(memory []byte) {
	if _, err := io.ReadFull(d, memory); err != nil {
		panic(fmt.Sprint("the kernel stopped sending: ", err))
	}
}

func (d decoder) readByte() byte {
	var b [1]byte
	d.readFull(b[:])
	return b[0]
}

func (d decoder) readCount() (n int) {
	d.readFull(unsafe.Slice((*byte)(unsafe.Pointer(&n)), 8))
	return n
}

func newConversionError(source any, v reflect.Value) error {
	return fmt.Errorf(": %v does not fit in %s", source, v.Type())
}

func isAny(v reflect.Value) bool { return v.Kind() == reflect.Interface && v.NumMethod() == 0 }

// decodeAsType decodes into a new value of type t, and assigns that to v.
func decodeAsType(t reflect.Type, v reflect.Value, decode func(reflect.Value) error) error {
	value := reflect.New(t).Elem()
	err := decode(value)
	v.Set(value)
	return err
}

// decodeArguments reads a list of arguments for a function of the given type, and snapshots them for the
// tracker.
func (d decoder) decodeArguments(function reflect.Type) ([]reflect.Value, error) {
	_, argumentCount := d.readByte(), d.readCount()
	fixedCount := function.NumIn()
	if function.IsVariadic() {
		fixedCount--
	}
	if argumentCount < fixedCount || argumentCount > fixedCount && !function.IsVariadic() {
		return nil, fmt.Errorf(": %d arguments do not suit %s", argumentCount, function)
	}
	args := make([]reflect.Value, argumentCount)
	for i := range args {
		t := function.In(min(i, fixedCount))
		if i >= fixedCount {
			t = t.Elem()
		}
		args[i] = reflect.New(t).Elem()
		if err := d.decodeValue(args[i]); err != nil {
			return nil, prefixErrorPath(err, ": argument %d", i+1)
		}
		d.tracker.trackArgument(args[i])
	}
	return args, d.tracker.takeSnapshots()
}

// decodeValue reads a value into v, which is zero and addressable.
func (d decoder) decodeValue(v reflect.Value) error {
	return d.decodeContent(d.readByte(), d.readCount(), v)
}

// decodeContent is decodeValue after the tag and the count have been read.
func (d decoder) decodeContent(tag byte, count int, v reflect.Value) error {
	kind := v.Kind()
	switch {
	case tag == tagObject:
		contentTag := d.readByte()
		err := d.decodeContent(contentTag, d.readCount(), v)
		d.tracker.trackObject(count, v, contentTag == tagNumbers)
		return err
	case tag == tagNil &&
		(kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map):
		return nil
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decodeContent(tag, count, v.Elem())
	case tag == tagNumbers:
		element := numberTypes[reflect.Kind(d.readByte())]
		shape := make([]int, count)
		for i := range shape {
			shape[i] = d.readCount()
		}
		return d.decodeNumericArray(element, shape, v)
	case isAny(v):
		zeroOfDefaultType := map[byte]any{tagString: "", tagList: []any{}, tagMap: map[string]any{}}[tag]
		return decodeAsType(reflect.TypeOf(zeroOfDefaultType), v, func(v reflect.Value) error {
			return d.decodeContent(tag, count, v)
		})
	case tag == tagString && kind == reflect.String:
		text := make([]byte, count)
		d.readFull(text)
		v.SetString(unsafe.String(unsafe.SliceData(text), count))
		return nil
	case tag == tagList && isList(kind):
		return decodeElements(count, v, d.decodeValue)
	case tag == tagMap && kind == reflect.Map:
		return d.decodeMapEntries(count, v)
	case tag == tagMap && kind == reflect.Struct:
		return d.decodeStructFields(count, v)
	}
	return newConversionError(tagNames[tag], v)
}

// setLength allocates v with length elements if it is a slice, and checks its length if it is an array.
func setLength(length int, v reflect.Value) error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), length, length))
	} else if v.Kind() != reflect.Array || v.Len() != length {
		return newConversionError(fmt.Sprintf("a list of %d", length), v)
	}
	return nil
}

func decodeElements(length int, v reflect.Value, decode func(reflect.Value) error) error {
	err := setLength(length, v)
	for i := 0; err == nil && i < length; i++ {
		if err = decode(v.Index(i)); err != nil {
			err = prefixErrorPath(err, "[%d]", i)
		}
	}
	return err
}

func (d decoder) decodeMapEntries(count int, v reflect.Value) error {
	v.Set(reflect.MakeMapWithSize(v.Type(), count))
	for index := range count {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := d.decodeValue(key); err != nil {
			return prefixErrorPath(err, ": %s", "a key")
		}
		if !key.Comparable() {
			return newConversionError("a key that is a list", v)
		}
		if err := d.decodeValue(value); err != nil {
			return prefixErrorPath(err, "[%#v]", key)
		}
		if v.SetMapIndex(key, value); v.Len() == index {
			return fmt.Errorf(": keys that differ in Python both become %#v in %s", key, v.Type())
		}
	}
	return nil
}

// decodeStructFields reads count fields into v. It matches each key to a field's name, ignoring case if there
// is no exact match.
func (d decoder) decodeStructFields(count int, v reflect.Value) error {
	isAssigned := make([]bool, v.NumField())
	for range count {
		var name string
		if err := d.decodeValue(reflect.ValueOf(&name).Elem()); err != nil {
			return prefixErrorPath(err, ": %s", "a field's name")
		}
		found := -1
		for i := range v.NumField() {
			if field := v.Type().Field(i).Name; field == name || found < 0 && strings.EqualFold(field, name) {
				found = i
			}
		}
		if found < 0 {
			return fmt.Errorf(": %s has no field %s", v.Type(), name)
		}
		if isAssigned[found] {
			return fmt.Errorf(": two keys match field %s of %s", v.Type().Field(found).Name, v.Type())
		}
		isAssigned[found] = true
		if err := d.decodeValue(getField(v, found)); err != nil {
			return prefixErrorPath(err, ".%s", name)
		}
	}
	return nil
}

// decodeNumericArray reads a dense array of element with the given shape into v. An empty shape is a single
// number.
func (d decoder) decodeNumericArray(element reflect.Type, shape []int, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decodeNumericArray(element, shape, v.Elem())
	case isAny(v):
		t := element
		for range shape {
			t = reflect.SliceOf(t)
		}
		return decodeAsType(t, v, func(v reflect.Value) error { return d.decodeNumericArray(element, shape, v) })
	case len(shape) == 0:
		number := reflect.New(element).Elem()
		d.readFull(getBytes(number))
		return assignNumber(number, v)
	case len(shape) == 1 && isList(v.Kind()) && haveSameLayout(element, v.Type().Elem()):
		err := setLength(shape[0], v)
		if err == nil {
			d.readFull(getBytes(v))
		}
		return err
	}
	return decodeElements(shape[0], v, func(v reflect.Value) error { return d.decodeNumericArray(element, shape[1:], v) })
}

func haveSameLayout(from, to reflect.Type) bool {
	return from.Kind() == to.Kind() || from.Kind() == reflect.Int64 && to.Kind() == reflect.Int
}

// assignNumber converts number and assigns it to v. A float may round to a narrower one, and any other
// conversion must be exact.
func assignNumber(number, v reflect.Value) error {
	if v.CanComplex() && !number.CanComplex() && number.Kind() != reflect.Bool {
		part := reflect.New(numberTypes[reflect.Float64]).Elem()
		if v.Kind() == reflect.Complex64 {
			part = reflect.New(numberTypes[reflect.Float32]).Elem()
		}
		if assignNumber(number, part) == nil {
			number = reflect.ValueOf(complex(part.Float(), 0))
		}
	}
	if !isNumber(v.Kind()) || !number.CanConvert(v.Type()) {
		return newConversionError(number, v)
	}
	converted := number.Convert(v.Type())
	fits := converted.Convert(number.Type()).Equal(number) && isNegative(converted) == isNegative(number)
	if number.CanFloat() && v.CanFloat() {
		fits = !v.OverflowFloat(number.Float())
	} else if number.CanComplex() {
		fits = !v.OverflowComplex(number.Complex())
	}
	if !fits {
		return newConversionError(number, v)
	}
	v.Set(converted)
	return nil
}

func isNegative(v reflect.Value) bool {
	return v.CanInt() && v.Int() < 0 || v.CanFloat() && v.Float() < 0
}
