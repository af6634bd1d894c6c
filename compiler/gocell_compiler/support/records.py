"""The class decorator for syntax nodes, types and objects."""

from dataclasses import dataclass, field
from typing import Any, dataclass_transform


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record[Class: type](cls: Class) -> Class:
    """Make `cls` a slotted dataclass whose instances are compared and hashed by identity.

    Start-up defines over a hundred such classes. A generated repr and docstring would double that time.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__
    cls.__repr__ = _format_shallow_repr  # type: ignore[method-assign, assignment]
    return dataclass(slots=True, eq=False, repr=False)(cls)  # type: ignore[return-value]


def _format_shallow_repr(self: Any) -> str:
    """Return the class name with the string and integer fields only, because records can form cycles."""
    values = {name: getattr(self, name) for name in self.__match_args__}
    shown = (f"{name}={value!r}" for name, value in values.items() if isinstance(value, str | int))
    return f"<{' '.join([type(self).__name__, *shown])}>"
