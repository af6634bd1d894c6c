"""The tiering policy, on a function index that belongs to no notebook."""

from dataclasses import dataclass, field

import pytest

from gocell_compiler.ssa.ir import Block, Function, Instr, Module, Op, Origin
from gocell_compiler.types.model import Signature
from gocell_compiler.types.universe import INT
from gocell_compiler.workspace.jit.baseline import BaselineFunction, BaselineTable
from gocell_compiler.workspace.jit.interfaces import CompilationUnit
from gocell_compiler.workspace.jit.policy import Tier, select_tier


def make_function(symbol, instruction_count):
    function = Function(symbol, Signature([], []), Origin(symbol, None), [])
    function.blocks = [Block("entry")]
    function.blocks[0].instrs = [
        Instr(Op.ADD, INT, [], None, function.origin, 0) for _ in range(instruction_count)
    ]
    return function


def make_unit(instruction_count, references=(), requires_optimization=False):
    """Return a unit with the one function `p.new`, which refers to the symbols `references`."""
    module = Module([make_function("p.new", instruction_count)])
    return CompilationUnit(
        "p", "", module, {"p.new": [*references]}, frozenset(), False, requires_optimization
    )


@dataclass
class FakeIndex:
    instruction_counts: dict = field(default_factory=dict)
    references: dict = field(default_factory=dict)
    inlinable: tuple = ()

    def get_references(self, symbol):
        return self.references.get(symbol, [])

    def get_saved_ssa(self, symbol):
        return make_function(symbol, self.instruction_counts[symbol])

    def is_inlinable(self, symbol):
        return symbol in self.inlinable

    def can_recompile(self, function):
        return True


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        pytest.param(make_unit(150), Tier.OPTIMIZED, id="small"),
        pytest.param(make_unit(151), Tier.BASELINE, id="large"),
        pytest.param(make_unit(151, requires_optimization=True), Tier.OPTIMIZED, id="host requires it"),
        pytest.param(make_unit(151, ["p.timer"]), Tier.OPTIMIZED, id="reaches a measurement"),
        pytest.param(make_unit(100, ["p.inlinable"]), Tier.BASELINE, id="large after inlining"),
        pytest.param(make_unit(100, ["p.opaque"]), Tier.OPTIMIZED, id="callee is not inlined"),
    ],
)
def test_tier_depends_on_size_and_reached_symbols(unit, expected):
    index = FakeIndex({"p.inlinable": 100, "p.opaque": 100}, {"p.timer": ["time.Since"]}, ("p.inlinable",))
    assert select_tier(unit, BaselineTable(), index) == (expected, [])


@pytest.mark.parametrize(
    ("callee_size", "expected"), [(10, (Tier.OPTIMIZED, ["p.callee"])), (200, (Tier.BASELINE, []))]
)
def test_baseline_callees_are_promoted_only_while_the_total_is_small(callee_size, expected):
    baseline = BaselineTable()
    symbols = ["p.callee", "p.unreached"]
    baseline.replace_functions(
        (), {each: BaselineFunction(each, "calls", is_final=False) for each in symbols}
    )
    index = FakeIndex({"p.callee": callee_size, "p.unreached": 1})
    assert select_tier(make_unit(10, ["p.callee"]), baseline, index) == expected
