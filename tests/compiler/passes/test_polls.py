import pytest

from gocell_compiler.passes.registry import get_default_passes
from gocell_compiler.ssa.printer import format_function


@pytest.mark.parametrize(
    ("body", "poll_count"),
    [
        ("for {}", 1),
        ("again: n++; goto again", 1),
        ("for i := range n { n ^= i }", 1),
        ("for i := range 100 { n ^= i }", 0),
        ("for i := range s { n += s[i] }", 0),
        ("for s[n] < 5 { n++ }", 0),
        ("for _, x := range s { s = append(s, x) }", 0),
        ("for range n { for i := range s { s[i]++ } }", 1),
        ("for i := range s { s[i] = g() }", 1),
        ("if n > 1 { n = f(n-1, s, g) + f(n-2, s, g) }", 1),
        ("n += g()", 1),
        ("n += len(s)", 0),
    ],
)
def test_only_unbounded_loops_and_recursion_poll(body, poll_count, optimize_source):
    source = f"package main\nfunc f(n int, s []int, g func() int) int {{ {body}; return n }}"
    function = optimize_source(source, get_default_passes(2), polls=True)["main.f"]
    assert format_function(function).count("runtime.pollSlow") == poll_count


@pytest.mark.parametrize(
    ("body", "is_strip_mined"),
    [
        ("for i := range n { x ^= i }", True),
        ("for i := n; i >= 3; i -= 2 { x ^= i }", True),
        ("for i := 0; i < x; i++ { x ^= i }", False),
        ("for i := 0; i < n; i-- { x ^= i }", False),
        ("for i := range n { if x ^= i; x == 9 { break } }", False),
    ],
)
def test_counted_loops_are_strip_mined(body, is_strip_mined, optimize_source):
    source = f"package main\nfunc f(n, x int) int {{ {body}; return x }}"
    function = optimize_source(source, get_default_passes(2), polls=True)["main.f"]
    assert any(block.label == "strip.head" for block in function.blocks) == is_strip_mined
