// Maps of every class of key, against a model. Then what the spec says of iteration, NaNs and bad keys.
package main

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"strconv"
)

var state uint64 = 1

func getRandom(n int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % n
}

func compareWithModel[K comparable, E comparable](key func(int) K, elem func(int) E) {
	mismatchCount, total := 0, 0
	for _, size := range []int{5, 9, 30, 250} {
		m, model := make(map[K]E, size%2*size), make([]int, size)
		for step := 1; step <= 40*size; step++ {
			switch i := getRandom(size); {
			case step%(15*size) == 0:
				clear(m)
				clear(model)
			case step%97 == 0:
				old := m
				m = maps.Clone(old)
				old[key(i)] = elem(-1)
			case step%3 == 0:
				delete(m, key(i))
				model[i] = 0
			case step%7 == 0:
				reflect.ValueOf(m).SetMapIndex(reflect.ValueOf(new(key(i))).Elem(), reflect.ValueOf(elem(step)))
				model[i] = step
			default:
				m[key(i)], model[i] = elem(step), step
			}
			i := getRandom(size)
			if actual, ok := m[key(i)]; ok != (model[i] != 0) || ok && actual != elem(model[i]) {
				mismatchCount++
			}
		}
		for k, e := range m {
			if total++; m[k] != e {
				mismatchCount++
			}
		}
		total += 1000 * len(m)
	}
	fmt.Printf("%T: %d wrong of %d\n", map[K]E{}, mismatchCount, total)
}

func getIdentity(i int) int        { return i }
func makeLargeValue(i int) [20]int { return [20]int{0: i, 19: -i} }
func makeEmptyValue(int) struct{}  { return struct{}{} }

func growWhileIterating(size int) {
	m := map[int]int{}
	for i := range size {
		m[i] = 0
	}
	seen, stale, first := map[int]int{}, 0, -1
	for k, e := range m {
		if first < 0 {
			first = k
			for i := range 10 * size {
				m[i] = 1
			}
			delete(m, k^1)
		} else if e == 0 || k == first^1 {
			stale++
		}
		if k < size {
			seen[k]++
		}
	}
	sum := 0
	for _, count := range seen {
		sum += count
	}
	fmt.Println(len(seen), sum, stale)
}

func countNaNKeys(clears bool) (count int) {
	m := map[float64]int{math.NaN(): 1}
	m[math.NaN()], m[math.NaN()] = 1, 1
	for _, e := range m {
		count += e
		for i := range 100 {
			m[float64(i)] = 0
		}
		if clears {
			clear(m)
		}
	}
	return count
}

func printPanic(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	compareWithModel(func(i int) byte { return byte(i) }, getIdentity)
	compareWithModel(func(i int) int16 { return int16(-i) }, strconv.Itoa)
	compareWithModel(func(i int) rune { return rune(i << 20) }, makeEmptyValue)
	compareWithModel(func(i int) int { return i << 40 }, getIdentity)
	compareWithModel(func(i int) [2]int32 { return [2]int32{0, int32(i)} }, getIdentity)
	compareWithModel(func(i int) [2]int { return [2]int{i % 16, i / 16} }, strconv.Itoa)
	compareWithModel(func(i int) string { return fmt.Sprintf("%0*d", i%100, i) }, getIdentity)
	compareWithModel(func(i int) any { return []any{i, float64(i), strconv.Itoa(i)}[i%3] }, getIdentity)
	compareWithModel(makeLargeValue, getIdentity)
	compareWithModel(strconv.Itoa, makeLargeValue)

	for _, size := range []int{2, 8, 100} {
		growWhileIterating(size)
	}
	fmt.Println(countNaNKeys(false), countNaNKeys(true))

	nothings := map[struct{}]struct{}{{}: {}}
	for k := range nothings {
		nothings[k] = k
		fmt.Println(nothings)
	}

	zeros := map[float64]int{0: 1}
	zeros[math.Copysign(0, -1)]++
	fmt.Println(zeros)

	starts, window := map[int]bool{}, map[int]int{}
	for range 500 {
		for k := range map[int]int{1: 1, 2: 2, 3: 3} {
			starts[k] = true
			break
		}
	}
	for i := range 20000 {
		window[i] = i
		delete(window, i-110)
	}
	fmt.Println(len(starts), len(window), window[19890], window[19889])

	type holder struct{ values [1]any }
	printPanic(func() { _ = map[any]int(nil)[holder{[1]any{main}}] })
	printPanic(func() { delete(map[any]int{}, []int{}) })
	printPanic(func() { _ = map[any]int{1: 1}[[]int{}] })
	printPanic(func() { map[[2]int]int(nil)[[2]int{}]++ })

	made := reflect.MakeMap(reflect.MapOf(reflect.TypeFor[uint16](), reflect.TypeFor[*string]()))
	for i := range 100 {
		made.SetMapIndex(reflect.ValueOf(uint16(i)), reflect.ValueOf(new("x")))
	}
	fmt.Println(len(made.MapKeys()), made.MapIndex(reflect.ValueOf(uint16(7))).Elem())
}
