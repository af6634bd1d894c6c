package p

import "unsafe" // ERROR "imported and not used"

func unused() {
	x := 1 // ERROR "declared and not used: x"
	x = 2
	y := 1
	func() { y++ }()
	y := 2 // ERROR "no new variables"
}

func labels(n int) {
	goto end // ERROR "goto end jumps over declaration of x"
	x := 1
	_ = x
end:
	goto inner // ERROR "goto inner jumps into block"
	{
	inner:
	}
idle: // ERROR "label idle defined and not used"
	switch n {
	case 1, 1: // ERROR "duplicate case 1"
		continue // ERROR "continue is not in a loop"
	default:
		fallthrough // ERROR "cannot fallthrough final case"
	}
}

func endless() int {
	for {
		select {
		default:
			break
		}
	}
}

func leaves() int {
outer:
	for {
		select {
		default:
			break outer
		}
	}
} // ERROR "missing return"

func ranges(seq func(func(int) bool), e error) (result int) {
	for range 1.5 { // ERROR "cannot range over"
	}
	for _, _ = range seq { // ERROR "permits only one iteration variable"
	}
	var small uint8
	for small = range 256 { // ERROR "overflows"
	}
	_ = small
	switch e.(type) {
	case int: // ERROR "impossible type switch case"
	}
	if result := 1; result > 0 {
		return // ERROR "result parameter result not in scope"
	}
	return
}
