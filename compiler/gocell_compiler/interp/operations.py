"""The semantics of the instructions that the interpreter evaluates itself, as Python functions.

This shares no arithmetic with constant folding or code generation, so that each can check the others.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

from ..passes.analysis.addresses import get_pointee_type
from ..ssa.ir import Bounds, Instr, Op
from ..support.process_memory import ProcessMemory
from ..types.model import Type
from ..types.predicates import is_boolean, is_float, is_integer, is_unsigned
from ..types.sizes import get_type_size
from .values import build_codec

type Operation = Callable[..., Any]  # from the operands' values to the result

_WORD_MASK = (1 << 64) - 1


def _divide_integers(x: int, y: int) -> int:
    """Return `x / y` truncated towards zero as in Go, where Python would round down."""
    return -(-x // y) if (x < 0) != (y < 0) else x // y


def _divide_floats(x: float, y: float) -> float:
    """Return `x / y` as in IEEE 754, where a division by zero gives an infinity or a NaN."""
    return x / y if y else x * math.copysign(math.inf, y)


_ARITHMETIC: dict[Op, Operation] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: _divide_integers,
    Op.REM: lambda x, y: x - y * _divide_integers(x, y),
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHL: lambda x, count: x << min(count & _WORD_MASK, 64),
    Op.SHR: lambda x, count: x >> min(count & _WORD_MASK, 64),
    Op.NEG: operator.neg,
    Op.NOT: operator.invert,
}
_TYPE_INDEPENDENT_OPERATIONS: dict[Op, Operation] = {
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.SELECT: lambda condition, x, y: x if condition else y,
    Op.PACK: lambda *parts: parts,
    # A check returns whether it passes.
    Op.NIL_CHECK: bool,
    Op.GUARD: bool,
}


def get_pure_operation(instr: Instr) -> Operation | None:
    """Return the function that evaluates `instr`, or None for a memory access, a phi or a terminator."""
    op, t = instr.op, instr.type
    if op in _ARITHMETIC:
        if is_boolean(t):
            return operator.not_ if op is Op.NOT else _ARITHMETIC[op]
        exact, narrow = (
            _divide_floats if op is Op.DIV and is_float(t) else _ARITHMETIC[op],
            _get_narrowing_function(t),
        )
        return lambda *operands: narrow(exact(*operands))
    if op is Op.CONVERT:
        return _get_conversion(instr.args[0].type, t)
    if op is Op.EXTRACT:
        return operator.itemgetter(instr.aux)
    if op is Op.FIELD:
        return lambda address: address + instr.aux.offset
    if op is Op.INDEX:
        stride = get_type_size(get_pointee_type(instr))
        return lambda address, index: address + index * stride & _WORD_MASK
    if op is Op.BOUNDS_CHECK:
        comparison = operator.lt if instr.aux is Bounds.INDEX else operator.le
        return lambda index, limit: comparison(index & _WORD_MASK, limit & _WORD_MASK)
    return _TYPE_INDEPENDENT_OPERATIONS.get(op)


def get_memory_operation(instr: Instr) -> Operation | None:
    """Return the function that executes `instr` if it accesses memory, and otherwise None.

    The function takes the worker's memory, and then the operands. An ALLOC's one operand is its address.
    """
    if instr.op is Op.LOAD:
        codec = build_codec(instr.type)
        return lambda memory, address: codec.decode(memory.read_bytes(address, codec.size), 0)
    if instr.op is Op.MOVE:
        size = get_type_size(instr.aux)
        return lambda memory, target, source, count: memory.write_bytes(
            target, memory.read_bytes(source, count * size)
        )
    if instr.op is Op.STORE:
        codec = build_codec(instr.args[1].type)

        def store_value(memory: ProcessMemory, address: int, value: object) -> None:
            content = bytearray(codec.size)
            codec.encode(content, 0, value)
            memory.write_bytes(address, content)

        return store_value
    if instr.op is Op.ALLOC:
        size = get_type_size(get_pointee_type(instr))

        def zero_variable(memory: ProcessMemory, address: int) -> int:
            memory.write_bytes(address, bytes(size))
            return address

        return zero_variable
    return None


def _get_narrowing_function(t: Type) -> Operation:
    """Return a function that wraps or rounds an exact result to the type `t`.

    For float32 arithmetic, rounding first to float64 does not change the result.
    """
    if is_float(t):
        return float if get_type_size(t) == 8 else lambda x: ctypes.c_float(x).value
    mask = (1 << 8 * get_type_size(t)) - 1
    sign_bit = (mask + 1) // 2 if is_integer(t) and not is_unsigned(t) else 0
    return lambda x: (x + sign_bit & mask) - sign_bit


def _get_conversion(source: Type, target: Type) -> Operation:
    """Return the function that converts a value of type `source` to `target`."""
    narrow = _get_narrowing_function(target)
    if is_float(source) and not is_float(target):
        return lambda x: narrow(_convert_float_to_integer(x, target))
    if is_float(target) and get_type_size(target) == 4 and not is_float(source):
        return lambda x: narrow(_round_to_odd(x))
    return narrow


def _round_to_odd(x: int) -> float:
    """Round `x` to 53 bits with a sticky low bit, so that a second rounding to float32 is correct."""
    excess = max(x.bit_length() - 53, 0)
    return float((x >> excess | bool(x & (1 << excess) - 1)) << excess)


def _convert_float_to_integer(x: float, target: Type) -> int:
    """Truncate `x` for the type `target`. Out of range, where the spec leaves it open, match Go on amd64."""
    size, is_unsigned_target = get_type_size(target), is_unsigned(target)
    if is_unsigned_target and size == 8 and 2.0**63 <= x < 2.0**64:
        return int(x)
    limit = 1 << (63 if size == 8 or (is_unsigned_target and size == 4) else 31)
    return int(x) if abs(x) < limit else -limit
