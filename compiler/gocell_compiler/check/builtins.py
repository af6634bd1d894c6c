"""Calls of built-in functions. Spec: "Built-in functions".

`RULES` gives each built-in a signature and a rule. See also complex_builtins.py and unsafe.py.
"""

from ..syntax import nodes
from ..types import constants
from ..types.identity import are_identical
from ..types.model import Array, Chan, Map, Pointer, Signature, Slice, Tuple, Type, Var
from ..types.predicates import get_default_type, holds_for_all_types, is_byte, is_ordered, is_string
from ..types.typesets import get_core_type, get_specific_types, get_underlying_types
from ..types.universe import ANY, BYTE, INT, INVALID, UNTYPED_NIL
from . import arity, calls, expressions, indexing, interfaces, type_expressions, unsafe, untyped
from .assignability import assign_default_type, check_assignable
from .complex_builtins import check_complex_builtin
from .context import BuiltinRule, Checker
from .messages import Message, explain_missing_core_type, has_invalid_declaration
from .operands import Operand, create_invalid_operand


def check_builtin_call(c: Checker, expr: nodes.Call, args: list[Operand] | None = None) -> Operand:
    """Check a call of a built-in against its entry in `RULES`. A dialect may pass checked `args`."""
    builtin = expressions.get_denoted_object(c, expr.func)
    assert builtin
    rule = c.state.dialect.builtins[builtin.name]
    args = args or _ARGUMENT_CHECKERS[rule.first_argument](c, expr)
    if c.language_version < rule.min_version:
        c.require_version(
            rule.min_version, expr.func, t"{'unsafe.' if builtin.package else ''}{builtin.name}"
        )
    has_invalid_argument = "invalid" in [x.mode for x in args]
    match arity.classify_call(expr, len(args), rule.min_arguments, rule.max_arguments, rule.accepts_spread):
        case "spread":
            return c.reject_expression(
                expr, t"invalid operation: invalid use of ... with built-in {builtin.name}"
            )
        case _ if has_invalid_argument:
            return create_invalid_operand(expr)
        case "conforming":
            return rule.check(c, expr, builtin.name, args)
        case problem:
            counts = t"expected {rule.min_arguments}, found {len(args)}"
            return c.reject_expression(expr, t"invalid operation: {problem} arguments for {expr} ({counts})")


def _check_values(c: Checker, expr: nodes.Call) -> list[Operand]:
    return [expressions.require_instantiated(c, x) for x in calls.check_arguments(c, expr)]


def _check_type_and_values(c: Checker, expr: nodes.Call) -> list[Operand]:
    types = [(first, type_expressions.check_value_type(c, first)) for first in expr.args[:1]]
    operands = [Operand("invalid" if t is INVALID else "type", first, t) for first, t in types]
    return operands + [expressions.check_value(c, argument) for argument in expr.args[1:]]


def _check_expressions(c: Checker, expr: nodes.Call) -> list[Operand]:
    return [expressions.dispatch_expression(c, argument) for argument in expr.args]


# By `BuiltinRule.first_argument`.
_ARGUMENT_CHECKERS = {"value": _check_values, "type": _check_type_and_values, "any": _check_expressions}


def _create_void_operand(expr: nodes.Call) -> Operand:
    return Operand("no value", expr, Tuple([]))


def _report_invalid_operand(c: Checker, expr: nodes.Call, x: Operand, message: Message) -> Operand:
    """Report `message` at the argument `x`, unless its type is itself erroneous."""
    if not has_invalid_declaration(x.type):
        c.report_error(x.expr, message)
    return create_invalid_operand(expr)


def _reject_non_slice(c: Checker, expr: nodes.Call, name: str, x: Operand, allows_string: bool) -> Operand:
    """Report why `x` has no single slice type, as an argument of the built-in `name`."""
    types = [Slice(BYTE) if allows_string and is_string(t) else t for t in get_underlying_types(x.type)]
    elems = [t.elem for t in types if isinstance(t, Slice)]
    if types and len(elems) == len(types):
        other = next(elem for elem in elems if not are_identical(elem, elems[0]))
        c.report_error(
            x.expr, t"invalid {name}: mismatched slice element types {elems[0]} and {other} in {x}"
        )
    else:
        have = x.type if x.type is UNTYPED_NIL else x
        c.report_error(x.expr, t"invalid {name}: argument must be a slice; have {have}")
    return create_invalid_operand(expr)


