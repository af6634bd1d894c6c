// Exercises a switch in a loop: a register machine that counts primes.
package main

import "fmt"

type Opcode byte

const (
	Load Opcode = iota
	Move
	Add
	Sub
	Mul
	Mod
	And
	Xor
	Inc
	Jump
	JumpIfZero
	JumpIfGreater
	Halt
)

type Instruction struct {
	op      Opcode
	a, b, c int32
}

type Machine struct {
	registers [8]int64
	pc        int
	steps     int
}

func (m *Machine) Run(code []Instruction) error {
	r := &m.registers
	for {
		in := code[m.pc]
		m.pc++
		m.steps++
		switch in.op {
		case Load:
			r[in.a] = int64(in.b)
		case Move:
			r[in.a] = r[in.b]
		case Add:
			r[in.a] = r[in.b] + r[in.c]
		case Sub:
			r[in.a] = r[in.b] - r[in.c]
		case Mul:
			r[in.a] = r[in.b] * r[in.c]
		case Mod:
			r[in.a] = r[in.b] % r[in.c]
		case And:
			r[in.a] = r[in.b] & r[in.c]
		case Xor:
			r[in.a] = r[in.b] ^ r[in.c]
		case Inc:
			r[in.a]++
		case Jump:
			m.pc = int(in.c)
		case JumpIfZero:
			if r[in.a] == 0 {
				m.pc = int(in.c)
			}
		case JumpIfGreater:
			if r[in.a] > r[in.b] {
				m.pc = int(in.c)
			}
		case Halt:
			return nil
		default:
			return fmt.Errorf("bad opcode %d", in.op)
		}
	}
}

func main() {
	const n, limit, divisor, scratch, count = 0, 1, 2, 3, 4
	var m Machine
	err := m.Run([]Instruction{
		{Load, n, 1, 0}, {Load, limit, 300000, 0},
		{Inc, n, 0, 0}, {JumpIfGreater, n, limit, 13}, {Load, divisor, 2, 0},
		{Mul, scratch, divisor, divisor}, {JumpIfGreater, scratch, n, 11},
		{Mod, scratch, n, divisor}, {JumpIfZero, scratch, 0, 2}, {Inc, divisor, 0, 0}, {Jump, 0, 0, 5},
		{Inc, count, 0, 0}, {Jump, 0, 0, 2},
		{Halt, 0, 0, 0},
	})
	fmt.Println(m.registers[count], m.steps, err)
}
