from gocell_compiler.passes import optimization_budget
from gocell_compiler.passes.registry import get_default_passes
from gocell_compiler.ssa.printer import format_function

SOURCE = """package main
func twice(x int) int { return 2 * x }
func small(x int) int { return twice(x) }
func large(x int) int { return twice(x) + twice(x+1)*twice(x+2) - twice(x+3)*twice(x+4) }
"""


def test_over_budget_package_optimizes_only_small_functions(optimize_source, monkeypatch):
    def find_functions_with_calls():
        functions = optimize_source(SOURCE, get_default_passes(2))
        return [symbol for symbol, function in functions.items() if "call" in format_function(function)]

    monkeypatch.setattr(optimization_budget, "MAX_OPTIMIZED_INSTRUCTIONS", 10)
    assert find_functions_with_calls() == []
    monkeypatch.setattr(optimization_budget, "MAX_PACKAGE_INSTRUCTIONS", 10)
    assert find_functions_with_calls() == ["main.large"]
