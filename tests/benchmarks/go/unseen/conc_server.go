// Exercises select and unbuffered channels: clients ask a goroutine that owns some counters.
package main

import "fmt"

type request struct {
	key   int
	reply chan int
}

func serve(reads chan request, writes chan int, quit chan struct{}) {
	counters := make([]int, 64)
	for {
		select {
		case r := <-reads:
			r.reply <- counters[r.key]
		case key := <-writes:
			counters[key]++
		case <-quit:
			return
		}
	}
}

func main() {
	reads, writes, quit := make(chan request), make(chan int), make(chan struct{})
	go serve(reads, writes, quit)
	totals := make(chan int)
	const clients = 16
	for id := range clients {
		go func() {
			reply, total := make(chan int), 0
			for i := range 15000 {
				key := id*4 + i%4
				writes <- key
				reads <- request{key, reply}
				total += <-reply
			}
			totals <- total
		}()
	}
	sum := 0
	for range clients {
		sum += <-totals
	}
	close(quit)
	fmt.Println(sum)
}
