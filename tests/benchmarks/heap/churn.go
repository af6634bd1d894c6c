// Keeps a heap of some shape and size alive, and makes garbage beside it: churn SHAPE MEGABYTES
//
// It prints the longest time for which a second goroutine was kept from running, then the time of a forced
// collection, then the whole time, all in microseconds.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"
)

type node struct {
	left, right *node
	key, value  int
}

type record struct {
	name   string
	scores []int
}

func tree(size int) *node {
	if size == 0 {
		return nil
	}
	return &node{left: tree(size / 2), right: tree((size - 1) / 2), key: size}
}

// Each shape makes about a megabyte.
var shapes = map[string]func() any{
	"trees": func() any { return tree(1 << 15) },
	"records": func() any {
		records := map[int]*record{}
		for i := range 6500 {
			records[i] = &record{"record " + strconv.Itoa(i), make([]int, 4+i%8)}
		}
		return records
	},
	"buffers": func() any {
		buffers := make([][]byte, 64)
		for i := range buffers {
			buffers[i] = make([]byte, 512*i)
			for j := 0; j < len(buffers[i]); j += 512 {
				buffers[i][j] = 1
			}
		}
		return buffers
	},
}

func main() {
	build := shapes[os.Args[1]]
	megabytes, _ := strconv.Atoi(os.Args[2])
	start := time.Now()
	kept := make([]any, megabytes)
	for i := range kept {
		kept[i] = build()
	}

	var longest atomic.Int64
	go func() {
		for {
			before := time.Now()
			time.Sleep(time.Millisecond)
			longest.Store(max(longest.Load(), (time.Since(before) - time.Millisecond).Microseconds()))
		}
	}()
	for i := range max(2*megabytes, 400) {
		kept[i*7%len(kept)] = build()
	}
	stall, whole := longest.Load(), time.Since(start)

	start = time.Now()
	runtime.GC()
	fmt.Println(stall, time.Since(start).Microseconds(), whole.Microseconds())
	runtime.KeepAlive(kept)
}
