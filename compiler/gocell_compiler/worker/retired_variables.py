"""The table of retired variables that the runtime reads. See goroot/runtime/gc_retired.go."""

import ctypes
from collections.abc import Sequence
from typing import Any

from ..link.format import TEXT
from ..link.image import Image
from .protocol import RetiredVariable

_Record: Any = ctypes.c_uint64 * 4  # a retiredVariable or a variableGuard
_IS_RELEASED = 2


class RetiredVariableTable:
    """C arrays with the address ranges of the retired `variables`, and of the guards that keep each alive."""

    def __init__(self, image: Image, variables: Sequence[RetiredVariable] = ()) -> None:
        variables = sorted(variables, key=lambda variable: image.get_address(variable[0]))
        base = image.arena.base
        records, guards = [], []
        for index, (symbol, size, extents, functions) in enumerate(variables):
            address = image.get_address(symbol)
            records.append((address, address + size))
            guards.append((address, address + size, index, False))
            for object_index, segment, start, end in extents:
                origin = base + image.replaceable_starts[object_index][segment]
                guards.append((origin + start, origin + end, index, segment == TEXT))
            entries = filter(None, map(image.find_entry, functions))
            guards += ((entry, entry + 1, index, False) for entry in entries)
        self._symbols = [variable[0] for variable in variables]
        self._records: Any = (_Record * len(records))(*records)
        self._guards: Any = (_Record * len(guards))(*sorted(guards))

    def get_host_arguments(self) -> tuple[int, ...]:
        """Return the arguments of runtime.hostSetRetiredVariables."""
        records, guards = self._records, self._guards
        return ctypes.addressof(records), len(records), ctypes.addressof(guards), len(guards)

    def get_released_symbols(self) -> list[str]:
        """Return the symbols of the variables that the garbage collector has released."""
        rows = zip(self._symbols, self._records, strict=True)
        return [symbol for symbol, record in rows if record[_IS_RELEASED]]
