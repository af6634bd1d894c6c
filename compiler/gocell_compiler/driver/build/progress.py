"""The progress reports of a build."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """Package counts, and the paths being compiled. The last report of a build has `done == total`."""

    done: int
    total: int
    active: tuple[str, ...]


type ProgressCallback = Callable[[Progress], None]
