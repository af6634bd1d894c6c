"""The file that keeps the complete output of a request whose output is truncated."""

import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gocell_compiler.cache import Store
from gocell_compiler.cache.store import OUTPUT

from .destinations import Item, StreamText

MAX_FILE_BYTES = 250_000_000
MAX_DIRECTORY_BYTES = 1_000_000_000


class OutputLog:
    """A file in the cache, which outlasts the kernel and which only its owner can read. Raises OSError."""

    def __init__(self) -> None:
        directory = Store().ensure_directory(OUTPUT)
        _remove_oldest_files(directory, MAX_DIRECTORY_BYTES - MAX_FILE_BYTES)
        self._file = tempfile.NamedTemporaryFile(  # noqa: SIM115
            prefix=time.strftime("%Y%m%d-%H%M%S-"), suffix=".txt", dir=directory, delete=False
        )
        self.path = self._file.name
        self._remaining_bytes = MAX_FILE_BYTES

    def append_item(self, item: Item) -> None:
        """Append `item`, a display as one line of JSON. Raise OSError beyond MAX_FILE_BYTES."""
        text = item.text if isinstance(item, StreamText) else json.dumps(item.bundle) + "\n"
        content = text.encode(errors="replace")
        self._file.write(content[: self._remaining_bytes])
        self._file.flush()
        self._remaining_bytes -= len(content)
        if self._remaining_bytes < 0:
            raise OSError(f"the file has reached its limit of {MAX_FILE_BYTES // 1_000_000} MB")

    def close(self) -> None:
        with suppress(OSError):  # `append_item` has raised it already
            self._file.close()


def _remove_oldest_files(directory: Path, kept_bytes: int) -> None:
    """Remove the oldest files in `directory` until at most `kept_bytes` remain."""
    for path in sorted(directory.iterdir(), reverse=True):
        with suppress(FileNotFoundError):  # another kernel may be removing them too
            kept_bytes -= path.stat().st_size
            if kept_bytes < 0:
                path.unlink()
