// Loops that fail or alias part of the way through. Each must stop at the right iteration, with its effects.
package main

type image struct {
	width int
	pix   []int
}

const maxInt = 1<<63 - 1

//go:noinline
func add(a, b []int, from, to, shift int) {
	for i := from; i < to; i++ {
		a[i] = b[i+shift] + a[i]
	}
}

//go:noinline
func mirror(a, b []int, from, to, shift int) {
	for i := from; i <= to; i++ {
		a[shift-i] = b[2*i] + 1
	}
}

//go:noinline
func nearLimit(a, b []int, from, to, shift int) {
	for i := maxInt - to; i <= maxInt-shift; i++ {
		a[i-(maxInt-to)] += b[0]
	}
}

//go:noinline
func storedLimit(a, b []int, from, to, shift int) {
	for i := from; i < a[3]; i++ {
		a[i] = b[i] - to
	}
}

//go:noinline
func storedOffset(a, b []int, from, to, shift int) {
	for i := from; i < to; i++ {
		b[i] = a[i+a[2]-3] - shift
	}
}

//go:noinline
func nested(a, b []int, from, to, shift int) {
	rows := [][]int{a, b, nil}
	for j := from; j < to; j++ {
		rows[0][j] += rows[shift][j]
	}
}

//go:noinline
func replacedRow(a, b []int, from, to, shift int) {
	rows := [][]int{a, b, a[:3], b[:2]}
	for j := from; j < to; j++ {
		rows[1][j]++
		rows[j] = rows[3-shift]
	}
}

//go:noinline
func emptyPrefix(a, b []int, from, to, shift int) {
	if shift == 0 {
		b = nil
	}
	for j := from; j < to; j++ {
		a[j+b[:a[j]][0]]++
	}
}

//go:noinline
func filter(a, b []int, from, to, shift int) {
	var m *image
	if shift != 2 {
		m = &image{3, b}
	}
	for x := from; x < to; x++ {
		sum := 0
		for dy := range 2 {
			for dx := -1; dx <= 1; dx++ {
				sum += m.pix[dy*m.width+x+dx]
			}
		}
		a[x] = sum / shift
	}
}

//go:noinline
func swapping(a, b []int, from, to, shift int) {
	for i := from; i < to; i++ {
		x, y := i, shift
		for range 3 {
			x, y = y, x+y
		}
		a[uint(i)] = x - y<<shift
	}
}

//go:noinline
func downwards(a, b []int, from, to, shift int) {
	for j := to; j >= from; j -= 2 {
		a[j] = b[j-shift] + 1
	}
}

//go:noinline
func meeting(a, b []int, from, to, shift int) {
	for i, j := from, to; i < j; i, j = i+1, j-2 {
		x := b[j]
		b[j] = a[i+shift]
		a[i] = x
	}
}

//go:noinline
func chunks(a, b []int, from, to, shift int) {
	for i := from; i+shift <= to; i += 3 {
		rest := b[i:]
		a[i] = rest[1] + rest[:1][0] + len(a[i:to])
	}
}

func try(loop func(a, b []int, from, to, shift int), a, b []int, from, to, shift int) (hash uint64) {
	defer func() {
		if err, ok := recover().(error); ok {
			for _, c := range err.Error() {
				hash = hash*31 + uint64(c)
			}
		}
		for i := range a {
			hash = (hash*31+uint64(a[i]))*31 + uint64(b[i])
		}
	}()
	loop(a, b, from, to, shift)
	return
}

func main() {
	loops := []func(a, b []int, from, to, shift int){
		add, mirror, nearLimit, storedLimit, storedOffset, nested, replacedRow, emptyPrefix, filter, swapping,
		downwards, meeting, chunks,
	}
	for number, loop := range loops {
		var hash uint64
		for from := -1; from < 4; from++ {
			for to := 0; to < 11; to++ {
				for shift := -1; shift < 9; shift++ {
					a, b := []int{1, 2, 3, 4, 5, 6, 7, 8}, []int{0, 7, 2, 9, 4, 1, 6, 3}
					hash = hash*7 + try(loop, a, b, from, to, shift)
					a = []int{1, 2, 3, 7, 5, 6, 7, 8}
					hash = hash*7 + try(loop, a, a, from, to, shift)
				}
			}
		}
		println(number, hash)
	}
}
