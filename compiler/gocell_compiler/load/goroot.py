"""Locates Go's library source, and downloads it on first use."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from ..cache.store import LIBRARY, Store
from ..support.child_processes import start_python
from ..support.errors import GocellError

GO_MINOR_VERSION = 26
GO_RELEASE = f"1.{GO_MINOR_VERSION}.3"

_DOWNLOADER = Path(__file__).with_name("download.py")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=/t/)[^/\s]+")


def find_goroot(store: Store | None = None, report: Callable[[str], None] | None = None) -> Path:
    """Return the GOROOT, downloading it if necessary. `report` receives the download's progress lines."""
    store = store or Store()
    if goroot := find_installed_goroot(store):
        return goroot
    with store.lock_library(GO_RELEASE):
        return find_installed_goroot(store) or _download_goroot(store, report or (lambda _: None))


def find_installed_goroot(store: Store) -> Path | None:
    """Return the GOROOT that GOCELL_GOROOT names, or else the one in the cache, or None if there is none."""
    if setting := os.environ.get("GOCELL_GOROOT"):
        goroot = Path(setting).expanduser().absolute()
        if problem := _find_goroot_error(goroot):
            raise GocellError(
                f"GOCELL_GOROOT is {setting}, which {problem}.\n"
                f"Set it to the root of Go 1.{GO_MINOR_VERSION}, or unset it to have the library downloaded."
            )
        return goroot
    goroot = _get_cached_goroot(store)
    return None if _find_goroot_error(goroot) else goroot


def read_go_version(goroot: Path) -> str:
    """Return the release in the VERSION file of `goroot`, such as go1.26.3."""
    return (goroot / "VERSION").read_text(errors="replace").partition("\n")[0].strip()


def _get_cached_goroot(store: Store) -> Path:
    return store.ensure_directory(LIBRARY) / f"go{GO_RELEASE}"


def _find_goroot_error(goroot: Path) -> str | None:
    """Return a phrase that says why `goroot` is unusable, or None."""
    if not (goroot / "src" / "fmt").is_dir():
        return "has no src/fmt directory"
    if not (goroot / "VERSION").is_file():
        return "has no VERSION file"
    version = read_go_version(goroot)
    return None if re.match(rf"go1\.{GO_MINOR_VERSION}(?!\d)", version) else f"holds {version}"


def _download_goroot(store: Store, report: Callable[[str], None]) -> Path:
    """Download Go into a temporary directory, and rename it into place. The caller holds the library lock.

    The downloader is a separate process, because it needs an event loop and a kernel already runs one.
    """
    goroot = _get_cached_goroot(store)
    temporary_directory = goroot.with_name("download")
    channel = os.environ.get("GOCELL_CHANNEL") or "conda-forge"
    shutil.rmtree(temporary_directory, ignore_errors=True)  # left by a killed process
    try:
        cause = _run_downloader(temporary_directory, channel, report)
        unpacked = temporary_directory / "package" / "go"
        if cause is None and (problem := _find_goroot_error(unpacked)):
            cause = f"the package {problem}"
        if cause is not None:
            raise GocellError(
                f"cannot download Go's library from {_redact_credentials(channel)}: {cause}\n"
                f"Try again, or set GOCELL_GOROOT to the root of an installed Go 1.{GO_MINOR_VERSION}."
            )
        shutil.rmtree(goroot, ignore_errors=True)
        return unpacked.rename(goroot)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)


def _redact_credentials(text: str) -> str:
    """Mask the passwords and conda tokens in the URLs in `text`, which may be saved in a notebook."""
    return _CREDENTIALS.sub("***", text)


def _run_downloader(directory: Path, channel: str, report: Callable[[str], None]) -> str | None:
    """Run the download process and pass its progress to `report`. Return its error message if it fails."""
    error_lines = []
    with start_python(
        *(str(_DOWNLOADER), GO_RELEASE, str(directory)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"GOCELL_CHANNEL": channel},
    ) as child:
        assert child.stdout is not None
        try:
            for line in map(_redact_credentials, child.stdout):
                if line.startswith("progress: "):
                    report(line.removeprefix("progress: ").strip())
                else:
                    error_lines.append(line)
        except BaseException:
            child.kill()
            raise
    if child.returncode == 0:
        return None
    return "".join(error_lines).strip() or f"the downloader ended with status {child.returncode}"
