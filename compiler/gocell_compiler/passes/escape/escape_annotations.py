"""Escape summaries that are declared and not inferred: by directives, and for the runtime's entry points."""

from ...ssa.ir import Function
from ..summary import NO_LEAK, TO_HEAP, Leak, Leaks


def get_declared_leaks(function: Function) -> Leaks | None:
    """Return the summary that `//go:noescape` or `//go:uintptrescapes` declares for `function`, if any."""
    if "go:noescape" in function.directives:
        return Leaks((NO_LEAK,) * len(function.params))
    if "go:uintptrescapes" in function.directives:
        return Leaks((TO_HEAP,) * len(function.params))
    return None


_CONTENTS = Leak(heap=1)
_RETURNED = Leak(results=((0, 0),))

_NO_ESCAPE_FUNCTIONS = (
    *("mapaccess2", "mapaccess2_fast32", "mapaccess2_fast64", "mapaccess2_faststr", "mapassign_fast32"),
    *("mapdelete", "mapdelete_fast32", "mapdelete_fast64", "mapdelete_faststr"),
    *("makemap", "mapclear", "mapIterStart", "mapIterNext"),
    *("chanrecv", "closechan", "chanlen", "chancap"),
    *("stringEqual", "stringCompare", "decodeRune", "countRunes"),
    *("bytesToString", "stringToBytes", "runesToString", "stringToRunes"),
    *("unsafeSliceCheck", "unsafeStringCheck", "findItab", "efaceEqual", "panicAssert"),
    *("memhash", "memhash32", "memhash64", "strhash", "f32hash", "f64hash", "interhash", "nilinterhash"),
    *("printstring", "printpointer", "printslice", "printiface"),
    *("deferRun", "deferEnter", "deferPop", "deferExit", "deferLeave"),
)

# A package compiles without waiting for the runtime, so these replace its summaries. Each maps a parameter's
# index to its leak. Maps and channels are always in the heap, and so is everything that is read from them.
RUNTIME_LEAKS: dict[str, dict[int, Leak]] = {
    **{f"runtime.{name}": {} for name in _NO_ESCAPE_FUNCTIONS},
    "runtime.mapassign": {2: _CONTENTS},
    "runtime.mapassign_fast64": {},
    "runtime.mapassign_fast64ptr": {2: TO_HEAP},
    "runtime.mapassign_faststr": {2: TO_HEAP},
    "runtime.chansend": {1: _CONTENTS},
    "runtime.selectgo": {0: Leak(heap=2)},
    "runtime.growslice": {0: _RETURNED},  # the new array holds what the old one held
    "runtime.concat2": {0: _RETURNED, 1: _RETURNED},  # if the other operand is empty
    "runtime.concatStrings": {0: Leak(results=((0, 1),))},
    "runtime.concat2In": dict.fromkeys(range(3), _RETURNED),
    **{f"runtime.{name}In": {0: _RETURNED} for name in ("bytesToString", "runeToString", "stringToBytes")},
}
