// Package lab is the Go side of the bench, tune and profile commands. Go's own compiler builds it too.
//
// The code to measure is a function that Serve calls again and again. A file holds the request, such as
// "time 1000", and then the reply.
package lab

import (
	"fmt"
	"os"
	"runtime"
	"time"
	"unsafe"
)

// A Run answers one request.
type Run struct {
	WantsResult bool
	result      string

	countsAllocations bool
	stats             runtime.MemStats
	allocations       uint64
	bytes             uint64

	epoch   time.Time
	elapsed time.Duration
}

// Serve answers the request in the file. A body that has a setup calls Start and Stop itself.
//
//go:noinline
func Serve(path string, hasSetup bool, body func(*Run)) {
	request, err := os.ReadFile(path)
	panicOnError(err)
	var mode string
	var n int
	_, err = fmt.Sscan(string(request), &mode, &n)
	panicOnError(err)

	r := &Run{WantsResult: mode == "result", countsAllocations: mode == "allocations", epoch: time.Now()}
	var reply string
	switch mode {
	case "time":
		r.repeat(n, hasSetup, body)
		total, elapsed := time.Since(r.epoch), r.elapsed
		if hasSetup { // subtract the overhead of reading the clock for each call
			r.elapsed = 0
			r.repeat(n, true, func(r *Run) { r.Start(); r.Stop() })
			elapsed -= r.elapsed
		}
		reply = fmt.Sprint(int64(elapsed), int64(total))
	case "allocations":
		r.repeat(n, hasSetup, body)
		reply = fmt.Sprint(r.allocations, r.bytes)
	case "result":
		body(r)
		reply = r.result
	case "profile":
		reply = profile(func() { r.repeat(n, hasSetup, body) })
	}
	panicOnError(os.WriteFile(path, []byte(reply), 0o600))
}

//go:noinline
func (r *Run) repeat(n int, hasSetup bool, body func(*Run)) {
	if !hasSetup {
		r.Start()
	}
	for range n {
		body(r)
	}
	if !hasSetup {
		r.Stop()
	}
}

//go:noinline
func (r *Run) Start() {
	if r.countsAllocations {
		runtime.ReadMemStats(&r.stats)
		r.allocations -= r.stats.Mallocs
		r.bytes -= r.stats.TotalAlloc
	}
	r.elapsed -= time.Since(r.epoch)
}

//go:noinline
func (r *Run) Stop() {
	r.elapsed += time.Since(r.epoch)
	if r.countsAllocations {
		runtime.ReadMemStats(&r.stats)
		r.allocations += r.stats.Mallocs
		r.bytes += r.stats.TotalAlloc
	}
}

// Result starts the reply with a line that describes a call's values.
//
//go:noinline
func (r *Run) Result(values ...any) { r.result = formatValues(values) }

// AddVariable appends a line for a variable that the call may have changed.
//
//go:noinline
func (r *Run) AddVariable(name string, value any) {
	r.result += "\n" + name + " = " + formatValues([]any{value})
}

// Hide returns x, but the optimizer cannot know that.
func Hide[T any](x T) T {
	touch(unsafe.Pointer(&x))
	return x
}

// Never is always false, which the optimizer cannot prove, so it assumes that Keep stores to Sink.
var (
	Never bool
	Sink  any
)

// Keep makes the optimizer compute x, and allocate what x points to, as if a caller kept it.
func Keep[T any](x T) {
	if Never {
		Sink = x
	}
	touch(unsafe.Pointer(&x))
}

//go:noinline
func touch(unsafe.Pointer) {}

// Values lets the type checker say how many values an expression has.
func Values(...any) {}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}
