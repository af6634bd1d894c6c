// Strings, slices, maps, floats and their printed forms.
package main

var (
	ints    []int
	strings []string
	triples [][3]byte
	zero    float64
)

func printCapacities[T any](s *[]T) {
	var element T
	for last := -1; len(*s) < 5000; *s = append(*s, element) {
		if cap(*s) != last {
			last = cap(*s)
			print(" ", last)
		}
	}
	println()
}

func roundTrip[K comparable](key func(int) K) {
	m := map[K]int{}
	for i := range 3000 {
		m[key(i)] += i
	}
	for i := 0; i < 3000; i += 97 {
		delete(m, key(i))
	}
	sum := 0
	for k, v := range m {
		sum += v + m[k]
	}
	println(len(m), sum)
}

type record struct {
	small byte
	name  string
	value any
}

func main() {
	printCapacities(&ints)
	printCapacities(&strings)
	printCapacities(&triples)

	for _, s := range []string{"aé€😀", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\x80a\xff"} {
		for i, r := range s {
			print(i, ":", r, " ")
		}
		println(string([]rune(s)) == s)
	}
	for _, n := range []int64{-1, 0x7f, 0x80, 0x7ff, 0x800, 0xd800, 0xffff, 0x10000, 0x10ffff, 0x110000} {
		print(len(string(rune(n))), " ", []rune(string(rune(n)))[0], " ")
	}
	println()

	// Strings of every short length that differ in just one byte.
	differences := 0
	for length := range 40 {
		for at := range length {
			a, b := make([]byte, length), make([]byte, length)
			b[at] = 0x80
			if x, y := string(a), string(b); x != y && x < y && x == string(a) && len(map[string]int{x: 1, y: 2}) == 2 {
				differences++
			}
		}
	}
	println(differences)

	roundTrip(func(i int) int { return i << 20 })
	roundTrip(func(i int) int32 { return int32(-i) })
	roundTrip(func(i int) uint8 { return uint8(i) })
	roundTrip(func(i int) string { return string(make([]byte, i%50)) + string(rune(i)) })
	roundTrip(func(i int) float64 { return float64(i%100) * -1 })
	roundTrip(func(i int) complex64 { return complex(float32(i%7), float32(i%11)) })
	roundTrip(func(i int) [40]int { return [40]int{39: i} })
	roundTrip(func(i int) any { return record{byte(i), string(rune(i % 300)), i % 2} })

	inf, nan, negativeZero := 1/zero, zero/zero, -zero
	floats := map[float64]int{nan: 1, zero: 2}
	floats[nan], floats[negativeZero] = 3, 4
	println(len(floats), floats[nan], floats[0])
	println(min(zero, negativeZero), max(negativeZero, zero), min(1, nan), max(nan, 1), inf, -inf)
	println(1.0, 0.1, float32(0.1), 1e6, 123456.0, 1e-5, 5e-324, complex(1, -2), complex64(1e10), true, uint64(1<<63), -1<<63)
	for _, x := range []complex128{1 + 2i, 0, complex(inf, 1), complex(nan, 1)} {
		for _, y := range []complex128{3 - 4i, 0, complex(1, -inf), complex(1e300, 1e300)} {
			print(x/y, " ")
		}
		println()
	}
}
