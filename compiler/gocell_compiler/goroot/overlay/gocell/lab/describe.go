package lab

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// formatValues formats values in full, following pointers and omitting addresses, so that the results of two
// runs can be compared.
func formatValues(values []any) string {
	f := valueFormatter{seen: map[referenceKey]bool{}}
	f.writeList(len(values), func(i int) reflect.Value { return reflect.ValueOf(values[i]) })
	return f.text.String()
}

type referenceKey struct {
	address unsafe.Pointer
	length  int
	t       reflect.Type
}

type valueFormatter struct {
	text strings.Builder
	seen map[referenceKey]bool // detects cycles
}

func (f *valueFormatter) writeValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.Invalid:
		f.text.WriteString("nil")
	case reflect.Interface:
		f.writeValue(v.Elem())
	case reflect.Pointer:
		if f.markSeen(v, 0) {
			f.writeValue(v.Elem())
		}
	case reflect.Struct:
		f.writeBracketedList("{}", v.NumField(), v.Field)
	case reflect.Array:
		f.writeBracketedList("[]", v.Len(), v.Index)
	case reflect.Slice:
		if v.Len() == 0 || f.markSeen(v, v.Len()) {
			f.writeBracketedList("[]", v.Len(), v.Index)
		}
	case reflect.Map:
		if f.markSeen(v, 0) {
			f.writeMapEntries(v)
		}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		f.text.WriteString(v.Kind().String())
	case reflect.String:
		fmt.Fprintf(&f.text, "%q", v.String())
	default:
		f.text.WriteString(formatScalar(v))
	}
}

// formatScalar formats v without calling its methods, which are the code under test.
func formatScalar(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case v.CanComplex():
		return fmt.Sprint(v.Complex())
	}
	return strconv.FormatBool(v.Bool())
}

// markSeen records the reference v. If it was already seen, it writes "..." and returns false.
func (f *valueFormatter) markSeen(v reflect.Value, length int) bool {
	key := referenceKey{v.UnsafePointer(), length, v.Type()}
	if f.seen[key] && !v.IsNil() {
		f.text.WriteString("...")
		return false
	}
	f.seen[key] = true
	return true
}

func (f *valueFormatter) writeList(n int, item func(int) reflect.Value) {
	for i := range n {
		if i > 0 {
			f.text.WriteString(", ")
		}
		f.writeValue(item(i))
	}
}

func (f *valueFormatter) writeBracketedList(brackets string, n int, item func(int) reflect.Value) {
	f.text.WriteByte(brackets[0])
	f.writeList(n, item)
	f.text.WriteByte(brackets[1])
}

// writeMapEntries writes the entries of m, sorted by the text of their keys.
func (f *valueFormatter) writeMapEntries(m reflect.Value) {
	type entry struct {
		key   string
		value reflect.Value
	}
	var entries []entry
	for iterator := m.MapRange(); iterator.Next(); {
		key := valueFormatter{seen: map[referenceKey]bool{}}
		key.writeValue(iterator.Key())
		entries = append(entries, entry{key.text.String(), iterator.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	f.writeBracketedList("{}", len(entries), func(i int) reflect.Value {
		f.text.WriteString(entries[i].key + ": ")
		return entries[i].value
	})
}
