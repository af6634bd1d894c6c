// Allocates 20 GB of garbage, in objects of many sizes, and checks the peak resident memory.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

var recent [64][]byte

func main() {
	for i, total := 0, 0; total < 20<<30; i++ {
		size := 16 << (i % 14)
		recent[i%len(recent)] = make([]byte, size)
		total += size
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var peakKB int
	fmt.Sscan(rest, &peakKB)
	fmt.Println(stats.TotalAlloc>>30, "GB, under 200 MB:", 0 < peakKB && peakKB < 200<<10)
}
