import struct
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gocell_compiler.types import universe as u
from gocell_compiler.types.constants import fold_binary, fold_unary, format_constant, represent_constant
from gocell_compiler.types.model import ComplexConstant
from gocell_compiler.types.reals import create_real


def create_complex(real, imag):
    return ComplexConstant(Fraction(real), Fraction(imag))


@pytest.mark.parametrize(
    ("x", "op", "y", "result"),
    [
        (-7, "/", 2, -3),
        (-7, "%", 2, -1),
        (7, "%", -2, 1),
        (Fraction(7), "/", 2, Fraction(7, 2)),
        (12, "&^", 10, 4),
        (-1, ">>", 100, -1),
        (b"a", "+", b"b", b"ab"),
        (b"\xff", ">", b"a", True),
        (True, "&&", False, False),
        (create_complex(1, 2), "*", create_complex(3, 4), create_complex(-5, 10)),
        (5, "/", create_complex(1, 2), create_complex(1, -2)),
        (create_complex(1, 0), "==", 1, True),
    ],
)
def test_binary_operations_are_exact(x, op, y, result):
    assert repr(fold_binary(op, x, y)) == repr(result)


def test_complement_depends_on_the_type():
    assert [fold_unary("^", 1, t) for t in (u.UINT8, u.INT8, u.UNTYPED_INT)] == [254, -2, -2]


@pytest.mark.parametrize(
    ("x", "t", "result"),
    [
        (255, u.BYTE, 255),
        (256, u.BYTE, None),
        (-128, u.INT8, -128),
        (-1, u.UINTPTR, None),
        (Fraction(10**10), u.INT, 10**10),
        (Fraction(3, 2), u.INT, None),
        (create_complex(2, 0), u.INT, 2),
        (create_complex(2, 1), u.FLOAT64, None),
        (True, u.INT, None),
        (1, u.STRING, None),
        (1, u.COMPLEX64, create_complex(1, 0)),
        (Fraction(1, 10**1000), u.FLOAT64, Fraction(0)),
        (2**128 - 2**103 - 1, u.FLOAT32, Fraction(2**128 - 2**104)),
        (2**128 - 2**103, u.FLOAT32, None),
        (2**53 + 2**29 + 1, u.FLOAT32, Fraction(2**53 + 2**30)),  # rounding twice would go down
    ],
)
def test_constants_are_rounded_to_their_type_or_rejected(x, t, result):
    assert repr(represent_constant(x, t)) == repr(result)


@settings(derandomize=True, deadline=None)
@given(st.fractions(-(10**6), 10**6), st.integers(-1100, 900), st.floats(-3e38, 3e38))
def test_rounding_matches_ieee_754(fraction, exponent, double):
    x = fraction * Fraction(2) ** exponent
    assert represent_constant(x, u.FLOAT64) == float(x)
    assert represent_constant(Fraction(double), u.FLOAT32) == struct.unpack("f", struct.pack("f", double))[0]


@pytest.mark.parametrize("base", [2, 10])
@pytest.mark.parametrize("exponent", [4000, 5000, 600_000_000, -600_000_000])
def test_huge_exponents_cancel(base, exponent):
    x, y = create_real(3, base, exponent), create_real(1, base, exponent - 1)
    assert represent_constant(fold_binary("/", x, y), u.INT) == 3 * base
    assert fold_binary(">", x, y) is True
    assert fold_binary("-", x, x) == 0
    assert represent_constant(x, u.FLOAT64) == (None if exponent > 0 else 0)


def test_repeated_squaring_stays_small():
    x = Fraction(10**20 + 1, 10**20)
    for _ in range(40):
        x = fold_binary("*", x, x)
    assert x.denominator.bit_length() <= 4096
    assert float(x) == pytest.approx(1 + 2**40 / 10**20, rel=1e-15)


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (Fraction(1, 3), "0.333333"),
        (Fraction(10**1000), "1e+1000"),
        (Fraction(10**8 + 1, 10**8), "1.00000001"),
        (create_complex(0, 2), "(0 + 2i)"),
        (b'\xff"\n\xc3\xa9\x7f', r'"\xff\"\né\x7f"'),
    ],
)
def test_constants_are_formatted_as_in_go_messages(x, text):
    assert format_constant(x) == text


@pytest.mark.parametrize(
    "divisor",
    [0, Fraction(0), create_complex(0, 0), ComplexConstant(Fraction(0), create_real(1, 10, -600_000_000))],
)
def test_division_by_zero_raises_even_through_underflow(divisor):
    with pytest.raises(ZeroDivisionError):
        fold_binary("/", 1, divisor)
