"""Algebraic simplification (`simplify`): peephole identities, strength reduction and constant folding.

One pass in reverse postorder offers each instruction to the rule for its operation. A rule returns a simpler
value, or None, and may also change the instruction in place. It leaves dead instructions to `dce`.
Floats have no algebraic rules, because x+0 and x*1 are not always x.

Example of `simplify`, after `mem2reg`:

    func f(x uint) uint { return (x + 1 + 2) * 8 % 64 }

    Before:                       After:
    b0: entry                     b0: entry
        t0 = add %x, 1 : uint         t0 = add %x, 1 : uint
        t1 = add t0, 2 : uint         t1 = add %x, 3 : uint
        t2 = mul t1, 8 : uint         t2 = shl t1, 3 : uint
        t3 = rem t2, 64 : uint        t3 = and t2, 63 : uint
        return t3                     return t3
"""

from ...abi.representation import is_memory_type
from ...ssa import ops
from ...ssa.edit import DELETE, Builder, Rule, rewrite_instructions
from ...ssa.ir import Const, Function, Instr, Op, Value
from ...types.predicates import is_float, is_integer, is_unsigned
from ...types.sizes import get_type_size
from ..analysis.addresses import are_interchangeable, defined_by
from ..analysis.branch_conditions import NEGATED_COMPARISON
from ..analysis.constant_folding import FOLDABLE, fold_instruction, integer, wrapped
from ..context import Context


def simplify_instructions(function: Function, context: Context) -> None:
    rewrite_instructions(function, _simplify_instruction, _SIMPLIFIED_OPS)


def _simplify_instruction(instr: Instr, builder: Builder) -> Value | None:
    """Fold `instr` if its operands are constants, and otherwise apply the rule for its operation."""
    op, args = instr.op, instr.args
    if op in FOLDABLE and type(args[0]) is not Instr:
        if constant := fold_instruction(instr, args):
            return constant
        if op in ops.COMMUTATIVE and type(args[0]) is Const and not is_float(args[0].type):
            args.reverse()  # so that the rules need look for a constant only on the right
    rule = _RULES.get(op)
    return rule(instr, builder) if rule else None


