// Goroutines allocate and pass trees while collections suspend them at arbitrary instructions.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

type tree struct {
	left, right *tree
	label       []byte
}

func buildTree(depth int) *tree {
	if depth == 0 {
		return nil
	}
	t := &tree{left: buildTree(depth - 1), right: buildTree(depth - 1), label: make([]byte, depth*9)}
	t.label[depth] = byte(depth)
	return t
}

func (t *tree) sumLabels() int {
	if t == nil {
		return 0
	}
	return int(t.label[len(t.label)/9]) + t.left.sumLabels() + t.right.sumLabels()
}

func main() {
	runtime.GOMAXPROCS(4)
	rounds := 100
	if os.Getenv("GOCELL_DEBUG") == "gcstress" {
		rounds = 3
	}
	var done atomic.Bool
	go func() {
		for !done.Load() {
			runtime.GC()
			runtime.Gosched()
		}
	}()
	trees := make(chan *tree, 6)
	var total atomic.Int64
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			kept := buildTree(9)
			for range rounds {
				trees <- buildTree(7)
				total.Add(int64((<-trees).sumLabels()))
			}
			total.Add(int64(rounds * kept.sumLabels()))
		})
	}
	wg.Wait()
	done.Store(true)
	fmt.Println(total.Load() / int64(rounds))
}
