"""Values, instructions, blocks and functions.

Values have Go types. Types with one representation are interchangeable, so there is no cast: a named
type can replace its underlying type, and any pointer, map, channel or func can replace any other.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from ..source.files import NO_POS, SourceFile
from ..types.model import Signature, Type


class Op(Enum):
    """The operations. The comment beside each gives its printed form, with `aux` in braces."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and slow

    # Both operands have the result's type. Integers wrap, and their type gives the signedness.
    ADD = "add"  # t = add x, y
    SUB = "sub"
    MUL = "mul"
    DIV = "div"  # an integer y is not zero, and the minimum integer over -1 is itself
    REM = "rem"
    AND = "and"  # on booleans too, as are OR and XOR
    OR = "or"
    XOR = "xor"  # with {OPAQUE}, escape analysis does not follow an address through it
    SHL = "shl"  # t = shl x, n      n is any integer type, is not negative, and may exceed x's width
    SHR = "shr"
    NEG = "neg"  # t = neg x
    NOT = "not"  # t = not x         boolean or bitwise

    # On integers and floats, and for EQ and NE also on booleans and pointers.
    EQ = "eq"  # t = eq x, y
    NE = "ne"
    LT = "lt"
    LE = "le"
    GT = "gt"
    GE = "ge"

    CONVERT = "convert"  # t = convert x     between numbers, or between uintptr and a pointer
    SELECT = "select"  # t = select c, x, y  on scalars
    PHI = "phi"  # t = phi x, y              one operand for each of the block's predecessors, in order

    # Aggregates: see `abi.representation`. PACK builds no memory value, though a tuple may hold one.
    PACK = "pack"  # t = pack x, y, z
    EXTRACT = "extract"  # t = extract x {index}

    # Memory. No operation looks at the type of its address operand, or checks it for nil.
    ALLOC = "alloc"  # p = alloc {Storage}      a fresh zeroed variable of the type that p points to
    LOAD = "load"  # t = load p
    STORE = "store"  # store p, x
    FIELD = "field"  # q = field p {FieldRef}
    INDEX = "index"  # q = index p, i           p plus i times the size of what q points to; i is an int
    MOVE = "move"  # move p, q, n {Type}        copies n elements from q to p, which may overlap

    # Checks panic, or do nothing.
    NIL_CHECK = "nil_check"  # nil_check p
    BOUNDS_CHECK = "bounds_check"  # bounds_check i, n {Bounds}   both 64 bits wide, compared unsigned
    GUARD = "guard"  # guard ok {symbol}        calls the runtime's `symbol()` unless ok

    # Calls have the type of their one result, or a Tuple.
    CALL = "call"  # t = call f, x, y           f is a FuncRef, or a func value that is not nil
    INVOKE = "invoke"  # t = invoke itab, data, x, y {index}      an interface's method
    INTRINSIC = "intrinsic"  # t = intrinsic x, y {Intrinsic}
    CLOSURE = "closure"  # f = closure code, x, y {Storage}       x and y become code's captures

    # Each block ends in one of these.
    JUMP = "jump"  # jump -> b1
    BRANCH = "branch"  # branch c -> b1, b2     the two differ
    RETURN = "return"  # return x, y
    UNREACHABLE = "unreachable"  # after a call that never returns


OPAQUE = "opaque"


class Storage(Enum):
    """The `aux` of an ALLOC or CLOSURE: where the object is allocated."""

    STACK = "stack"  # final: even where its address is passed on, only its contents may escape
    HEAP = "heap"  # unless escape analysis proves that it does not escape


class PreciseCall(Enum):
    """The `aux` of a CALL during which the collector scans only live values: see `llvm.stack_maps`."""

    EXACT = "exact"  # the callee makes precise calls too, so only the registers are cleared
    WIPED = "wiped"  # it does not, so the stack below the caller's frame is cleared too


class Bounds(Enum):
    """What a bounds check guards. INDEX needs i < n and the others i <= n.

    A failure calls runtime.panicBounds(i, n, code), where code is twice this number, plus 1 if i is signed.
    """

    INDEX = 0  # s[i]
    SLICE_LEN = 1  # s[:i] of a string or array
    SLICE_CAP = 2  # s[:i]
    SLICE_LOW = 3  # s[i:n]
    SLICE3_LEN = 4  # s[::i] of an array
    SLICE3_CAP = 5  # s[::i]
    SLICE3_HIGH = 6  # s[:i:n]
    SLICE3_LOW = 7  # s[i:n:]
    TO_ARRAY = 8  # [i]T(s), where s has length n


