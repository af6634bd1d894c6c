"""Assigning one operand to one destination: a variable, parameter, result, element or channel."""

from ..syntax import nodes
from ..types.model import Pointer, Type
from ..types.predicates import get_default_type, is_interface, is_named, is_untyped
from ..types.relations import is_assignable
from ..types.universe import INVALID, UNTYPED_INT, UNTYPED_NIL
from . import untyped
from .context import Checker
from .messages import Message, has_invalid_declaration
from .operands import AssignmentTarget, Operand
from .satisfaction import (
    explain_by_methods,
    explain_pointer_to_interface,
    find_failing_terms,
)
lazy from . import declarations

# Where an assignment occurs, for errors: a phrase such as "return statement", or the call that it is part of.
type Site = Message | nodes.Call


def check_assignable(c: Checker, x: Operand, target: Type, site: Site) -> bool:
    """Check that `x` is assignable to `target`, and convert it if it is untyped. Spec: "Assignability"."""
    if x.type is target or (x.type is UNTYPED_INT and untyped.convert_small_integer(c, x, target)):
        return x.mode != "invalid"
    if not is_untyped(x.type):
        return x.mode != "invalid" and _check_typed(c, x, target, site)
    if is_interface(target) and x.type is not UNTYPED_NIL:
        return assign_default_type(c, x, site) and _check_typed(c, x, target, site)
    return _check_untyped(c, x, target, site)


def assign_default_type(c: Checker, x: Operand, site: Site) -> bool:
    """Check `x` for a destination that has no type of its own, as in `v := x`. Spec: "Constants"."""
    if x.type is UNTYPED_NIL:
        c.report_error(x.expr, t"use of untyped nil in {_describe_site(site)}")
        return False
    return _check_untyped(c, x, get_default_type(x.type), site) if is_untyped(x.type) else x.mode != "invalid"


def assign_to_target(c: Checker, x: Operand, target: AssignmentTarget, site: Site) -> bool:
    """Check the assignment of `x` to `target`. A variable that has no type yet takes that of `x`."""
    if isinstance(target, Operand):
        if target.mode == "blank":
            return assign_default_type(c, x, site)
        return check_assignable(c, x, target.type, site)
    if target.type is not INVALID:
        is_valid = check_assignable(c, x, target.type, site)
    elif is_valid := assign_default_type(c, x, site):
        target.type = x.type
    if not is_valid:
        c.state.used.add(target)  # "declared and not used" would be a cascading error
    return is_valid


def _check_untyped(c: Checker, x: Operand, target: Type, site: Site) -> bool:
    failure = untyped.convert_untyped(c, x, target)
    if failure:
        _report_unassignable(c, x, target, site, "" if failure == "mismatched" else f" ({failure})")
    return not failure


def _check_typed(c: Checker, x: Operand, target: Type, site: Site) -> bool:
    if c.state.unresolved_methods:
        declarations.resolve_interface_methods(c.state, target)
    if is_assignable(x.type, target):
        return True
    reason = _explain_unassignable(c, x.type, target)
    _report_unassignable(c, x, target, site, t": {reason}" if reason else "")
    return False


def _describe_site(site: Site) -> Message:
    return t"argument to {site.func}" if isinstance(site, nodes.Call) else site


def _report_unassignable(c: Checker, x: Operand, target: Type, site: Site, suffix: Message) -> None:
    types = x.type, target
    if not (any(map(is_interface, types)) and any(map(has_invalid_declaration, types))):
        c.report_error(x.expr, t"cannot use {x} as {target} value in {_describe_site(site)}{suffix}")


def _explain_unassignable(c: Checker, source: Type, target: Type) -> Message | None:
    """Return the first hint that applies. Conversions share those about methods and about type parameters."""
    points_to_interface = type(target) is Pointer and is_interface(target.elem)
    differ_by_name = is_named(source) and is_named(target)  # then their specific types are irrelevant
    pair = None if differ_by_name else find_failing_terms(is_assignable, source, target)
    hints = (
        t"{source} does not implement {target} {explain_pointer_to_interface(target)}"
        if points_to_interface
        else None,
        explain_by_methods(source, target, c.state.package),
        pair and t"cannot assign {pair[0]} to {pair[1]}",
    )
    return next(filter(None, hints), None)
