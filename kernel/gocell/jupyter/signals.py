"""Delivers an interrupt to subshells and widget threads, in any kernel that is based on ipykernel."""

import signal
import threading
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from gocell_compiler.workspace.execution.interrupts import forward_signals_to_threads


def install_interrupt_handler(shell: InteractiveShell) -> None:
    """Keep SIGINT handled between requests. Only the main thread may set a handler, so defer to it."""
    kernel = getattr(shell, "kernel", None)
    if kernel is None:  # a terminal has no subshells or widgets
        return
    if threading.current_thread() is threading.main_thread():
        _install_idle_handler(kernel)
    else:
        kernel.io_loop.add_callback(_install_idle_handler, kernel)


def _install_idle_handler(kernel: Any) -> None:
    """Replace the SIG_IGN that ipykernel sets between requests."""
    forward_signals_to_threads()
    kernel.saved_sigint_handler = _ignore_signal  # which a request in progress restores when it ends
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, _ignore_signal)


def _ignore_signal(*_: object) -> None:
    pass
