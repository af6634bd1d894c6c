"""Reads, writes, locks and evicts the entries of the cache.

Each entry has a checksum (see `entries`), so a damaged one counts as missing.
"""

import errno
import fcntl
import hashlib
import os
import shutil
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

lazy import platformdirs

from ..support.child_processes import start_python
from .entries import TRAILER, compute_trailer, is_intact
from .permissions import SHARED_WRITE_BITS, is_private, restore_privacy, write_checkpoint

_LOCK_REQUEST = struct.Struct("hhqqi4x")  # C's struct flock: type, whence, start, length, process

ENTRIES, LOCKS, LIBRARY, OUTPUT = "entries", "locks", "library", "output"

# For each directory, the children that affect executed code. Only these are deleted if verification fails.
_CODE_PATTERNS = {ENTRIES: ["[!.]*"], LOCKS: [], LIBRARY: ["go1.*", "default-module"], OUTPUT: []}

_DEFAULT_LIMIT_MB = 2000
_ACCESS_TIME_PRECISION_SECONDS = 600  # an entry's access time is updated at most this often
_MIN_EVICTION_AGE_SECONDS = 3600  # a more recently used entry may belong to a running build
_TRIM_INTERVAL_SECONDS = 600


class CacheError(OSError):
    """The cache cannot be used. The message is complete for the user."""


def compute_digest(*parts: str | bytes) -> str:
    """Return a hexadecimal hash of `parts`. Each is prefixed with its length, so the boundaries count."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8, "little"))
        hasher.update(data)
    return hasher.hexdigest()[:40]


def get_default_root() -> Path:
    """Return the directory that GOCELL_CACHE names, or else the user's cache directory for gocell."""
    if setting := os.environ.get("GOCELL_CACHE"):
        return Path(setting).expanduser().absolute()

    return platformdirs.user_cache_path("gocell")


