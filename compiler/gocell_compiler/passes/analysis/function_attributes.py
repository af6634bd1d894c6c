"""The attributes that the compiler assumes for functions of the runtime and the standard library.

They are declared here and not inferred, because a package is compiled without waiting for the runtime.
The passes and the LLVM writer ask for an attribute, and do not test a symbol's spelling. Escape summaries are
declared in `escape.escape_annotations`.
"""

from enum import Flag, auto
from functools import lru_cache

from ...abi.mangling import is_in_package
from ...ssa.ir import FuncRef, Instr, Op


class Attribute(Flag):
    """A declared property of a function."""

    # Memory effects. A function without these may read and write anything.
    UNSYNCHRONIZED = auto()  # neither runs user code, nor synchronizes with a goroutine that does
    READS_ONLY = auto()  # writes nothing, if it returns
    READS_ARGUMENTS_ONLY = auto()  # reads only through its arguments, writes nothing, and always returns
    WRITES_HIDDEN_STATE_ONLY = auto()  # writes nothing that its caller sees, but is never merged or moved
    PURE_ON_NUMBERS = auto()  # accesses no memory, if it takes no pointer and returns a float64

    # Allocation
    RETURNS_NEW_MEMORY = auto()  # no other pointer aliases its result
    ONLY_ALLOCATES = auto()  # changes no existing variable
    HAS_BUFFERED_VARIANT = auto()  # allocates its result; its variant with the suffix "In" takes a buffer
    GROWS_SLICE = auto()  # allocates the array that `append` needs
    PUSHES_DEFER = auto()  # stores its last argument in the defer frame that is its first

    # Control flow and cost
    RETURNS_TWICE = auto()
    NEEDS_CALLER_FRAME = auto()  # a function that calls it cannot be inlined
    NEVER_INLINED = auto()
    CONSTANT_TIME = auto()  # amortized
    FORCES_COLLECTION = auto()
    YIELDS_TO_USER_CODE = auto()  # waits for another goroutine, or runs deferred calls
    RUNTIME_INTERNAL = auto()  # needs no safepoint poll around it in library code, and has no stack maps


_MAP_LOOKUP = Attribute.UNSYNCHRONIZED | Attribute.WRITES_HIDDEN_STATE_ONLY
_STRING_READER = Attribute.UNSYNCHRONIZED | Attribute.READS_ARGUMENTS_ONLY
# Escape analysis looks for these calls, so they must survive inlining.
_BUFFERED = Attribute.UNSYNCHRONIZED | Attribute.HAS_BUFFERED_VARIANT | Attribute.NEVER_INLINED

