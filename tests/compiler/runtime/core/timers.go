// The events that the monitor delivers: timers, descriptor readiness and signals.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func checkTimers() {
	var early atomic.Int32
	var wg sync.WaitGroup
	for i := range 500 {
		start, wait := time.Now(), time.Duration(i*7919%50)*100*time.Microsecond
		wg.Add(1)
		time.AfterFunc(wait, func() {
			if time.Since(start) < wait {
				early.Add(1)
			}
			wg.Done()
		})
		time.AfterFunc(time.Hour+wait, func() { early.Add(1) }).Stop()
	}
	wg.Wait()
	fmt.Println("early", early.Load())

	t := time.NewTimer(time.Microsecond)
	time.Sleep(5 * time.Millisecond)
	fmt.Println(len(t.C), cap(t.C), t.Reset(time.Hour))
	select {
	case <-t.C:
		fmt.Println("stale value")
	case <-time.After(time.Millisecond):
	}
	fmt.Println(t.Stop(), t.Stop())

	ticker := time.NewTicker(time.Millisecond)
	first := <-ticker.C
	fmt.Println((<-ticker.C).After(first))
	ticker.Stop()
}

func checkPolledDescriptors() {
	r, w, _ := os.Pipe()
	r.SetReadDeadline(time.Now().Add(2 * time.Millisecond))
	_, err := r.Read(make([]byte, 1))
	fmt.Println(errors.Is(err, os.ErrDeadlineExceeded))
	r.SetReadDeadline(time.Time{})
	go func() {
		w.Write(make([]byte, 1<<20))
		w.Close()
	}()
	fmt.Println(io.Copy(io.Discard, r))

	r, w, _ = os.Pipe()
	time.AfterFunc(time.Millisecond, func() { r.Close() })
	_, err = r.Read(make([]byte, 1))
	fmt.Println(errors.Is(err, os.ErrClosed), w.Close())
}

func checkSignalsAndProcesses() {
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(<-received)
	signal.Stop(received)

	output, err := exec.Command("sh", "-c", "echo child; exit 3").Output()
	fmt.Printf("%q %v\n", output, err)
}

func main() {
	checkTimers()
	checkPolledDescriptors()
	checkSignalsAndProcesses()
}
