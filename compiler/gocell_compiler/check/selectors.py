"""Selector expressions `x.f` in all their meanings, and type assertions `x.(T)`."""

from collections.abc import Callable, Sequence

from ..syntax import nodes
from ..types.info import Selection
from ..types.members import compute_method_set, has_pointer_receiver, lookup_member
from ..types.model import (
    Field,
    Func,
    Named,
    Object,
    PackageName,
    Pointer,
    Signature,
    Struct,
    Type,
    TypeParam,
    Var,
)
from ..types.predicates import is_exported, is_interface
from ..types.universe import INVALID
from . import declarations, expressions, lvalues, scopes, type_expressions
from .context import Checker
from .messages import Message, has_invalid_declaration
from .operands import Operand, create_invalid_operand
from .satisfaction import explain_missing_method, explain_pointer_to_interface

# For a dialect: maps a member's name as written, given a test of whether a name exists, to the intended name.
type NameResolver = Callable[[str, Callable[[str], bool]], str]


def check_selector(
    c: Checker, expr: nodes.Selector, resolve_member_name: NameResolver | None = None
) -> Operand:
    """Check a field, method or qualified name. Spec: "Selectors", "Method values"."""
    if type(expr.x) is nodes.Name:
        obj = scopes.resolve_name(c, expr.x)
        if type(obj) is PackageName:
            return _check_qualified_name(c, expr, obj, resolve_member_name)
        x = expressions.record_operand(c, expressions.create_object_operand(c, expr.x, obj))
    else:
        x = expressions.dispatch_expression(c, expr.x)
    if x.mode != "variable":
        x = expressions.require_instantiated(c, x)
        if x.mode == "built-in":
            return c.reject_expression(expr, t"invalid use of {x} in selector expression")
        if x.mode != "type" and expressions.require_single_value(c, x).mode == "invalid":
            return create_invalid_operand(expr)
    name = expr.name.name
    if resolve_member_name:
        name = resolve_member_name(name, lambda other: _has_member(c, x.type, other))
    if c.state.unresolved_methods:
        declarations.resolve_methods(c.state, name)
    found = lookup_member(x.type, name, c.state.package, x.mode == "variable")
    if type(found) is not Selection:
        _report_lookup_failure(c, expr, x, str(found))
        return create_invalid_operand(expr)
    member = found.obj
    if member.type is INVALID:
        if type(member) is Func:
            declarations.resolve_object(c.state, member.origin or member)  # reports the cycle
        return create_invalid_operand(expr)
    c.info.selections[expr] = found
    if x.mode == "type":
        return _check_method_expression(c, expr, x.type, found)
    if type(member) is not Func:
        return Operand("variable" if found.indirect or x.mode == "variable" else "value", expr, member.type)
    if not found.indirect and has_pointer_receiver(member):
        lvalues.mark_addressed(c, expr.x)
    return Operand("value", expr, member.type)


def _has_member(c: Checker, t: Type, name: str) -> bool:
    return lookup_member(t, name, c.state.package) != "missing"


def _check_qualified_name(
    c: Checker, expr: nodes.Selector, imported_as: PackageName, resolve_member_name: NameResolver | None
) -> Operand:
    """Check `pkg.Name`. Spec: "Qualified identifiers"."""
    c.state.used.add(imported_as)
    package, name = imported_as.imported, expr.name.name
    if package is None:
        return create_invalid_operand(expr)
    if resolve_member_name:
        name = resolve_member_name(
            name, lambda other: is_exported(other) and bool(package.scope.get_object(other))
        )
    obj = package.scope.get_object(name)
    if obj is not None and is_exported(name):
        c.info.uses[expr.name] = obj
        return expressions.create_object_operand(c, expr, obj)
    similar = next((n for n in package.names if n.lower() == name.lower() and is_exported(n)), None)
    hint = t" (but have {similar})" if similar else ""
    note = t"\n\tname {name} not exported by package {package.name}" if obj else ""
    c.report_error(expr.name, t"undefined: {expr}{hint}{note}")
    return create_invalid_operand(expr)


def _check_method_expression(c: Checker, expr: nodes.Selector, receiver: Type, found: Selection) -> Operand:
    """Check `T.m`, a function that takes the receiver first. Spec: "Method expressions"."""
    match found.obj:
        case Func(type=Signature() as signature) as method:
            c.info.selections[expr] = Selection("method_expr", method, found.path, found.indirect)
            first = Var(method.receiver.name if method.receiver else "", receiver)
            return Operand("value", expr, _prepend_parameter(first, signature))
    c.report_error(expr.name, t"{expr} undefined (type {receiver} has no method {found.obj.name})")
    return create_invalid_operand(expr)


