"""The emitted IR: calls, memory values, and the properties that the runtime depends on."""

import ctypes
import re
from contextlib import nullcontext

import pytest

from gocell_compiler.llvm.request import Output, Request
from gocell_compiler.llvm.targets import TARGETS
from gocell_compiler.ssa.edit import make_zero
from gocell_compiler.ssa.ir import Bounds, Const, FunctionKind, Op, Storage
from gocell_compiler.ssagen.builder import make_int
from gocell_compiler.types.model import Array, Pointer
from gocell_compiler.types.universe import BOOL, FLOAT32, FLOAT64, INT, INT8, STRING, UINT8

LARGE_ARRAY = Array(INT, 100)
VALUES = {BOOL: True, INT8: -3, INT: 1 << 40, FLOAT32: 0.5, FLOAT64: -2.25}


@pytest.mark.parametrize(
    "types",
    [
        [BOOL, INT8],
        [INT, FLOAT64, BOOL, FLOAT32, INT8],
        [INT8, INT, BOOL, INT],
        [FLOAT32, FLOAT64] * 5 + [INT8] * 7,
    ],
    ids=["two registers", "all registers", "memory", "arguments on the stack"],
)
def test_arguments_and_results_round_trip(harness, level, types):
    echo = harness.define_function(types, types, lambda builder, *args: args)
    harness.functions[0].directives = frozenset({"go:noinline"})
    args = [Const(t, VALUES[t]) for t in types]
    selectors = [
        harness.define_function(
            [], [t], lambda builder, i=i: [builder.emit_extract(builder.emit_call(echo, args), i)]
        )
        for i, t in enumerate(types)
    ]
    harness.compile_and_link(level)
    assert [harness.call_function(selector) for selector in selectors] == [VALUES[t] for t in types]


def test_closure_reads_its_captures(harness, level):
    def sum_captures(builder, x, text, y):
        return [builder.emit_binary(Op.ADD, builder.emit_binary(Op.ADD, x, y), builder.emit_extract(text, 1))]

    def create_and_call_closure(builder, y):
        closure = builder.emit(Op.CLOSURE, code.type, [code, Const(STRING, b"abc"), y], Storage.STACK)
        return [builder.emit(Op.CALL, INT, [closure, make_int(100)])]

    code = harness.define_function([INT], [INT], sum_captures, captures=[STRING, INT])
    caller = harness.define_function([INT], [INT], create_and_call_closure)
    harness.compile_and_link(level)
    assert harness.call_function(caller, 20) == 123


def test_memory_values_are_not_changed_by_later_writes(harness, level):
    def swap_arrays(builder, p, q):
        x, y = builder.emit_load(p, LARGE_ARRAY), builder.emit_load(q, LARGE_ARRAY)
        builder.emit_store(p, y)
        builder.emit_store(q, x)
        return []

    def clear_and_return_argument(builder, value, p):
        builder.emit_store(p, make_zero(LARGE_ARRAY))
        return [value]

    def move_through_call(builder, p, q):
        builder.emit_store(q, builder.emit_call(callee, [builder.emit_load(p, LARGE_ARRAY), p]))
        return []

    callee = harness.define_function(
        [LARGE_ARRAY, Pointer(LARGE_ARRAY)], [LARGE_ARRAY], clear_and_return_argument
    )
    swapper, mover = (
        harness.define_function([Pointer(LARGE_ARRAY)] * 2, [], body)
        for body in (swap_arrays, move_through_call)
    )
    harness.compile_and_link(level)
    first, second = ((ctypes.c_int64 * 100)(*[n] * 100) for n in (1, 2))
    harness.call_function(swapper, first, second)
    assert (set(first), set(second)) == ({2}, {1})
    harness.call_function(mover, first, second)
    assert (set(first), set(second)) == ({0}, {2})


def test_huge_array_moves_without_a_slot(harness):
    huge = Array(UINT8, 1 << 30)

    def move_array(builder, p, q):
        builder.emit_store(p, builder.emit_load(q, huge))
        builder.emit_store(q, make_zero(huge))
        return []

    harness.define_function([Pointer(huge)] * 2, [], move_array)
    assert "alloca" not in harness.emit_ir()


@pytest.mark.parametrize(
    ("kind", "terms", "in_loop", "optimized"),
    [
        (FunctionKind.PLAIN, 400, False, True),
        (FunctionKind.PACKAGE_INIT, 400, False, False),
        (FunctionKind.INIT_FUNCTION, 400, False, False),
        (FunctionKind.PLAIN, 6000, False, False),
        (FunctionKind.PLAIN, 6000, True, True),
    ],
)
def test_long_code_that_runs_once_is_not_optimized(harness, kind, terms, in_loop, optimized):
    def build_body(builder, x):
        with builder.emit_counted_loop(x) if in_loop else nullcontext():
            for _ in range(terms):
                builder.emit_binary(Op.MUL, x, x)
        return []

    harness.define_function([INT], [], build_body)
    harness.functions[-1].kind = kind
    assert ("optnone" not in harness.emit_ir()) == optimized


def fill_rows(builder, rows, n, k):
    """Emit `row := *rows; for i := range n { row[i+k] = i }`."""
    row = builder.emit_load(rows, Pointer(INT))
    with builder.emit_counted_loop(n) as i:
        builder.emit_store(builder.emit_index(row, INT, builder.emit_binary(Op.ADD, i, k)), i)
    return []


def test_loop_vectorizes_and_keeps_its_array_alive(harness):
    harness.define_function([Pointer(Pointer(INT)), INT, INT], [], fill_rows)
    optimized = harness.server.compile_request(Request(harness.emit_ir(), 2, Output.IR)).decode()
    assert re.search(r"store <\d+ x i64>", optimized)
    (row,) = re.findall(r"(%\w+) = load ptr, ptr %p\.1", optimized)
    assert re.search(rf'asm sideeffect "", "r"\(ptr [^%]*{row}\)', optimized)


@pytest.mark.parametrize("target", TARGETS)
def test_assembly_for_each_target(harness, target):
    def check_and_fill(builder, rows, n, k, text):
        builder.emit_bounds_check(k, n, Bounds.INDEX)
        builder.call_runtime("threadLoad", Pointer(INT), make_int(8))
        fill_rows(builder, rows, n, k)
        return [text]

    harness.define_function([Pointer(Pointer(INT)), INT, INT], [STRING], check_and_fill, captures=[STRING])
    assembly = harness.server.compile_request(
        Request(harness.emit_ir(TARGETS[target]), 2, Output.ASSEMBLY, target)
    )
    assert b"runtime.panicBounds" in assembly


@pytest.mark.parametrize(
    "symbol", ['main.F[struct { a int "x\\n" }]', "main.π·1", "llvm.trap", "a/b@v1.(*T).M"]
)
def test_symbol_with_special_characters_links(harness, symbol):
    named = harness.define_function([], [INT], lambda builder: [make_int(7)], symbol=symbol)
    apply = harness.define_function([named.type], [INT], lambda builder, f: [builder.emit(Op.CALL, INT, [f])])
    function = harness.define_function([], [INT], lambda builder: [builder.emit_call(apply, [named])])
    harness.functions.reverse()  # so that each is declared before it is defined
    harness.compile_and_link(0)
    assert harness.call_function(function) == 7
