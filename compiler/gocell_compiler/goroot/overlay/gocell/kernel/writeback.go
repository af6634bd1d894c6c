package kernel

// Write-back of arguments. Each slice, map and pointer argument is encoded before and after a call, and those
// that differ are sent back for Python to update its objects.

import (
	"bufio"
	"bytes"
	"errors"
	"reflect"
	"unsafe"
)

// A referenceKey identifies a slice, map or pointer.
type referenceKey struct {
	valueType reflect.Type
	address   unsafe.Pointer
	length    int
}

// getReferenceKey reports false if nothing can be written through v.
func getReferenceKey(v reflect.Value) (key referenceKey, ok bool) {
	switch v.Kind() {
	case reflect.Slice:
		return referenceKey{v.Type(), v.UnsafePointer(), v.Len()}, v.Len() > 0
	case reflect.Map, reflect.Pointer:
		return referenceKey{v.Type(), v.UnsafePointer(), 0}, !v.IsNil()
	}
	return key, false
}

// A trackedValue is an argument, or a slice, map or pointer that was decoded from a Python object.
type trackedValue struct {
	objectID       int // the complement of the index for an argument
	argumentIndex  int // the index of the first argument that reaches it
	value          reflect.Value
	isNumericArray bool   // it was decoded from tagNumbers, so it holds no other tracked value
	snapshot       []byte // its encoding before the call
}

// A tracker finds what a call has written through its arguments. See the kernel's writeback.py.
type tracker struct {
	argumentIndex int // the index of the one that is being decoded
	values        []*trackedValue
	byObject      map[int][]*trackedValue // one for each Go type that the object was converted to
	objectIDs     map[referenceKey]int
}

func newTracker() *tracker {
	return &tracker{byObject: map[int][]*trackedValue{}, objectIDs: map[referenceKey]int{}}
}

// trackObject records that slot was decoded from an object. If an earlier value of the same type was too,
// slot becomes an alias of that value.
func (t *tracker) trackObject(objectID int, slot reflect.Value, isNumericArray bool) {
	v := slot
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	key, isReference := getReferenceKey(v)
	if !isReference {
		return
	}
	for _, earlier := range t.byObject[objectID] {
		if earlier.value.Type() == v.Type() {
			slot.Set(earlier.value)
			return
		}
	}
	header := reflect.New(v.Type()).Elem() // the call may assign to slot
	header.Set(v)
	tracked := &trackedValue{
		objectID: objectID, argumentIndex: t.argumentIndex, value: header, isNumericArray: isNumericArray,
	}
	t.values = append(t.values, tracked)
	t.byObject[objectID] = append(t.byObject[objectID], tracked)
	t.objectIDs[key] = objectID
}

// trackArgument covers the references in v that have no object of their own, such as a pointer to a number.
func (t *tracker) trackArgument(v reflect.Value) {
	content := v
	if v.Kind() == reflect.Interface {
		content = v.Elem()
	}
	key, _ := getReferenceKey(content)
	if _, isTracked := t.objectIDs[key]; !isTracked && content.Kind() != reflect.String && !isNumber(content.Kind()) {
		t.values = append(t.values, &trackedValue{objectID: ^t.argumentIndex, argumentIndex: t.argumentIndex, value: v})
	}
	t.argumentIndex++
}

// encodeShallow writes the content of tracked, with a tagReference for each other tracked value in it.
func (t *tracker) encodeShallow(w *bufio.Writer, tracked *trackedValue) error {
	defer w.Flush()
	e, v := encoder{Writer: w}, tracked.value
	if !tracked.isNumericArray {
		e.objectIDs = t.objectIDs
	}
	for depth := 0; depth < maxDepth && v.Kind() == reflect.Pointer && !v.IsNil(); depth++ {
		v = v.Elem()
	}
	return e.encodeContent(v, 0)
}

func (t *tracker) takeSnapshots() error {
	w := bufio.NewWriter(nil)
	for _, tracked := range t.values {
		var buffer bytes.Buffer
		w.Reset(&buffer)
		if err := t.encodeShallow(w, tracked); err != nil {
			return prefixErrorPath(err, ": argument %d", tracked.argumentIndex+1)
		}
		tracked.snapshot = buffer.Bytes()
	}
	return nil
}

// A comparer is a writer that compares its input with expected.
type comparer struct {
	expected []byte
	differs  bool
}

func (c *comparer) Write(data []byte) (int, error) {
	rest, matches := bytes.CutPrefix(c.expected, data)
	c.expected, c.differs = rest, c.differs || !matches
	return len(data), nil
}

var errSeparateCopies = errors.New(": Go wrote to an object that was passed as two different types")

// writeChanges writes a list with [objectID, before, after] for each tracked value that the call changed.
func (t *tracker) writeChanges(e encoder) {
	var changed []*trackedValue
	w := bufio.NewWriter(nil)
	for _, tracked := range t.values {
		comparison := comparer{expected: tracked.snapshot}
		w.Reset(&comparison)
		if t.encodeShallow(w, tracked) != nil || comparison.differs {
			changed = append(changed, tracked)
		}
	}
	e.writeHeader(tagList, len(changed))
	for _, tracked := range changed {
		e.writeHeader(tagList, 3)
		e.writeHeader(tagReference, tracked.objectID)
		e.Write(tracked.snapshot)
		err := errSeparateCopies
		if len(t.byObject[tracked.objectID]) <= 1 {
			err = t.encodeShallow(e.Writer, tracked)
		}
		if err != nil {
			e.writeText(tagError, prefixErrorPath(err, ": argument %d", tracked.argumentIndex+1).Error())
			return
		}
	}
}
