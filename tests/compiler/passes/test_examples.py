"""The SSA example in the docstring of each pass must be what that pass really does.

An example names the pass and those that run before it, and has Go source with a function `f`. Its SSA before
and after follows, side by side or stacked. A line `...` stands for omitted lines.
"""

import ast
import re
import textwrap
from pathlib import Path

import pytest

import gocell_compiler.passes
from gocell_compiler.passes.context import Pass
from gocell_compiler.passes.registry import LOWER_PASS, OPTIONAL_PASSES, POLLS_PASS, STORES_PASS
from gocell_compiler.ssa.printer import format_function

EXAMPLE = re.compile(
    r"^Example of `(?P<name>\w+)`(, after `(?P<earlier>[\w,]+)`)?:\n\n(?P<source>.*?)\n\n(?P<ssa>.*)",
    re.DOTALL | re.MULTILINE,
)
EXAMPLES = {
    path.stem: match
    for path in sorted(Path(gocell_compiler.passes.__file__).parent.rglob("*.py"))
    if (match := EXAMPLE.search(ast.get_docstring(ast.parse(path.read_text())) or ""))
}
REQUIRED_PASSES = {POLLS_PASS.name, STORES_PASS.name, LOWER_PASS.name}


def split_listings(text):
    """Return the lines under `Before:` and the lines under `After:` in `text`."""
    heading, *lines = textwrap.dedent(text).splitlines()
    if "After:" in heading:
        column = heading.index("After:")
        listings = [line[:column] for line in lines], [line[column:] for line in lines]
    else:
        listings = lines[: lines.index("After:")], lines[lines.index("After:") + 1 :]
    return [[line.rstrip() for line in listing if line.strip()] for listing in listings]


def mark_total_unaliased(function, context):
    """Let `globals` and `stores` treat the variable `total` as a notebook would."""
    function.unaliased = frozenset({"main.total"})


def test_every_pass_has_an_example():
    assert {example["name"] for example in EXAMPLES.values()} == {*OPTIONAL_PASSES, *REQUIRED_PASSES}


@pytest.mark.parametrize("module_name", EXAMPLES)
def test_example_matches_real_output(module_name, optimize_source):
    example = EXAMPLES[module_name]
    name, earlier_passes = example["name"], example["earlier"].split(",") if example["earlier"] else []
    pass_names, listings = [], []

    def record_listing(pass_name, function, seconds):
        if function.symbol == "main.f":
            pass_names.append(pass_name)
            listings.append(format_function(function).partition("\n")[2])

    optimize_source(
        f"package main\n{example['source']}",
        ["setup", *earlier_passes, *({name} - REQUIRED_PASSES)],
        custom_passes=(Pass("setup", mark_total_unaliased, ""),),
        observer=record_listing,
        polls=name in (POLLS_PASS.name, STORES_PASS.name),
    )
    index = pass_names.index(name)
    before, after = listings[index - 1 : index + 1]
    assert before != after
    for expected_lines, actual in zip(split_listings(example["ssa"]), (before, after), strict=True):
        pattern = "".join(r"(.*\n)+" if line == "..." else re.escape(line) + r"\n" for line in expected_lines)
        assert re.fullmatch(pattern, actual), actual
