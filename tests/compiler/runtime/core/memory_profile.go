// The memory profile is exact at a rate of 1, and unbiased at the default rate.
package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/pprof"
	"strings"
)

var sink any

//go:noinline
func allocateSmall() *[2]int { return new([2]int) }

//go:noinline
func allocateLarge() []byte { return make([]byte, 64<<10) }

//go:noinline
func allocateSampled() *[4]*int { return new([4]*int) }

// sumRecords adds up the records whose innermost function outside the runtime is function.
func sumRecords(function string) (sum runtime.MemProfileRecord) {
	runtime.GC()
	runtime.GC()
	records := make([]runtime.MemProfileRecord, 10000)
	count, _ := runtime.MemProfile(records, true)
	for _, r := range records[:count] {
		frames := runtime.CallersFrames(r.Stack())
		frame, more := frames.Next()
		for more && strings.HasPrefix(frame.Function, "runtime.") {
			frame, more = frames.Next()
		}
		if frame.Function == function {
			sum.AllocObjects += r.AllocObjects
			sum.FreeObjects += r.FreeObjects
			sum.AllocBytes += r.AllocBytes
		}
	}
	return sum
}

func main() {
	const allocationCount = 16 << 20 // 1,024 samples are expected, give or take 32
	for range allocationCount {
		sink = allocateSampled()
	}
	samples := sumRecords("main.allocateSampled").AllocObjects
	fmt.Println(math.Abs(float64(samples)-allocationCount*32/float64(runtime.MemProfileRate)) < 250)

	sink = new([2]int) // leaves a buffer of this class
	runtime.MemProfileRate = 1
	var kept []any
	for i := range 100 {
		if a, b := allocateSmall(), allocateLarge(); i%4 == 0 {
			kept = append(kept, a, b)
		}
	}
	for _, function := range []string{"main.allocateSmall", "main.allocateLarge"} {
		sum := sumRecords(function)
		fmt.Println(function, sum.AllocObjects, sum.FreeObjects, sum.AllocBytes)
	}
	var text strings.Builder
	pprof.Lookup("heap").WriteTo(&text, 1)
	fmt.Println(strings.Contains(text.String(), "25: 400 [100: 1600]"))
	runtime.KeepAlive(kept)

	runtime.MemProfileRate = 0
	for range 1000 {
		sink = allocateSmall()
	}
	fmt.Println(sumRecords("main.allocateSmall").AllocObjects < 110)
}
