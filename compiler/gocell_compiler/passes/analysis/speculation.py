"""Decides which instructions may be speculated: executed ahead of the checks and branches that guard them.

Such an instruction must have no side effect, must not trap, and must not hide a pointer from the collector.
"""

from ...ssa.edit import is_pure
from ...ssa.ir import Instr, Op
from ...types.predicates import is_float
from .addresses import is_pointer
from .constant_folding import integer


def is_safe_to_speculate(instr: Instr) -> bool:
    """Return whether `instr` may run wherever its operands are available."""
    op = instr.op
    if op is Op.DIV or op is Op.REM:
        return is_float(instr.type) or bool(integer(instr.args[1]))
    # A pointer must not be formed before its bounds check, nor live as an integer for longer than it did.
    if op is Op.INDEX or op is Op.FIELD:
        return False
    if op is Op.CONVERT:
        return not is_pointer(instr.type) and not is_pointer(instr.args[0].type)
    return is_pure(instr)
