package notebook

import (
	"fmt"
	"internal/fmtsort"
	"reflect"
	"strings"
	"unicode/utf8"
)

const (
	maxParts      = 2000    // a value with more elements and fields than this is shortened
	maxDepth      = 50      // and so is a deeper one, which may be cyclic
	maxBytes      = 100_000 // of the finished text
	shownElements = 100     // of each list in a shortened value
	shownDepth    = 8
)

// formatValue formats v as %v does, abbreviated if it is huge or cyclic. If quotesString is set, a string is
// quoted.
func formatValue(v reflect.Value, quotesString bool) string {
	var text string
	switch budget := maxParts; {
	case !v.IsValid():
		text = "<nil>"
	case v.Kind() == reflect.String && !hasFormatMethod(v) && quotesString:
		text = fmt.Sprintf("%q", v)
	case fitsBudget(v, 0, &budget):
		text = fmt.Sprint(v)
	default:
		a := abbreviator{budget: maxParts}
		a.writeValue(v, 0)
		text = a.String()
	}
	return truncateText(text, maxBytes)
}

func truncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return fmt.Sprintf("%s... (%d more bytes)", text[:limit], len(text)-limit)
}

func hasFormatMethod(v reflect.Value) bool {
	if !v.CanInterface() || v.Type().NumMethod() == 0 {
		return false
	}
	switch v.Interface().(type) {
	case error, fmt.Stringer, fmt.Formatter:
		return true
	}
	return false
}

// getTraversalKind returns the kind by which fmt traverses v, or Invalid if it prints v as a unit. fmt
// follows only the outermost pointer.
func getTraversalKind(v reflect.Value, depth int) reflect.Kind {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid || hasFormatMethod(v):
		return reflect.Invalid
	case kind == reflect.Pointer && (depth > 0 || v.IsNil()):
		return reflect.Invalid
	default:
		return kind
	}
}

// fitsBudget subtracts the number of elements and fields in v from *budget, and reports whether that
// sufficed.
func fitsBudget(v reflect.Value, depth int, budget *int) bool {
	if *budget--; *budget < 0 || depth > maxDepth {
		return false
	}
	ok := true
	switch getTraversalKind(v, depth) {
	case reflect.Pointer, reflect.Interface:
		ok = fitsBudget(v.Elem(), depth+1, budget)
	case reflect.Slice, reflect.Array:
		for i := 0; ok && i < v.Len(); i++ {
			ok = fitsBudget(v.Index(i), depth+1, budget)
		}
	case reflect.Struct:
		for i := 0; ok && i < v.NumField(); i++ {
			ok = fitsBudget(v.Field(i), depth+1, budget)
		}
	case reflect.Map:
		for entry := v.MapRange(); ok && entry.Next(); {
			ok = fitsBudget(entry.Key(), depth+1, budget) && fitsBudget(entry.Value(), depth+1, budget)
		}
	}
	return ok
}

// An abbreviator formats as %v does, with "..." for what it omits.
type abbreviator struct {
	strings.Builder
	budget int
}

func (a *abbreviator) writeValue(v reflect.Value, depth int) {
	a.budget--
	switch getTraversalKind(v, depth) {
	case reflect.Pointer:
		a.WriteString("&")
		a.writeValue(v.Elem(), depth+1)
	case reflect.Interface:
		a.writeValue(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		a.writeList("[", "]", v.Len(), depth, func(i int) { a.writeValue(v.Index(i), depth+1) })
	case reflect.Struct:
		a.writeList("{", "}", v.NumField(), depth, func(i int) { a.writeValue(v.Field(i), depth+1) })
	case reflect.Map:
		entries := fmtsort.Sort(v)
		a.writeList("map[", "]", len(entries), depth, func(i int) {
			a.writeValue(entries[i].Key, depth+1)
			a.WriteString(":")
			a.writeValue(entries[i].Value, depth+1)
		})
	default:
		a.writeLeaf(v)
	}
}

func (a *abbreviator) writeLeaf(v reflect.Value) {
	switch {
	case !v.IsValid():
		a.WriteString("<nil>")
	case v.Kind() == reflect.Pointer && !v.IsNil() && !hasFormatMethod(v):
		fmt.Fprint(a, v.UnsafePointer())
	default:
		fmt.Fprint(a, v)
	}
}

func (a *abbreviator) writeList(open, close string, length, depth int, element func(int)) {
	a.WriteString(open)
	for i := range length {
		if i > 0 {
			a.WriteString(" ")
		}
		if i == shownElements || a.budget <= 0 || depth >= shownDepth {
			fmt.Fprintf(a, "... (%d more)", length-i)
			break
		}
		element(i)
	}
	a.WriteString(close)
}