class Store:
    """A cache directory, which any number of processes may share. Entries have a kind and a digest as key."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or get_default_root()
        with self.convert_write_errors():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._entries = self.ensure_directory(ENTRIES)

    def ensure_directory(self, name: str) -> Path:
        """Create the subdirectory `name` if needed, and return it. It holds code, so it is kept private."""
        directory = self.root / name
        with self.convert_write_errors():
            directory.mkdir(mode=0o700, exist_ok=True)
            status = directory.stat()
            if status.st_uid != os.geteuid():
                raise PermissionError("it belongs to another user")
            if not is_private(status):
                restore_privacy(directory, _CODE_PATTERNS[name])
        return directory

    def _record_changes(self, name: str) -> None:
        """Mark the changes in directory `name` as ours, provided that it has stayed private."""
        with self.convert_write_errors():
            write_checkpoint(self.ensure_directory(name))

    @contextmanager
    def convert_write_errors(self) -> Iterator[None]:
        """Convert an OSError in the block into a CacheError that says how to fix it."""
        try:
            yield
        except CacheError:
            raise
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            advice = "Free some space there, or set GOCELL_CACHE to another directory."
            raise CacheError(
                f"cannot use the cache in {self.root}: {error.strerror or error}\n"
                + (advice if is_full else "Set GOCELL_CACHE to a directory that you own.")
            ) from error

    def get_entry_path(self, kind: str, key: str) -> Path:
        """Return the path of an entry's file, whether or not it exists."""
        return self._entries / f"{kind}/{key}"

    def read_entry(self, kind: str, key: str) -> bytes | None:
        """Return an entry's data, or None if it is missing or fails its checksum."""
        try:
            with self._open_entry(kind, key) as file:
                contents = file.readall()
        except FileNotFoundError:
            return None
        return contents[: -TRAILER.size] if is_intact(contents) else None

    def discard_if_damaged(self, kind: str, key: str) -> None:
        """Remove the entry if its checksum is wrong, so that `has_entry` no longer finds it."""
        if self.read_entry(kind, key) is None:
            with self.convert_write_errors():
                self.get_entry_path(kind, key).unlink(missing_ok=True)

    def has_entry(self, kind: str, key: str) -> bool:
        """Return whether the entry exists at its full length. This reads only its trailer."""
        try:
            with self._open_entry(kind, key) as file:
                length = file.seek(0, os.SEEK_END) - TRAILER.size
                return length >= 0 and TRAILER.unpack(os.pread(file.fileno(), 64, length))[0] == length
        except FileNotFoundError:
            return False

    def _open_entry(self, kind: str, key: str) -> FileIO:
        """Open an entry's file and update its access time. Verify the cache first if it is not private."""
        path = f"{self._entries}/{kind}/{key}"  # constructing a Path takes longer than opening the file
        status = os.stat(path)
        if status.st_mode & SHARED_WRITE_BITS or status.st_uid != os.geteuid():
            self.ensure_directory(ENTRIES)
        if status.st_atime < time.time() - _ACCESS_TIME_PRECISION_SECONDS:
            with suppress(OSError):  # a cache on a read-only file system is still readable
                os.utime(path, ns=(time.time_ns(), status.st_mtime_ns))
        return FileIO(path)

    def write_entry(self, kind: str, key: str, data: bytes) -> Path:
        """Write an entry atomically, and return its path."""
        path = self.get_entry_path(kind, key)
        with self.convert_write_errors():
            self.ensure_directory(ENTRIES)
            path.parent.mkdir(exist_ok=True)
            descriptor, temporary_path = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
            try:
                with open(descriptor, "wb") as file:
                    file.writelines((data, compute_trailer(data)))
                os.replace(temporary_path, path)
            except BaseException:
                Path(temporary_path).unlink(missing_ok=True)
                raise
            self._trim_if_due()
        self._record_changes(ENTRIES)
        return path

    def _trim_if_due(self) -> None:
        """Start a detached eviction process if one is due. A large cache takes seconds to scan."""
        limit, stamp = _get_size_limit(), self._entries / ".trimmed"
        if not stamp.exists():
            stamp.touch()
        elif stamp.stat().st_mtime < time.time() - _TRIM_INTERVAL_SECONDS:
            stamp.touch()
            trimmer = start_python(
                *("-m", __package__, str(self.root), str(limit)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            threading.Thread(target=trimmer.wait, daemon=True).start()

    def trim_entries(self, limit: int) -> None:
        """Evict the least recently used entries until the rest fit in `limit` bytes, or are all recent."""
        entries = []
        for path in self._entries.glob("*/*"):
            with suppress(FileNotFoundError):  # another process may be trimming too
                status = path.stat()
                entries.append((status.st_atime, status.st_size, path))
        excess = sum(size for _, size, _ in entries) - limit
        for access_time, size, path in sorted(entries):
            if excess <= 0 or access_time > time.time() - _MIN_EVICTION_AGE_SECONDS:
                break
            path.unlink(missing_ok=True)
            excess -= size
        self._record_changes(ENTRIES)

    @contextmanager
    def lock_entry(self, kind: str, key: str) -> Iterator[None]:
        """Hold an entry's lock against other processes and threads. It is released if its holder dies.

        Each entry's lock is one byte of a shared empty file, so locks use no disk space.
        """
        byte = int(compute_digest(kind, key)[:15], 16)
        with self.convert_write_errors():
            file = FileIO(self.ensure_directory(LOCKS) / "bytes", "a")
        with file:
            fcntl.fcntl(file, fcntl.F_OFD_SETLKW, _LOCK_REQUEST.pack(fcntl.F_WRLCK, os.SEEK_SET, byte, 1, 0))
            yield

    @contextmanager
    def lock_library(self, key: str) -> Iterator[None]:
        """Lock the part `key` of the library's directory, and record the changes made to it as ours."""
        with self.lock_entry(LIBRARY, key):
            try:
                yield
            finally:
                self._record_changes(LIBRARY)

    def get_or_build(self, kind: str, key: str, build: Callable[[], bytes]) -> bytes:
        """Return an entry's data. If it is missing, call `build` under its lock and store the result."""
        data = self.read_entry(kind, key)
        if data is None:
            with self.lock_entry(kind, key):
                data = self.read_entry(kind, key)
                if data is None:
                    data = build()
                    self.write_entry(kind, key, data)
        return data

    def measure_size(self, *directory_names: str) -> int:
        """Return the total size in bytes of the files in the subdirectories `directory_names`."""
        files = (file for name in directory_names for file in (self.root / name).rglob("*"))
        return sum(file.stat().st_size for file in files if file.is_file())

    def remove_directories(self, *directory_names: str) -> None:
        """Delete the subdirectories `directory_names`. The root stays: it may hold the user's own files."""
        for name in directory_names:
            shutil.rmtree(self.ensure_directory(name))


def _get_size_limit() -> int:
    """Return the cache's size limit in bytes, which GOCELL_CACHE_MB sets."""
    setting = os.environ.get("GOCELL_CACHE_MB") or str(_DEFAULT_LIMIT_MB)
    if not setting.isdecimal():
        raise CacheError(f"GOCELL_CACHE_MB is {setting}, and should be a number of megabytes")
    return int(setting) * 1_000_000
