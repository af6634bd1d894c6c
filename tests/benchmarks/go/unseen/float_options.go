// Exercises the math package: Black and Scholes's price of many options, and a random walk.
package main

import (
	"fmt"
	"math"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

func normal(x float64) float64 { return (1 + math.Erf(x/math.Sqrt2)) / 2 }

func price(spot, strike, rate, volatility, years float64) float64 {
	deviation := volatility * math.Sqrt(years)
	d := (math.Log(spot/strike) + (rate+math.Pow(volatility, 2)/2)*years) / deviation
	return spot*normal(d) - strike*math.Exp(-rate*years)*normal(d-deviation)
}

func main() {
	r := rng(6)
	total, x, y := 0.0, 0.0, 0.0
	for range 1500000 {
		total += price(100, float64(70+r.intn(60)), 0.03, float64(10+r.intn(40))/100, float64(1+r.intn(24))/12)
		angle := float64(r.intn(3600)) * math.Pi / 1800
		x, y = x+math.Cos(angle), y+math.Sin(angle)
	}
	fmt.Printf("%.4f %.6f\n", total, math.Hypot(x, y))
}
