"""The lock that serializes the threads which use a workspace."""

import threading
from collections.abc import Callable

from .interrupts import ESCALATION_SECONDS, CancelScope, check_cancelled, mark_uninterruptible

_POLL_SECONDS = 0.05
_REPORT_DELAY_POLLS = 10

# Called with True once a thread has waited for half a second, when it may raise to abandon the wait.
# Then called with False when the wait ends.
type WaitCallback = Callable[[bool], None]


class WorkspaceLock:
    """A reentrant lock. Both the wait and the locked block are inside a CancelScope."""

    def __init__(self, on_wait: WaitCallback | None = None) -> None:
        self._lock = threading.RLock()
        self._on_wait = on_wait or (lambda is_waiting: None)
        self._holder_scopes: list[CancelScope] = []  # one for each acquisition

    @mark_uninterruptible
    def __enter__(self) -> None:
        scope = CancelScope().__enter__()
        try:
            self._acquire_cancellably()
        except BaseException:
            scope.__exit__()
            raise
        self._holder_scopes.append(scope)

    @mark_uninterruptible
    def __exit__(self, *_: object) -> None:
        self._holder_scopes.pop().__exit__()
        self._lock.release()

    @mark_uninterruptible
    def preempt_holder(self, action: Callable[[], None]) -> None:
        """Cancel the holder repeatedly until it releases the lock. Then call `action` under the lock."""
        timeout = 0.0
        while not self._lock.acquire(timeout=timeout):
            for scope in self._holder_scopes[:1]:
                scope.request_cancellation()
            timeout = ESCALATION_SECONDS
        try:
            action()
        finally:
            self._lock.release()

    def _acquire_cancellably(self) -> None:
        """Acquire the lock, polling for cancellation, and report a long wait to the callback."""
        poll_count = 0
        try:
            while not self._lock.acquire(timeout=_POLL_SECONDS):
                check_cancelled()
                poll_count += 1
                if poll_count == _REPORT_DELAY_POLLS:
                    self._on_wait(True)
        finally:
            if poll_count >= _REPORT_DELAY_POLLS:
                self._on_wait(False)
