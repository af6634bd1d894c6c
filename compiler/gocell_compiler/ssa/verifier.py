"""The SSA verifier. It checks the invariants of ir.py: structure, then dominance, then operand types."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NoReturn

from ..abi.representation import get_component_types, get_result_type, is_memory_type
from ..types.model import Array, Basic, Chan, Kind, Map, Pointer, Signature, Tuple, Type
from ..types.predicates import is_boolean, is_float, is_integer, is_string, is_unsigned, is_untyped
from ..types.sizes import WORD, get_type_size
from .dominators import DominatorTree, compute_reverse_postorder
from .ir import Block, Bounds, Const, FieldRef, Function, Instr, Op, Param, Storage, Value
from .printer import Printer, has_value

_SUCCESSOR_COUNTS = {Op.JUMP: 1, Op.BRANCH: 2, Op.RETURN: 0, Op.UNREACHABLE: 0}


class InvalidSSA(Exception):
    """An IR invariant was violated, by the compiler or by a user's pass."""

    def __init__(self, problem: str, listing: str) -> None:
        super().__init__(problem, listing)
        self.problem = problem
        self.listing = listing

    def __str__(self) -> str:
        return f"{self.problem}\n\n{self.listing}"


def verify_function(function: Function, after: str = "") -> None:
    """Raise InvalidSSA if `function` is malformed. `after` names the preceding stage in the message."""
    if function.blocks:
        verifier = _Verifier(function, after)
        verifier.check_structure()
        verifier.check_dominance()
        verifier.check_operand_types()


