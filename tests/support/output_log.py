"""Reads the file to which the kernel saves truncated output."""

import re
from pathlib import Path


def take_log_text(stderr):
    """Return the content of the file that the note in `stderr` names, and remove the file."""
    path = Path(re.search(r"All of it is in (.*)", stderr)[1])
    assert path.stat().st_mode & 0o077 == 0
    text = path.read_text()
    path.unlink()
    return text
