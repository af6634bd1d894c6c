"""Constant folding: evaluates an instruction on constant operands, with exactly the machine's result.

It computes with Python's numbers, and then wraps an integer or rounds a float to the instruction's type.
It folds nothing whose result depends on the processor, such as a NaN or an out-of-range conversion.
"""

import math
import operator
import struct
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ...ssa.edit import make_zero
from ...ssa.ir import Const, FuncRef, GlobalRef, Instr, ItabRef, Op, TypeRef, Value
from ...types.formatting import get_type_key
from ...types.model import Type
from ...types.predicates import is_float, is_integer, is_unsigned
from ...types.sizes import get_type_size

_SYMBOL_REFERENCES = (FuncRef, GlobalRef, TypeRef, ItabRef)
_MAX_FLOAT32 = 3.4e38  # slightly below the true maximum, so that no rounding overflows


def _divide_truncating(x: Any, y: Any) -> Any:
    """Return `x / y`, with an integer quotient truncated towards zero as in Go."""
    if type(x) is float:
        return x / y
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


_EVALUATORS: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: _divide_truncating,
    Op.REM: lambda x, y: x - y * _divide_truncating(x, y),
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHL: lambda x, n: x << min(n, 64),
    Op.SHR: lambda x, n: x >> min(n, 64),
    Op.NEG: operator.neg,
    Op.NOT: lambda x: not x if type(x) is bool else ~x,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
}
FOLDABLE = frozenset({*_EVALUATORS, Op.CONVERT, Op.EXTRACT})


def integer(value: Value) -> int | None:
    """Return the number if `value` is an integer constant, and otherwise None."""
    return value.value if type(value) is Const and type(value.value) is int else None


def is_nil(value: Value) -> bool:
    return type(value) is Const and value.value is None


def get_integer_range(t: Type) -> tuple[int, int]:
    """Return the minimum and the maximum of the integer type `t`."""
    bits = 8 * get_type_size(t)
    return (0, (1 << bits) - 1) if is_unsigned(t) else (-(1 << bits - 1), (1 << bits - 1) - 1)


def wrapped(t: Type, number: int) -> Const:
    """Return `number` as a constant of the integer type `t`, wrapped into its range."""
    minimum, maximum = get_integer_range(t)
    return Const(t, (number - minimum) % (maximum - minimum + 1) + minimum)


def get_value_key(value: Value) -> Hashable:
    """Return a key for `value` that is equal only for values that are known to be the same.

    Constants and symbol references are not interned, so they cannot be compared by identity.
    """
    if type(value) is Const:
        # In Python 0.0 == -0.0, and 1 == 1.0 == True.
        content = struct.pack("d", value.value) if type(value.value) is float else value.value
        return get_type_key(value.type.underlying), content
    if type(value) is FuncRef or type(value) is GlobalRef:
        return value.symbol
    return value


def fold_instruction(instr: Instr, args: Sequence[Value]) -> Const | None:
    """Return the result of `instr`, a FOLDABLE operation, on `args` if it is a known constant."""
    op = instr.op
    numbers: list[Any] = []
    for arg in args:
        if type(arg) is not Const:
            return _fold_address_comparison(instr, *args) if op is Op.EQ or op is Op.NE else None
        numbers.append(arg.value)
    if op is Op.EXTRACT:
        if type(numbers[0]) is bytes:
            return Const(instr.type, len(numbers[0])) if instr.aux == 1 else None
        return make_zero(instr.type)
    if op is Op.CONVERT:
        return _fold_conversion(numbers[0], instr.type)
    # A division by zero or a negative shift is unreachable: the check before it fails.
    if (op in (Op.DIV, Op.REM) and numbers[1] == 0) or (op in (Op.SHL, Op.SHR) and numbers[1] < 0):
        return None
    result = _EVALUATORS[op](*numbers)
    if type(result) is int:
        return wrapped(instr.type, result)
    return _round_float(instr.type, result) if type(result) is float else Const(instr.type, result)


def _fold_conversion(number: object, t: Type) -> Const | None:
    """Return `number` converted to the type `t`, or None if that cannot be folded exactly."""
    if type(number) is int and is_integer(t):
        return wrapped(t, number)
    # A larger integer would be rounded twice on its way to float32.
    if is_float(t) and (type(number) is float or (type(number) is int and abs(number) <= 1 << 53)):
        return _round_float(t, float(number))
    if type(number) is float and is_integer(t):
        minimum, maximum = get_integer_range(t)
        return Const(t, int(number)) if minimum <= number <= maximum else None
    return None


def _round_float(t: Type, number: float) -> Const | None:
    """Return `number` rounded to the float type `t`, or None if the result may not be finite."""
    if not math.isfinite(number):  # the bits of a NaN depend on the processor
        return None
    if get_type_size(t) == 8:
        return Const(t, number)
    return Const(t, struct.unpack("f", struct.pack("f", number))[0]) if abs(number) < _MAX_FLOAT32 else None


def _fold_address_comparison(instr: Instr, x: Value, y: Value) -> Const | None:
    """Fold the EQ or NE `instr` if `x` and `y` are two type descriptors, or a symbol's address and nil."""
    if type(x) is TypeRef and type(y) is TypeRef:
        equal = get_type_key(x.described) == get_type_key(y.described)
    elif (isinstance(x, _SYMBOL_REFERENCES) and is_nil(y)) or (
        isinstance(y, _SYMBOL_REFERENCES) and is_nil(x)
    ):
        equal = False
    else:
        return None
    return Const(instr.type, equal == (instr.op is Op.EQ))
