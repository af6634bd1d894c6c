"""Collects the references from an object's code and data to the notebook's own symbols."""

from collections.abc import Iterable
from typing import NamedTuple

from ...abi.data import Datum
from ...datagen.builder import DataBuilder
from ...ssa.edit import instructions
from ...ssa.ir import FuncRef, Function, GlobalRef, ItabRef, Op, TypeRef


class SymbolReference(NamedTuple):
    """An edge from the function or datum `source` to the symbol `target`."""

    source: str
    target: str
    is_direct: bool = False  # a call of the version that was the latest when `source` was linked


def collect_references(
    functions: Iterable[Function], data: Iterable[Datum], builder: DataBuilder
) -> list[SymbolReference]:
    """Return the references from optimized `functions` and from `data` to the notebook's own symbols."""
    found = {(datum.symbol, reference.symbol, False) for datum in data for reference in datum.references}
    for function in functions:
        for instr in instructions(function):
            for position, arg in enumerate(instr.args):
                if type(arg) is FuncRef:
                    is_direct = position == 0 and instr.op in (Op.CALL, Op.CLOSURE)
                    found.add((function.symbol, arg.symbol, is_direct))
                elif type(arg) in (GlobalRef, TypeRef, ItabRef):
                    found.add((function.symbol, builder.request_symbol(arg), False))
    return [SymbolReference(*reference) for reference in found if "main." in reference[1]]
