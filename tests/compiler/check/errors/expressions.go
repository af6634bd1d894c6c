package p

import "unsafe"

const huge = 1 << 100
const third = 1 / 3.0

var s uint

var (
	_ int8    = 200        // ERROR "cannot use 200 \(untyped int constant\) as int8 value in variable declaration \(overflows\)"
	_ int     = third * 3  // exact arithmetic makes this whole
	_ int     = third      // ERROR "truncated"
	_ int     = huge >> 98 // only the result must fit
	_ float64 = 1 << s     // ERROR "shifted operand 1 \(type float64\) must be integer"
	_ int64   = 1.0 << s
	_         = uint8(-1)    // ERROR "constant -1 overflows uint8"
	_         = 1 / (2 - 2)  // ERROR "division by zero"
	_         = nil          // ERROR "use of untyped nil in variable declaration"
	_         = [2]int{}[2]  // ERROR "index 2 out of bounds \[0:2\]"
	_ *int8   = new(int8(1)) // a value, since go1.26
	_         = &len("")     // ERROR "cannot take address of"
	_         = []int{} == nil
	_         = []int{} == []int{}      // ERROR "slice can only be compared to nil"
	_         = map[int]int{1: 0, 1: 0} // ERROR "duplicate key 1 in map literal"
	_         = make([]int, 5, 2)       // ERROR "length and capacity swapped"
	_         = min(1, "a")             // ERROR "mismatched types"
)

type pair struct {
	a byte
	b int64
}

func array() [3]int { return [3]int{} }

const _ = uint(unsafe.Sizeof(pair{})-16) + uint(8-unsafe.Offsetof(pair{}.b))
const _ = len([3]int{})
const _ = len(array()) // ERROR "is not constant"

func (*pair) set() {}

func _(m map[int]pair, x int, y string) {
	m[0].a = 1     // ERROR "cannot assign to struct field m\[0\].a in map"
	m[0].set()     // ERROR "cannot call pointer method set on pair"
	_ = m[0].B     // ERROR "but does have field b"
	_ = x + y      // ERROR "mismatched types int and string"
	_, _ = array() // ERROR "assignment mismatch: 2 variables but array returns 1 value"
	x + 1          // ERROR "is not used"
}
