// Exercises mutexes and atomics: tellers move money between accounts.
package main

import (
	"fmt"
	"sync"
	"sync/atomic"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

type Account struct {
	sync.Mutex
	balance int
}

func transfer(from, to *Account, amount int) {
	from.Lock()
	from.balance -= amount
	from.Unlock()
	to.Lock()
	defer to.Unlock()
	to.balance += amount
}

func main() {
	accounts := make([]Account, 500)
	var moved atomic.Int64
	var tellers sync.WaitGroup
	for id := range 8 {
		tellers.Go(func() {
			r, sum := rng(id), 0
			for range 600000 {
				amount := r.intn(100)
				transfer(&accounts[r.intn(len(accounts))], &accounts[r.intn(len(accounts))], amount)
				sum += amount
			}
			moved.Add(int64(sum))
		})
	}
	tellers.Wait()
	fmt.Println(moved.Load(), accounts[0].balance, accounts[499].balance)
}
