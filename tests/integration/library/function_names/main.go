// Prints the names, files and lines that the runtime gives functions, closures and wrappers.
package main

import (
	"bytes"
	sub "example.com/m/sub.v2"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
)

func printFunc(label string, f any) {
	fn := runtime.FuncForPC(reflect.ValueOf(f).Pointer())
	file, line := fn.FileLine(fn.Entry())
	fmt.Println(label, fn.Name(), file, line)
}

func printStack(label string) {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	var names []string
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			names = append(names, fmt.Sprint(frame.Function, ":", frame.Line))
		}
		if !more {
			break
		}
	}
	fmt.Println(label, names)
}

type motor struct{ on bool }

func (m *motor) Start() { printStack("Start") }
func (m motor) Stop()   { printStack("Stop") }

type car struct{ motor }
type truck struct{ *car }
type starter interface{ Start() }
type both interface {
	starter
	Stop()
}
type holder struct{ starter }
type box[T any] struct{ v T }

func (b box[T]) Get()  { printStack("Get"); func() { printStack("in Get") }() }
func (b *box[T]) Set() { printStack("Set") }

type boxed struct{ box[int] }

func generic[T any]() {
	printStack("generic")
	f := func() { printStack("in generic") }
	f()
	printFunc("closure in generic", f)
}
func viaParam[T starter](x T) { printFunc("type parameter expression", T.Start); x.Start() }

var global = func() { printStack("global"); func() { printStack("in global") }() }
var second = func() { printStack("second") }
var table = map[string]func(){"a": func() { printStack("table") }}
var computed = func() int { printStack("computed"); return 1 }()

func init() { printStack("init"); func() { printStack("in init") }() }
func init() { printStack("second init") }

func seq(yield func(int) bool) { yield(1) }
func funcs()                   { func() { printStack("in funcs") }() }

type funcHolder struct{}

func (funcHolder) funcA() { func() { printStack("in funcA") }() }

func nest() {
	func() {
		func() {
			printStack("nested")
			func() { printStack("deeper") }()
		}()
		func() { printStack("sibling") }()
	}()
	for range seq {
		printStack("range")
		func() {
			printStack("closure in range")
			for range seq {
				printStack("range in closure in range")
			}
		}()
		for range seq {
			printStack("inner range")
			func() { printStack("closure in inner range") }()
		}
	}
	for range seq {
		printStack("second range")
		defer printStack("defer in range")
	}
	func() { printStack("after") }()
	done := make(chan bool)
	go func(int) { printStack("go"); done <- true }(1)
	<-done
	defer func(int) { printStack("defer") }(1)
	defer func() { recover(); func() { printStack("in recover") }() }()
	func() { printStack("protected") }()
}

func main() {
	c := new(car)
	printFunc("promoted", c.Start)
	printFunc("promoted value", c.Stop)
	printFunc("pointer to value", (&motor{}).Stop)
	printFunc("addressable", c.motor.Start)
	printFunc("through pointer", truck{c}.Start)
	printFunc("interface", starter(c).Start)
	printFunc("embedded interface method", both(c).Start)
	printFunc("own interface method", both(c).Stop)
	printFunc("anonymous interface", interface{ Start() }(c).Start)
	printFunc("embedded interface", holder{c}.Start)
	printFunc("library interface", io.ReadWriter(new(bytes.Buffer)).Read)
	printFunc("error", error(io.EOF).Error)
	printFunc("anonymous struct", struct{ *car }{c}.Start)
	printFunc("expression", (*motor).Start)
	printFunc("expression", motor.Stop)
	printFunc("expression", (*motor).Stop)
	printFunc("expression", (*car).Start)
	printFunc("expression", car.Stop)
	printFunc("expression", starter.Start)
	printFunc("expression", both.Start)
	printFunc("expression", struct{ motor }.Stop)
	printFunc("generic method", box[int]{}.Get)
	printFunc("generic method", new(box[string]).Set)
	printFunc("generic promoted", boxed{}.Get)
	printFunc("generic expression", box[int].Get)
	printFunc("generic expression", (*box[int]).Get)
	printFunc("generic function", generic[int])
	printFunc("reflect method", reflect.TypeOf(c).Method(0).Func.Interface())
	printFunc("global", global)
	fmt.Println(runtime.FuncForPC(reflect.ValueOf(c).Method(0).Pointer()).Name())
	printFunc("sub", sub.F)
	fmt.Println(sub.Where())
	fmt.Println(sub.Gen[int]())
	f := c.Start
	f()
	starter(truck{c}).Start()
	box[int]{}.Get()
	generic[int]()
	viaParam(c)
	global()
	second()
	table["a"]()
	nest()
	funcs()
	funcHolder{}.funcA()
	line()
}
func line() {
//line other.go:7
	_, file, n, _ := runtime.Caller(0)
	fmt.Println(file, n)
//line /abs/other.go:7
	_, file, n, _ = runtime.Caller(0)
	fmt.Println(file, n)
}
