"""The emitters of arithmetic, comparisons and conversions.

Where LLVM leaves a result undefined and Go defines it, a select supplies Go's result.
"""

from ..abi.convention import FLOATS
from ..ssa.ir import Const, Instr, Op
from ..types.predicates import is_unsigned
from .formatting import format_float, get_bit_width
from .writer import FunctionWriter

# The opcodes for signed integers, unsigned integers and floats. No flag lets LLVM assume that integers do
# not wrap, or reassociate or fuse floats. A NaN is unequal to everything, and unordered.
OPCODES = {
    Op.ADD: ("add", "add", "fadd"),
    Op.SUB: ("sub", "sub", "fsub"),
    Op.MUL: ("mul", "mul", "fmul"),
    Op.DIV: ("sdiv", "udiv", "fdiv"),
    Op.REM: ("srem", "urem", ""),
    Op.AND: ("and", "and", ""),
    Op.OR: ("or", "or", ""),
    Op.XOR: ("xor", "xor", ""),
    Op.EQ: ("icmp eq", "icmp eq", "fcmp oeq"),
    Op.NE: ("icmp ne", "icmp ne", "fcmp une"),
    Op.LT: ("icmp slt", "icmp ult", "fcmp olt"),
    Op.LE: ("icmp sle", "icmp ule", "fcmp ole"),
    Op.GT: ("icmp sgt", "icmp ugt", "fcmp ogt"),
    Op.GE: ("icmp sge", "icmp uge", "fcmp oge"),
}


