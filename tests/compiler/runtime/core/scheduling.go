// Preemption, blocking system calls, locked threads, locks, coroutines and many goroutines.
package main

import (
	"fmt"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func recurse(n int) int {
	if n == 0 {
		return 0
	}
	return recurse(n-1)%1000003 + 1
}

func checkPreemption() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stop atomic.Bool
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for !stop.Load() {
			}
		})
	}
	time.Sleep(time.Millisecond)
	runtime.GC()
	stop.Store(true)
	wg.Wait()
	fmt.Println("preempted")
}

func checkBlockingSyscalls() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var pipe [2]int
	syscall.Pipe(pipe[:])
	received := make(chan byte)
	for range 5 {
		go func() {
			var b [1]byte
			syscall.Read(pipe[0], b[:])
			received <- b[0]
		}()
	}
	time.Sleep(time.Millisecond)
	runtime.GC()
	syscall.Write(pipe[1], []byte{1, 2, 3, 4, 5})
	fmt.Println("read", <-received+<-received+<-received+<-received+<-received)
}

func checkLockOSThread() {
	var moved atomic.Int32
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			runtime.LockOSThread()
			id := syscall.Gettid()
			for range 20 {
				runtime.Gosched()
				time.Sleep(time.Microsecond)
				if syscall.Gettid() != id {
					moved.Add(1)
				}
			}
			if i%2 == 0 {
				runtime.UnlockOSThread()
			}
		})
	}
	wg.Wait()
	fmt.Println("moved", moved.Load())
}

func checkMutualExclusion() {
	var mu sync.Mutex
	var rw sync.RWMutex
	var wg sync.WaitGroup
	cond := sync.NewCond(&mu)
	turn, a, b := 0, 0, 0
	for i := range 20 {
		wg.Go(func() {
			for range 2000 {
				rw.Lock()
				a++
				rw.Unlock()
				rw.RLock()
				mu.Lock()
				b++
				mu.Unlock()
				rw.RUnlock()
			}
			mu.Lock()
			for turn != i {
				cond.Wait()
			}
			turn++
			cond.Broadcast()
			mu.Unlock()
		})
	}
	wg.Wait()
	fmt.Println(turn, a, b)
}

func checkManyGoroutines() {
	const count = 20000 // more than have big stacks
	first := make(chan int)
	left := first
	for range count {
		right := make(chan int)
		go func(left, right chan int) { left <- 1 + <-right }(left, right)
		left = right
	}
	runtime.GC()
	fmt.Println(runtime.NumGoroutine() > count)
	left <- 0
	fmt.Println(<-first)
}

func checkCoroutines() {
	next, stop := iter.Pull(func(yield func(int) bool) {
		defer fmt.Println("iterator ended")
		for i := 0; yield(i); i++ {
			runtime.Gosched()
		}
	})
	total := 0
	for range 100 {
		result := make(chan int)
		go func() { n, _ := next(); result <- n }()
		total += <-result
	}
	stop()
	fmt.Println(total)
}

func main() {
	checkPreemption()
	checkBlockingSyscalls()
	checkLockOSThread()
	checkMutualExclusion()
	checkCoroutines()
	deep := make(chan int)
	go func() { deep <- recurse(1000000) }()
	fmt.Println(<-deep)
	checkManyGoroutines()
}
