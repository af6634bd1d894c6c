"""The processors and memory that this process may use, which a container limits through its cgroup."""

import math
import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

_ROOT = Path("/")


def get_processor_count(root: Path = _ROOT) -> int:
    """Return the number of usable processors, with a fractional quota rounded up."""
    counts = [os.process_cpu_count() or 1]
    for cgroup in _list_cgroups(root, "cpu"):
        match _read_words(cgroup / "cpu.max", cgroup / "cpu.cfs_quota_us", cgroup / "cpu.cfs_period_us"):
            case [quota, period] if quota.isdecimal():
                counts.append(math.ceil(int(quota) / int(period)))
    return min(counts)


def get_available_memory(root: Path = _ROOT) -> int | None:
    """Return the bytes left under the tightest limit. The page cache is reclaimable, so it counts as free."""
    sizes = [size * 1024 for size in _read_fields(root / "proc/meminfo", "MemAvailable:")]
    for limit, stat_path in _list_memory_limits(root):
        sizes.append(limit - sum(_read_fields(stat_path, "anon", "total_rss")))
    return min(sizes, default=None)


def find_cgroup_memory_limit(root: Path = _ROOT) -> tuple[int, Path] | None:
    """Return the lowest limit in bytes, and the memory.stat of the cgroup that has it."""
    return min(_list_memory_limits(root), default=None)


def _list_memory_limits(root: Path) -> Iterator[tuple[int, Path]]:
    """Yield each enclosing cgroup's memory limit in bytes, with the path of its memory.stat."""
    for cgroup in _list_cgroups(root, "memory"):
        match _read_words(cgroup / "memory.max", cgroup / "memory.limit_in_bytes"):
            case [limit] if limit.isdecimal():
                yield int(limit), cgroup / "memory.stat"


def _list_cgroups(root: Path, controller: str) -> Iterator[Path]:
    """Yield the directories of this process's cgroup and its ancestors, in version 1 or 2."""
    for line in _read_words(root / "proc/self/cgroup"):
        _, _, membership = line.partition(":")
        controllers, _, path = membership.partition(":/")
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controllers and controller)
            yield from (mount / cgroup for cgroup in (Path(path), *Path(path).parents))


def _read_words(*paths: Path) -> list[str]:
    """Return the whitespace-separated words of those `paths` that are readable."""
    return [word for path in paths if os.access(path, os.R_OK) for word in path.read_text().split()]


def _read_fields(path: Path, *names: str) -> list[int]:
    """Return the integer that follows each of `names` in the file `path`."""
    return [int(value) for name, value in pairwise(_read_words(path)) if name in names]
