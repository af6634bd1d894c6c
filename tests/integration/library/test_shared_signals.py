"""os/signal delivers the signals that the runtime also uses, but not the runtime's own uses of them."""

PROGRAM = """package main

import (
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
)

func main() {
	// Only a signal can suspend this goroutine for a collection.
	var iterations atomic.Int64
	go func() {
		for {
			iterations.Add(1)
		}
	}()
	for _, number := range []syscall.Signal{syscall.SIGURG, 40} {
		received := make(chan os.Signal, 1)
		signal.Notify(received, number)
		runtime.GC()
		println(len(received))
		syscall.Kill(os.Getpid(), number)
		println((<-received).String())
		signal.Ignore(number)
		runtime.GC()
		signal.Reset(number)
		runtime.GC()
	}
}
"""


def test_shared_signals_are_delivered(run_go):
    assert run_go(PROGRAM).stderr == "0\nurgent I/O condition\n0\nsignal 40\n"
