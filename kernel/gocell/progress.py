"""The interface through which a long operation reports its progress."""

from typing import Protocol

lazy from gocell_compiler.driver.build.progress import Progress


class ProgressListener(Protocol):
    def show_status(self, message: str) -> None:
        """Replace the status line with `message`. An empty `message` removes the line."""

    def report_progress(self, progress: Progress) -> None:
        """Handle the `progress` of a build. Raising an exception aborts the build."""


def format_progress(progress: Progress) -> str:
    """Return the status message for `progress`, which is empty once the build has finished."""
    if progress.done == progress.total:
        return ""
    active = f": {', '.join(progress.active)}" if progress.active else ""
    return f"Compiling package {progress.done + 1} of {progress.total}{active}"
