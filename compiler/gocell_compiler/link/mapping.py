"""An address range that commits pages on demand, as goroot/runtime/os_memory.go does for the heap.

Only committed pages count towards `ulimit -d` or strict overcommit. `ulimit -v` would count a reservation
too, so under that limit the range stays unmapped, at addresses that Linux does not choose by itself.
"""

import ctypes
import errno
import mmap
import os
import resource

from .format import LinkError
lazy from ..support.system_errors import describe_memory_limit, describe_refusal

_PROT_NONE = 0
_MAP_FIXED, _MAP_NORESERVE = 0x10, 0x4000
_MAP_FAILED = -1

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_long
_libc.mmap.argtypes = [ctypes.c_long] * 6
_libc.munmap.argtypes = [ctypes.c_long] * 2


class AddressRange:
    """A range of `size` bytes at `start`. Only its committed pages may be accessed through `memory`."""

    def __init__(self, size: int) -> None:
        self._mapped: list[tuple[int, int]] = []
        self._is_reserved = resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY
        self.start = (
            self._map_pages(0, size, _PROT_NONE) if self._is_reserved else self._find_unmapped_range(size)
        )
        self.memory = memoryview((ctypes.c_char * size).from_address(self.start)).cast("B")

    def commit_pages(self, offset: int, size: int, is_executable: bool) -> None:
        """Map `size` bytes of zeroed pages at `offset`. Raise LinkError if the system refuses."""
        protection = mmap.PROT_READ | mmap.PROT_WRITE | (mmap.PROT_EXEC if is_executable else 0)
        address = self.start + offset
        if self._map_pages(address, size, protection, _MAP_FIXED if self._is_reserved else 0) != address:
            raise LinkError(f"cannot map {size} bytes at {address:#x}: another mapping is in the way")

    def __del__(self) -> None:
        for address, size in self._mapped:
            _libc.munmap(address, size)

    def _find_unmapped_range(self, size: int) -> int:
        """Return the start of `size` unmapped bytes, and map the page below it to mark the range as taken.

        The runtime's own ranges begin where the searched addresses end.
        """
        address_space_size = 1 << ctypes.c_ulong.in_dll(_libc, "__libc_stack_end").value.bit_length()
        first, end = address_space_size // 512 * 88, address_space_size // 512 * 89
        for marker in range(first, end, max(1 << 32, size + mmap.PAGESIZE)):
            if self._map_pages(marker, mmap.PAGESIZE, _PROT_NONE) == marker:
                return marker + mmap.PAGESIZE
        raise LinkError(f"cannot find {size >> 20} MB of unused addresses for code and static data")

    def _map_pages(self, hint: int, size: int, protection: int, flags: int = 0) -> int:
        """Map `size` bytes of anonymous memory at or near the address `hint`, and return their address."""
        flags |= mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE
        address: int = _libc.mmap(hint, size, protection, flags, -1, 0)
        if address == _MAP_FAILED:
            raise LinkError(_describe_mmap_error(ctypes.get_errno(), size, protection))
        if not flags & _MAP_FIXED:
            self._mapped.append((address, size))
        return address


def _describe_mmap_error(error_number: int, size: int, protection: int) -> str:
    if error_number == errno.ENOMEM:
        return (
            f"out of memory: cannot map {size} bytes of code or static data within {describe_memory_limit()}"
        )
    capability = "executable memory (mmap with PROT_EXEC)" if protection & mmap.PROT_EXEC else "mmap"
    return describe_refusal(capability, os.strerror(error_number))
