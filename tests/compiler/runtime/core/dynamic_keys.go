// Hashing and equality of values whose types are known only at run time.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"io"
	"math"
	"math/bits"
	"reflect"
	"strings"
)

type record struct {
	flag   bool
	_      int
	name   string
	parts  [2][2]complex64
	wide   complex128
	value  any
	reason error
}

type recordMap map[record]int

// An expression has unexported methods of another package.
type expression struct{ *ast.Ident }

type localExpression interface{ exprNode() }

func printPanic(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

// makeKeys returns distinct keys. Those of two calls are equal, but differ in the sign of zero and in the
// addresses of strings.
func makeKeys(zero float64) []any {
	text := strings.Repeat("ab", 20)
	c := complex(zero, zero)
	return []any{
		nil, 1, int8(1), text, zero, float32(zero), c, complex64(c), io.EOF, (*int)(nil), (*bool)(nil),
		[0]string{}, [2]string{text, ""}, [2]string{"", text}, [2]any{zero, nil}, [1]error{io.EOF},
		record{name: text, parts: [2][2]complex64{{1, complex64(c)}}, wide: c, value: zero, reason: io.EOF},
	}
}

func main() {
	positive, negative := makeKeys(0), makeKeys(math.Copysign(0, -1))
	indices := map[any]int{}
	for i, key := range positive {
		indices[key] = i + 1
	}
	for i, key := range negative {
		fmt.Println(indices[key], key == positive[i], key == positive[(i+1)%len(positive)])
	}
	for range 100 {
		indices[math.NaN()]++
	}
	fmt.Println(len(indices))

	// A map that reflect fills is readable by compiled code.
	m := reflect.MakeMap(reflect.MapOf(reflect.TypeFor[record](), reflect.TypeFor[int]()))
	key := positive[len(positive)-1].(record)
	for i := range 100 {
		key.value = i
		m.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(i))
	}
	key.value = 42
	fmt.Println(m.Convert(reflect.TypeFor[recordMap]()).Interface().(recordMap)[key])

	created := reflect.Zero(reflect.ArrayOf(3, reflect.SliceOf(reflect.PointerTo(reflect.TypeFor[**record]()))))
	for _, v := range []any{func() {}, recordMap{}, record{value: []int{}}, [1]any{[]int{}}, created.Interface()} {
		printPanic(func() { indices[v]++ })
		printPanic(func() { delete(map[any]int{}, v) })
		printPanic(func() { fmt.Println(v == v) })
	}

	_, isExpr := any(expression{}).(ast.Expr)
	_, isLocal := any(expression{}).(localExpression)
	fmt.Println(isExpr, isLocal, errors.Is(io.EOF, io.EOF))
	outer := any(struct{ r record }{})
	type record struct{}
	printPanic(func() { _ = outer.(struct{ r record }) })

	fmt.Println(bits.Div64(1, 0, 2))
	printPanic(func() { bits.Div64(0, 1, 0) })
	printPanic(func() { bits.Div64(2, 1, 2) })
}