@dataclass(frozen=True, slots=True)
class FieldRef:
    """The `aux` of a FIELD: the field's index and name, and its offset in bytes."""

    index: int
    offset: int
    name: str


@dataclass(slots=True, eq=False)
class Origin:
    """The source function that an instruction came from, as a traceback shows it."""

    name: str
    file: SourceFile | None
    pos: int = NO_POS
    is_wrapper: bool = False  # compiler-generated: tracebacks and recover skip it
    caller: Origin | None = None  # where it was inlined
    call_pos: int = NO_POS  # in the caller's file


@dataclass(slots=True, eq=False, repr=False)
class Value:
    """An SSA value: an instruction, a parameter or a constant. Values compare by identity."""

    type: Type


@dataclass(slots=True, eq=False)
class Const(Value):
    """A boolean, an integer in its type's range, a float or a string. None is the zero of any other type."""

    value: bool | int | float | bytes | None


@dataclass(slots=True, eq=False)
class GlobalRef(Value):
    """The address of a global variable."""

    symbol: str


@dataclass(slots=True, eq=False)
class FuncRef(Value):
    """A function: called directly, or as a func value. A method's receiver is its first parameter."""

    symbol: str


@dataclass(slots=True, eq=False)
class TypeRef(Value):
    """The address of a type's descriptor."""

    described: Type


@dataclass(slots=True, eq=False)
class ItabRef(Value):
    """The address of the method table through which `concrete` implements `interface`."""

    concrete: Type
    interface: Type


@dataclass(slots=True, eq=False)
class Param(Value):
    """A parameter or capture of a function."""

    name: str


@dataclass(slots=True, eq=False, repr=False)
class Instr(Value):
    """An instruction, and the value that it yields. One without a value has the empty Tuple as its type."""

    op: Op
    args: list[Value]
    aux: Any
    origin: Origin
    pos: int
    name: str = ""  # of the source variable that it holds, for display


class BlockKind(Enum):
    """The role of a block, where a pass depends on it."""

    PLAIN = auto()
    APPEND_GROWTH = auto()  # grows the slice of an append(s, x, y), but not of an append(s, more...)
    INDIRECT_FALLBACK = auto()  # an indirect call's target has been tested, and did not match


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """A basic block. The order of `preds` is that of each phi's operands."""

    label: str  # only for display, such as "for.body", and need not be unique
    instrs: list[Instr] = field(default_factory=list)  # phis first, a terminator last
    preds: list[Block] = field(default_factory=list)
    succs: list[Block] = field(default_factory=list)
    kind: BlockKind = BlockKind.PLAIN
    is_cold: bool = False  # rarely executed, so a branch to it is weighted as unlikely


class FunctionKind(Enum):
    """The construct from which a function was generated."""

    PLAIN = auto()  # a declared function, a generic instance or a generated helper
    LITERAL = auto()
    REPLACEABLE_LITERAL = auto()  # a function literal in a notebook, whose code a later cell may replace
    RANGE_BODY = auto()  # the body of a range over a function
    PROTECTED_BODY = auto()  # the body of a function that may recover
    THUNK = auto()  # makes the call of a go or defer statement, or of a method value
    PACKAGE_INIT = auto()  # initializes a package's variables, and calls its INIT_FUNCTIONs
    INIT_FUNCTION = auto()  # a package's `func init()`. That of a cell is PLAIN.
    CELL_INIT = auto()  # runs a cell's initializers, and then its statements
    CELL_STATEMENTS = auto()


@dataclass(slots=True, eq=False, repr=False)
class Function:
    """A function as a control-flow graph. Every block is reachable, and the first has no predecessors."""

    symbol: str
    signature: Signature
    origin: Origin
    params: list[Param]
    # A closure is a pointer to its code's address, followed by these as the fields of a struct.
    captures: list[Param] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # none if it is defined elsewhere, as in assembly
    shared: bool = False  # any module may define it, and the first one linked wins
    directives: frozenset[str] = frozenset()
    unaliased: frozenset[str] = frozenset()  # globals that no pointer refers to while it runs
    kind: FunctionKind = FunctionKind.PLAIN


@dataclass(slots=True, eq=False)
class Global:
    """A global variable, or anonymous static data."""

    symbol: str
    type: Type
    # Byte offsets and the constants there (anything but an Instr or Param). The rest is zero.
    contents: list[tuple[int, Value]] = field(default_factory=list)
    shared: bool = False


@dataclass(slots=True, eq=False)
class Module:
    """The functions and globals that are compiled together."""

    functions: list[Function] = field(default_factory=list)
    globals: list[Global] = field(default_factory=list)
