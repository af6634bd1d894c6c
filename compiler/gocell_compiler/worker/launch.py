"""Starts worker processes."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from ..support.child_processes import start_python

# Without site-packages, Python starts sooner.
_ROOT = str(Path(__file__).parents[2])
_BOOT = f"import sys; sys.path.append({_ROOT!r}); from {__package__}.main import main; main()"


def launch_worker(*host_fds: int, **options: Any) -> tuple[subprocess.Popen[Any], int]:
    """Start a worker, and return its process and the write end of its request pipe.

    `host_fds` are passed on to `RequestHandler`, and `options` to Popen.
    """
    child_requests, requests = os.pipe()
    fds = [child_requests, *host_fds]
    debugger = shlex.split(os.environ.get("GOCELL_WORKER_PREFIX", ""))
    arguments = ["-I", "-S", "-c", _BOOT, *map(str, fds)]
    try:
        return start_python(*arguments, prefix=debugger, pass_fds=fds, **options), requests
    finally:
        os.close(child_requests)
