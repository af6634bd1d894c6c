"""Runs an editor request so that it never waits for a long build or for running Go code."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from gocell_compiler.driver.build.background import BackgroundBuild
from gocell_compiler.driver.build.progress import Progress
from gocell_compiler.driver.session import Session
from gocell_compiler.workspace.execution.interrupts import check_cancelled
from gocell_compiler.workspace.workspace import Workspace

from ..notebook import Notebook

_IMPORT = re.compile(r'^\s*(?:import[\s(]+)?(\w+ )?"((?:[\w.-]+/)*(\w+))"', re.MULTILINE)
_MAX_AWAITED_PACKAGE_COUNT = 2


class WouldBlock(BaseException):
    """Aborts a long build or a lock wait. Like KeyboardInterrupt, it passes through error handlers."""


class EditorService:
    """The editor's state for one notebook, which is at most one background build."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook = notebook
        self._background_build: BackgroundBuild | None = None

    @contextmanager
    def run_without_blocking(self, code: str) -> Iterator[None]:
        """Make a long wait within the block raise WouldBlock, and compile the imports of `code` meanwhile.

        Every failure is suppressed and no progress is shown, since an editor request has no output area.
        """
        listener = _NonBlockingListener(partial(self._start_background_build, code))
        with self.notebook.redirect_progress(listener), suppress(Exception, KeyboardInterrupt, WouldBlock):
            yield

    def _start_background_build(self, code: str) -> None:
        if not (self._background_build and self._background_build.thread.is_alive()):
            paths = find_referenced_packages(self.notebook.workspace, code).values()
            self._background_build = BackgroundBuild(lambda report: Session(report).build_packages(paths))


class _NonBlockingListener:
    """A `WorkspaceListener` that raises WouldBlock instead of showing a long wait."""

    def __init__(self, on_long_build: Callable[[], None]) -> None:
        self._on_long_build = on_long_build

    def show_status(self, message: str) -> None:
        pass

    def report_progress(self, progress: Progress) -> None:
        if progress.total - progress.done > _MAX_AWAITED_PACKAGE_COUNT:
            self._on_long_build()
            raise WouldBlock
        check_cancelled()

    def report_lock_wait(self, is_waiting: bool) -> None:
        if is_waiting:
            raise WouldBlock


def find_referenced_packages(workspace: Workspace, code: str) -> dict[str, str]:
    """Return the import paths of the library packages that `code` appears to use, by local name."""
    loader = workspace.loader
    index = loader.get_package_index()
    implicit = {name: index[name] for name in re.findall(r"(\w+)\.", code) if name in index}
    imports = (found for found in _IMPORT.findall(code) if loader.is_library(found[1]))
    return implicit | {alias.strip() or name: path for alias, path, name in imports}
