"""Decides which safepoint polls an instruction gets, by the package of its source function.

That is the function in its `Origin`, so the policy survives inlining and instantiation.
"""

import re
from enum import IntEnum
from functools import lru_cache

from ...abi.mangling import is_in_package
from ...ssa.ir import Origin

# The first elements of the standard library's import paths. A poll in the first set would break the runtime's
# invariants. A path that is missing here only gets more polls than it needs.
_UNPOLLED_ROOTS = frozenset({"runtime", "internal", "sync", "syscall"})
_LIBRARY_ROOTS = frozenset({
    "archive", "bufio", "bytes", "cmp", "compress", "container", "context", "crypto", "database", "debug",
    "embed", "encoding", "errors", "expvar", "flag", "fmt", "go", "gocell", "hash", "html", "image", "index",
    "io", "iter", "log", "maps", "math", "mime", "net", "os", "path", "reflect", "regexp", "slices", "sort",
    "strconv", "strings", "testing", "text", "time", "unicode", "unique", "vendor", "weak",
})  # fmt: skip
_PATH_ROOT = re.compile(r"[^/(\[]*(?=/)|[^.]*")


class PollPolicy(IntEnum):
    """How densely code polls. A loop or a block of mixed origins gets the highest policy among them."""

    NONE = 0
    LIBRARY = 1  # only in loops with calls or inner loops: its other loops are bounded by their data
    MODULE = 2  # any other imported package: in all long loops, and in recursion
    NOTEBOOK = 3  # as MODULE, and it may be stopped while it holds a lock


def get_poll_policy(origin: Origin) -> PollPolicy:
    return _classify_function(origin.name, origin.file is None)


@lru_cache(maxsize=4096)
def _classify_function(name: str, is_generated: bool) -> PollPolicy:
    """Return the policy of the function whose traceback name is `name`."""
    if is_in_package(name, "main"):
        return PollPolicy.NOTEBOOK
    match = _PATH_ROOT.match(name)
    if is_generated or not match or match[0] in _UNPOLLED_ROOTS:  # a map calls generated hash functions
        return PollPolicy.NONE
    return PollPolicy.LIBRARY if match[0] in _LIBRARY_ROOTS else PollPolicy.MODULE
