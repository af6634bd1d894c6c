"""Shares the compiler's data between the user's commands and the JIT's thread, with priority for commands."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# After a command, its caller may go on reading the compiler's data, and often another follows at once.
_QUIET_SECONDS = 0.3


class CompilationCancelled(BaseException):
    """Aborts background work. It is no Exception, which a stage would report as an internal error."""


class CompilerLock:
    """A lock whose foreground side is reentrant, and preempts its background side.

    Foreground threads must exclude each other by other means.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._foreground_depth = 0  # the number of nested commands in progress
        self._quiet_until = 0.0
        self._is_background_busy = False

    @contextmanager
    def acquire_foreground(self) -> Iterator[None]:
        """Hold the lock for a command, once any background work has been cancelled."""
        depth = self._foreground_depth
        try:
            self._set_foreground_depth(depth + 1)
            yield
        finally:
            self._set_foreground_depth(depth, _QUIET_SECONDS)

    @contextmanager
    def suspend_foreground(self) -> Iterator[None]:
        """Release the lock for the part of a command in which it only waits for Go code."""
        depth = self._foreground_depth
        try:
            self._set_foreground_depth(0)
            yield
        finally:
            self._set_foreground_depth(depth)

    @contextmanager
    def acquire_background(self) -> Iterator[None]:
        """Hold the lock for background work, once no command has held it for `_QUIET_SECONDS`."""
        with self._changed:
            while (
                (quiet := self._quiet_until - time.monotonic()) > 0
                or self._foreground_depth
                or self._is_background_busy
            ):
                self._changed.wait(quiet if quiet > 0 else None)
            self._is_background_busy = True
        try:
            yield
        finally:
            with self._changed:
                self._is_background_busy = False
                self._changed.notify_all()

    def check_cancelled(self) -> None:
        """Raise CompilationCancelled if a command waits for the lock. Background work calls this often."""
        if self._foreground_depth:
            raise CompilationCancelled

    def _set_foreground_depth(self, depth: int, quiet_seconds: float = 0) -> None:
        """Set the nesting depth of commands. If `depth` is not 0, wait until background work has ended."""
        with self._changed:
            self._foreground_depth, self._quiet_until = depth, time.monotonic() + quiet_seconds
            self._changed.notify_all()
            self._changed.wait_for(lambda: not (self._foreground_depth and self._is_background_busy))
