// Fake time and durable waits, with testing/synctest.
package main

import (
	"context"
	"fmt"
	"iter"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func checkFakeClock(*testing.T) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	ticks := 0
	for ticker := time.NewTicker(7 * time.Minute); ctx.Err() == nil; {
		select {
		case <-ticker.C:
			ticks++
		case <-ctx.Done():
		}
	}
	fmt.Println(start.UTC(), time.Since(start), ticks, ctx.Err())
}

func checkDurableWaits(*testing.T) {
	start, work, total := time.Now(), make(chan int), 0
	var mu sync.Mutex
	var workers sync.WaitGroup
	for range 50 {
		workers.Go(func() {
			for n := range work {
				time.Sleep(time.Second)
				mu.Lock()
				total += n
				mu.Unlock()
			}
		})
	}
	for n := range 1000 {
		work <- n
	}
	synctest.Wait()
	close(work)
	workers.Wait()
	fmt.Println(total, time.Since(start))

	next, stop := iter.Pull(func(yield func(time.Duration) bool) {
		time.Sleep(time.Minute)
		yield(time.Since(start))
	})
	defer stop()
	fmt.Println(next())
}

// A wait on a channel from outside the bubble is not durable, so the fake clock does not advance.
func newExternalWaitTest(answer chan string) func(*testing.T) {
	return func(*testing.T) {
		start := time.Now()
		time.AfterFunc(time.Second, func() { fmt.Println("too early") })
		fmt.Println(<-answer, time.Since(start))
	}
}

func runAllTests(t *testing.T) {
	answer := make(chan string)
	time.AfterFunc(5*time.Millisecond, func() { answer <- "outside" })
	synctest.Test(t, newExternalWaitTest(answer))
	synctest.Test(t, checkFakeClock)
	synctest.Test(t, checkDurableWaits)
	defer func() { fmt.Println(recover()); os.Exit(0) }()
	synctest.Test(t, func(*testing.T) { go func() { select {} }() })
}

func main() {
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "All", F: runAllTests}}, nil, nil)
}
