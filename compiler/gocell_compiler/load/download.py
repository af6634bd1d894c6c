"""The process that downloads conda-forge's Go package. Usage: download.py VERSION DIRECTORY

It reads the channel from GOCELL_CHANNEL, since a URL may hold a password and any user can list arguments.
It unpacks the package into DIRECTORY/package, and prints its progress, or the cause of its failure.
"""

import asyncio
import hashlib
import os
import sys
from pathlib import Path
from typing import BinaryIO

from rattler import Client, Gateway, RepoDataRecord, solve
from rattler.package_streaming import download_to_writer, extract

_MEGABYTE = 1_000_000
_TIMEOUT_SECONDS = 900
_REQUEST_RETRIES = 4
_TRANSFER_ATTEMPTS = 3


def _report_progress(message: str) -> None:
    print(f"progress: {message}", flush=True)


class _CountingWriter:
    """Writes to `file`, and reports progress towards `total` bytes after each megabyte."""

    def __init__(self, file: BinaryIO, total: int) -> None:
        self._file = file
        self._total = total

    def write(self, chunk: bytes) -> None:
        before = self._file.tell() // _MEGABYTE
        self._file.write(chunk)
        if (after := self._file.tell() // _MEGABYTE) > before:
            _report_progress(f"Downloading Go's library: {after} of {self._total // _MEGABYTE} MB")


async def _download_archive(client: Client, record: RepoDataRecord, archive: Path) -> None:
    """Download `record` to `archive`. Retry a truncated response, which the client's own retries miss."""
    for attempts_left in reversed(range(_TRANSFER_ATTEMPTS)):
        with archive.open("wb") as file:
            try:
                await download_to_writer(client, record.url, _CountingWriter(file, record.size or 0))
                return
            except Exception:
                if not attempts_left or not file.tell():
                    raise


async def _fetch_package(channel: str, version: str, directory: Path) -> None:
    """Find Go `version` on `channel`, download it, verify its checksum and unpack it in `directory`."""
    _report_progress(f"Looking up Go {version} on {channel}")
    client = Client.default_client(max_retries=_REQUEST_RETRIES, timeout=_TIMEOUT_SECONDS)
    gateway = Gateway(cache_dir=directory / "index", client=client)
    records = await solve([channel], [f"go {version}.*", "_go_select * nocgo"], gateway=gateway)
    record = next(record for record in records if record.name.normalized == "go")

    archive = directory / record.file_name
    await _download_archive(client, record, archive)
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise ValueError(f"{record.file_name} does not match its checksum")

    _report_progress("Unpacking Go's library")
    try:
        extract(archive, directory / "package")
    except Exception as error:
        raise OSError(f"cannot unpack the package: {error}") from error


def main() -> None:
    version, directory = sys.argv[1:]
    status = 0
    try:
        os.mkdir(directory)
        asyncio.run(_fetch_package(os.environ["GOCELL_CHANNEL"], version, Path(directory)))
    except Exception as error:  # rattler's errors share no base class
        print(error, flush=True)
        status = 1
    os._exit(status)  # rattler's threads can crash an interpreter that shuts down under them


if __name__ == "__main__":
    main()
