// Prints all that reflect can see of many kinds of type.
package main

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
	"time"
	"unsafe"
)

type Celsius float64

func (c Celsius) String() string { return fmt.Sprint(float64(c), "°C") }
func (c *Celsius) Warm(by int)   { *c += Celsius(by) }
func (c Celsius) hidden()        {}

type Node struct {
	Celsius `unit:"°C"`
	*strings.Builder
	next  *Node
	_     int16
	Long  [3]string `json:"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"`
	Empty struct{}
}

type Handler func(int, ...string) (bool, error)

func (h Handler) Serve() {}

type Sealed interface {
	io.Reader
	hidden()
}

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

func (p Pair[K, V]) First() K { return p.Key }

type Table map[string][]int

func (t Table) Len() int { return len(t) }

func describe(t reflect.Type) {
	fmt.Printf("%v: %v name=%q pkg=%q size=%d align=%d comparable=%v\n",
		t, t.Kind(), t.Name(), t.PkgPath(), t.Size(), t.Align(), t.Comparable())
	for _, t := range []reflect.Type{t, reflect.PointerTo(t)} {
		for m := range t.Methods() {
			fmt.Printf("  method %s %q %v\n", m.Name, m.PkgPath, m.Type)
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			fmt.Printf("  field %s %q %v %q at %d %v\n", f.Name, f.PkgPath, f.Type, f.Tag, f.Offset, f.Anonymous)
		}
	case reflect.Func:
		for in := range t.Ins() {
			fmt.Println("  in", in, t.IsVariadic())
		}
		for out := range t.Outs() {
			fmt.Println("  out", out)
		}
	case reflect.Map:
		fmt.Println(" ", t.Key(), t.Elem(), reflect.MapOf(t.Key(), t.Elem()) == t)
	case reflect.Chan:
		fmt.Println(" ", t.ChanDir(), t.Elem(), reflect.ChanOf(t.ChanDir(), t.Elem()) == t)
	case reflect.Array:
		fmt.Println(" ", t.Len(), t.Elem(), reflect.ArrayOf(t.Len(), t.Elem()) == t)
	case reflect.Slice:
		fmt.Println(" ", t.Elem(), reflect.SliceOf(t.Elem()) == t)
	case reflect.Pointer:
		fmt.Println(" ", t.Elem(), reflect.PointerTo(t.Elem()) == t)
	}
}

func main() {
	type local struct{ io.Closer }
	for _, p := range []any{
		new(bool), new(byte), new(rune), new(complex64), new(string), new(unsafe.Pointer), new(error), new(any),
		new(Celsius), new(Node), new(Handler), new(Sealed), new(Pair[string, []Celsius]), new(Table), new(local),
		new([]*Node), new([4]float32), new([0]func()), new(**int), new(<-chan int), new(chan<- chan int),
		new(map[[20]int][200]byte), new(map[any]struct{}), new(func()), new(struct{ sync.Mutex }),
		new(interface{ Len() int }),
	} {
		describe(reflect.TypeOf(p).Elem())
	}

	big := map[[20]int][200]byte{{1}: {2}}
	fmt.Println(reflect.ValueOf(big).MapIndex(reflect.ValueOf([20]int{1})).Index(0))
	node := &Node{Celsius: 20}
	reflect.ValueOf(node).MethodByName("Warm").Call([]reflect.Value{reflect.ValueOf(2)})
	fmt.Println(node.Celsius)
	_, sealed := any(struct {
		Celsius
		io.Reader
	}{}).(Sealed)
	fmt.Println(sealed)
	embeds := reflect.StructOf([]reflect.StructField{{Name: "Time", Type: reflect.TypeFor[time.Time](), Anonymous: true}})
	fmt.Println(embeds.Size())
}
