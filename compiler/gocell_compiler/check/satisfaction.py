"""Explanations of why a relation between types fails, such as implementation or satisfaction.

`types.relations` decides whether it holds. These functions only word the error.
"""

from itertools import product

from ..types.formatting import format_type
from ..types.identity import TypeRelation, are_identical, get_type_set, includes_terms
from ..types.info import Selection
from ..types.members import lookup_member
from ..types.model import Func, Interface, Package, Pointer, Signature, Type, TypeParam, Union, Var
from ..types.predicates import get_child_types, is_interface
from ..types.relations import find_unmatched_method, implements_interface, satisfies_constraint
from ..types.typesets import get_specific_types
from .messages import Message


def explain_by_methods(source: Type, target: Type, package: Package | None) -> Message | None:
    """Return why a value cannot pass from `source` to `target`, if their method sets are the reason."""
    if is_interface(target):
        return t"{source} does not implement {target} {explain_missing_method(source, target, package)}"
    is_downcast = (
        is_interface(source) and type(target) is not TypeParam and implements_interface(target, source)
    )
    return "need type assertion" if is_downcast else None


def find_failing_terms(relation: TypeRelation, source: Type, target: Type) -> tuple[Message, Message] | None:
    """Name the first pair of specific types for which `relation` fails, if one side is a type parameter."""
    for a, b in product(get_specific_types(source), get_specific_types(target)):
        if (a, b) != (source, target) and not relation(a, b):
            return describe_term(a, source), describe_term(b, target)
    return None


def describe_term(specific: Type, t: Type) -> Message:
    """Name `specific`, one of the types that `t` stands for."""
    return t"{t}" if specific is t else t"{specific} (in {t})"


def explain_missing_method(t: Type, interface: Type, package: Package | None) -> Message | None:
    """Return why `t` does not implement `interface`, if it does not. Spec: "Implementing an interface"."""
    required = find_unmatched_method(t, interface, are_identical)
    return explain_method_mismatch(t, required, package) if required else None


def explain_method_mismatch(t: Type, required: Func, package: Package | None) -> Message:
    """Return why `t` lacks the method `required`, for an error in `package`."""
    if reason := explain_pointer_to_interface(t):
        return reason
    name = required.name
    match lookup_member(t, name, required.package, addressable=False):
        case "ambiguous":
            return t"(ambiguous selector {t}.{name})"
        case "needs_pointer":
            return t"(method {name} has pointer receiver)"
        case Selection(kind="field"):
            return t"({t}.{name} is a field, not a method)"
        case Selection(obj=Func() as method):
            return t"(wrong type for method {name}){_compare_methods(method, required)}"
    match lookup_member(t, name[0].swapcase() + name[1:], package):
        case Selection(obj=Func() as method):
            return t"(missing method {name}){_compare_methods(method, required)}"
    return t"(missing method {name})"


def explain_pointer_to_interface(t: Type) -> Message | None:
    """Return why `t` has no methods, if it points to an interface or a type parameter."""
    pointer = t.underlying
    if type(pointer) is Pointer and type(pointer.elem.underlying) in (Interface, TypeParam):
        kind = "interface" if is_interface(pointer.elem) else "type parameter"
        return t"(type {t} is pointer to {kind}, not {kind})"
    return None


def _compare_methods(actual: Func, required: Func) -> Message:
    have, want = (t"{m.name}{_strip_parameter_names(m.type):signature}" for m in (actual, required))
    return t"\n\t\thave {have}\n\t\twant {want}"


def _strip_parameter_names(t: Type) -> Type:
    if type(t) is not Signature:
        return t
    return Signature([Var("", p.type) for p in t.params], [Var("", r.type) for r in t.results], t.variadic)


def explain_unsatisfied_constraint(t: Type, constraint: Type, package: Package | None) -> Message | None:
    """Return the error if `t` does not satisfy `constraint`. Spec: "Satisfying a type constraint"."""
    if satisfies_constraint(t, constraint):
        return None
    allowed_terms = get_type_set(constraint).terms
    headline = t"{t} does not satisfy {constraint}"
    match allowed_terms, explain_missing_method(t, constraint, package):
        case [], _:
            return t"cannot satisfy {constraint} (empty type set)"
        case _, None if includes_terms(allowed_terms, get_type_set(t).terms):
            return t"{t} does not satisfy comparable"
        case _, None if isinstance(t.underlying, Interface | TypeParam):
            return headline
        case _, reason:
            return t"{headline} {reason or _explain_excluded_type(t, constraint)}"


def _explain_excluded_type(t: Type, constraint: Type) -> Message:
    """Return a hint for a type `t` that no term in the type set of `constraint` includes."""
    allowed = Union(get_type_set(constraint).terms or [])
    hints = [
        (t.underlying, get_child_types(allowed), t"possibly missing ~ for {t.underlying} in {constraint}"),
        (
            t,
            _collect_written_terms(constraint),
            t"{constraint} mentions {t}, but {t} is not in the type set of {constraint}",
        ),
    ]
    matches = (hint for key, terms, hint in hints if any(are_identical(key, term) for term in terms))
    return t"({next(matches, t'{t} missing in {format_type(allowed)}')})"


def _collect_written_terms(constraint: Type) -> list[Type]:
    """Return the elements of the definition of `constraint`, flattened but not yet intersected."""
    elements = [constraint.underlying]
    for element in elements:
        if isinstance(element, Interface | Union):
            elements += element.embedded if isinstance(element, Interface) else get_child_types(element)
    return elements
