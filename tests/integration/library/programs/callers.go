// What a program learns about its own stack, through inlined calls and wrappers too.
package main

import (
	"fmt"
	"log"
	"path"
	"reflect"
	"runtime"
	"strings"
)

func printStack() {
	pcs := make([]uintptr, 20)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "main.") {
			fmt.Printf("%s:%d ", frame.Function, frame.Line)
		}
	}
	fmt.Println()
}

func printCaller(skip int) {
	pc, file, line, ok := runtime.Caller(skip)
	fmt.Println(runtime.FuncForPC(pc).Name(), path.Base(file), line, ok)
}

func callInner()             { printStack() }
func callOuter()             { callInner() }
func printCallerAt(skip int) { printCaller(skip) }
func callGeneric[T any]()    { printStack() }

type value struct{ a, b int }

func (value) Method()   { printStack() }
func (*value) Pointer() { printStack() }

type embedding struct{ value }

func printFromDeferredCall() {
	defer func() {
		recover()
		printStack()
		printCaller(3)
	}()
	panic("here")
}

func indexOutOfRange(s []int, i int) int {
	defer func() { recover(); printStack() }()
	first := s[i]
	second := s[i+1]
	return first + second
}

func main() {
	callOuter()
	for skip := range 3 {
		printCallerAt(skip)
	}
	callGeneric[int]()
	var i interface{ Method() } = &embedding{}
	i.Method()
	f := new(value).Pointer
	f()
	printFromDeferredCall()
	indexOutOfRange(nil, 0)
	indexOutOfRange([]int{1}, 0)

	for _, f := range []any{callOuter, value.Method, strings.ToUpper} {
		fmt.Println(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name())
	}
	_, _, _, ok := runtime.Caller(100)
	fmt.Println(ok, runtime.FuncForPC(1) == nil)

	log.SetFlags(log.Lshortfile)
	log.Print("logged")

	buffer := make([]byte, 4096)
	lines := strings.Split(string(buffer[:runtime.Stack(buffer, false)]), "\n")
	fmt.Println(lines[0], strings.HasPrefix(lines[1], "main.main("))
}
