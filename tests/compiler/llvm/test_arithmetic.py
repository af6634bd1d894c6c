"""Edge cases where LLVM leaves an arithmetic result undefined and Go defines it."""

import math
from itertools import product

from gocell_compiler.ssa.intrinsics import get_intrinsic
from gocell_compiler.ssa.ir import Const, Op
from gocell_compiler.types.model import Tuple
from gocell_compiler.types.predicates import is_unsigned
from gocell_compiler.types.sizes import get_type_size
from gocell_compiler.types.universe import (
    BOOL,
    FLOAT64,
    INT,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
)

INTEGERS = [INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64]
MIN32, MIN64 = -(2**31), -(2**63)


def wrap_integer(n, t):
    bits = 8 * get_type_size(t)
    n %= 1 << bits
    return n if is_unsigned(t) or n < 1 << bits - 1 else n - (1 << bits)


def get_boundary_values(t):
    half = 1 << 8 * get_type_size(t) - 1
    return [wrap_integer(n, t) for n in (0, 1, -1, 7, -7, half, half - 1)]


def define_operation(harness, op, params, result):
    return harness.define_function(
        params, [result], lambda builder, *args: [builder.emit(op, result, list(args))]
    )


def divide_truncating(x, y):
    return abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1)


def test_integers_wrap_and_divide_towards_zero(harness, level):
    models = {
        Op.ADD: lambda x, y: x + y,
        Op.MUL: lambda x, y: x * y,
        Op.DIV: divide_truncating,
        Op.REM: lambda x, y: x - y * divide_truncating(x, y),
    }
    functions = {(op, t): define_operation(harness, op, [t, t], t) for op in models for t in INTEGERS}
    harness.compile_and_link(level)
    for (op, t), function in functions.items():
        for x, y in product(get_boundary_values(t), filter(None, get_boundary_values(t))):
            assert harness.call_function(function, x, y) == wrap_integer(models[op](x, y), t), (
                op,
                t.name,
                x,
                y,
            )


def test_shift_count_may_exceed_the_width(harness, level):
    cases = product((Op.SHL, Op.SHR), INTEGERS, (UINT8, UINT64))
    functions = {(op, t, count): define_operation(harness, op, [t, count], t) for op, t, count in cases}
    harness.compile_and_link(level)
    for (op, t, count), function in functions.items():
        for x, n in product(
            get_boundary_values(t),
            (0, 1, 7, 8, 32, 63, 64, 255, wrap_integer(256, count), wrap_integer(2**63, count)),
        ):
            expected = x << min(n, 64) if op is Op.SHL else x >> min(n, 64)
            assert harness.call_function(function, x, n) == wrap_integer(expected, t), (op, t.name, x, n)


# What Go prints on amd64, for each of INTEGERS.
FLOAT_TO_INTEGER = [
    (-1.5, [-1, 255, -1, 65535, -1, 2**32 - 1, -1, 2**64 - 1]),
    (300.9, [44, 44, 300, 300, 300, 300, 300, 300]),
    (3e9, [0, 0, 0, 0, MIN32, 3000000000, 3000000000, 3000000000]),
    (-3e9, [0, 0, 0, 0, MIN32, 1294967296, -3000000000, 18446744070709551616]),
    (1e19, [0, 0, 0, 0, MIN32, 0, MIN64, 10**19]),
    *((x, [0, 0, 0, 0, MIN32, 0, MIN64, 2**63]) for x in (-1e19, 1e30, 2.0**63, math.inf, math.nan)),
]


def test_float_to_integer_is_the_same_when_run_and_when_folded(harness, level):
    def define_constant_conversion(x, t):
        return harness.define_function(
            [], [t], lambda builder: [builder.emit(Op.CONVERT, t, [Const(FLOAT64, x)])]
        )

    variable = [define_operation(harness, Op.CONVERT, [FLOAT64], t) for t in INTEGERS]
    constant = [[define_constant_conversion(x, t) for t in INTEGERS] for x, _ in FLOAT_TO_INTEGER]
    harness.compile_and_link(level)
    for (x, expected), functions in zip(FLOAT_TO_INTEGER, constant, strict=True):
        assert [harness.call_function(function, x) for function in variable] == expected
        assert [harness.call_function(function) for function in functions] == expected


def test_nan_comparisons_are_false_except_not_equal(harness, level):
    comparisons = [Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE]
    functions = [define_operation(harness, op, [FLOAT64, FLOAT64], BOOL) for op in comparisons]
    harness.compile_and_link(level)
    assert [harness.call_function(f, math.nan, math.nan) for f in functions] == [
        op is Op.NE for op in comparisons
    ]


INTRINSICS = [
    ("math/bits.LeadingZeros8", [UINT8], [INT], [0], [8]),
    ("math/bits.TrailingZeros32", [UINT32], [INT], [0], [32]),
    ("math/bits.Len16", [UINT16], [INT], [256], [9]),
    ("math/bits.OnesCount64", [UINT64], [INT], [2**64 - 1], [64]),
    ("math/bits.RotateLeft8", [UINT8, INT], [UINT8], [0b11, -1], [0b10000001]),
    ("math/bits.Reverse16", [UINT16], [UINT16], [1], [0x8000]),
    ("math/bits.ReverseBytes32", [UINT32], [UINT32], [0x01020304], [0x04030201]),
    ("math/bits.Add64", [UINT64] * 3, [UINT64] * 2, [2**64 - 1, 0, 1], [0, 1]),
    ("math/bits.Sub64", [UINT64] * 3, [UINT64] * 2, [0, 0, 1], [2**64 - 1, 1]),
    ("math/bits.Mul64", [UINT64] * 2, [UINT64] * 2, [2**64 - 1, 2**64 - 1], [2**64 - 2, 1]),
    ("math/bits.divWide", [UINT64] * 3, [UINT64] * 2, [1, 5, 2], [2**63 + 2, 1]),
    ("math.RoundToEven", [FLOAT64], [FLOAT64], [2.5], [2.0]),
    ("math.FMA", [FLOAT64] * 3, [FLOAT64], [0.1, 10.0, -1.0], [2.0**-54]),
    ("math.Float64bits", [FLOAT64], [UINT64], [-0.0], [2**63]),
]


def test_intrinsics(harness, level):
    def define_result_selector(symbol, params, results, index):
        def build_body(builder, *args):
            t = results[0] if len(results) == 1 else Tuple(results)
            return [
                builder.unpack_results(builder.emit(Op.INTRINSIC, t, list(args), get_intrinsic(symbol)))[
                    index
                ]
            ]

        return harness.define_function(params, [results[index]], build_body)

    functions = [[define_result_selector(*case[:3], i) for i in range(len(case[2]))] for case in INTRINSICS]
    harness.compile_and_link(level)
    for (symbol, _, _, args, expected), parts in zip(INTRINSICS, functions, strict=True):
        assert [harness.call_function(part, *args) for part in parts] == expected, symbol