_FUNCTION_ATTRIBUTES: dict[str, Attribute] = {
    # Allocation
    "runtime.newobject": Attribute.RETURNS_NEW_MEMORY | Attribute.ONLY_ALLOCATES,
    "runtime.mallocgc": Attribute.RETURNS_NEW_MEMORY,
    "runtime.refill": Attribute.RETURNS_NEW_MEMORY,
    "runtime.makeslice": Attribute.UNSYNCHRONIZED | Attribute.RETURNS_NEW_MEMORY | Attribute.NEVER_INLINED,
    "runtime.growslice": Attribute.UNSYNCHRONIZED | Attribute.GROWS_SLICE | Attribute.CONSTANT_TIME,
    "runtime.makechan": Attribute.UNSYNCHRONIZED,
    # Maps
    "runtime.makemap": Attribute.UNSYNCHRONIZED,
    "runtime.mapaccess2": _MAP_LOOKUP,
    "runtime.mapaccess2_fast32": _MAP_LOOKUP,
    "runtime.mapaccess2_fast64": _MAP_LOOKUP,
    "runtime.mapaccess2_faststr": _MAP_LOOKUP,
    "runtime.mapassign": Attribute.UNSYNCHRONIZED,
    "runtime.mapassign_fast32": Attribute.UNSYNCHRONIZED,
    "runtime.mapassign_fast64": Attribute.UNSYNCHRONIZED,
    "runtime.mapassign_fast64ptr": Attribute.UNSYNCHRONIZED,
    "runtime.mapassign_faststr": Attribute.UNSYNCHRONIZED,
    "runtime.mapdelete": Attribute.UNSYNCHRONIZED,
    "runtime.mapdelete_fast32": Attribute.UNSYNCHRONIZED,
    "runtime.mapdelete_fast64": Attribute.UNSYNCHRONIZED,
    "runtime.mapdelete_faststr": Attribute.UNSYNCHRONIZED,
    "runtime.mapclear": Attribute.UNSYNCHRONIZED,
    "runtime.mapIterStart": Attribute.UNSYNCHRONIZED,
    "runtime.mapIterNext": Attribute.UNSYNCHRONIZED,
    # Strings
    "runtime.stringEqual": _STRING_READER,
    "runtime.stringCompare": _STRING_READER,
    "runtime.decodeRune": _STRING_READER,
    "runtime.concat2": _BUFFERED,
    "runtime.bytesToString": _BUFFERED,
    "runtime.runeToString": _BUFFERED,
    "runtime.stringToBytes": _BUFFERED,
    "runtime.concat2In": Attribute.UNSYNCHRONIZED,
    "runtime.bytesToStringIn": Attribute.UNSYNCHRONIZED,
    "runtime.runeToStringIn": Attribute.UNSYNCHRONIZED,
    "runtime.stringToBytesIn": Attribute.UNSYNCHRONIZED,
    "runtime.concatStrings": Attribute.UNSYNCHRONIZED,
    "runtime.runesToString": Attribute.UNSYNCHRONIZED,
    "runtime.stringToRunes": Attribute.UNSYNCHRONIZED,
    # Defers and panics
    "runtime.deferEnter": Attribute.NEEDS_CALLER_FRAME,
    "runtime.deferRun": Attribute.NEEDS_CALLER_FRAME,
    "runtime.gorecover": Attribute.NEEDS_CALLER_FRAME,
    "runtime.deferPush": Attribute.PUSHES_DEFER,
    "runtime.deferPushHeap": Attribute.PUSHES_DEFER,
    "runtime.deferLeave": Attribute.YIELDS_TO_USER_CODE,
    "runtime.gopanic": Attribute.YIELDS_TO_USER_CODE,
    # Scheduling and collection
    "runtime.pollSlow": Attribute.UNSYNCHRONIZED | Attribute.READS_ONLY,
    "runtime.pollSlowInLibrary": Attribute.READS_ONLY,
    "runtime.chanrecv": Attribute.YIELDS_TO_USER_CODE,
    "runtime.selectgo": Attribute.YIELDS_TO_USER_CODE,
    "time.Sleep": Attribute.YIELDS_TO_USER_CODE,
    "sync.(*WaitGroup).Wait": Attribute.YIELDS_TO_USER_CODE,
    "runtime.GC": Attribute.FORCES_COLLECTION,
    "runtime/debug.FreeOSMemory": Attribute.FORCES_COLLECTION,
    # The child process runs on its parent's stack.
    "syscall.rawVforkSyscall": Attribute.RETURNS_TWICE | Attribute.NEEDS_CALLER_FRAME,
}

# The attributes of every function of a package, by import path.
_PACKAGE_ATTRIBUTES = {
    "math": Attribute.UNSYNCHRONIZED | Attribute.PURE_ON_NUMBERS,
    "runtime": Attribute.RUNTIME_INTERNAL,
}


@lru_cache(maxsize=4096)
def get_attributes(symbol: str) -> Attribute:
    """Return the declared attributes of the function `symbol`. Most functions have none."""
    attributes = _FUNCTION_ATTRIBUTES.get(symbol, Attribute(0))
    for path, package_attributes in _PACKAGE_ATTRIBUTES.items():
        if is_in_package(symbol, path):
            attributes |= package_attributes
    return attributes


def find_functions_with(attribute: Attribute) -> frozenset[str]:
    """Return the symbols that have `attribute` individually, and not through their package."""
    return frozenset(symbol for symbol, declared in _FUNCTION_ATTRIBUTES.items() if attribute in declared)


def calls_function_with(instr: Instr, attribute: Attribute) -> bool:
    """Return whether `instr` is a direct call of a function that has `attribute`."""
    if instr.op is not Op.CALL:
        return False
    callee = instr.args[0]
    return type(callee) is FuncRef and attribute in get_attributes(callee.symbol)
