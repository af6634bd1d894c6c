"""Reads and writes the memory of a child process, through /proc/PID/mem."""

import os


class InvalidAddressError(Exception):
    """The address range is not mapped in the process."""


class ProcessMemory:
    """An open handle on the address space of the process `pid`."""

    def __init__(self, pid: int) -> None:
        self._fd = os.open(f"/proc/{pid}/mem", os.O_RDWR)

    def read_bytes(self, address: int, size: int) -> bytes:
        """Return `size` bytes at `address`, or raise InvalidAddressError."""
        try:
            content = os.pread(self._fd, size, address)
        except OSError, OverflowError:
            raise InvalidAddressError from None
        if len(content) < size:
            raise InvalidAddressError
        return content

    def write_bytes(self, address: int, content: bytes | bytearray) -> None:
        """Write `content` at `address`, or raise InvalidAddressError."""
        try:
            written_size = os.pwrite(self._fd, content, address)
        except OSError, OverflowError:
            raise InvalidAddressError from None
        if written_size < len(content):
            raise InvalidAddressError

    def close(self) -> None:
        os.close(self._fd)
