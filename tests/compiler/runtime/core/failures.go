// Triggers the failure that its argument names.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

var sink []byte

func recurse(c chan int) int {
	if c != nil {
		c <- 1
		<-c
	}
	return recurse(c) + recurse(c)
}

// overflowPackedStack first exhausts the growable stacks, so that the recursion runs on a packed one.
func overflowPackedStack(c chan int) {
	var started sync.WaitGroup
	for range 20000 {
		started.Add(1)
		go func() {
			started.Done()
			select {}
		}()
	}
	started.Wait()
	go recurse(c)
	time.Sleep(time.Hour)
}

func main() {
	defer fmt.Print("deferred")
	switch os.Args[1] {
	case "receive":
		<-make(chan int)
	case "ticker without receiver":
		defer time.NewTicker(time.Millisecond).Stop()
		select {}
	case "goexit":
		os.Stdout.Close()
		runtime.Goexit()
	case "fault":
		*(*int)(unsafe.Pointer(uintptr(len(os.Args)) << 16)) = 1
	case "overflow":
		overflowPackedStack(nil)
	case "overflow while locking":
		overflowPackedStack(make(chan int, 1))
	case "count collections":
		for range 100 {
			sink = make([]byte, 1<<20)
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Println(stats.NumGC > 0)
		os.Exit(0)
	}
}
