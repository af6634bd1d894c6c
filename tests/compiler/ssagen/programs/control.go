// Jumps out of iterators, deferred calls, and the variables of a loop.
package main

func countUpTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		defer println("done", n)
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func findPair(target int) (int, [3]string) {
outer:
	for i := range countUpTo(4) {
		for j := range countUpTo(3) {
			switch {
			case i == 0:
				continue outer
			case i*j == target:
				return i, [3]string{2: "found"}
			case i == 3 && target < 0:
				goto missing
			case j == 2:
				break
			}
		}
	}
	return 0, [3]string{}
missing:
	return -1, [3]string{2: "missing"}
}

func deferInIterator() (result int) {
	defer func() { result += recover().(int) }()
	for i := range countUpTo(2) {
		defer func(big [20]int) { result = result*10 + big[19] }([20]int{19: i + 1})
	}
	panic(100)
}

func yieldTwice(yield func() bool) {
	yield()
	yield()
}

func checkYieldAfterBreak() {
	defer func() { println(recover().(error).Error()) }()
	for range yieldTwice {
		break
	}
}

func main() {
	for _, target := range []int{4, -1, 5} {
		i, texts := findPair(target)
		println(i, texts[2])
	}
	println(deferInIterator())
	checkYieldAfterBreak()

	var steps []func() int
	for i := 0; i < 6; i++ {
		steps = append(steps, func() int { i += 10; return i })
		i++
	}
	for _, step := range steps {
		println(step(), step())
	}
}
