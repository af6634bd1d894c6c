"""Computes the likely targets of a module's indirect calls, by type.

One scan collects the address-taken functions and the constant itabs. The result is a heuristic and not a
sound call graph, since other modules make func values and interface values too.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, ItabRef, Op
from ...types.formatting import get_type_key


@dataclass(slots=True)
class CallTargets:
    """Functions by func type and symbol, and itabs by interface and concrete type. Types are by key."""

    functions: dict[str, dict[str, FuncRef]] = field(default_factory=lambda: defaultdict(dict))
    itabs: dict[str, dict[str, ItabRef]] = field(default_factory=lambda: defaultdict(dict))


def find_call_targets(functions: list[Function]) -> CallTargets:
    """Collect the functions that `functions` use as values, and the itabs that they refer to."""
    targets = CallTargets()
    for function in functions:
        for instr in instructions(function):
            for arg in instr.args[1:] if instr.op is Op.CALL else instr.args:
                if type(arg) is FuncRef:
                    targets.functions[get_type_key(arg.type.underlying)][arg.symbol] = arg
                elif type(arg) is ItabRef:
                    targets.itabs[get_type_key(arg.interface.underlying)][get_type_key(arg.concrete)] = arg
    return targets
