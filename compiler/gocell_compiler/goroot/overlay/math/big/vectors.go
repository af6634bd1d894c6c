package big

// The loops over a number's words, which Go writes in assembly. They are unrolled four times, so that a carry
// mostly stays in the processor's flag, and their operands all fit in registers.

import (
	"math/bits"
	"unsafe"
)

// maxShortVectorLength is the length above which the library's assembly is faster: it uses two carry flags at
// once, but has a higher setup cost.
const maxShortVectorLength = 15

// A wordVector is the address of a number's words. The callers have checked its length.
type wordVector struct{ start unsafe.Pointer }

func toVector(x []Word) wordVector { return wordVector{unsafe.Pointer(unsafe.SliceData(x))} }

func (r wordVector) getWord(i int) *uint64      { return (*uint64)(unsafe.Add(r.start, 8*i)) }
func (r wordVector) sliceFrom(i int) wordVector { return wordVector{unsafe.Add(r.start, 8*i)} }

// A wordQuad is four consecutive words, the lowest first.
type wordQuad struct{ a, b, c, d uint64 }

func (r wordVector) getQuad(i int) *wordQuad { return (*wordQuad)(unsafe.Add(r.start, 8*i)) }

func (x wordQuad) add(y wordQuad, carry uint64) (wordQuad, uint64) {
	x.a, carry = bits.Add64(x.a, y.a, carry)
	x.b, carry = bits.Add64(x.b, y.b, carry)
	x.c, carry = bits.Add64(x.c, y.c, carry)
	x.d, carry = bits.Add64(x.d, y.d, carry)
	return x, carry
}

func (x wordQuad) subtract(y wordQuad, borrow uint64) (wordQuad, uint64) {
	x.a, borrow = bits.Sub64(x.a, y.a, borrow)
	x.b, borrow = bits.Sub64(x.b, y.b, borrow)
	x.c, borrow = bits.Sub64(x.c, y.c, borrow)
	x.d, borrow = bits.Sub64(x.d, y.d, borrow)
	return x, borrow
}

// multiply returns the low and high halves of the four products by m, each at its weight. top is the fifth
// word.
func (x wordQuad) multiply(m uint64) (low, high wordQuad, top uint64) {
	high.b, low.a = bits.Mul64(x.a, m)
	high.c, low.b = bits.Mul64(x.b, m)
	high.d, low.c = bits.Mul64(x.c, m)
	top, low.d = bits.Mul64(x.d, m)
	return low, high, top
}

// addWithTop returns x + y, and top plus the carry.
func (x wordQuad) addWithTop(top uint64, y wordQuad) (wordQuad, uint64) {
	sum, carry := x.add(y, 0)
	top, _ = bits.Add64(top, 0, carry)
	return sum, top
}

func mulAddWord(x, m, addend uint64) (high, low uint64) {
	high, low = bits.Mul64(x, m)
	low, carry := bits.Add64(low, addend, 0)
	high, _ = bits.Add64(high, 0, carry)
	return high, low
}

//gocell:original addVVAssembly
func addVV(z, x, y []Word) Word {
	return Word(addVectors(toVector(z), toVector(x), toVector(y), len(z)))
}

//gocell:original subVVAssembly
func subVV(z, x, y []Word) Word {
	return Word(subtractVectors(toVector(z), toVector(x), toVector(y), len(z)))
}

//gocell:original mulAddVWWAssembly
func mulAddVWW(z, x []Word, m, a Word) Word {
	return Word(mulAddVector(toVector(z), toVector(x), len(z), uint64(m), uint64(a)))
}

//gocell:original addMulVVWWAssembly
//gocell:inline
func addMulVVWW(z, x, y []Word, m, a Word) Word {
	if len(z) > maxShortVectorLength {
		return addMulVVWWAssembly(z, x, y, m, a)
	}
	return Word(addMulVector(toVector(z), toVector(x), toVector(y), len(z), uint64(m), uint64(a)))
}

//gocell:nonilchecks
func addVectors(z, x, y wordVector, n int) (carry uint64) {
	i := 0
	for ; i+8 <= n; i += 8 {
		*z.getQuad(i), carry = x.getQuad(i).add(*y.getQuad(i), carry)
		*z.getQuad(i + 4), carry = x.getQuad(i+4).add(*y.getQuad(i + 4), carry)
	}
	for ; i < n; i++ {
		*z.getWord(i), carry = bits.Add64(*x.getWord(i), *y.getWord(i), carry)
	}
	return carry
}

