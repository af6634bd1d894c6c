// Passes messages around a ring of goroutines while random operations stress the scheduler. A lost wakeup
// appears as a hang or a deadlock.
package main

import (
	"fmt"
	"iter"
	"math/rand"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const stageCount = 12

type message struct {
	stage         int
	previous      *message
	remainingHops int
}

var pool = sync.Pool{New: func() any { return new([100]int) }}

func runRandomOperation(random *rand.Rand, r, w *os.File) {
	switch random.Intn(40) {
	case 0:
		runtime.GC()
	case 1:
		runtime.GOMAXPROCS(1 + random.Intn(5))
	case 2:
		syscall.Nanosleep(&syscall.Timespec{Nsec: random.Int63n(300e3)}, nil)
	case 3:
		time.Sleep(time.Duration(random.Intn(50e3)))
	case 4:
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		time.Sleep(1)
	case 5, 6:
		go w.Write([]byte{1})
		r.Read(make([]byte, 1))
	case 7, 8:
		next, stop := iter.Pull(func(yield func(int) bool) {
			for yield(1) {
				runtime.Gosched()
			}
		})
		next()
		next()
		stop()
	case 9, 10:
		pool.Put(pool.Get())
	case 11:
		runtime.Stack(make([]byte, 1000), true)
	}
}

func main() {
	lapCount := 40
	if len(os.Args) > 1 {
		lapCount, _ = strconv.Atoi(os.Args[1])
	}
	var ring [stageCount]chan *message
	for i := range ring {
		ring[i] = make(chan *message, i%3)
	}
	finished := make(chan *message, stageCount)
	for i := range ring {
		go func() {
			random := rand.New(rand.NewSource(int64(i)))
			r, w, _ := os.Pipe()
			for {
				select {
				case m := <-ring[i]:
					runRandomOperation(random, r, w)
					if m = (&message{i, m, m.remainingHops - 1}); m.remainingHops == 0 {
						finished <- m
					} else {
						ring[(i+1)%stageCount] <- m
					}
				case <-time.After(time.Duration(random.Intn(2e6))):
				}
			}
		}()
	}
	const messageCount = 5
	for i := range messageCount {
		ring[2*i] <- &message{remainingHops: lapCount * stageCount}
	}
	total := 0
	for range messageCount {
		for m := <-finished; m != nil; m = m.previous {
			total += m.stage
		}
	}
	fmt.Println(total / lapCount)
}
