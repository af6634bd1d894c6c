// Defer, panic, recover and Goexit, alone and nested.
package main

import "runtime"

func formatPanicValue(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case error:
		return v.Error()
	}
	return value.(string)
}

func printPanic(name string, f func()) {
	defer func() { println(name+":", formatPanicValue(recover())) }()
	f()
}

func runOnNewGoroutine(f func()) {
	done := make(chan bool)
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func setResultInDefers() (n int) {
	defer func() { n *= 2 }()
	defer func() { recover(); n++ }()
	n = 10
	panic("lost")
}

func recoverIndirectly() any { return recover() }

type catcher struct{ a, b int }

func (catcher) Catch() { println("method:", formatPanicValue(recover())) }

func sumAcrossRecoveries(n int) (sum int) {
	for i := range n {
		func() {
			defer func() { recover() }()
			for j := 0; ; j++ {
				_ = make([]int, 3)[j+i%2]
			}
		}()
		sum += i * i
	}
	return sum
}

func main() {
	println(setResultInDefers(), sumAcrossRecoveries(1000))
	printPanic("nothing", func() {})
	printPanic("nil", func() { panic(nil) })
	printPanic("replaced", func() {
		defer func() { panic("second") }()
		panic("first")
	})
	printPanic("again", func() {
		defer func() { panic(formatPanicValue(recover()) + " again") }()
		panic("once")
	})
	printPanic("outer survives", func() {
		defer printPanic("inner", func() { panic("inner") })
		panic("outer")
	})
	printPanic("indirect", func() {
		defer func() { println("too deep:", formatPanicValue(recoverIndirectly())) }()
		panic("kept")
	})
	printPanic("twice", func() {
		defer func() { println(formatPanicValue(recover()), formatPanicValue(recover())) }()
		panic("one")
	})
	printPanic("deferred recover", func() {
		defer recover()
		panic("kept")
	})
	printPanic("deferred by the deferred", func() {
		defer func() {
			defer func() { println("too deep:", formatPanicValue(recover())) }()
		}()
		panic("kept")
	})
	printPanic("recover deferred by the deferred", func() {
		defer func() {
			defer recover()
			defer func() { recover() }()
			panic("inner")
		}()
		panic("caught")
	})
	printPanic("through an interface", func() {
		var c interface{ Catch() } = &catcher{}
		defer c.Catch()
		panic("caught")
	})
	printPanic("in a loop", func() {
		for i := range 3 {
			defer func() { println("deferred", i) }()
		}
		panic("after the loop")
	})
	printPanic("nil func", func() {
		var f func()
		defer f()
		println("deferred a nil func")
	})
	printPanic("while returning", func() {
		defer func() { println("caught", formatPanicValue(recover())) }()
		defer panic("late")
	})
	runOnNewGoroutine(func() {
		defer func() { println("Goexit:", formatPanicValue(recover())) }()
		runtime.Goexit()
		println("unreachable")
	})
	runOnNewGoroutine(func() {
		defer println("Goexit goes on")
		func() {
			defer func() { println("during Goexit:", formatPanicValue(recover())) }()
			defer panic("panic")
			runtime.Goexit()
		}()
		println("unreachable")
	})
	runOnNewGoroutine(func() {
		defer func() { println("Goexit during a panic:", formatPanicValue(recover())) }()
		defer runtime.Goexit()
		panic("dropped")
	})
}
