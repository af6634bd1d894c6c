package p

type Doll struct{ inner [1]Doll } // ERROR "invalid recursive type"
type List struct{ next *List }

type Forest = []Tree // a cycle through a defined type is fine
type Tree struct{ children Forest }
type Loop = []Loop // ERROR "invalid recursive type"

type Box[T any] struct{ value T }
type Boxed struct{ box Box[Boxed] } // ERROR "invalid recursive type"
type Sized [len(sized)]int          // ERROR "invalid recursive type Sized"

var sized Sized

var first = second() // ERROR "initialization cycle for first"

func second() int { return first }

func (List) next() {} // ERROR "field and method with the same name next"
func (int) m()     {} // ERROR "cannot define new methods on non-local type int"

type Number interface{ ~int | ~float64 }
type Set[K comparable] = map[K]bool

var _ Number     // ERROR "outside a type constraint"
var _ Box        // ERROR "without instantiation"
var _ Set[[]int] // ERROR "does not satisfy comparable"

func double[T Number](x T) T         { return x * 2 }
func apply[T any](f func(T) T, x T)  {}
func zero[T any]() (t T)             { return }
func assert[T any](e error) (T, any) { return e.(T), nil }

func _() {
	apply(double, 1.5)
	var _ func(int) int = double
	_ = double     // ERROR "cannot use generic function double without instantiation"
	_ = double("") // ERROR "string does not satisfy Number"
	_ = zero()     // ERROR "cannot infer T"
}
