package big

import "math/bits"

// montgomery returns x*y / 2**(64*n) modulo m, in n words. x, y and m have n words each, and k is -1/m
// modulo 2**64.
//
// It forms the whole product first, since most are squares, which take half the work. Then it adds the
// multiples of m that make the low words zero, one after another.
func (z nat) montgomery(x, y, m nat, k Word, n int) nat {
	x, y, m = x[:n:len(x)], y[:n:len(y)], m[:n:len(m)] // the only bounds checks: the word loops have none
	z = z.make(2 * n)
	if same(x, y) {
		basicSqr(nil, z, x)
	} else {
		basicMul(z, x, y)
	}
	for i := range n {
		z[i] = addMulVVWW(z[i:i+n], z[i:i+n], m, z[i]*k, 0) // the carry waits in the word that is now free
	}
	if addVV(z[:n], z[:n], z[n:]) != 0 {
		subVV(z[:n], z[:n], m)
	}
	return z[:n]
}

// basicSqr takes each product of two different words once, doubles their sum, and adds the words' squares.
func basicSqr(_ *stack, z, x nat) {
	n := len(x)
	clear(z[:2*n])
	for i := 1; i < n; i++ {
		z[2*i] = addMulVVWW(z[i:2*i], z[i:2*i], x[:i], x[i], 0)
	}
	var shiftedOut, carry uint
	for i, word := range x {
		low, high := uint(z[2*i]), uint(z[2*i+1])
		squareHigh, squareLow := bits.Mul(uint(word), uint(word))
		squareLow, carry = bits.Add(squareLow, low<<1+shiftedOut, carry)
		squareHigh, carry = bits.Add(squareHigh, high<<1+low>>63, carry)
		z[2*i], z[2*i+1], shiftedOut = Word(squareLow), Word(squareHigh), high>>63
	}
}
