// A declared function's name may resemble that of a function literal.
package main

import "runtime"

//go:noinline
func printCaller() {
	pc, _, _, _ := runtime.Caller(1)
	println(runtime.FuncForPC(pc).Name())
}

var literals []func()

//go:noinline
func funcs() {
	literals = append(literals, func() {
		printCaller()
		literals = append(literals, func() { printCaller() })
	})
}

func main() {
	funcs()
	for i := range 2 {
		literals[i]()
	}
}
