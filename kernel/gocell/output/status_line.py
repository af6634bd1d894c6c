"""The display in which a cell shows the progress of a build, or that it is waiting for another cell."""

import threading

from IPython.display import DisplayHandle, display

from gocell_compiler.workspace.execution.interrupts import check_cancelled
lazy from gocell_compiler.driver.build.progress import Progress

from ..progress import format_progress

_LOCK_WAIT_MESSAGE = "Waiting for Go code that a widget or a subshell is running. An interrupt stops both."


class StatusLine(threading.local):
    """A `WorkspaceListener`. It is thread-local, since each subshell serves its own request."""

    is_enabled = False  # whether the current request has an output area in which to create the display
    _handle: DisplayHandle | None = None

    def show_status(self, message: str) -> None:
        bundle = {"text/plain": message}
        if self._handle is not None:
            self._handle.update(bundle, raw=True)
        elif message and self.is_enabled:
            self._handle = display(bundle, raw=True, display_id=True)
        if not message:
            self._handle = None

    def report_progress(self, progress: Progress) -> None:
        """Show `progress`, and abort the build if the request has been interrupted."""
        self.show_status(format_progress(progress))
        check_cancelled()

    def report_lock_wait(self, is_waiting: bool) -> None:
        self.show_status(_LOCK_WAIT_MESSAGE if is_waiting else "")
