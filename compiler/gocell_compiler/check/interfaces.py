"""Interface types, constraints and unions."""

from itertools import combinations

from ..syntax import nodes
from ..types.formatting import format_type
from ..types.identity import are_identical, get_member_key, get_type_set, includes_term
from ..types.model import Func, Interface, Named, Term, Type, TypeParam, Union
from ..types.predicates import is_interface
from ..types.universe import COMPARABLE, INVALID
from . import type_expressions
from .context import Checker

MAX_UNION_TERMS = 100
_TOO_MANY_TERMS = f"cannot handle more than {MAX_UNION_TERMS} union terms (implementation limitation)"


def check_interface_type(c: Checker, node: nodes.InterfaceType) -> Type:
    """Return the interface that `node` denotes. Spec: "Interface types"."""
    result = Interface([], [])
    elements: list[tuple[nodes.Field, Func | Type]] = []
    for element in node.elements:
        if not element.names:
            result.embedded.append(_check_union(c, element.type))
            elements.append((element, result.embedded[-1]))
        elif (name := element.names[0]).name == "_":
            c.report_error(name, "methods must have a unique non-blank name")
        else:
            method = Func(
                name.name, type_expressions.check_type(c, element.type), c.state.package, c.file, name.pos
            )
            c.info.defs[name] = method
            result.methods.append(method)
            elements.append((element, method))
    if elements:
        c.defer_check(lambda: _check_elements(c, elements))
    return result


def _check_elements(c: Checker, elements: list[tuple[nodes.Field, Func | Type]]) -> None:
    """Reject a repeated method, unless embedded with the same signature. Spec: "Embedded interfaces"."""
    seen: dict[tuple[str, str, str], tuple[nodes.Field, Func]] = {}
    for element, member in sorted(elements, key=lambda pair: not pair[0].names):
        if isinstance(member, Func):
            methods = [member]
        elif isinstance(member.underlying, Interface):
            methods = get_type_set(member.underlying).methods
        else:
            if member.underlying is not INVALID:
                what = "interface element" if isinstance(member, Union) else "non-interface type"
                c.require_version(18, element, t"embedding {what} {member}")
            continue
        for method in methods:
            first, other = seen.setdefault(get_member_key(method), (element, method))
            may_overlap = not element.names and c.language_version >= 14
            if first is not element and not (may_overlap and are_identical(method.type, other.type)):
                note = t"{c.format_position(first.pos)}: other declaration of method {method.name}"
                c.report_error(element, t"duplicate method {method.name}\n\t{note}")


def check_constraint(c: Checker, expr: nodes.Expr) -> Type:
    """Return the constraint `expr`, wrapping a bare union in an interface. Spec: "Type constraints"."""
    if _is_union(expr):
        return Interface([], [_check_union(c, expr)], implicit=True)
    errors = len(c.state.errors)
    t = type_expressions.check_type(c, expr)
    if isinstance(t, TypeParam):
        c.report_error(expr, "cannot use a type parameter as constraint")
    return t if len(c.state.errors) == errors else INVALID  # which prevents cascading errors


def _is_union(expr: nodes.Expr) -> bool:
    return isinstance(expr, nodes.Binary | nodes.Unary) and expr.op in ("|", "~")


def _check_union(c: Checker, expr: nodes.Expr) -> Type:
    """Return the interface element `expr`: a union, or a single type. Spec: "General interfaces"."""
    term_exprs = _split_union(expr)
    if len(term_exprs) > MAX_UNION_TERMS:
        c.report_error(term_exprs[MAX_UNION_TERMS], _TOO_MANY_TERMS)
        return INVALID
    type_exprs = {e: e.x if isinstance(e, nodes.Unary) and e.op == "~" else e for e in term_exprs}
    terms = {
        e: Term(inner is not e, type_expressions.check_type(c, inner)) for e, inner in type_exprs.items()
    }
    # This cannot be deferred: the type set of a type parameter may be the one that is being defined.
    for e in [e for e, term in terms.items() if type(term.type) is TypeParam]:
        subject = "term" if type_exprs[e] is e else t"type in term {e}"
        c.report_error(type_exprs[e], t"{subject} cannot be a type parameter")
        terms[e].type = INVALID
    if not _is_union(expr):
        return terms[expr].type
    union = c.info.types[expr] = Union(list(terms.values()))
    c.defer_check(lambda: _check_terms(c, terms))
    return union


