"""Errors for a list of values whose length differs from that of its variables, parameters or results."""

from collections.abc import Sequence
from typing import Literal

from ..syntax import nodes
from ..types import universe
from ..types.model import Signature, Slice, Type, Var
from .context import Checker
from .messages import Message, Subject, format_count, join_subjects
from .operands import Operand

# How the lists after "have" and "want" name the types that cannot be written in source.
_INFORMAL_TYPE_NAMES: dict[Type, str] = {
    universe.INVALID: "unknown type",
    universe.UNTYPED_BOOL: "bool",
    universe.UNTYPED_INT: "number",
    universe.UNTYPED_RUNE: "number",
    universe.UNTYPED_FLOAT: "number",
    universe.UNTYPED_COMPLEX: "number",
    universe.UNTYPED_STRING: "string",
    universe.UNTYPED_NIL: "nil",
}


def classify_call(
    call: nodes.Call, count: int, minimum: int, maximum: int | None, accepts_spread: bool = False
) -> Literal["conforming", "spread", "not enough", "too many"]:
    """Compare the shape of `call`, which has `count` arguments, with what a built-in or conversion takes."""
    if call.spread and not accepts_spread:
        return "spread"
    if count < minimum:
        return "not enough"
    return "conforming" if maximum is None or count <= maximum else "too many"


def report_assignment_mismatch(
    c: Checker, target_count: int, exprs: list[nodes.Expr], values: list[Operand]
) -> None:
    """Report that `exprs` yield `values` for `target_count` variables. Spec: "Assignment statements"."""
    if any(x.mode == "invalid" for x in values):
        return
    have: Message = format_count(len(values), "value")
    if len(exprs) == 1 and isinstance(call := nodes.strip_parentheses(exprs[0]), nodes.Call):
        have = t"{call.func} returns {have}"
    c.report_error(exprs[0], t"assignment mismatch: {format_count(target_count, 'variable')} but {have}")


def report_argument_count(c: Checker, call: nodes.Call, args: list[Operand], callee: Signature) -> None:
    """Report that `call` has too few or too many `args`. Spec: "Calls"."""
    have = t"{join_subjects(_name_types(args))}{'...' if call.spread else ''}"
    match callee.params:
        case [*fixed, Var(type=Slice(elem))] if callee.variadic:
            want = [*_name_types(fixed), t"...{elem}"]
        case params:
            want = _name_types(params)
    _report_count(c, call, t"arguments in call to {call.func}", args, have, want)


def report_result_count(c: Checker, stmt: nodes.Return, values: list[Operand], results: list[Var]) -> None:
    """Report that `stmt` has too few or too many `values`. Spec: "Return statements"."""
    if all(x.mode != "invalid" for x in values):
        have = join_subjects(_name_types(values))
        _report_count(c, stmt, "return values", values, have, _name_types(results))


def _name_types(items: Sequence[Operand | Var]) -> list[Subject]:
    return [_INFORMAL_TYPE_NAMES.get(item.type, item.type) for item in items]


def _report_count(
    c: Checker, node: nodes.Node, noun: Message, values: list[Operand], have: Message, want: list[Subject]
) -> None:
    """Report that the number of `values` in `node` is not the length of `want`."""
    candidates = [node, *(x.expr for x in values[: len(want) + 1])]
    problem = "too many" if len(values) > len(want) else "not enough"
    c.report_error(candidates[-1], t"{problem} {noun}\n\thave ({have})\n\twant ({join_subjects(want)})")