//gocell:nonilchecks
func subtractVectors(z, x, y wordVector, n int) (borrow uint64) {
	i := 0
	for ; i+8 <= n; i += 8 {
		*z.getQuad(i), borrow = x.getQuad(i).subtract(*y.getQuad(i), borrow)
		*z.getQuad(i + 4), borrow = x.getQuad(i+4).subtract(*y.getQuad(i + 4), borrow)
	}
	for ; i < n; i++ {
		*z.getWord(i), borrow = bits.Sub64(*x.getWord(i), *y.getWord(i), borrow)
	}
	return borrow
}

// mulAddVector sets z to x*m + carry.
//
//gocell:nonilchecks
func mulAddVector(z, x wordVector, n int, m, carry uint64) uint64 {
	i := 0
	for ; i+4 <= n; i += 4 {
		low, high, top := x.getQuad(i).multiply(m)
		high.a = carry
		*z.getQuad(i), carry = low.addWithTop(top, high)
	}
	for ; i < n; i++ {
		carry, *z.getWord(i) = mulAddWord(*x.getWord(i), m, carry)
	}
	return carry
}

// addMulVector sets z to x + y*m + carry.
//
//gocell:nonilchecks
//go:noinline
func addMulVector(z, x, y wordVector, n int, m, carry uint64) uint64 {
	i := 0
	for ; i+4 <= n; i += 4 {
		low, high, top := y.getQuad(i).multiply(m)
		low, top = low.addWithTop(top, *x.getQuad(i)) // first, since it need not wait for the carry
		high.a = carry
		*z.getQuad(i), carry = low.addWithTop(top, high)
	}
	for ; i < n; i++ {
		high, low := mulAddWord(*y.getWord(i), m, *x.getWord(i))
		*z.getWord(i), carry = bits.Add64(low, carry, 0)
		carry, _ = bits.Add64(high, 0, carry)
	}
	return carry
}

// The shifts are by 1 to 63 bits, and z may overlap x on the side that they move towards. Each step reads
// before it writes, and LLVM makes vector instructions of it.

//gocell:nonilchecks
//gocell:original lshVUAssembly
func lshVU(z, x []Word, s uint) Word {
	if len(z) == 0 {
		return 0
	}
	to, from, i := toVector(z), toVector(x), len(z)
	out := *from.getWord(i - 1) >> (-s % 64)
	for ; i > 4; i -= 4 {
		*to.getQuad(i - 4) = funnelShiftQuad(*from.getQuad(i - 4), *from.getQuad(i - 5), s)
	}
	for ; i > 1; i-- {
		*to.getWord(i - 1) = funnelShift(*from.getWord(i - 1), *from.getWord(i - 2), s)
	}
	*to.getWord(0) = funnelShift(*from.getWord(0), 0, s)
	return Word(out)
}

//gocell:nonilchecks
//gocell:original rshVUAssembly
func rshVU(z, x []Word, s uint) Word {
	if len(z) == 0 {
		return 0
	}
	to, from, i := toVector(z), toVector(x), 0
	out := funnelShift(*from.getWord(0), 0, -s)
	for ; i+4 < len(z); i += 4 {
		*to.getQuad(i) = funnelShiftQuad(*from.getQuad(i + 1), *from.getQuad(i), -s)
	}
	for ; i+1 < len(z); i++ {
		*to.getWord(i) = funnelShift(*from.getWord(i + 1), *from.getWord(i), -s)
	}
	*to.getWord(i) = funnelShift(0, *from.getWord(i), -s)
	return Word(out)
}

// funnelShift returns the upper word of (high, low) << s. It adds the halves, since LLVM would turn an or
// into a slow double shift.
func funnelShift(high, low uint64, s uint) uint64 { return high<<(s%64) + low>>(-s%64) }

//gocell:inline
func funnelShiftQuad(high, low wordQuad, s uint) wordQuad {
	return wordQuad{
		funnelShift(high.a, low.a, s), funnelShift(high.b, low.b, s),
		funnelShift(high.c, low.c, s), funnelShift(high.d, low.d, s),
	}
}