class _Verifier:
    def __init__(self, function: Function, after: str) -> None:
        self.function = function
        self.after = after

    def raise_error(self, problem: str, block: Block, instr: Instr | None = None) -> NoReturn:
        """Raise InvalidSSA for `problem` at `instr` in `block`, with a listing of the function."""
        printer = Printer(self.function)
        location = printer.get_block_name(block) + (
            f", `{printer.format_instr(instr, block)}`" if instr else ""
        )
        stage = f" after {self.after}" if self.after else ""
        raise InvalidSSA(
            f"invalid SSA{stage} in {self.function.symbol}, {location}: {problem}", printer.format_function()
        )

    def check_structure(self) -> None:
        """Check that every block is listed once and is reachable, and that `preds` and `succs` agree."""
        blocks = self.function.blocks
        if blocks[0].preds:
            self.raise_error("the entry has predecessors", blocks[0])
        listed = Counter(blocks)
        reachable = set(compute_reverse_postorder(self.function))
        outgoing = Counter((block, succ) for block in blocks for succ in block.succs)
        incoming = Counter((pred, block) for block in blocks for pred in block.preds)
        for (source, target), count in (outgoing + incoming).items():
            if source not in listed or target not in listed:
                self.raise_error("an edge leaves the function", source if source in listed else target)
            if count != 2 or outgoing[source, target] != 1:
                self.raise_error("an edge is not listed once in succs and once in preds", target)
        for block in blocks:
            if listed[block] > 1:
                self.raise_error("the block is listed twice", block)
            if block not in reachable:
                self.raise_error("the block is unreachable", block)
            self.check_block(block)

    def check_block(self, block: Block) -> None:
        """Check that `block` has its phis first, one terminator last, and the matching number of edges."""
        if not block.instrs or block.instrs[-1].op not in _SUCCESSOR_COUNTS:
            self.raise_error("the block has no terminator", block)
        if len(block.succs) != _SUCCESSOR_COUNTS[block.instrs[-1].op]:
            self.raise_error("wrong number of successors", block, block.instrs[-1])
        past_phis = False
        for instr in block.instrs[:-1]:
            if instr.op in _SUCCESSOR_COUNTS:
                self.raise_error("a terminator in the middle of a block", block, instr)
            if instr.op is not Op.PHI:
                past_phis = True
            elif past_phis:
                self.raise_error("a phi follows another kind of instruction", block, instr)
            elif len(instr.args) != len(block.preds) or not block.preds:
                self.raise_error("a phi needs one operand for each predecessor", block, instr)

    def check_dominance(self) -> None:
        """Check that the definition of every operand dominates its use."""
        dominators = DominatorTree(self.function)
        params = {*self.function.params, *self.function.captures}
        definitions: dict[Value, tuple[Block, int]] = {}
        for block in self.function.blocks:
            for index, instr in enumerate(block.instrs):
                if instr in definitions:
                    self.raise_error("the instruction is listed twice", block, instr)
                definitions[instr] = block, index
        for block in self.function.blocks:
            for index, instr in enumerate(block.instrs):
                for number, arg in enumerate(instr.args):
                    if not isinstance(arg, Value):
                        self.raise_error(f"operand {number} is {arg!r}, which is no value", block, instr)
                    if not isinstance(arg, Instr | Param) or arg in params:
                        continue
                    if arg not in definitions:
                        self.raise_error(f"operand {number} is not in this function", block, instr)
                    defining_block, position = definitions[arg]
                    if instr.op is Op.PHI:  # it reads its operand at the end of the predecessor
                        is_dominated = dominators.dominates(defining_block, block.preds[number])
                    else:
                        is_dominated = (
                            position < index
                            if defining_block is block
                            else dominators.dominates(defining_block, block)
                        )
                    if not is_dominated:
                        self.raise_error(
                            f"the definition of operand {number} does not dominate it", block, instr
                        )

    def check_operand_types(self) -> None:
        """Check each instruction's constants, operand count and operand types against `_RULES`."""
        results = [result.type for result in self.function.signature.results]
        for block in self.function.blocks:
            for instr in block.instrs:
                if not all(_is_valid_constant(arg) for arg in instr.args if isinstance(arg, Const)):
                    self.raise_error("a constant is untyped, or does not fit its type", block, instr)
                if instr.op is Op.RETURN and not _match_types(instr.args, results):
                    self.raise_error("the operands differ from the function's results", block, instr)
                if instr.op in _WITHOUT_VALUE and has_value(instr):
                    self.raise_error("the operation yields no value", block, instr)
                count, rule, expected = _RULES[instr.op]
                if count is not None and len(instr.args) != count:
                    self.raise_error(f"expected {count} operands", block, instr)
                if not rule(instr, *(arg.type for arg in instr.args)):
                    shapes = ", ".join(_format_representation(arg.type) for arg in instr.args)
                    self.raise_error(
                        f"expected {expected}, found ({shapes}) giving {_format_representation(instr.type)}",
                        block,
                        instr,
                    )


def _format_representation(t: Type) -> str:
    """Format the machine representation of `t`. Interchangeable types give the same text."""
    if _is_pointer(t):
        return "ptr"
    if isinstance(array := t.underlying, Array) and array.length != 1:
        return f"[{array.length}]{_format_representation(array.elem)}"
    if (parts := get_component_types(t)) is not None:
        return "{" + " ".join(map(_format_representation, parts)) + "}"
    if is_untyped(t) or not isinstance(t.underlying, Basic):
        return "invalid"
    kind = "bool" if is_boolean(t) else "float" if is_float(t) else "int"
    return f"{kind}{8 * get_type_size(t)}"


def _is_pointer(t: Type) -> bool:
    """Return whether `t` is represented as a single pointer, as maps, channels and funcs are too."""
    under = t.underlying
    return isinstance(under, Pointer | Map | Chan | Signature) or (
        isinstance(under, Basic) and under.kind is Kind.UNSAFE_POINTER
    )


def _is_number(t: Type) -> bool:
    return is_integer(t) or is_float(t)


def _is_word(t: Type) -> bool:
    """Return whether `t` is an integer type as wide as a pointer."""
    return is_integer(t) and get_type_size(t) == WORD


def _is_scalar(t: Type) -> bool:
    return _is_number(t) or is_boolean(t) or _is_pointer(t)


def _have_same_representation(first: Type, *others: Type) -> bool:
    return all(
        other is first or _format_representation(other) == _format_representation(first) for other in others
    )


