// Channels and select, with many goroutines at once.
package main

import "runtime"

func checkClose() {
	c := make(chan string, 2)
	c <- "a"
	c <- "b"
	println(len(c), cap(c))
	close(c)
	for range 3 {
		s, ok := <-c
		println(s, ok)
	}

	unbuffered, failures := make(chan int), make(chan any)
	for range 3 {
		go func() {
			defer func() { failures <- recover() }()
			unbuffered <- 1
		}()
	}
	runtime.Gosched()
	close(unbuffered)
	for range 3 {
		println((<-failures).(error).Error())
	}
}

func checkOrder(capacity int) {
	c := make(chan [3]int, capacity)
	go func() {
		for i := range 10000 {
			c <- [3]int{2: i}
		}
		close(c)
	}()
	next := 0
	for v := range c {
		if v[2] == next {
			next++
		}
	}
	println("in order", next)
}

func checkContendedSelect() {
	a, b, sums := make(chan int), make(chan int, 3), make(chan int)
	for range 4 {
		go func() {
			for i := range 5000 {
				select {
				case a <- i:
				case b <- i:
				case a <- i:
				}
			}
		}()
		go func() {
			sum := 0
			for range 5000 {
				select {
				case n := <-b:
					sum += n
				case n := <-a:
					sum += n
				case <-(chan int)(nil):
				}
			}
			sums <- sum
		}()
	}
	println("sum", <-sums+<-sums+<-sums+<-sums)
}

func checkSelectFairness() {
	c := make(chan int)
	close(c)
	var counts [3]int
	for range 30000 {
		select {
		case <-c:
			counts[0]++
		case <-c:
			counts[1]++
		case <-c:
			counts[2]++
		}
	}
	println("fair", min(counts[0], counts[1], counts[2]) > 9000)
}

// At every moment one of the two channels holds a value, so the default must never run.
func checkSelectAtomicity() {
	defaults := 0
	for range 2000 {
		a, b, done := make(chan int, 1), make(chan int, 1), make(chan int)
		a <- 1
		go func() {
			select {
			case <-a:
			case <-b:
			default:
				defaults++
			}
			close(done)
		}()
		b <- 1
		select {
		case <-a:
		default:
		}
		<-done
	}
	println("defaults", defaults)
}

func main() {
	checkClose()
	checkOrder(0)
	checkOrder(7)
	checkContendedSelect()
	checkSelectFairness()
	checkSelectAtomicity()
}
