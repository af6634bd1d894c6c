// Exercises closures that call closures: a calculator made of parser combinators.
package main

import (
	"fmt"
	"strings"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

type Parser func(s string) (value int, rest string, ok bool)

func number(s string) (value int, rest string, ok bool) {
	i := 0
	for ; i < len(s) && '0' <= s[i] && s[i] <= '9'; i++ {
		value = value*10 + int(s[i]-'0')
	}
	return value, s[i:], i > 0
}

func either(first, second Parser) Parser {
	return func(s string) (int, string, bool) {
		if value, rest, ok := first(s); ok {
			return value, rest, true
		}
		return second(s)
	}
}

func between(open, close string, inner *Parser) Parser {
	return func(s string) (int, string, bool) {
		if !strings.HasPrefix(s, open) {
			return 0, s, false
		}
		value, rest, ok := (*inner)(s[len(open):])
		rest, closed := strings.CutPrefix(rest, close)
		return value, rest, ok && closed
	}
}

func chain(operand Parser, sign byte, apply func(a, b int) int) Parser {
	return func(s string) (int, string, bool) {
		value, rest, ok := operand(s)
		for ok && rest != "" && rest[0] == sign {
			var right int
			right, rest, ok = operand(rest[1:])
			value = apply(value, right)
		}
		return value, rest, ok
	}
}

func generate(r *rng, depth int) string {
	if depth == 0 {
		return fmt.Sprint(r.intn(1000))
	}
	return "(" + generate(r, depth-1) + []string{"+", "*"}[r.intn(2)] + generate(r, r.intn(depth)) + ")"
}

func main() {
	var sum Parser
	product := chain(either(number, between("(", ")", &sum)), '*', func(a, b int) int { return a * b % 10007 })
	sum = chain(product, '+', func(a, b int) int { return a + b })
	r := rng(3)
	text, total := generate(&r, 20), 0
	for range 15000000 / len(text) {
		value, _, _ := sum(text)
		total += value
	}
	fmt.Println(len(text), total)
}
