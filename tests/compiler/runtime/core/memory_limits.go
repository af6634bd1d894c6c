// Uses memory in the ways that its arguments name, in order. Each name is followed by an amount.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const megabyte = 1 << 20

var blocks [][]byte

// recurseInLargeFrames uses about 64 KB of stack for each level, and calls atBottom from the last.
//
//go:noinline
func recurseInLargeFrames(levelCount int, atBottom func()) byte {
	var frame [64 << 10]byte
	frame[levelCount%len(frame)] = 1
	if levelCount == 0 {
		atBottom()
		return 0
	}
	return recurseInLargeFrames(levelCount-1, atBottom) + frame[len(os.Args)]
}

//go:noinline
func recurseInSmallFrames(levelCount int, atBottom func()) {
	if levelCount == 0 {
		atBottom()
		return
	}
	recurseInSmallFrames(levelCount-1, atBottom)
	runtime.KeepAlive(atBottom)
}

func runOnNewGoroutine(body func()) {
	var group sync.WaitGroup
	group.Go(body)
	group.Wait()
}

func startIdleGoroutines(count int) {
	var started sync.WaitGroup
	started.Add(count)
	for range count {
		go func() {
			started.Done()
			select {}
		}()
	}
	started.Wait()
}

// runBusyGoroutines keeps each busy for longer than a time slice, so that it is preempted.
func runBusyGoroutines(count int) {
	var group sync.WaitGroup
	for range count {
		group.Go(func() {
			for start := time.Now(); time.Since(start) < 500*time.Millisecond; {
			}
			time.Sleep(time.Millisecond)
		})
	}
	group.Wait()
}

// Marking a list of nodes leaves one task on the mark stack for each.
type node struct {
	next    *node
	payload **int
}

func checkLongList(length int) {
	var head *node
	for i := range length {
		head = &node{head, new(new(i))}
	}
	runtime.GC()
	for range 2 * length { // reuses whatever was freed by mistake
		blocks = [][]byte{make([]byte, 8)}
	}
	for ; head != nil; head = head.next {
		if length--; **head.payload != length {
			panic("the collector freed a live object")
		}
	}
}

func main() {
	for args := os.Args[1:]; len(args) > 0; args = args[2:] {
		amount, _ := strconv.Atoi(args[1])
		switch args[0] {
		case "stack": // MB
			recurseInLargeFrames(amount*16, runtime.GC)
		case "goroutine stack": // MB
			runOnNewGoroutine(func() { recurseInLargeFrames(amount*16, runtime.GC) })
		case "heap": // MB, which replace the earlier ones
			blocks = nil
			for range amount / 10 {
				blocks = append(blocks, make([]byte, 10*megabyte))
			}
		case "block": // MB, which replace the earlier ones
			blocks = nil
			blocks = append(blocks, make([]byte, amount*megabyte))
		case "garbage": // MB
			for range amount / 10 {
				blocks[0] = make([]byte, 10*megabyte)
			}
		case "goroutines":
			startIdleGoroutines(amount)
		case "busy goroutines":
			runBusyGoroutines(amount)
		case "list":
			checkLongList(amount)
		case "exec": // forks with signals blocked, at depths up to that many calls
			for depth := 0; depth < amount; depth += 16 {
				runOnNewGoroutine(func() {
					recurseInSmallFrames(depth, func() {
						if err := exec.Command("/bin/true").Run(); err != nil {
							panic(err)
						}
					})
				})
				startIdleGoroutines(1) // takes that stack, which has grown
			}
		case "pause":
			fmt.Println("paused")
			os.Stdin.Read(make([]byte, 1))
		}
	}
	fmt.Println("done")
}
