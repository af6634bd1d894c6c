package runtime

// Floating-point operations that are too long to emit inline: min, max and complex division.

import "unsafe"

const (
	floatSignBit      = 1 << 63
	floatInfinityBits = 0x7FF << 52
)

func floatBits(x float64) uint64        { return *(*uint64)(unsafe.Pointer(&x)) }
func floatFromBits(bits uint64) float64 { return *(*float64)(unsafe.Pointer(&bits)) }
func floatAbs(x float64) float64        { return floatFromBits(floatBits(x) &^ floatSignBit) }
func isInfinite(x float64) bool         { return floatBits(x)&^floatSignBit == floatInfinityBits }
func isFinite(x float64) bool           { return floatBits(x)&^floatSignBit < floatInfinityBits }

func copySign(x, sign float64) float64 {
	return floatFromBits(floatBits(x) | floatBits(sign)&floatSignBit)
}

// floatMin implements min as the spec defines it: a NaN propagates, and -0 is less than 0.
func floatMin(a, b float64) float64 {
	switch {
	case a < b || a != a:
		return a
	case a == b:
		return floatFromBits(floatBits(a) | floatBits(b))
	}
	return b
}

func floatMax(a, b float64) float64 {
	switch {
	case a > b || a != a:
		return a
	case a == b:
		return floatFromBits(floatBits(a) & floatBits(b))
	}
	return b
}

// complexDivide uses Smith's method (CACM 5(8), 1962), which scales by the divisor's larger part so as
// not to overflow.
func complexDivide(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	var re, im float64
	if floatAbs(c) >= floatAbs(d) {
		ratio := d / c
		scale := c + d*ratio
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + c*ratio
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if re == re || im == im {
		return complex(re, im)
	}

	// Annex G of C99 says which of these NaNs are really infinities or zeros.
	infinity := floatFromBits(floatInfinityBits)
	switch {
	case y == 0 && (a == a || b == b):
		scale := copySign(infinity, c)
		return complex(scale*a, scale*b)
	case (isInfinite(a) || isInfinite(b)) && isFinite(c) && isFinite(d):
		a, b = normalizeInfinity(a), normalizeInfinity(b)
		return complex(infinity*(a*c+b*d), infinity*(b*c-a*d))
	case (isInfinite(c) || isInfinite(d)) && isFinite(a) && isFinite(b):
		c, d = normalizeInfinity(c), normalizeInfinity(d)
		return complex(0*(a*c+b*d), 0*(b*c-a*d))
	}
	return complex(re, im)
}

// normalizeInfinity maps an infinity to 1 and anything else to 0, keeping the sign.
func normalizeInfinity(x float64) float64 {
	if isInfinite(x) {
		return copySign(1, x)
	}
	return copySign(0, x)
}
