"""Makes Go's standard library available: downloads it, and opens a session that compiles it on demand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from gocell_compiler.cache import Store
lazy from gocell_compiler.driver.build.background import COMMON_PACKAGES
lazy from gocell_compiler.driver.session import Session
lazy from gocell_compiler.load.goroot import find_goroot, find_installed_goroot
lazy from gocell_compiler.workspace.semantic.environment import RESULT_PACKAGE

from .progress import ProgressListener


def get_common_packages() -> tuple[str, ...]:
    """Return the import paths that `gocell setup` compiles, and that a kernel compiles in the background."""
    return (*COMMON_PACKAGES, RESULT_PACKAGE, "gocell/display", "gocell/kernel", "gocell/lab")


def fetch_library(listener: ProgressListener) -> Path:
    """Return GOROOT, after downloading the library if it is not installed."""
    if goroot := find_installed_goroot(Store()):
        return goroot
    try:
        listener.show_status("Fetching Go's library")  # remains shown while another process downloads it
        return find_goroot(report=listener.show_status)
    finally:
        listener.show_status("")


@contextmanager
def open_session(listener: ProgressListener) -> Iterator[Session]:
    """Fetch the library, and yield a compiler session that reports to `listener`."""
    fetch_library(listener)
    try:
        with Session(listener.report_progress) as session:
            yield session
    finally:
        listener.show_status("")
