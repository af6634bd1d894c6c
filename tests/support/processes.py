"""Waits for processes that are not children of the test."""

import time
from contextlib import suppress

import psutil


def wait_until_exited(process, timeout=60):
    """A zombie counts as exited, since a container's first process may never reap it."""
    deadline = time.monotonic() + timeout
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, f"{process} still runs after {timeout} s"
            time.sleep(0.02)
