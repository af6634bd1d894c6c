// Calls through reflect in both directions, and types that it makes at run time.
package main

import (
	"fmt"
	"io"
	"reflect"
	"runtime"
)

type mixed struct {
	Small int8
	Float float32
	Text  string
	One   [1]complex64
	None  struct{}
}

type big struct{ Words [20]int }

type counter struct{ n int }

func (c counter) Plus(n int, scale float64) (float64, string) { return float64(c.n+n) * scale, "plus" }
func (c *counter) Add(b big, more ...int) big {
	c.n += b.Words[19] + len(more)
	return big{[20]int{c.n}}
}

// roundTrip calls f through Call, and then through a MakeFunc that compiled code calls.
func roundTrip[F any](f F, use func(F) []any) {
	made := reflect.MakeFunc(reflect.TypeOf(f), func(args []reflect.Value) []reflect.Value {
		runtime.GC()
		return reflect.ValueOf(f).Call(args)
	})
	fmt.Println(use(made.Interface().(F))...)
}

func collectValues(values ...any) []any { return values }

func checkCalls() {
	captured := 5
	roundTrip(func() { captured++ }, func(f func()) []any { f(); return collectValues(captured) })
	roundTrip(func(a int8, b uint16, c bool) (int8, uint16, bool) { return -a, b + 1, !c },
		func(f func(int8, uint16, bool) (int8, uint16, bool)) []any { return collectValues(f(3, 65534, false)) })
	roundTrip(func(x float32, z complex128) (complex64, string) { return complex64(z) + complex(x, 0), "s" },
		func(f func(float32, complex128) (complex64, string)) []any { return collectValues(f(1.5, 2i)) })
	roundTrip(func(m mixed, e error) (error, mixed) { return e, m },
		func(f func(mixed, error) (error, mixed)) []any {
			return collectValues(f(mixed{-1, 2, "t", [1]complex64{3i}, struct{}{}}, io.EOF))
		})
	roundTrip(func(b big, _ [2]struct{}, pair [2]byte) ([2]byte, big) { b.Words[0]++; return pair, b },
		func(f func(big, [2]struct{}, [2]byte) ([2]byte, big)) []any {
			return collectValues(f(big{[20]int{1, 19: 2}}, [2]struct{}{}, [2]byte{3, 4}))
		})
	type spilling = func(a, b []int, c, d, e, f complex128, g float32, h byte, i float64, j string) string
	roundTrip[spilling](func(a, b []int, c, d, e, f complex128, g float32, h byte, i float64, j string) string {
		return fmt.Sprint(a, b, c, d, e, f, g, h, i, j)
	}, func(f spilling) []any { return collectValues(f([]int{1}, []int{2}, 3, 4, 5, 6, 7, 8, 9, "ten")) })
}

func checkMethods() {
	c := &counter{1}
	v := reflect.ValueOf(c)
	fmt.Println(v.MethodByName("Plus").Call([]reflect.Value{reflect.ValueOf(2), reflect.ValueOf(1.5)})[0])
	fmt.Println(v.Elem().Method(0).Interface().(func(int, float64) (float64, string))(3, 2))
	fmt.Println(v.MethodByName("Add").Interface().(func(big, ...int) big)(big{[20]int{19: 5}}, 1, 2).Words[0])
	fmt.Println(reflect.TypeOf(*c).Method(0).Func.Interface().(func(counter, int, float64) (float64, string))(*c, 1, 1))
	failure := io.EOF
	fmt.Println(reflect.ValueOf(&failure).Elem().Method(0).Call(nil)[0])
}

func checkRuntimeTypes() {
	counterType, text := reflect.TypeFor[counter](), reflect.TypeFor[string]()
	fmt.Println(reflect.SliceOf(counterType) == reflect.TypeOf([]counter{}), reflect.MapOf(text, text) == reflect.TypeOf(map[string]string{}))
	key := reflect.StructOf([]reflect.StructField{{Name: "A", Type: text, Tag: "tag"}, {Name: "B", Type: reflect.ArrayOf(3, text)}})
	m := reflect.MakeMap(reflect.MapOf(key, reflect.PointerTo(key)))
	for i := range 100 {
		k := reflect.New(key)
		k.Elem().Field(1).Index(2).SetString(fmt.Sprint("key", i%40))
		m.SetMapIndex(k.Elem(), k)
	}
	runtime.GC()
	length := 0
	for _, v := range m.Seq2() {
		length += v.Elem().Field(1).Index(2).Len()
	}
	fmt.Println(m.Type(), m.Len(), length)
	fmt.Println(reflect.Append(reflect.ValueOf([]int{1}), reflect.ValueOf(2), reflect.ValueOf(3)))
}

func checkSelect() {
	var cases []reflect.SelectCase
	for range 50 {
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(make(chan int))})
	}
	chosen, _, _ := reflect.Select(append(cases, reflect.SelectCase{Dir: reflect.SelectDefault}))
	fmt.Println(chosen, cases[0].Chan.TrySend(reflect.ValueOf(1)))
	go cases[37].Chan.Send(reflect.ValueOf(7))
	fmt.Println(reflect.Select(cases))
}

func main() {
	checkCalls()
	checkMethods()
	checkRuntimeTypes()
	checkSelect()
}
