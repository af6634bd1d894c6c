"""Error messages for resources that the system may refuse: memory, threads and system calls."""

import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import GocellError

_LIMIT_NAMES = {
    resource.RLIMIT_AS: "the limit on address space (ulimit -v)",
    resource.RLIMIT_DATA: "the limit on data size (ulimit -d)",
}
# How Python, the dynamic loader, the C library and LLVM report a refused allocation.
_REFUSED_ALLOCATION = re.compile(
    "MemoryError|failed to map segment|[Cc]annot allocate memory|out of memory|bad_alloc"
    "|can't start new thread"
)


def find_memory_limit() -> str | None:
    """Describe the lower of this process's memory rlimits, which its children inherit, or return None."""
    limits = [(resource.getrlimit(kind)[0], name) for kind, name in _LIMIT_NAMES.items()]
    finite = [(size, name) for size, name in limits if size != resource.RLIM_INFINITY]
    if not finite:
        return None
    size, name = min(finite)
    return f"{name} of {size >> 20} MB"


def describe_memory_limit() -> str:
    """Describe the limit that most likely refused an allocation."""
    return find_memory_limit() or "the system's limits (vm.overcommit_memory, vm.max_map_count)"


def describe_refusal(facility: str, reason: object) -> str:
    return f"gocell needs {facility}, which this system refuses: {reason}"


@contextmanager
def require_facility(facility: str) -> Iterator[None]:
    """Convert an OSError in the block into a GocellError that names `facility`."""
    try:
        yield
    except OSError as error:
        raise GocellError(describe_refusal(facility, error.strerror)) from None


def explain_exhaustion(output: str) -> str | None:
    """Return a message that names a resource limit, if the error text `output` shows that one was hit."""
    limit = find_memory_limit()
    if "MemoryError" in output or (limit and _REFUSED_ALLOCATION.search(output)):
        return f"out of memory: gocell cannot work within {describe_memory_limit()}"
    if "can't start new thread" in output:
        return describe_refusal("another thread", "see ulimit -u and the cgroup's pids.max")
    return None


def explain_exception(error: BaseException) -> str | None:
    """Apply `explain_exhaustion` to `error` and its context. Return None for a GocellError."""
    if isinstance(error, GocellError):
        return None
    return explain_exhaustion(f"{type(error).__name__} {error} {error.__context__}")