def _split_union(expr: nodes.Expr) -> list[nodes.Expr]:
    """Return the operands of the left-nested `a | b | c`, in source order."""
    operands = []
    while isinstance(expr, nodes.Binary) and expr.op == "|":
        operands.append(expr.y)
        expr = expr.x
    return [expr, *reversed(operands)]


def _check_terms(c: Checker, terms: dict[nodes.Expr, Term]) -> None:
    """Check the `terms` of a union, once their underlying types are known. Spec: "General interfaces".

    They are partitioned into interfaces and others, and each part has its own rules.
    """
    interfaces = {e: term for e, term in terms.items() if is_interface(term.type)}
    others = {
        e: term for e, term in terms.items() if e not in interfaces and term.type.underlying is not INVALID
    }
    _check_interface_terms(c, interfaces)
    _check_disjoint(c, _drop_empty_terms(c, others))
    if len(get_type_set(Union(list(terms.values()))).terms or ()) > MAX_UNION_TERMS:
        c.report_error(next(iter(terms)), _TOO_MANY_TERMS)


def _check_interface_terms(c: Checker, terms: dict[nodes.Expr, Term]) -> None:
    """Require that each interface among a union's terms is equivalent to a plain list of terms."""
    for expr, term in terms.items():
        type_set, name = get_type_set(term.type), format_type(term.type)
        restrictions = (
            (term.tilde, t"invalid use of ~ ({term.type} is an interface)"),
            (term.type is COMPARABLE, "cannot use comparable in union"),
            (bool(type_set.methods), t"cannot use {name} in union ({name} contains methods)"),
            (type_set.comparable, t"cannot use {name} in union ({name} embeds comparable)"),
        )
        if message := next((message for is_violated, message in restrictions if is_violated), None):
            c.report_error(expr, message)


def _drop_empty_terms(c: Checker, terms: dict[nodes.Expr, Term]) -> dict[nodes.Expr, Term]:
    """Report and remove each `~T` with a defined type T, which is the underlying type of nothing."""
    empty = [expr for expr, term in terms.items() if term.tilde and type(term.type) is Named]
    for expr in empty:
        t = terms[expr].type
        c.report_error(expr, t"invalid use of ~ (underlying type of {t} is {t.underlying})")
    return {expr: term for expr, term in terms.items() if expr not in empty}


def _check_disjoint(c: Checker, terms: dict[nodes.Expr, Term]) -> None:
    """Report each term that includes an earlier one or is included in it. No others can intersect."""
    reported = set()
    for (_, earlier), (expr, term) in combinations(terms.items(), 2):
        if expr not in reported and (includes_term(earlier, term) or includes_term(term, earlier)):
            reported.add(expr)
            c.report_error(
                expr, t"overlapping terms {format_type(Union([term]))} and {format_type(Union([earlier]))}"
            )


def check_not_constraint(c: Checker, at: nodes.Expr, t: Type) -> None:
    """Reject `t` as the type of a value if it may only be a constraint. Spec: "General interfaces"."""
    if reason := explain_constraint_only(t):
        c.report_error(at, t"cannot use type {t} outside a type constraint: interface {reason}")


def explain_constraint_only(t: Type) -> str | None:
    """Return why `t` may only be used as a constraint, or None if it is an ordinary type."""
    if not isinstance(t.underlying, Interface):
        return None
    members = get_type_set(t.underlying)
    if members.terms is not None:
        return "contains type constraints"
    return "is (or embeds) comparable" if members.comparable else None
