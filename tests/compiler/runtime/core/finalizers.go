// Finalizers, cleanups, weak pointers and statistics. A stale word on a stack may keep a few
// objects alive, so the checks require only that most are freed.
package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
	"unique"
	"weak"
)

const count = 1000

type object struct {
	id      int
	payload *[4]int
}

func collectUntil(condition func() bool) bool {
	for range 2000 {
		runtime.GC()
		if condition() {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

var sink *[3]int

func main() {
	var finalized, cleaned, errorCount atomic.Int32
	var kept []*object
	var pointers []weak.Pointer[object]
	for i := range count {
		o := &object{i, &[4]int{i}}
		runtime.SetFinalizer(o, func(o *object) {
			finalized.Add(1)
			if o.payload[0] != o.id || o.id%10 == 0 {
				errorCount.Add(1)
			}
		})
		runtime.AddCleanup(o, func(int) { cleaned.Add(1) }, i)
		runtime.AddCleanup(o, func(int) { errorCount.Add(1) }, i).Stop()
		pointers = append(pointers, weak.Make(o))
		if i%10 == 0 {
			kept = append(kept, o)
		}
	}
	fmt.Println(collectUntil(func() bool { return finalized.Load() > 850 && cleaned.Load() > 850 }), errorCount.Load())
	liveCount := 0
	for _, p := range pointers {
		if p.Value() != nil {
			liveCount++
		}
	}
	fmt.Println(liveCount >= len(kept), liveCount < 150, weak.Make(kept[1]) == pointers[10], pointers[10].Value().id)
	fmt.Println(unique.Make("a") == unique.Make(string([]byte{'a'})))
	runtime.KeepAlive(kept)

	reachableTimer := time.After(20 * time.Millisecond)
	for range 100000 {
		time.After(time.Hour)
	}
	fmt.Println(collectUntil(func() bool {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapObjects < 20000
	}))
	<-reachableTimer

	debug.SetGCPercent(-1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 100000 {
		sink = new([3]int)
	}
	runtime.ReadMemStats(&after)
	fmt.Println((after.Mallocs-before.Mallocs)/1000, (after.TotalAlloc-before.TotalAlloc)/100000)
	fmt.Println(after.NumGC-before.NumGC, debug.SetGCPercent(100))
	debug.FreeOSMemory()
	runtime.ReadMemStats(&before)
	fmt.Println(before.Frees-after.Frees > 99000, before.HeapAlloc < after.HeapAlloc, before.HeapReleased > 0)
}
