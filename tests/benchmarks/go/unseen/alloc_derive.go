// Exercises short-lived interface values: symbolic derivatives, built through type switches.
package main

import "fmt"

type Expr interface{}

type (
	X       struct{}
	Const   float64
	Sum     struct{ a, b Expr }
	Product struct{ a, b Expr }
)

func derive(e Expr) Expr {
	switch e := e.(type) {
	case X:
		return Const(1)
	case Sum:
		return Sum{derive(e.a), derive(e.b)}
	case Product:
		return Sum{Product{derive(e.a), e.b}, Product{e.a, derive(e.b)}}
	}
	return Const(0)
}

func eval(e Expr, x float64) float64 {
	switch e := e.(type) {
	case Const:
		return float64(e)
	case Sum:
		return eval(e.a, x) + eval(e.b, x)
	case Product:
		return eval(e.a, x) * eval(e.b, x)
	}
	return x
}

func main() {
	total := 0.0
	for round := range 400 {
		var e Expr = X{}
		for i := range 8 {
			e = Product{e, Sum{X{}, Const(i + round)}}
		}
		for range 4 {
			e = derive(e)
		}
		total += eval(e, 0.5)
	}
	fmt.Println(total)
}
