"""The verifier must report each kind of invalid SSA."""

import pytest

from gocell_compiler.ssa import ops
from gocell_compiler.ssa.edit import instructions
from gocell_compiler.ssa.ir import Const
from gocell_compiler.ssa.verifier import InvalidSSA, verify_function
from gocell_compiler.types.universe import FLOAT64, INT

SOURCE = """package main

func f(n int) (x int) {
	if n > 0 {
		x = n * 3
	}
	return x + 1
}
"""


def find_instruction(function, op):
    return next(instr for instr in instructions(function) if instr.op is op)


def set_operand(function, op, value):
    find_instruction(function, op).args[0] = value


CORRUPTIONS = {
    "no terminator": lambda f: f.blocks[-1].instrs.pop(),
    "not listed once": lambda f: f.blocks[-1].preds.pop(),
    "one operand for each predecessor": lambda f: find_instruction(f, ops.PHI).args.pop(),
    "does not dominate": lambda f: set_operand(f, ops.ADD, find_instruction(f, ops.MUL)),
    "not in this function": lambda f: f.blocks[1].instrs.pop(0),
    "which is no value": lambda f: set_operand(f, ops.ADD, 1),
    "numbers of one type": lambda f: set_operand(f, ops.ADD, Const(FLOAT64, 1.0)),
    "does not fit its type": lambda f: set_operand(f, ops.ADD, Const(INT, 1 << 63)),
    "function's results": lambda f: find_instruction(f, ops.RETURN).args.clear(),
}


@pytest.mark.parametrize("message", CORRUPTIONS)
def test_verifier_reports_corruption(message, optimize_source):
    function = optimize_source(SOURCE, ["mem2reg"])["main.f"]
    CORRUPTIONS[message](function)
    with pytest.raises(InvalidSSA, match=f"after mine in main.f.*{message}"):
        verify_function(function, "mine")