def _check_append(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Appending to and copying slices"."""
    t = args[0].type
    if not isinstance(core := get_core_type(t), Slice):
        return _reject_non_slice(c, expr, name, args[0], allows_string=False)
    if expr.spread and len(args) == 2 and is_byte(core.elem) and _may_be_string(args[1].type):
        untyped.use_default_type(c, args[1])
    else:
        calls.pass_arguments(
            c, expr, Signature([Var("", t), Var("", Slice(core.elem))], [], variadic=True), args
        )
    return Operand("value", expr, t)


def _may_be_string(t: Type) -> bool:
    """Return whether `t` stands for a string type, and otherwise only for byte slices."""
    return holds_for_all_types(t, indexing.is_bytes_or_string) and any(map(is_string, get_specific_types(t)))


def _check_copy(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Appending to and copying slices"."""
    target, source = args
    source_core = Slice(BYTE) if _may_be_string(source.type) else get_core_type(source.type)
    match get_core_type(target.type), source_core:
        case Slice(a), Slice(b) if are_identical(a, b):
            untyped.use_default_type(c, source)
            return Operand("value", expr, INT)
        case Slice(a), Slice(b):
            message = (
                t"invalid copy: arguments {target} and {source} have different element types {a} and {b}"
            )
            return _report_invalid_operand(c, expr, target, message)
        case Slice(), _:
            return _reject_non_slice(c, expr, name, source, allows_string=True)
    return _reject_non_slice(c, expr, name, target, allows_string=False)


def _check_len_cap(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `len` or `cap`, which is constant for some strings and arrays. Spec: "Length and capacity"."""
    x = args[0]

    def has_length(t: Type) -> bool:
        t = t.underlying
        if type(t) in (Slice, Array, Chan) or _get_array_type(t):
            return True
        return name == "len" and (type(t) is Map or is_string(t))

    if not holds_for_all_types(x.type, has_length):
        return _report_invalid_operand(c, expr, x, t"invalid argument: {x} for built-in {name}")
    if isinstance(x.value, bytes):
        return Operand("constant", expr, INT, len(x.value))
    if (array := _get_array_type(x.type.underlying)) and not _has_call_or_receive(c, x.expr):
        return Operand("constant", expr, INT, array.length)
    return Operand("value", expr, INT)


def _has_call_or_receive(c: Checker, expr: nodes.Expr) -> bool:
    """Return whether evaluating the checked `expr` would call a function or receive from a channel."""
    pending: list[nodes.Node] = [expr]
    for node in pending:
        match node:
            case nodes.Expr() if node in c.info.values or isinstance(node, nodes.FuncLit):
                continue
            case nodes.Call() if node not in c.info.conversions:
                return True
            case nodes.Unary(op="<-"):
                return True
        pending += nodes.iter_children(node)
    return False


def _get_array_type(t: Type) -> Array | None:
    """Return the array type that `t` is or points to."""
    t = t.elem.underlying if type(t) is Pointer else t
    return t if type(t) is Array else None


def _check_clear(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Clear"."""
    x = args[0]
    if not holds_for_all_types(x.type, lambda t: isinstance(t.underlying, Map | Slice)):
        reason = "argument must be (or constrained by) map or slice"
        return _report_invalid_operand(c, expr, x, t"invalid argument: cannot clear {x}: {reason}")
    return _create_void_operand(expr)


def _check_close(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Close"."""
    x = args[0]
    for t in get_underlying_types(x.type) or [INVALID]:
        if not isinstance(t, Chan) or t.direction == "recv":
            what = "receive-only channel" if isinstance(t, Chan) else "non-channel"
            return _report_invalid_operand(c, expr, x, t"invalid operation: cannot close {what} {x}")
    return _create_void_operand(expr)


def _check_delete(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Deletion of map elements"."""
    x = args[0]
    if not holds_for_all_types(x.type, lambda t: isinstance(t.underlying, Map)):
        return _report_invalid_operand(c, expr, x, t"invalid argument: {x} is not a map")
    keys = [t.key for t in get_underlying_types(x.type) if isinstance(t, Map)]
    if not all(are_identical(key, keys[0]) for key in keys):
        return _report_invalid_operand(
            c, expr, x, t"invalid argument: maps of {x} must have identical key types"
        )
    check_assignable(c, args[1], keys[0], expr)
    return _create_void_operand(expr)


def _check_min_max(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `min` or `max`, and fold it if all arguments are constant. Spec: "Min and max"."""
    widest = args[0]
    for x in args:
        if not holds_for_all_types(x.type, is_ordered):
            return _report_invalid_operand(c, expr, x, t"invalid argument: {x} cannot be ordered")
        if not untyped.match_operand_types(c, widest, x):
            return create_invalid_operand(expr)
        if not are_identical(widest.type, x.type):
            types = t"{widest.type} (previous argument) and {x.type} (type of {x.expr})"
            return _report_invalid_operand(c, expr, x, t"invalid argument: mismatched types {types}")
    is_constant = all(x.value is not None for x in args)
    t = widest.type if is_constant else get_default_type(widest.type)
    if not all(untyped.convert_or_report(c, x, t) for x in args):
        return create_invalid_operand(expr)
    if not is_constant:
        return Operand("value", expr, t)
    values = [x.value for x in args if x.value is not None]
    best = values[0]
    for value in values:
        best = value if constants.fold_binary("<" if name == "min" else ">", value, best) else best
    return Operand("constant", expr, t, best)


def _check_make(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Making slices, maps and channels"."""
    t, type_expr = args[0].type, args[0].expr
    sizes = [x.value if indexing.check_integer_operand(c, x, "index") else None for x in args[1:]]
    core = get_core_type(t)
    if core is INVALID:
        return create_invalid_operand(expr)
    if not isinstance(core, Slice | Map | Chan):
        has_valid_kinds = all(isinstance(each, Slice | Map | Chan) for each in get_underlying_types(t))
        reason = explain_missing_core_type(t) if has_valid_kinds else "type must be slice, map, or channel"
        c.report_error(type_expr, t"invalid argument: cannot make {type_expr}: {reason}")
        return create_invalid_operand(expr)
    min_count = 2 if isinstance(core, Slice) else 1
    if not min_count <= len(args) <= min_count + 1:
        counts = t"expects {min_count} or {min_count + 1} arguments; found {len(args)}"
        return c.reject_expression(expr, t"invalid operation: {expr} {counts}")
    match sizes:
        case [int(length), int(capacity)] if length > capacity:
            c.report_error(expr.args[1], "invalid argument: length and capacity swapped")
    return Operand("value", expr, t)


def _check_new(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `new(T)`, or since go1.26 `new(value)`. Spec: "Allocation"."""
    x = expressions.require_instantiated(c, args[0])
    if x.mode == "type":
        c.defer_check(lambda: interfaces.check_not_constraint(c, x.expr, x.type))
    elif x.mode == "no value":
        return _report_invalid_operand(c, expr, x, t"{x} used as value or type")
    elif not assign_default_type(c, expressions.require_single_value(c, x), expr):
        return create_invalid_operand(expr)
    elif c.language_version < 26:
        c.require_version(26, expr.func, t"{expr}")
    return Operand("value", expr, Pointer(x.type))


def _check_panic(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Spec: "Handling panics"."""
    check_assignable(c, args[0], ANY, expr)
    return _create_void_operand(expr)


def _check_print(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Check `print` or `println`. Spec: "Bootstrapping"."""
    for x in args:
        assign_default_type(c, x, t"argument to built-in {name}")
    return _create_void_operand(expr)


def _check_recover(c: Checker, expr: nodes.Call, name: str, args: list[Operand]) -> Operand:
    """Record that the current function calls `recover`. Spec: "Handling panics"."""
    if c.function:
        c.function.recovers = True
    return Operand("value", expr, ANY)


RULES = {
    "append": BuiltinRule(_check_append, 1, None, accepts_spread=True),
    "cap": BuiltinRule(_check_len_cap, 1, 1),
    "clear": BuiltinRule(_check_clear, 1, 1, min_version=21, is_statement=True),
    "close": BuiltinRule(_check_close, 1, 1, is_statement=True),
    "complex": BuiltinRule(check_complex_builtin, 2, 2),
    "copy": BuiltinRule(_check_copy, 2, 2, is_statement=True),
    "delete": BuiltinRule(_check_delete, 2, 2, is_statement=True),
    "imag": BuiltinRule(check_complex_builtin, 1, 1),
    "len": BuiltinRule(_check_len_cap, 1, 1),
    "make": BuiltinRule(_check_make, 1, None, first_argument="type"),
    "max": BuiltinRule(_check_min_max, 1, None, min_version=21),
    "min": BuiltinRule(_check_min_max, 1, None, min_version=21),
    "new": BuiltinRule(_check_new, 1, 1, first_argument="any"),
    "panic": BuiltinRule(_check_panic, 1, 1, is_statement=True),
    "print": BuiltinRule(_check_print, 0, None, is_statement=True),
    "println": BuiltinRule(_check_print, 0, None, is_statement=True),
    "real": BuiltinRule(check_complex_builtin, 1, 1),
    "recover": BuiltinRule(_check_recover, 0, 0, is_statement=True),
    "Add": BuiltinRule(unsafe.check_add, 2, 2, min_version=17),
    "Alignof": BuiltinRule(unsafe.check_sizeof_alignof, 1, 1),
    "Offsetof": BuiltinRule(unsafe.check_offsetof, 1, 1, first_argument="any"),
    "Sizeof": BuiltinRule(unsafe.check_sizeof_alignof, 1, 1),
    "Slice": BuiltinRule(unsafe.check_slice, 2, 2, min_version=17),
    "SliceData": BuiltinRule(unsafe.check_slice_data, 1, 1, min_version=20),
    "String": BuiltinRule(unsafe.check_string, 2, 2, min_version=20),
    "StringData": BuiltinRule(unsafe.check_string_data, 1, 1, min_version=20),
}