def emit_binary(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit an operation in `OPCODES`, choosing the opcode by the operand type."""
    x, y = instr.args
    t = writer.get_scalar_type(x)
    signed, unsigned, floating = OPCODES[instr.op]
    if t in FLOATS:
        opcode = floating
    else:
        typed = instr if instr.op is Op.DIV or instr.op is Op.REM else x
        opcode = unsigned if signed != unsigned and is_unsigned(typed.type) else signed
    return [writer.emit_value(f"{opcode} {t} {writer.get_scalar(x)}, {writer.get_scalar(y)}")]


def emit_division(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit DIV or REM. The processor traps on the minimum integer over -1, so -1 is replaced by 1."""
    x, y = instr.args
    t = writer.get_scalar_type(instr)
    if t in FLOATS or is_unsigned(instr.type) or (type(y) is Const and y.value != -1):
        return emit_binary(writer, instr)
    minus_one = writer.emit_value(f"icmp eq {t} {writer.get_scalar(y)}, -1")
    divisor = writer.emit_value(f"select i1 {minus_one}, {t} 1, {t} {writer.get_scalar(y)}")
    if instr.op is Op.REM:
        return [writer.emit_value(f"srem {t} {writer.get_scalar(x)}, {divisor}")]
    quotient = writer.emit_value(f"sdiv {t} {writer.get_scalar(x)}, {divisor}")
    negated = writer.emit_value(f"sub {t} 0, {writer.get_scalar(x)}")
    return [writer.emit_value(f"select i1 {minus_one}, {t} {negated}, {t} {quotient}")]


def emit_shift(writer: FunctionWriter, instr: Instr) -> list[str]:
    """Emit SHL or SHR. A count of the operand's width or more gives zero, or the sign in every bit."""
    x, n = instr.args
    t = writer.get_scalar_type(instr)
    width = get_bit_width(t)
    opcode = "shl" if instr.op is Op.SHL else "lshr" if is_unsigned(instr.type) else "ashr"
    if type(n) is Const and type(n.value) is int and n.value >= 0:
        if n.value >= width and opcode != "ashr":
            return ["0"]
        return [writer.emit_value(f"{opcode} {t} {writer.get_scalar(x)}, {min(n.value, width - 1)}")]
    in_range = writer.emit_value(f"icmp ult {writer.format_typed(n)}, {width}")
    count = resize_integer(writer, writer.get_scalar(n), writer.get_scalar_type(n), t)
    if opcode == "ashr":
        count = writer.emit_value(f"select i1 {in_range}, {t} {count}, {t} {width - 1}")
        return [writer.emit_value(f"ashr {t} {writer.get_scalar(x)}, {count}")]
    shifted = writer.emit_value(f"{opcode} {t} {writer.get_scalar(x)}, {count}")
    return [writer.emit_value(f"select i1 {in_range}, {t} {shifted}, {t} 0")]


def emit_negation(writer: FunctionWriter, instr: Instr) -> list[str]:
    t, x = writer.get_scalar_type(instr), writer.get_scalar(instr.args[0])
    return [writer.emit_value(f"fneg {t} {x}" if t in FLOATS else f"sub {t} 0, {x}")]


def emit_complement(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [writer.emit_value(f"xor {writer.format_typed(instr.args[0])}, -1")]


def emit_select(writer: FunctionWriter, instr: Instr) -> list[str]:
    return [writer.emit_value(f"select {', '.join(map(writer.format_typed, instr.args))}")]


def emit_convert(writer: FunctionWriter, instr: Instr) -> list[str]:
    (arg,) = instr.args
    x, source, target = writer.get_scalar(arg), writer.get_scalar_type(arg), writer.get_scalar_type(instr)
    if source == target:
        return [x]
    if "ptr" in (source, target):
        opcode = "ptrtoint" if source == "ptr" else "inttoptr"
    elif source in FLOATS and target in FLOATS:
        opcode = "fpext" if source == "float" else "fptrunc"
    elif target in FLOATS:
        opcode = "uitofp" if is_unsigned(arg.type) else "sitofp"
    elif source in FLOATS:
        return [_convert_float_to_integer(writer, x, source, target, is_unsigned(instr.type))]
    else:
        return [resize_integer(writer, x, source, target, signed=not is_unsigned(arg.type))]
    return [writer.emit_value(f"{opcode} {source} {x} to {target}")]


def resize_integer(writer: FunctionWriter, x: str, source: str, target: str, signed: bool = False) -> str:
    """Truncate or extend the operand `x` from the integer type `source` to `target`."""
    if source == target:
        return x
    opcode = "trunc" if get_bit_width(source) > get_bit_width(target) else "sext" if signed else "zext"
    return writer.emit_value(f"{opcode} {source} {x} to {target}")


def _convert_float_to_integer(
    writer: FunctionWriter, x: str, source: str, target: str, unsigned: bool
) -> str:
    """Convert the float `x`. Out of range the spec leaves the result open, and this matches Go on amd64."""
    if unsigned and target == "i64":
        top_bit = format_float(2.0**63)
        is_small = writer.emit_value(f"fcmp olt {source} {x}, {top_bit}")
        small = _truncate_float(writer, x, source, "i64")
        excess = _truncate_float(writer, writer.emit_value(f"fsub {source} {x}, {top_bit}"), source, "i64")
        large = writer.emit_value(f"or i64 {excess}, {-(1 << 63)}")
        return writer.emit_value(f"select i1 {is_small}, i64 {small}, i64 {large}")
    intermediate = "i64" if target == "i64" or (unsigned and target == "i32") else "i32"
    return resize_integer(writer, _truncate_float(writer, x, source, intermediate), intermediate, target)


def _truncate_float(writer: FunctionWriter, x: str, source: str, target: str) -> str:
    """Convert the float `x` to the signed integer type `target`, or to its minimum if out of range."""
    limit = 1 << get_bit_width(target) - 1
    magnitude = writer.call_llvm(source, "fabs", f"{source} {x}")
    fits = writer.emit_value(f"fcmp olt {source} {magnitude}, {format_float(limit)}")
    integer = writer.emit_value(f"fptosi {source} {x} to {target}")
    return writer.emit_value(f"select i1 {fits}, {target} {integer}, {target} {-limit}")
