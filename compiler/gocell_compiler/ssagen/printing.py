r"""The built-in functions print and println, which call the runtime once for each operand.

println(n, s)     printlock(); printint(n); printstring(" "); printstring(s); printstring("\n");
                  printunlock()
"""

from collections.abc import Sequence

from ..abi.representation import VOID
from ..ssa.ir import Const, Value
from ..types.model import Basic, Interface, Kind, Slice
from ..types.predicates import is_integer, is_unsigned
from ..types.universe import INT64, STRING, UINT64
from .builder import IRBuilder
from .function_builder import Operand


def lower_print(builder: IRBuilder, operands: Sequence[Operand], is_println: bool) -> None:
    builder.call_runtime("printlock", VOID)
    for i, operand in enumerate(operands):
        if is_println and i:
            builder.call_runtime("printstring", VOID, Const(STRING, b" "))
        routine, args = _select_print_routine(builder, operand)
        builder.call_runtime(f"print{routine}", VOID, *args)
    if is_println:
        builder.call_runtime("printstring", VOID, Const(STRING, b"\n"))
    builder.call_runtime("printunlock", VOID)


def _select_print_routine(builder: IRBuilder, x: Operand) -> tuple[str, list[Value]]:
    """Return the suffix of the runtime function that prints `x`, and its arguments."""
    if is_unsigned(x.type):
        return "uint", [builder.emit_convert(x.value, UINT64)]
    if is_integer(x.type):
        return "int", [builder.emit_convert(x.value, INT64)]
    match x.type.underlying:
        case Basic(kind, name) if kind is not Kind.UNSAFE_POINTER:
            return name, [x.value]
        case Slice():
            return "slice", builder.emit_unpack(x.value)
        case Interface():
            return "iface", builder.emit_unpack(x.value)
    return "pointer", [x.value]
