"""The size limits above which a function is excluded from LLVM's optimizer, at any level.

Several of its passes take quadratic time. Very long functions are usually generated, and straight-line code
that runs once gains nothing from them.
"""

from ..ssa.ir import Function, FunctionKind
from ..ssa.loops import find_blocks_in_cycles

# In lines of IR.
_MAX_LINES = 20_000
_MAX_LOOPLESS_LINES = 5_000
_MAX_LOOPLESS_INITIALIZER_LINES = 300


def exceeds_optimization_budget(function: Function, line_count: int) -> bool:
    """Return whether `function`, with `line_count` lines of IR, is too long to optimize."""
    is_initializer = function.kind in (FunctionKind.PACKAGE_INIT, FunctionKind.INIT_FUNCTION)
    limit = _MAX_LOOPLESS_INITIALIZER_LINES if is_initializer else _MAX_LOOPLESS_LINES
    return line_count > _MAX_LINES or (line_count > limit and not find_blocks_in_cycles(function.blocks))
