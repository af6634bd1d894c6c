// A spreadsheet: a scanner, a parser, evaluation with cycle detection, and a pool of goroutines.
package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(v T) { s.items = append(s.items, v) }

func (s *Stack[T]) Pop() T {
	top := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return top
}

func scan(text string) (tokens []string) {
	runes := []rune(text)
	for i := 0; i < len(runes); {
		start := i
		for i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]) || runes[i] == '.') {
			i++
		}
		if i == start {
			i++
		}
		if !unicode.IsSpace(runes[start]) {
			tokens = append(tokens, string(runes[start:i]))
		}
	}
	return append(tokens, "")
}

type Expr interface{ Eval(e *Evaluation) float64 }

type Number float64

type Reference string

type Binary struct {
	op          string
	left, right Expr
}

type Call struct {
	function func(float64) float64
	argument Expr
}

var functions = map[string]func(float64) float64{"sqrt": math.Sqrt, "abs": math.Abs}

var precedence = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2}

type Parser struct {
	tokens []string
	at     int
}

func (p *Parser) next() string {
	p.at++
	return p.tokens[p.at-1]
}

func (p *Parser) expression(least int) Expr {
	left := p.operand()
	for precedence[p.tokens[p.at]] >= least {
		op := p.next()
		left = Binary{op, left, p.expression(precedence[op] + 1)}
	}
	return left
}

func (p *Parser) operand() Expr {
	token := p.next()
	if value, err := strconv.ParseFloat(token, 64); err == nil {
		return Number(value)
	}
	if function, ok := functions[token]; ok {
		return Call{function, p.operand()}
	}
	switch token {
	case "":
		panic("the formula ends early")
	case "-":
		return Binary{"-", Number(0), p.operand()}
	case "(":
		inner := p.expression(1)
		if p.next() != ")" {
			panic("a parenthesis is missing")
		}
		return inner
	}
	return Reference(token)
}

type Sheet map[string]string

type Evaluation struct {
	sheet Sheet
	trail Stack[string]
}

func (n Number) Eval(*Evaluation) float64 { return float64(n) }

func (c Call) Eval(e *Evaluation) float64 { return c.function(c.argument.Eval(e)) }

func (r Reference) Eval(e *Evaluation) float64 {
	for _, name := range e.trail.items {
		if name == string(r) {
			panic("a cycle: " + strings.Join(e.trail.items, " > "))
		}
	}
	formula, ok := e.sheet[string(r)]
	if !ok {
		return 0
	}
	e.trail.Push(string(r))
	defer e.trail.Pop()
	parser := Parser{tokens: scan(formula)}
	return parser.expression(1).Eval(e)
}

func (b Binary) Eval(e *Evaluation) float64 {
	x, y := b.left.Eval(e), b.right.Eval(e)
	switch b.op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	return x / y
}

func (s Sheet) Value(name string) (value float64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", name, cause)
		}
	}()
	return Reference(name).Eval(&Evaluation{sheet: s}), nil
}

func (s Sheet) Render(columns string, rows int) [][]string {
	grid := make([][]string, rows)
	jobs := make(chan int)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			for row := range jobs {
				for _, column := range columns {
					value, err := s.Value(fmt.Sprintf("%c%d", column, row+1))
					text := strconv.FormatFloat(value, 'g', 6, 64)
					if err != nil {
						text = err.Error()
					}
					grid[row] = append(grid[row], text)
				}
			}
		})
	}
	for row := range rows {
		jobs <- row
	}
	close(jobs)
	workers.Wait()
	return grid
}

func main() {
	sheet := Sheet{
		"A1": "3", "B1": "4", "C1": "sqrt(A1*A1 + B1*B1)",
		"A2": "-C1 / 2", "B2": "abs A2 + 1", "C2": "(A2 + B2",
		"A3": "B3 + 1", "B3": "A3 * 2",
	}
	for _, row := range sheet.Render("ABC", 3) {
		fmt.Println(strings.Join(row, " | "))
	}
}