def _match_types(values: Sequence[Value], types: Sequence[Type]) -> bool:
    """Return whether `values` have the representations of `types`, pairwise."""
    return len(values) == len(types) and all(
        _have_same_representation(v.type, t) for v, t in zip(values, types, strict=True)
    )


def _is_valid_constant(constant: Const) -> bool:
    """Return whether `constant` is typed, and its value is of the right class and in its type's range."""
    t, value = constant.type, constant.value
    if is_untyped(t):
        return False
    if is_integer(t):
        bits = 8 * get_type_size(t)
        least = 0 if is_unsigned(t) else -(1 << bits - 1)
        return type(value) is int and least <= value < least + (1 << bits)
    kind = bool if is_boolean(t) else float if is_float(t) else bytes if is_string(t) else type(None)
    return type(value) is kind


def _is_valid_arithmetic(instr: Instr, *types: Type) -> bool:
    return _is_number(instr.type) and _have_same_representation(instr.type, *types)


def _is_valid_bitwise(instr: Instr, *types: Type) -> bool:
    return (is_integer(instr.type) or is_boolean(instr.type)) and _have_same_representation(
        instr.type, *types
    )


def _is_valid_shift(instr: Instr, x: Type, n: Type) -> bool:
    return is_integer(x) and is_integer(n) and _have_same_representation(instr.type, x)


def _is_valid_equality(instr: Instr, x: Type, y: Type) -> bool:
    return is_boolean(instr.type) and _is_scalar(x) and _have_same_representation(x, y)


def _is_valid_ordering(instr: Instr, x: Type, y: Type) -> bool:
    return _is_valid_equality(instr, x, y) and _is_number(x) and is_unsigned(x) == is_unsigned(y)


def _is_valid_convert(instr: Instr, x: Type) -> bool:
    ends = (x, instr.type)
    return all(map(_is_number, ends)) or all(_is_pointer(t) or _is_word(t) for t in ends)


def _is_valid_select(instr: Instr, condition: Type, x: Type, y: Type) -> bool:
    return is_boolean(condition) and _is_scalar(x) and _have_same_representation(instr.type, x, y)


def _is_valid_phi(instr: Instr, *types: Type) -> bool:
    parts = instr.type.types if isinstance(instr.type, Tuple) else [instr.type]
    return not any(map(is_memory_type, parts)) and _have_same_representation(instr.type, *types)


def _is_valid_pack(instr: Instr, *types: Type) -> bool:
    parts = None if is_memory_type(instr.type) else get_component_types(instr.type)
    return parts is not None and _match_types(instr.args, parts)


def _is_valid_extract(instr: Instr, x: Type) -> bool:
    parts = None if is_memory_type(x) else get_component_types(x)
    return (
        parts is not None
        and instr.aux in range(len(parts))
        and _have_same_representation(instr.type, parts[instr.aux])
    )


def _is_valid_alloc(instr: Instr) -> bool:
    return isinstance(instr.type.underlying, Pointer) and isinstance(instr.aux, Storage)


def _is_valid_field(instr: Instr, p: Type) -> bool:
    return _is_pointer(p) and _is_pointer(instr.type) and isinstance(instr.aux, FieldRef)


def _is_valid_index(instr: Instr, p: Type, i: Type) -> bool:
    return _is_pointer(p) and _is_word(i) and isinstance(instr.type.underlying, Pointer)


def _is_valid_move(instr: Instr, p: Type, q: Type, n: Type) -> bool:
    return _is_pointer(p) and _is_pointer(q) and _is_word(n) and isinstance(instr.aux, Type)


def _is_valid_bounds_check(instr: Instr, i: Type, n: Type) -> bool:
    return _is_word(i) and _is_word(n) and isinstance(instr.aux, Bounds)


def _is_valid_call(instr: Instr, *types: Type) -> bool:
    if not types or not _is_pointer(types[0]):
        return False
    signature = types[0].underlying
    if not isinstance(signature, Signature):
        return True  # any pointer may stand for a func value
    if not _have_same_representation(instr.type, get_result_type(signature)):
        return False
    args, params = instr.args[1:], [param.type for param in signature.params]
    return _match_types(args, params) or _match_types(
        args[1:], params
    )  # a method's type may leave out its receiver


