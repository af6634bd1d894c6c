"""The limits on a program's nesting depth, and the Python recursion limit that they require."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_NESTING = 1000

# Chains do not count as nesting, but some walks over them are recursive too.
MAX_OPERATORS = 50_000  # in a + b + c + ...
MAX_SUFFIXES = 20_000  # in a.b().c[i]...
MAX_ELSE_IFS = 20_000  # in one chain, together with those of the chains around it
_RECURSION_LIMIT = 200_000


@contextmanager
def raise_recursion_limit() -> Iterator[None]:
    """Raise Python's recursion limit in the block, enough to walk any tree that the parser accepts."""
    previous_limit = sys.getrecursionlimit()
    if previous_limit >= _RECURSION_LIMIT:
        yield
        return
    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        yield
    finally:
        sys.setrecursionlimit(previous_limit)
