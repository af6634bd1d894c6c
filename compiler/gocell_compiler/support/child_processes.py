"""Starts Python child processes: the worker, LLVM, build jobs, cache eviction and the downloader."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any


def start_python(*arguments: str, prefix: Sequence[str] = (), **options: Any) -> subprocess.Popen[Any]:
    """Start this interpreter with `arguments`, under the command `prefix` if given. `options` go to Popen.

    The working directory stays off the child's module path, so a user's file cannot shadow a module.
    """
    return subprocess.Popen([*prefix, sys.executable, "-P", *arguments], **options)
