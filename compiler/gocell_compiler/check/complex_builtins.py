"""The built-ins complex, real and imag. Spec: "Manipulating complex numbers".

All three follow one scheme: the arguments are converted to a common type, and a table maps that to the
result type.
"""

from typing import NamedTuple

from ..syntax import nodes
from ..types import constants
from ..types.identity import are_identical
from ..types.model import Basic, ComplexConstant, Constant, Kind, Type, TypeParam
from ..types.predicates import is_untyped
from ..types.universe import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, UNTYPED_COMPLEX, UNTYPED_FLOAT
from . import untyped
from .context import Checker
from .messages import Message, has_invalid_declaration
from .operands import Operand, create_invalid_operand


class _Overloads(NamedTuple):
    """The signatures of one built-in."""

    constant_type: Basic  # of the arguments, if all are untyped constants
    default_type: Basic  # of the arguments, if all are untyped but one is not constant
    result_types: dict[Kind, Basic]  # by the kind of the arguments


_COMPLEX = _Overloads(
    UNTYPED_FLOAT,
    FLOAT64,
    {Kind.FLOAT32: COMPLEX64, Kind.FLOAT64: COMPLEX128, Kind.UNTYPED_FLOAT: UNTYPED_COMPLEX},
)
_REAL_OR_IMAG = _Overloads(
    UNTYPED_COMPLEX,
    COMPLEX128,
    {Kind.COMPLEX64: FLOAT32, Kind.COMPLEX128: FLOAT64, Kind.UNTYPED_COMPLEX: UNTYPED_FLOAT},
)


def check_complex_builtin(c: Checker, call: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `call` of the built-in `name`, which is "complex", "real" or "imag"."""
    overloads = _COMPLEX if name == "complex" else _REAL_OR_IMAG
    if not _convert_arguments(c, args, overloads):
        return create_invalid_operand(call)
    first, last = args[0], args[-1]
    basic = first.type.underlying
    result_type = overloads.result_types.get(basic.kind) if isinstance(basic, Basic) else None
    if result_type and are_identical(first.type, last.type):
        value = _fold_call(name, [x.value for x in args])
        return Operand("value" if value is None else "constant", call, result_type, value)
    if not has_invalid_declaration(first.type):
        c.report_error(first.expr, _explain_invalid_arguments(call, name, first, last.type))
    return create_invalid_operand(call)


def _convert_arguments(c: Checker, args: list[Operand], overloads: _Overloads) -> bool:
    """Convert the untyped `args` to the type of the others, and return False after an error."""
    typed = [x.type for x in args if not is_untyped(x.type)]
    if typed or any(x.value is None for x in args):
        common_type = typed[0] if typed else overloads.default_type
        return all(untyped.convert_or_report(c, x, common_type) for x in args)
    for x in args:  # one that does not fit keeps its type, which the error then names
        assert x.value is not None
        if (value := constants.represent_constant(x.value, overloads.constant_type)) is not None:
            x.type, x.value = overloads.constant_type, value
    return True


def _fold_call(name: str, values: list[Constant | None]) -> Constant | None:
    """Return the result of the built-in `name`, or None unless all `values` are constant."""
    numbers = [constants.to_complex(value) for value in values if value is not None]
    if len(numbers) < len(values):
        return None
    if name == "complex":
        return ComplexConstant(numbers[0].real, numbers[1].real)
    return numbers[0].real if name == "real" else numbers[0].imag


def _explain_invalid_arguments(call: nodes.Call, name: str, x: Operand, other_type: Type) -> Message:
    if not are_identical(x.type, other_type):
        return t"invalid operation: {call} (mismatched types {x.type} and {other_type})"
    if isinstance(x.type, TypeParam):
        return t"{x} not supported as argument to built-in {name} for go1.18"
    if name == "complex":
        return t"invalid argument: arguments have type {x.type}, expected floating-point"
    return t"invalid argument: argument has type {x.type}, expected complex type"
