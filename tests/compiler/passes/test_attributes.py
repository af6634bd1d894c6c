"""Passes must depend on declared kinds and attributes, and not on labels or the spelling of symbols."""

import re
from pathlib import Path

import pytest

import gocell_compiler
from gocell_compiler.passes.analysis.function_attributes import Attribute, find_functions_with, get_attributes
from gocell_compiler.passes.context import Pass
from gocell_compiler.passes.escape.escape_annotations import RUNTIME_LEAKS
from gocell_compiler.passes.registry import get_default_passes
from gocell_compiler.ssa.ir import FunctionKind
from gocell_compiler.ssa.printer import format_function

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.go"))


def erase_labels(function, context):
    for block in function.blocks:
        block.label = "block"


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_optimized_ssa_does_not_depend_on_labels(path, optimize_source):
    def format_without_labels(passes):
        functions = optimize_source(
            path.read_text(), passes, custom_passes=(Pass("erase", erase_labels, ""),)
        )
        for function in functions.values():
            erase_labels(function, None)
        return [
            (format_function(function), [block.is_cold for block in function.blocks])
            for function in functions.values()
        ]

    passes = get_default_passes(3)
    passes_with_erasure = [step for name in passes for step in ("erase", name)]
    assert format_without_labels(passes_with_erasure) == format_without_labels(passes)


def test_go_label_named_cold_does_not_make_a_block_cold(optimize_source):
    source = "package main\nfunc f(n int) int { cold: if n++; n < 9 { goto cold }; return n }"
    blocks = optimize_source(source, [])["main.f"].blocks
    assert [block.is_cold for block in blocks if block.label == "cold"] == [False]


def test_function_kind_follows_the_source_construct(optimize_source):
    source = """package main
    func func1(seq func(func() bool)) {
        defer func() { recover() }()
        for range seq { go println() }
    }
    func init() {}"""
    functions = optimize_source(source, [])
    assert functions["main.func1"].kind is FunctionKind.PLAIN
    assert {function.kind.name for function in functions.values()} == {
        "PLAIN", "PROTECTED_BODY", "LITERAL", "RANGE_BODY", "THUNK", "INIT_FUNCTION",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("symbol", "expected"), [("math.Sin", True), ("math.example/m.Sin", False), ("math/rand.Float64", False)]
)
def test_package_attributes_need_the_whole_import_path(symbol, expected):
    assert (Attribute.PURE_ON_NUMBERS in get_attributes(symbol)) is expected


def test_annotated_runtime_functions_exist():
    goroot = Path(gocell_compiler.__file__).with_name("goroot")
    source = "".join(path.read_text() for path in goroot.rglob("*.go"))
    runtime_source = "".join(path.read_text() for path in (goroot / "runtime").glob("*.go"))
    defined = {f"runtime.{name}" for name in re.findall(r"(?m)^func (\w+)", runtime_source)}
    defined.update(re.findall(r"(?m)^//go:linkname \w+ (\S+)", source))
    annotated = set(RUNTIME_LEAKS).union(*map(find_functions_with, Attribute))
    assert {symbol for symbol in annotated if symbol.startswith("runtime.")} - defined == set()
