"""Detecting duplicate constants among the keys of a map literal or the cases of a switch."""

from collections.abc import Hashable

from ..syntax import nodes
from ..types.identity import are_identical
from ..types.model import ComplexConstant, Type


class DuplicateDetector:
    """A set of expressions, keyed by value and type."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, list[tuple[Type, nodes.Expr]]] = {}

    def add_entry(self, value: Hashable, t: Type, expr: nodes.Expr) -> nodes.Expr | None:
        """Add `expr`, or return the earlier expression with the same `value` and a type identical to `t`."""
        if type(value) is ComplexConstant and not value.imag:
            value = value.real
        entries = self._entries.setdefault(value, [])
        for other_type, other in entries:
            if are_identical(t, other_type):
                return other
        entries.append((t, expr))
        return None
