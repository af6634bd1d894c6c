"""The arena: the single address range that holds all code and static data.

It is under 2 GB, so a 32-bit displacement reaches any part of it. Each region commits memory as it fills.
"""

from collections.abc import Sequence
from itertools import accumulate

from .format import SEGMENT_NAMES, TEXT, LinkError
from .mapping import AddressRange

REGION_SIZES = (128 << 20, 1152 << 20, 764 << 20)  # by segment
_COMMIT_STEP = 1 << 20


class Arena:
    """A bump allocator with one region for each segment. Nothing in it is freed or moved.

    Its methods take and return offsets from `base`.
    """

    def __init__(self, region_sizes: Sequence[int] = REGION_SIZES, base: int = 0) -> None:
        """With a `base`, the arena is only filled in this process, and another runs it at that address."""
        self._range, self._is_executable = AddressRange(sum(region_sizes)), not base
        self.memory = self._range.memory
        self.base = base or self._range.start
        self.words = self.memory.cast("Q")
        *self.starts, _ = accumulate(region_sizes, initial=0)
        self.limits = list(accumulate(region_sizes))
        self.tops = list(self.starts)
        self._committed_ends = list(self.starts)
        self.tops[TEXT] += 16  # to the runtime, offset 0 means none

    def append_bytes(self, segment: int, content: bytes, size: int = 0, align: int = 16) -> int:
        """Append `content` to `segment`, padded with zeros to `size`, and return its offset."""
        start = self.tops[segment] + -self.tops[segment] % align
        end = start + max(size, len(content))
        if end > self.limits[segment]:
            limit_mb = (self.limits[segment] - self.starts[segment]) >> 20
            raise LinkError(
                f"out of room for static {SEGMENT_NAMES[segment]}: the limit is {limit_mb} MB in all. "
                "Allocate large variables with new or make, or in a notebook start again with %go reset"
            )
        self.grow_segment(segment, end)
        self.memory[start : start + len(content)] = content
        return start

    def grow_segment(self, segment: int, top: int) -> None:
        """Raise the top of `segment` to the offset `top`, and commit the memory below it."""
        committed_end = self._committed_ends[segment]
        if top > committed_end:
            new_end = min(top + -top % _COMMIT_STEP, self.limits[segment])
            self._range.commit_pages(
                committed_end, new_end - committed_end, self._is_executable and segment == TEXT
            )
            self._committed_ends[segment] = new_end
        self.tops[segment] = top

    def store_word(self, offset: int, value: int) -> None:
        """Write `value` to the aligned word at `offset` atomically, since code may be running."""
        self.words[offset >> 3] = value
