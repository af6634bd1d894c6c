"""Interrupts and cancellation, on any thread.

Jupyter interrupts a kernel with SIGINT, which Python delivers to the main thread alone. Subshells and widgets
run on other threads. So each thread has a stack of `CancelScope`s, and an interrupt goes to the innermost
scope of every thread.
"""

import ctypes
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any, Self

ESCALATION_SECONDS = 1.0

_lock = threading.RLock()  # reentrant, because a signal handler takes it
_innermost_scopes: dict[int, CancelScope] = {}  # by thread identifier
_uninterruptible_code: set[CodeType] = set()
_signal_pipe: _SignalPipe | None = None


def mark_uninterruptible[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorate `function` so that no scope raises KeyboardInterrupt on a thread while it is on the stack."""
    _uninterruptible_code.add(function.__code__)
    return function


class CancelScope:
    """A block that SIGINT or `request_cancellation` interrupts. Use it directly in a `with`, and only once.

    An interrupt marks the thread's scopes as cancelled, for `check_cancelled`, and calls the `handler` of the
    innermost, possibly on another thread. If that raises KeyboardInterrupt, so does the scope's own thread.

    The default handler raises on the main thread, as Python's does. Another thread is left to reach a
    `check_cancelled`. A further interrupt raises on any thread, but only after ESCALATION_SECONDS.

    A scope that is not `is_sticky` is for code that may catch an interrupt and continue. Neither it nor the
    scopes outside it are marked.
    """

    def __init__(self, handler: Callable[[], None] | None = None, *, is_sticky: bool = True) -> None:
        self._handler, self._is_sticky = handler, is_sticky
        self._cancel_time: float | None = None
        self._thread_id: int | None = None  # while the block runs
        self._parent: CancelScope | None = None
        self._previous_signal_handler: Any = None

    @property
    def is_cancelled(self) -> bool:
        return self._cancel_time is not None

    def request_cancellation(self) -> None:
        """Interrupt the block. Any thread may call this, even before the block is entered."""
        with _lock:
            if self._thread_id is None:
                self._cancel_time = time.monotonic()
            else:
                _interrupt_thread(self._thread_id)

    @mark_uninterruptible
    def __enter__(self) -> Self:
        with _lock:
            if _is_main_thread():
                self._previous_signal_handler = signal.signal(signal.SIGINT, _handle_signal)
            elif _signal_pipe:
                _signal_pipe.dispatch_signals()  # an earlier SIGINT is not meant for this scope
            self._thread_id = threading.get_ident()
            self._parent = _innermost_scopes.get(self._thread_id)
            _innermost_scopes[self._thread_id] = self
            if self._parent and self._is_sticky:
                self._cancel_time = self._parent._cancel_time or self._cancel_time
        return self

    @mark_uninterruptible
    def __exit__(self, *_: object) -> None:
        with _lock:
            if self._parent:
                _innermost_scopes[threading.get_ident()] = self._parent
            else:
                del _innermost_scopes[threading.get_ident()]
            self._thread_id = None
        if _is_main_thread():
            signal.signal(signal.SIGINT, self._previous_signal_handler)

    def _deliver_interrupt(self) -> None:
        """Mark the sticky scopes and call the handler. A KeyboardInterrupt goes on to the block."""
        now, cancel_time = time.monotonic(), self._cancel_time
        if cancel_time is not None and now - cancel_time < ESCALATION_SECONDS:
            if self._handler:
                with suppress(KeyboardInterrupt):  # it would abort the cleanup after the last interrupt
                    self._handler()
            return
        scope: CancelScope | None = self
        while scope and scope._is_sticky:
            scope._cancel_time, scope = now, scope._parent
        if self._handler:
            self._handler()
        elif cancel_time is not None or self._thread_id == threading.get_ident():
            raise KeyboardInterrupt


def handle_interrupts(handler: Callable[[], None]) -> CancelScope:
    """Return a scope in which an interrupt calls `handler` instead of raising KeyboardInterrupt."""
    return CancelScope(handler)


def raise_interrupt() -> None:
    """Raise KeyboardInterrupt. It is the handler for code that blocks without calling `check_cancelled`."""
    raise KeyboardInterrupt


def check_cancelled() -> None:
    """Raise KeyboardInterrupt if the calling thread's innermost scope is cancelled."""
    scope = _innermost_scopes.get(threading.get_ident())
    if scope and scope.is_cancelled:
        raise KeyboardInterrupt


def _interrupt_thread(thread_id: int) -> None:
    """Interrupt the innermost scope of the thread `thread_id`, if any, raising asynchronously if needed."""
    with _lock:
        try:
            if scope := _innermost_scopes.get(thread_id):
                scope._deliver_interrupt()
        except KeyboardInterrupt:
            if _is_uninterruptible(sys._current_frames()[thread_id]):
                return
            if thread_id == threading.get_ident():
                raise
            exception = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), exception)


def forward_signals_to_threads() -> None:
    """Make SIGINT also interrupt the scopes of other threads. Call this on the main thread.

    It works with any Python signal handler, but not while the signal's action is SIG_IGN.
    """
    global _signal_pipe
    _signal_pipe = _signal_pipe or _SignalPipe()


class _SignalPipe:
    """The wakeup pipe. Python's C handler writes signal numbers to it, even if the main thread blocks."""

    def __init__(self) -> None:
        self._read_fd, write_fd = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self._previous_fd = signal.set_wakeup_fd(write_fd, warn_on_full_buffer=False)
        os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))  # a child's signals are its own
        threading.Thread(target=self._watch_pipe, name="gocell interrupts", daemon=True).start()

    def dispatch_signals(self) -> None:
        """Drain the pipe, deliver any SIGINT to the other threads, and notify any event loop."""
        with _lock, suppress(BlockingIOError):
            numbers = os.read(self._read_fd, 4096)
            if signal.SIGINT in numbers:
                for thread_id in _innermost_scopes.keys() - {threading.main_thread().ident}:
                    _interrupt_thread(thread_id)
            if self._previous_fd >= 0:  # an event loop's
                with suppress(OSError):
                    os.write(self._previous_fd, numbers)

    def _watch_pipe(self) -> None:
        events = select.poll()
        events.register(self._read_fd, select.POLLIN)
        while events.poll():
            self.dispatch_signals()


def _handle_signal(_number: int, _frame: FrameType | None) -> None:
    _interrupt_thread(threading.get_ident())


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _is_uninterruptible(frame: FrameType | None) -> bool:
    """Return whether `frame` or one of its callers belongs to an uninterruptible function."""
    while frame and frame.f_code not in _uninterruptible_code:
        frame = frame.f_back
    return frame is not None
