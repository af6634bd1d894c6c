// Parks a million goroutines. It prints the microseconds that starting them takes, and then a collection.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"time"
)

func main() {
	const count = 1_000_000
	var started sync.WaitGroup
	never := make(chan int)
	start := time.Now()
	started.Add(count)
	for range count {
		go func() {
			started.Done()
			<-never
		}()
	}
	started.Wait()
	starting := time.Since(start)
	start = time.Now()
	runtime.GC()
	fmt.Println(starting.Microseconds(), time.Since(start).Microseconds())
}
