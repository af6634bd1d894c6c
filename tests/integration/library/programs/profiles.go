// What runtime/pprof, runtime/metrics and GODEBUG say of a program.
//
//go:debug panicnil=1
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"sync"
	"time"
)

var sink uint64

//go:noinline
func spin() {
	for range 20_000_000 {
		sink = sink*sink + 12345
	}
}

// cpuProfileContains retries until a profile has all of words, since sampling is random.
func cpuProfileContains(words ...string) bool {
	for range 200 {
		var compressed bytes.Buffer
		pprof.StartCPUProfile(&compressed)
		pprof.Do(context.Background(), pprof.Labels("stage", "spinning"), func(context.Context) { spin() })
		pprof.StopCPUProfile()
		reader, _ := gzip.NewReader(&compressed)
		if profile, _ := io.ReadAll(reader); containsAll(string(profile), words...) {
			return true
		}
	}
	return false
}

func containsAll(text string, words ...string) bool {
	return len(words) == 0 || strings.Contains(text, words[0]) && containsAll(text, words[1:]...)
}

func getProfileText(name string) string {
	var text strings.Builder
	pprof.Lookup(name).WriteTo(&text, 1)
	return text.String()
}

func contend(mu *sync.Mutex, done chan bool) {
	mu.Lock()
	done <- true
}

func release(mu *sync.Mutex) { mu.Unlock() }

func main() {
	fmt.Println("cpu", cpuProfileContains("main.spin", "profiles.go", "spinning"))

	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	var mu sync.Mutex
	done, stacks := make(chan bool), make([]byte, 1<<16)
	mu.Lock()
	pprof.Do(context.Background(), pprof.Labels("role", "rival"), func(context.Context) { go contend(&mu, done) })
	for !containsAll(string(stacks[:runtime.Stack(stacks, true)]), "[sync.Mutex.Lock") {
		time.Sleep(time.Millisecond)
	}
	fmt.Println("goroutine", containsAll(getProfileText("goroutine"), "total 2", "main.contend", `{"role":"rival"}`))
	release(&mu)
	<-done
	fmt.Println("block", containsAll(getProfileText("block"), "main.contend"), "mutex", containsAll(getProfileText("mutex"), "main.release"))

	samples := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}, {Name: "/sched/gomaxprocs:threads"}, {Name: "/no:such"}}
	runtime.GC()
	metrics.Read(samples)
	fmt.Println(samples[0].Value.Uint64(), samples[1].Value.Uint64() == uint64(runtime.GOMAXPROCS(0)), samples[2].Value.Kind())

	defer func() { fmt.Println("recovered", recover()) }()
	panic(nil)
}
