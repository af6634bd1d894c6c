"""Floating-point constants, with a bounded cost at any magnitude.

Most are exact fractions. One whose numerator or denominator grows too long is rounded, as the spec allows.
One as far from 1 as 1e99999 would take thousands of digits even then, so it is stored as a Decimal.
"""

from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from typing import Any

from .model import Real

MAX_EXACT_BITS = 4096  # a fraction with longer parts is rounded to _ROUNDED_BITS
MAX_EXPONENT = 646_456_992  # of ten. This is the range of Go's compiler: 2 ** (2 ** 31)
_ROUNDED_BITS = 512
_MAX_FRACTION_EXPONENT = 1300

# Past its range a number becomes infinite or zero. Calculations have digits to spare, which are then dropped.
_STORAGE_CONTEXT = Context(prec=160, Emax=MAX_EXPONENT, Emin=-MAX_EXPONENT, traps=[])
_WORKING_CONTEXT = Context(prec=200, Emax=4 * MAX_EXPONENT, Emin=-4 * MAX_EXPONENT, traps=[])


def create_real(digits: int, base: int, exponent: int) -> Real:
    """Return `digits * base ** exponent`."""
    if not digits:
        return Fraction(0)
    if abs(exponent) <= MAX_EXACT_BITS:
        return _limit_precision(Fraction(digits * base ** max(exponent, 0), base ** max(-exponent, 0)))
    return _from_decimal(_WORKING_CONTEXT.multiply(digits, _WORKING_CONTEXT.power(base, exponent)))


def apply_operation(operation: Callable[..., Any], *numbers: Real) -> Real | bool:
    """Apply the arithmetic or comparison `operation` to `numbers`, and limit the precision of the result."""
    if Decimal not in map(type, numbers):
        exact: Fraction | bool = operation(*numbers)
        return exact if isinstance(exact, bool) else _limit_precision(exact)
    with localcontext(_WORKING_CONTEXT):
        result: Decimal | bool = operation(*map(_to_decimal, numbers))
    return result if isinstance(result, bool) else _from_decimal(result)


def divide_reals(x: Any, y: Any) -> Any:
    """Divide two Fractions or two Decimals. Raise ZeroDivisionError if `y` would be stored as 0."""
    if not (_STORAGE_CONTEXT.plus(y) if isinstance(y, Decimal) else y):
        raise ZeroDivisionError
    return x / y


def round_to_format(x: Real, bits: int, least_exponent: int, overflow_exponent: int) -> Fraction | None:
    """Round `x` to a binary floating-point format with `bits` significant bits. Return None on overflow."""
    if isinstance(x, Decimal):
        return Fraction(0) if x.adjusted() < 0 else None
    if not x:
        return x
    rounded = _round_to_multiple(x, max(_get_binary_exponent(x) - bits, least_exponent))
    return rounded if _get_binary_exponent(rounded) <= overflow_exponent else None


def format_real(x: Real) -> str:
    """Format `x` for a message: with six significant digits, or more to show a fractional part."""
    if isinstance(x, Decimal) or abs(_get_binary_exponent(x)) >= 1000:  # beyond a Python float
        digits, _, power = f"{_to_decimal(x):.5e}".partition("e")
        return f"{digits.rstrip('0').rstrip('.')}e{power}"
    notations = f"{float(x):.6g}", repr(float(x))
    return next((text for text in notations if x.is_integer() or "." in text), notations[-1])


def _to_decimal(x: Real) -> Decimal:
    return x if isinstance(x, Decimal) else _WORKING_CONTEXT.divide(x.numerator, x.denominator)


def _from_decimal(x: Decimal) -> Real:
    """Round `x` for storage, and convert it to a Fraction unless its exponent is too large."""
    x = _STORAGE_CONTEXT.plus(x)
    if not x.is_finite() or (x and abs(x.adjusted()) > _MAX_FRACTION_EXPONENT):
        return x
    return _round_mantissa(Fraction(x)) if x else Fraction(0)


def _limit_precision(x: Fraction) -> Real:
    """Return `x` exactly if its parts fit in `MAX_EXACT_BITS`, and otherwise rounded."""
    if max(x.numerator.bit_length(), x.denominator.bit_length()) <= MAX_EXACT_BITS:
        return x
    return (
        _round_mantissa(x)
        if abs(_get_binary_exponent(x)) <= MAX_EXACT_BITS
        else _from_decimal(_to_decimal(x))
    )


def _round_mantissa(x: Fraction) -> Fraction:
    return _round_to_multiple(x, _get_binary_exponent(x) - _ROUNDED_BITS)


def _get_binary_exponent(x: Fraction) -> int:
    """Return the least e for which |x| < 2**e, unless `x` is 0."""
    numerator, denominator = abs(x.numerator), x.denominator
    e = numerator.bit_length() - denominator.bit_length()
    return e + (numerator << max(-e, 0) >= denominator << max(e, 0))


def _round_to_multiple(x: Fraction, exponent: int) -> Fraction:
    """Round `x` to the nearest multiple of 2**`exponent`, with ties to even."""
    numerator, denominator = x.numerator << max(-exponent, 0), x.denominator << max(exponent, 0)
    count, rest = divmod(numerator, denominator)
    count += 2 * rest + count % 2 > denominator
    return Fraction(count << max(exponent, 0), 1 << max(-exponent, 0))
