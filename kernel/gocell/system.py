"""Detects an operating system, processor or C library that gocell does not support."""

import os
import platform
import sys

from gocell_compiler.support.errors import GocellError

_MACHINES = ("x86_64",)


def explain_unsupported_system() -> str | None:
    """Return the reason why gocell cannot run on this system, or None if it can."""
    system, machine = platform.system(), platform.machine()
    if system != "Linux" or machine not in _MACHINES or sys.maxsize < 2**32:
        return f"gocell runs only on 64-bit Linux on x86-64, and this is {system} on {machine}."
    if "CS_GNU_LIBC_VERSION" not in os.confstr_names:
        return "gocell needs glibc, and this Python was built for another C library."
    return None


def require_supported_system() -> None:
    if reason := explain_unsupported_system():
        raise GocellError(reason)