def _is_valid_invoke(instr: Instr, *types: Type) -> bool:
    return len(types) >= 2 and all(map(_is_pointer, types[:2])) and isinstance(instr.aux, int)


def _is_valid_closure(instr: Instr, *types: Type) -> bool:
    return (
        bool(types) and _is_pointer(types[0]) and _is_pointer(instr.type) and isinstance(instr.aux, Storage)
    )


def _accept_any_operands(instr: Instr, *types: Type) -> bool:
    return True


_WITHOUT_VALUE = {Op.STORE, Op.MOVE, Op.NIL_CHECK, Op.BOUNDS_CHECK, Op.GUARD, *_SUCCESSOR_COUNTS}

# For each operation: the operand count (None if variable), a predicate on the instruction and its operand
# types, and a description of what the predicate expects.
_RULES: dict[Op, tuple[int | None, Callable[..., bool], str]] = {
    **dict.fromkeys(
        (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM), (2, _is_valid_arithmetic, "numbers of one type")
    ),
    **dict.fromkeys((Op.AND, Op.OR, Op.XOR), (2, _is_valid_bitwise, "integers or booleans of one type")),
    **dict.fromkeys((Op.SHL, Op.SHR), (2, _is_valid_shift, "an integer of the result's type and a count")),
    **dict.fromkeys((Op.EQ, Op.NE), (2, _is_valid_equality, "scalars of one type")),
    **dict.fromkeys(
        (Op.LT, Op.LE, Op.GT, Op.GE), (2, _is_valid_ordering, "numbers of one type and signedness")
    ),
    Op.NEG: (1, _is_valid_arithmetic, "a number of the result's type"),
    Op.NOT: (1, _is_valid_bitwise, "an integer or boolean of the result's type"),
    Op.CONVERT: (1, _is_valid_convert, "two numbers, or a pointer and a word"),
    Op.SELECT: (3, _is_valid_select, "a boolean and two scalars of the result's type"),
    Op.PHI: (None, _is_valid_phi, "operands of the result's type, which is not a memory type"),
    Op.PACK: (None, _is_valid_pack, "the components of a type that is not a memory type"),
    Op.EXTRACT: (1, _is_valid_extract, "an aggregate that is not a memory value, and its component's type"),
    Op.ALLOC: (0, _is_valid_alloc, "a pointer type and a Storage"),
    Op.LOAD: (1, lambda _, p: _is_pointer(p), "a pointer"),
    Op.STORE: (2, lambda _, p, x: _is_pointer(p), "a pointer and a value"),
    Op.FIELD: (1, _is_valid_field, "a pointer and a FieldRef, giving a pointer"),
    Op.INDEX: (2, _is_valid_index, "a pointer and an int, giving a pointer to the element"),
    Op.MOVE: (3, _is_valid_move, "two pointers, an int and the element type"),
    Op.NIL_CHECK: (1, lambda _, p: _is_pointer(p), "a pointer"),
    Op.BOUNDS_CHECK: (2, _is_valid_bounds_check, "two 64-bit integers and a Bounds"),
    Op.GUARD: (1, lambda instr, ok: is_boolean(ok) and isinstance(instr.aux, str), "a boolean and a symbol"),
    Op.CALL: (None, _is_valid_call, "a function, and the arguments and results of its signature"),
    Op.INVOKE: (None, _is_valid_invoke, "a method table, a data word and a method's index"),
    Op.INTRINSIC: (None, _accept_any_operands, ""),
    Op.CLOSURE: (None, _is_valid_closure, "a function and a Storage, giving a func"),
    Op.JUMP: (0, _accept_any_operands, ""),
    Op.BRANCH: (1, lambda _, condition: is_boolean(condition), "a boolean"),
    Op.RETURN: (None, _accept_any_operands, ""),
    Op.UNREACHABLE: (0, _accept_any_operands, ""),
}
