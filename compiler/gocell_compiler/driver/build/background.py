"""Builds packages speculatively, on a low-priority thread."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from ...support.errors import GocellError
from .progress import Progress, ProgressCallback

COMMON_PACKAGES = (
    "bufio", "bytes", "cmp", "container/heap", "context", "encoding/json", "errors", "fmt", "iter", "log",
    "maps", "math", "math/big", "math/rand", "os", "regexp", "slices", "sort", "strconv", "strings", "sync",
    "text/tabwriter", "time", "unicode/utf8",
)  # fmt: skip

_NICENESS = 10


class _BuildCancelled(Exception):
    """Unwinds a background build from its progress callback."""

    pass


class BackgroundBuild:
    """Calls `build` on a new thread. The cache's locks keep it from duplicating another build's work."""

    def __init__(self, build: Callable[[ProgressCallback], object]) -> None:
        self._is_cancelled = False
        self.thread = threading.Thread(target=self._run_build, args=(build,), daemon=True)
        self.thread.start()

    def cancel_build(self) -> None:
        """Make the build stop when its next job ends."""
        self._is_cancelled = True

    def _run_build(self, build: Callable[[ProgressCallback], object]) -> None:
        os.nice(_NICENESS)  # on Linux this applies to one thread, and its child processes
        # A later import of a failed package compiles it again, and reports the error.
        with suppress(_BuildCancelled, GocellError, OSError):
            build(self._check_cancelled)

    def _check_cancelled(self, progress: Progress) -> None:
        if self._is_cancelled:
            raise _BuildCancelled
