"""Emits calls of runtime functions, which the compiler knows only by symbol."""

from ..abi.representation import VOID
from ..ssa.edit import Builder
from ..ssa.ir import FuncRef, Instr, Op, Value
from ..types.model import Signature, Type, Var


def emit_runtime_call(builder: Builder, name: str, result_type: Type, *args: Value) -> Instr:
    """Emit a call of `runtime.<name>`, with a signature derived from `args` and `result_type`."""
    signature = Signature(
        [Var("", arg.type) for arg in args], [] if result_type is VOID else [Var("", result_type)]
    )
    return builder.emit(Op.CALL, result_type, FuncRef(signature, f"runtime.{name}"), *args)
