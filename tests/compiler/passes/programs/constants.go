// Arithmetic that becomes constant only after inlining, and memory that is read as another type.
package main

import "unsafe"

type integer interface {
	~int8 | ~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64
}

func divide[T integer](x, y T) (T, T)       { return x / y, x % y }
func shift[T integer](x T, n int) (T, T)    { return x << n, x >> n }
func mix[T integer](x, y T) (T, T, T, T)    { return x*y - 1, -x, ^y, x &^ y }
func byPowers[T integer](x T) (T, T, T, T)  { return x * 64, x / 8, x % 8, x - 100 - 100 }
func narrow(x int64) (int8, uint32, uint64) { return int8(x), uint32(x), uint64(int32(x)) }
func single(x, y float32) (float32, bool)   { return x/y + x, !(x < y) }
func toFloat(x int64) (float32, float64)    { return float32(x), float64(x) }
func zeroes(x float64) (float64, float64)   { return 1 / -x, 1 / (-x + 0) }
func ratio(x, y float64) float64            { return x / y }

//go:noinline
func opaque[T any](x T) T { return x }

func fails(f func()) {
	defer func() { println(recover().(error).Error()) }()
	f()
}

type pair struct{ low, high int32 }

func reinterpreted(n int64) (int32, uint64, byte, int) {
	p, m, s := pair{1, 2}, n, "text"
	*(*int64)(unsafe.Pointer(&p)) += n
	(*[2]int)(unsafe.Pointer(&s))[1] = 2
	return p.high, *(*uint64)(unsafe.Pointer(&m)) >> 60, *(*byte)(unsafe.Pointer(&n)), len(s)
}

func main() {
	println(divide[int8](-128, -1))
	println(divide[int32](-7, 2))
	println(divide[uint64](1<<64-1, 10))
	println(shift[int8](-3, 70))
	println(shift[uint32](1<<31+5, 1))
	println(mix[uint8](200, 3))
	println(mix[int64](-1<<63, -1))
	println(byPowers(opaque[int8](-13)))
	println(byPowers(opaque[uint8](243)))
	println(narrow(-1<<31 - 129))
	println(single(0.1, 3))
	println(single(float32(ratio(0, 0)), 3))
	println(toFloat(1<<60 + 1<<36 + 1))
	println(zeroes(0))
	println(reinterpreted(-3))
	fails(func() { divide[int8](1, 0) })
	fails(func() { shift[int8](1, -1) })
}
