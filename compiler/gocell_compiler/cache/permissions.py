"""Makes a cache directory private again after other users had write access to it.

Kubernetes adds group write permission to a whole volume at each mount. The contents are still usable if
nobody used that permission, and modification times prove it: a write, a rename or a new file sets one to
the current time, and only a file's owner can set any other. So each of our own changes is followed by a
checkpoint: a file whose modification time is the current time less a fixed offset.
"""

import fcntl
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

SHARED_WRITE_BITS = stat.S_IWGRP | stat.S_IWOTH

_CHECKPOINT = ".checkpoint"
_CHECKPOINT_OFFSET_NS = 40 * 365 * 86_400 * 10**9
_UNVERIFIED_BIT = stat.S_ISVTX  # set during verification, so that an interrupted one is repeated


def is_private(status: os.stat_result) -> bool:
    """Return whether the directory with `status` is verified, and writable by its owner only."""
    return not status.st_mode & (SHARED_WRITE_BITS | _UNVERIFIED_BIT)


def write_checkpoint(directory: Path) -> None:
    """Record that the owner made all changes in `directory` until now."""
    with open(directory / _CHECKPOINT, "a") as file:
        now_ns = time.time_ns()
        os.utime(file.fileno(), ns=(now_ns, now_ns - _CHECKPOINT_OFFSET_NS))


def restore_privacy(directory: Path, patterns: Sequence[str]) -> None:
    """Revoke others' write access, and delete the children that match `patterns` if any was modified."""
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        if is_private(os.fstat(descriptor)):  # another process restored it first
            return
        os.fchmod(descriptor, stat.S_IRWXU | _UNVERIFIED_BIT)
        if os.fstat(descriptor).st_mode & SHARED_WRITE_BITS:
            raise PermissionError("other users can write to it, and its file system ignores chmod")
        children = [child for pattern in patterns for child in directory.glob(pattern)]
        checkpoint_ns = _read_checkpoint(directory)
        if os.fstat(descriptor).st_mtime_ns > checkpoint_ns or not all(
            _verify_tree(str(child), checkpoint_ns) for child in children
        ):
            for child in (directory / _CHECKPOINT, *children):
                _remove_tree(child)
        write_checkpoint(directory)
        os.fchmod(descriptor, stat.S_IRWXU)
    finally:
        os.close(descriptor)


def _read_checkpoint(directory: Path) -> int:
    """Return the time of the last checkpoint, or 0 if it is missing or another user modified it."""
    with suppress(FileNotFoundError):
        status = (directory / _CHECKPOINT).lstat()
        checkpoint_ns = status.st_mtime_ns + _CHECKPOINT_OFFSET_NS
        if status.st_uid == os.geteuid() and checkpoint_ns <= time.time_ns():
            return checkpoint_ns
    return 0


def _verify_tree(path: str, checkpoint_ns: int) -> bool:
    """Revoke others' write access below `path`. Return whether all of it predates the checkpoint."""
    status = os.lstat(path)
    if status.st_uid != os.geteuid():
        return False
    if status.st_mode & SHARED_WRITE_BITS and not stat.S_ISLNK(status.st_mode):
        os.chmod(path, stat.S_IMODE(status.st_mode) & ~SHARED_WRITE_BITS)
        if stat.S_ISREG(status.st_mode) and _is_open_for_writing(path):
            return False
    if os.lstat(path).st_mtime_ns > checkpoint_ns:
        return False
    names = os.listdir(path) if stat.S_ISDIR(status.st_mode) else []
    return all(_verify_tree(f"{path}/{name}", checkpoint_ns) for name in names)


def _is_open_for_writing(path: str) -> bool:
    """Return whether any process has `path` open for writing, which chmod does not revoke.

    Linux refuses a read lease while a writable descriptor exists.
    """
    with open(path, "rb", buffering=0) as file:
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:  # other errors mean a file system without leases
            return isinstance(error, BlockingIOError)
    return False


def _remove_tree(path: Path) -> None:
    if path.is_dir(follow_symlinks=False):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
