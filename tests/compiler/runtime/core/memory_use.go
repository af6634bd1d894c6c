// Prints what its argument asks for: the peak of the heap in MB, or the memory of an idle goroutine in KB.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
)

var kept [8192]*[4096]byte

// measurePeakHeap keeps 32 MB alive while it allocates 320 MB of garbage, and returns the peak in MB.
func measurePeakHeap() uint64 {
	for i := range 11 * len(kept) {
		kept[i%len(kept)] = new([4096]byte)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapSys >> 20
}

func getResidentKB() (total int) {
	status, _ := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		var name string
		var size int
		if fmt.Sscan(line, &name, &size); name == "VmRSS:" || name == "VmPTE:" {
			total += size
		}
	}
	return total
}

// measureIdleGoroutineKB is pessimistic: each of these stacks has its own page table, as only half of a million do.
func measureIdleGoroutineKB() int {
	const count = 50000
	before := getResidentKB()
	var started sync.WaitGroup
	started.Add(count)
	for range count {
		go func() {
			started.Done()
			select {}
		}()
	}
	started.Wait()
	runtime.GC()
	return (getResidentKB() - before) / count
}

func main() {
	if os.Args[1] == "heap" {
		fmt.Println(measurePeakHeap())
	} else {
		fmt.Println(measureIdleGoroutineKB())
	}
}
