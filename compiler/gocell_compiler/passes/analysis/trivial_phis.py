"""Finds trivial phis: those whose operands, apart from the phi itself, are all one value.

Replacing one trivial phi can make another trivial, so the search iterates to a fixpoint.
"""

from ...ssa.edit import Replacements, resolve_value
from ...ssa.ir import Instr, Value
from .constant_folding import get_value_key


def find_trivial_phis(phis: list[Instr], replacements: Replacements) -> None:
    """Add each trivial phi among `phis` to `replacements`, mapped to its unique operand."""
    while phis:
        for phi in phis:
            if unique := _find_unique_operand(phi, replacements):
                replacements[phi] = unique
        remaining = [phi for phi in phis if phi not in replacements]
        if len(remaining) == len(phis):
            return
        phis = remaining[::-1]  # alternate the direction: a phi may depend on an earlier or a later one


def _find_unique_operand(phi: Instr, replacements: Replacements) -> Value | None:
    """Return the only distinct operand of `phi` other than itself, after `replacements`, or None."""
    unique = None
    for arg in phi.args:
        arg = resolve_value(arg, replacements)
        if arg is phi or arg is unique:
            continue
        if unique is None:
            unique = arg
        elif type(arg) is Instr or get_value_key(arg) != get_value_key(unique):
            return None
    return unique