def _simplify_add(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite (x + a) + b as x + (a + b) for constants a and b, and x + 0 as x."""
    x, y = instr.args
    step = integer(y)
    if step is None:
        return None
    if (inner := defined_by(x, Op.ADD)) and (first := integer(inner.args[1])) is not None:
        x, y = instr.args = [inner.args[0], wrapped(instr.type, first + step)]
    return x if integer(y) == 0 else None


def _simplify_sub(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite x - c as x + -c for a constant c, (x + y) - x as y, and x - x as 0."""
    x, y = instr.args
    if (step := integer(y)) is not None:
        instr.op, instr.args = Op.ADD, [x, wrapped(instr.type, -step)]
        return _simplify_add(instr, builder)
    if not is_integer(instr.type):
        return None
    if (addition := defined_by(x, Op.ADD)) and addition.args[0] is y:  # the length of s[i:i+n]
        return addition.args[1]
    return Const(instr.type, 0) if x is y else None


def _get_exact_log2(value: Value) -> int | None:
    """Return n if `value` is the constant 2**n."""
    number = integer(value)
    return number.bit_length() - 1 if number and number > 0 and number.bit_count() == 1 else None


def _simplify_mul(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite x * 2**n as x << n, x * 1 as x, and x * 0 as 0."""
    x, y = instr.args
    if (n := _get_exact_log2(y)) is not None:
        return builder.emit(Op.SHL, instr.type, x, Const(y.type, n)) if n else x
    return y if integer(y) == 0 else None


def _simplify_div(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite an unsigned x / 2**n as x >> n, and x / 1 as x."""
    x, y = instr.args
    n = _get_exact_log2(y)
    if n and is_unsigned(instr.type):  # a signed shift would round down, not towards zero
        return builder.emit(Op.SHR, instr.type, x, Const(y.type, n))
    return x if n == 0 else None


def _simplify_rem(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite an unsigned x % 2**n as x & (2**n - 1)."""
    x, y = instr.args
    if (n := _get_exact_log2(y)) is not None and is_unsigned(instr.type):
        return builder.emit(Op.AND, instr.type, x, Const(y.type, (1 << n) - 1))
    return None


def _simplify_and_or(instr: Instr, builder: Builder) -> Value | None:
    """Simplify an AND or OR whose operands are equal, or whose constant is 0, -1 or a boolean."""
    x, y = instr.args
    if type(y) is not Const:
        return x if x is y else None
    absorbing, neutral = (y, x) if instr.op is Op.AND else (x, y)
    if not y.value:
        return absorbing
    return neutral if y.value is True or y.value == -1 else None


def _simplify_shift(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite a shift of x by 0 as x."""
    return instr.args[0] if integer(instr.args[1]) == 0 else None


def _simplify_not(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite a negated comparison as the opposite comparison, and a double negation as its operand."""
    x = instr.args[0]
    if type(x) is not Instr:
        return None
    if x.op in NEGATED_COMPARISON and not is_float(x.args[0].type):
        return builder.emit(NEGATED_COMPARISON[x.op], instr.type, *x.args)
    return x.args[0] if x.op is Op.NOT else None


def _simplify_comparison(instr: Instr, builder: Builder) -> Value | None:
    """Fold the comparison of a value with itself, unless it may be a NaN."""
    x, y = instr.args
    if x is y and not is_float(x.type):
        return Const(instr.type, instr.op in (Op.EQ, Op.LE, Op.GE))
    return None


def _simplify_convert(instr: Instr, builder: Builder) -> Value | None:
    """Drop a conversion that changes no representation, and merge two between 64-bit integers."""
    x = instr.args[0]
    inner = defined_by(x, Op.CONVERT)
    # Converting between integers of one width loses nothing, so the step in the middle can go.
    if inner and all(
        is_integer(v.type) and get_type_size(v.type) == 8 for v in (instr, inner, inner.args[0])
    ):
        x = instr.args[0] = inner.args[0]
    return x if are_interchangeable(x.type, instr.type) else None


def _simplify_select(instr: Instr, builder: Builder) -> Value | None:
    """Resolve a SELECT whose condition is constant, or whose arms are equal."""
    condition, x, y = instr.args
    if type(condition) is Const:
        return x if condition.value else y
    return x if x is y else None


def _simplify_extract(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite an EXTRACT from a PACK as the packed operand."""
    pack = defined_by(instr.args[0], Op.PACK)
    part: Value | None = pack.args[instr.aux] if pack else None
    return part


def _simplify_pack(instr: Instr, builder: Builder) -> Value | None:
    """Rewrite a PACK of all the components of one aggregate, in order, as that aggregate."""
    first = defined_by(instr.args[0], Op.EXTRACT) if instr.args else None
    if not first:
        return None
    aggregate = first.args[0]
    for index, arg in enumerate(instr.args):
        part = defined_by(arg, Op.EXTRACT)
        if not part or part.aux != index or part.args[0] is not aggregate or is_memory_type(part.type):
            return None
    return aggregate if are_interchangeable(aggregate.type, instr.type) else None


def _simplify_guard(instr: Instr, builder: Builder) -> Value | None:
    """Delete a GUARD whose condition is the constant true."""
    ok = instr.args[0]
    return DELETE if type(ok) is Const and ok.value else None


def _simplify_memory_access(instr: Instr, builder: Builder) -> Value | None:
    """Simplify the address of a LOAD or STORE in place."""
    instr.args[0] = _strip_empty_slice_clamp(instr.args[0], builder)
    return None


def _strip_empty_slice_clamp(address: Value, builder: Builder) -> Value:
    """Return `address` without the SELECT by which s[i:] keeps the start of s when the result is empty.

    A slice that is being accessed is not empty, so its offset is i.
    """
    if type(address) is not Instr or (address.op is not Op.INDEX and address.op is not Op.FIELD):
        return address
    args = [_strip_empty_slice_clamp(address.args[0], builder), *address.args[1:]]
    if address.op is Op.INDEX and (selection := defined_by(args[1], Op.SELECT)):
        is_empty = defined_by(selection.args[0], Op.EQ)
        if is_empty and integer(is_empty.args[1]) == 0 and integer(selection.args[1]) == 0:
            args[1] = selection.args[2]
    return address if args == address.args else builder.emit(address.op, address.type, *args, aux=address.aux)


def _simplify_call(instr: Instr, builder: Builder) -> Value | None:
    """Turn the call of a closure without captures into a direct call of its code."""
    closure = defined_by(instr.args[0], Op.CLOSURE)
    if closure and len(closure.args) == 1:
        instr.args[0] = closure.args[0]
    return None


# There is no rule for x^0, which may be marked OPAQUE for escape analysis.
_RULES: dict[Op, Rule] = {
    Op.ADD: _simplify_add,
    Op.SUB: _simplify_sub,
    Op.MUL: _simplify_mul,
    Op.DIV: _simplify_div,
    Op.REM: _simplify_rem,
    Op.AND: _simplify_and_or,
    Op.OR: _simplify_and_or,
    Op.SHL: _simplify_shift,
    Op.SHR: _simplify_shift,
    Op.NOT: _simplify_not,
    **dict.fromkeys(NEGATED_COMPARISON, _simplify_comparison),
    Op.CONVERT: _simplify_convert,
    Op.SELECT: _simplify_select,
    Op.EXTRACT: _simplify_extract,
    Op.PACK: _simplify_pack,
    Op.GUARD: _simplify_guard,
    Op.LOAD: _simplify_memory_access,
    Op.STORE: _simplify_memory_access,
    Op.CALL: _simplify_call,
}
_SIMPLIFIED_OPS = FOLDABLE.union(_RULES)