def _prepend_parameter(first: Var, signature: Signature) -> Signature:
    """Add `first` to `signature`, whose parameters stay all named or all unnamed. Spec: "Function types"."""
    first.name = (first.name or "_") if any(param.name for param in signature.params) else ""
    return Signature([first, *signature.params], signature.results, signature.variadic)


def _report_lookup_failure(c: Checker, expr: nodes.Selector, x: Operand, failure: str) -> None:
    """Report the `failure` that `lookup_member` returned for `expr`."""
    t, name = x.type, expr.name.name
    if failure == "ambiguous":
        c.report_error(expr.name, t"ambiguous selector {expr}")
    elif failure == "needs_pointer" and x.mode == "type":
        needs = t"needs pointer receiver (*{t}).{name}"
        c.report_error(expr.name, t"invalid method expression {t}.{name} ({needs})")
    elif failure == "needs_pointer":
        c.report_error(expr.name, t"cannot call pointer method {name} on {t}")
    elif reason := explain_pointer_to_interface(t):
        c.report_error(expr.name, t"{expr} undefined {reason}")
    elif not has_invalid_declaration(t):
        c.report_error(expr.name, t"{expr} undefined ({_explain_missing_member(c, t, name)})")


def _explain_missing_member(c: Checker, t: Type, name: str) -> Message:
    """Say that `t` has no member `name`, and suggest a similar one."""
    base = t.underlying.elem if isinstance(t.underlying, Pointer) else t
    fields = base.underlying.fields if isinstance(base.underlying, Struct) else []
    receiver = base if is_interface(base) or isinstance(base, TypeParam) else Pointer(base)
    methods = [] if isinstance(t, Named) and base is not t else [s.obj for s in compute_method_set(receiver)]
    reason = t"type {t} has no field or method {name}"
    other = find_similar_member(c, [*fields, *methods], name)
    if other is None:
        return reason
    kind = "field" if isinstance(other, Field) else "method"
    if is_visible(c, other):
        return t"{reason}, but does have {kind} {other.name}"
    if other.name == name:
        return t"cannot refer to unexported {kind} {name}"
    return t"{reason}, but does have unexported {kind} {other.name}"


def is_visible(c: Checker, member: Object) -> bool:
    """Return whether this package may refer to `member`. Spec: "Exported identifiers"."""
    return is_exported(member.name) or c.is_own_object(member)


def find_similar_member(c: Checker, members: Sequence[Field | Func], name: str) -> Object | None:
    """Return the member to suggest for `name`, which none of `members` matches.

    The candidate spellings, best first, are `name` in any other case, with its initial in upper case, and
    with its initial in lower case. The first applies across packages only among exported names.
    """
    by_name = {member.name: member for member in reversed(members) if member.name != "_"}
    spellings = [
        member.name
        for member in members
        if member.name.lower() == name.lower()
        and (c.is_own_object(member) or (is_exported(name) and is_exported(member.name)))
    ]
    spellings += name[0].upper() + name[1:], name[0].lower() + name[1:]
    return next((by_name[spelling] for spelling in spellings if spelling in by_name), None)


def check_type_assertion(c: Checker, expr: nodes.TypeAssert) -> Operand:
    """Spec: "Type assertions"."""
    x = expressions.check_value(c, expr.x)
    if expr.type is None:
        return c.reject_expression(expr, "invalid syntax: use of .(type) outside type switch")
    if x.mode == "invalid":
        expressions.mark_used(c, [expr.type])
        return create_invalid_operand(expr)
    if isinstance(x.type, TypeParam):
        return c.reject_expression(
            expr, t"invalid operation: cannot use type assertion on type parameter value {x}"
        )
    if not is_interface(x.type):
        return c.reject_expression(expr, t"invalid operation: {x} is not an interface")
    t = type_expressions.check_value_type(c, expr.type)
    if t is INVALID:
        return create_invalid_operand(expr)
    if reason := explain_impossible_assertion(c, x.type, t):
        detail = t"{t} does not implement {x.type} {reason}"
        c.report_error(expr, t"impossible type assertion: {expr}\n\t{detail}")
    return Operand("comma, ok expression", expr, t)


def explain_impossible_assertion(c: Checker, interface: Type, t: Type) -> Message | None:
    """Return why no value of type `interface` can have the dynamic type `t`, or None if one can."""
    if is_interface(t) or isinstance(t, TypeParam) or has_invalid_declaration(t):
        return None
    declarations.resolve_interface_methods(c.state, interface)
    return explain_missing_method(t, interface, c.state.package)
