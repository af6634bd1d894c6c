// passes: mem2reg simplify cfg cse bce
// remarks: bce
package main

func counting(s []int) (sum int) {
	for i := 0; i < len(s); i++ {
		sum += s[i] // removed a bounds check
	}
	for i := 1; i <= len(s); i++ {
		sum += s[i-1] // kept a bounds check
	}
	for i := 1; i < len(s); i++ {
		sum += s[i-1] // removed a bounds check
		sum += s[i+1] // kept a bounds check
	}
	for i := -1; i < len(s); i++ {
		sum += s[i] // kept a bounds check
	}
	return
}

func mayWrap(s []int, step int) (sum int) {
	for i := 0; i < len(s); i += step {
		sum += s[i] // kept a bounds check
	}
	for i := 0; ; i++ {
		if i < len(s) {
			sum += s[i] // kept a bounds check
		}
	}
}

func tested(s []int, i int) int {
	if i >= 0 && i < len(s) {
		return s[i] // removed a bounds check
	}
	if i < len(s) {
		return s[i] // kept a bounds check
	}
	if len(s) > 2 {
		i += s[2]   // removed a bounds check
		return s[3] // kept a bounds check
	}
	return i
}

func narrow(a *[256]int, b byte, c int8, i int) (sum int) {
	sum += a[b]             // removed a bounds check
	sum += a[c]             // kept a bounds check
	sum += a[i&255]         // removed a bounds check
	sum += a[i%256]         // kept a bounds check
	sum += a[uint64(i)>>56] // removed a bounds check
	sum += a[uint64(i)>>55] // kept a bounds check
	return
}
