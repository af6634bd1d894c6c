"""Exact arithmetic on constants. Spec: "Constant expressions", "Representability".

Operators are spelled as in Go. The checker has verified that they are defined on their operands.
"""

import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from . import reals
from .formatting import quote_string
from .model import Basic, ComplexConstant, Constant, Kind, Real, Type
from .predicates import is_boolean, is_complex, is_float, is_integer, is_string, is_unsigned, is_untyped
from .sizes import get_type_size

MAX_INTEGER_BITS = 512  # a larger untyped integer is an overflow, as in Go's compiler
_MAX_FORMATTED_LENGTH = 72

# Significant bits, the exponent of the least positive number, and that of the first one too large.
_FLOAT32, _FLOAT64 = (24, -149, 128), (53, -1074, 1024)
_FLOAT_FORMATS = {
    Kind.FLOAT32: _FLOAT32,
    Kind.COMPLEX64: _FLOAT32,
    Kind.FLOAT64: _FLOAT64,
    Kind.COMPLEX128: _FLOAT64,
}

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": reals.divide_reals,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&^": lambda x, y: x & ~y,
    "&&": operator.and_,
    "||": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

# The real and the imaginary part of (a + bi) op (c + di).
_COMPLEX_OPERATORS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "+": (lambda a, b, c, d: a + c, lambda a, b, c, d: b + d),
    "-": (lambda a, b, c, d: a - c, lambda a, b, c, d: b - d),
    "*": (lambda a, b, c, d: a * c - b * d, lambda a, b, c, d: a * d + b * c),
    "/": (
        lambda a, b, c, d: reals.divide_reals(a * c + b * d, c * c + d * d),
        lambda a, b, c, d: reals.divide_reals(b * c - a * d, c * c + d * d),
    ),
}


def fold_unary(op: str, x: Constant, t: Type) -> Constant:
    """Return `op x`. The type `t` matters only to ^, which flips just the bits that an unsigned type has."""
    if op == "+":
        return x
    if op == "!":
        return not x
    if op == "-":
        return fold_binary("-", 0, x)
    return fold_binary("^", x, get_integer_range(t)[1] if is_unsigned(t) else -1)


def fold_binary(op: str, x: Constant, y: Constant) -> Constant:
    """Return `x op y`, including comparisons and shifts. Two ints divide as integers.

    Raise ZeroDivisionError for a division by zero.
    """
    if type(x) is ComplexConstant or type(y) is ComplexConstant:
        return _fold_complex_binary(op, to_complex(x), to_complex(y))
    if type(x) is int and type(y) is int and op in ("/", "%"):
        quotient = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
        return quotient if op == "/" else x - quotient * y
    if isinstance(x, Real) or isinstance(y, Real):
        return reals.apply_operation(_OPERATORS[op], to_complex(x).real, to_complex(y).real)
    result: Constant = _OPERATORS[op](x, y)
    return result


def _fold_complex_binary(op: str, x: ComplexConstant, y: ComplexConstant) -> Constant:
    if op in ("==", "!="):
        return (x == y) == (op == "==")
    parts = _COMPLEX_OPERATORS[op]
    numbers = x.real, x.imag, y.real, y.imag
    return ComplexConstant(*(to_complex(reals.apply_operation(part, *numbers)).real for part in parts))


def is_infinite(x: Constant) -> bool:
    """Return whether `x` has overflowed the range of floating-point constants."""
    if isinstance(x, ComplexConstant):
        return is_infinite(x.real) or is_infinite(x.imag)
    return isinstance(x, Decimal) and not x.is_finite()


def to_int(x: Constant) -> int | None:
    """Return `x` as an int, or None if it is not an integral number."""
    if type(x) is int:
        return x
    real = to_float(x)
    return real.numerator if type(real) is Fraction and real.denominator == 1 else None


def to_float(x: Constant) -> Real | None:
    """Return `x` as a real number, or None if it is not one."""
    if type(x) is ComplexConstant:
        return None if x.imag else x.real
    if type(x) is int:
        return Fraction(x)
    return x if isinstance(x, Real) else None


def to_complex(x: Constant) -> ComplexConstant:
    if isinstance(x, ComplexConstant):
        return x
    assert not isinstance(x, bytes)
    return ComplexConstant(Fraction(x) if isinstance(x, int) else x, Fraction(0))


def get_integer_range(t: Type) -> tuple[int, int]:
    """Return the minimum and the maximum of the integer type `t`."""
    bits = 8 * get_type_size(t)
    return (0, (1 << bits) - 1) if is_unsigned(t) else (-1 << bits - 1, (1 << bits - 1) - 1)


def represent_constant(x: Constant, t: Type) -> Constant | None:
    """Return `x` as a constant of type `t`, rounded if `t` is a float type, or None if it does not fit."""
    basic = t.underlying
    if type(basic) is not Basic:
        return None
    if type(x) is bool:
        return x if is_boolean(basic) else None
    if type(x) is bytes:
        return x if is_string(basic) else None
    if is_integer(basic):
        integer = to_int(x)
        if integer is None or is_untyped(basic):
            return integer
        minimum, maximum = get_integer_range(basic)
        return integer if minimum <= integer <= maximum else None
    if is_float(basic):
        real = to_float(x)
        return None if real is None else _round_to_kind(real, basic.kind)
    if is_complex(basic):
        number = to_complex(x)
        real, imag = _round_to_kind(number.real, basic.kind), _round_to_kind(number.imag, basic.kind)
        return None if real is None or imag is None else ComplexConstant(real, imag)
    return None


def _round_to_kind(x: Real, kind: Kind) -> Real | None:
    """Round `x` to the precision of `kind`, which an untyped kind does not limit. Return None on overflow."""
    return reals.round_to_format(x, *_FLOAT_FORMATS[kind]) if kind in _FLOAT_FORMATS else x


def format_constant(x: Constant) -> str:
    """Format `x` for a message: long strings are truncated, and floats have six digits."""
    if isinstance(x, bool):
        return "true" if x else "false"
    if isinstance(x, bytes):
        text = quote_string(x)
        return text if len(text) <= _MAX_FORMATTED_LENGTH else text[: _MAX_FORMATTED_LENGTH - 3] + "..."
    if isinstance(x, ComplexConstant):
        return f"({reals.format_real(x.real)} + {reals.format_real(x.imag)}i)"
    if isinstance(x, int):
        return str(x) if x.bit_length() <= reals.MAX_EXACT_BITS else reals.format_real(Fraction(x))
    return reals.format_real(x)
