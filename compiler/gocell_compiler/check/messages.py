"""Error messages: template strings whose fields are operands, types and expressions.

A rule writes `t"cannot use {x} as {target} value"`. Because the fields stay objects until the error is
reported, the checker can tell that a message is about something already found invalid, and drop it.
"""

from collections.abc import Callable, Iterable
from string.templatelib import Interpolation, Template

from ..syntax.nodes import Expr
from ..syntax.printer import format_expression
from ..types import model
from ..types.constants import format_constant
from ..types.identity import are_identical, get_type_set
from ..types.model import Basic, Chan, Named, Signature, Type, TypeParam
from ..types.predicates import get_child_types, is_untyped
from ..types.typesets import get_specific_types
from ..types.universe import ANY, INVALID, UNTYPED_NIL
from .operands import VALUE_MODES, Operand

type Message = str | Template
type Subject = Message | Operand | Type | Expr | int

_KIND_NAMES: dict[type[Type], str] = {
    model.Array: "array",
    model.Slice: "slice",
    model.Struct: "struct",
    model.Pointer: "pointer",
    model.Signature: "func",
    model.Interface: "interface",
    model.Map: "map",
    model.Chan: "chan",
}


def format_subject(subject: Subject, format_type: Callable[[Type], str]) -> str:
    """Return the text of a message or of one of its fields.

    A field with the format specification `:signature` is a function type without the keyword `func`.
    """
    match subject:
        case Template():
            return "".join(_format_part(part, format_type) for part in subject)
        case Type():
            return format_type(subject)
        case Expr():
            return format_expression(subject)
        case Operand():
            return format_subject(_describe_operand(subject), format_type)
    return str(subject)


def _format_part(part: str | Interpolation[Subject], format_type: Callable[[Type], str]) -> str:
    if isinstance(part, str):
        return part
    text = format_subject(part.value, format_type)
    return text.removeprefix("func") if part.format_spec == "signature" else text


def join_subjects(subjects: Iterable[Subject]) -> Template:
    """Return a message that lists `subjects`, separated by commas."""
    parts = [part for subject in subjects for part in (", ", Interpolation(subject))]
    return Template(*parts[1:])


def explain_missing_core_type(t: Type) -> Message:
    """Name the first two specific types of the type parameter `t` that conflict, if it has any."""
    types = get_specific_types(t)
    for index, later in enumerate(types):
        for earlier in types[:index]:
            a, b = earlier.underlying, later.underlying
            pair = t"{earlier} and {later}"
            if not (isinstance(a, Chan) and isinstance(b, Chan)):
                if not are_identical(a, b):
                    return t"{pair} have different underlying types"
            elif not are_identical(a.elem, b.elem):
                return t"channels {pair} have different element types"
            elif {a.direction, b.direction} == {"send", "recv"}:
                return t"channels {pair} have conflicting directions"
    return "no specific type"


def get_kind_name(t: Type) -> str:
    """Return the name of the underlying type's kind, such as "struct" or "int32"."""
    underlying = t.underlying
    return underlying.name if isinstance(underlying, Basic) else _KIND_NAMES.get(type(underlying), "")


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, in the plural unless `count` is 1."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _describe_operand(x: Operand) -> Message:
    """Describe `x` as in "1 << 3 (untyped int constant 8)" or "v (variable of struct type T)"."""
    if x.type is UNTYPED_NIL:
        return "nil"
    if x.mode not in VALUE_MODES:
        return t"{x.expr} ({'invalid operand' if x.mode == 'invalid' else x.mode})"
    category: str = x.mode
    if x.value is not None and (value := format_constant(x.value)) != format_expression(x.expr):
        category += f" {value}"
    t = x.type
    if t is INVALID:
        return t"{x.expr} ({category} with {t})"
    if is_untyped(t):
        return t"{x.expr} ({t} {category})"
    if isinstance(t, TypeParam):
        empty = " with empty type set" if get_type_set(t).terms == [] else ""
        return t"{x.expr} ({category} of type {t.obj.name} constrained by {t.constraint}{empty})"
    kind = f"{get_kind_name(t)} " if isinstance(t, Named) or t.alias or t is ANY else ""
    return t"{x.expr} ({category} of {kind}type {t})"


def is_cascading_error(message: Message) -> bool:
    """Return whether a field of `message` is, or is built from, an operand or type that an error produced."""
    subjects: list[Subject] = [message]
    seen_types: set[Type] = set()
    for subject in subjects:
        match subject:
            case Template():
                subjects += subject.values
            case Operand(mode="invalid"):
                return True
            case Operand() if subject.mode in VALUE_MODES:
                if subject.type.underlying is INVALID:
                    return True
                subjects.append(_describe_operand(subject))
            case Type() if subject not in seen_types:
                seen_types.add(subject)
                subjects += get_child_types(subject)
                if isinstance(subject, Named | Signature):
                    subjects += [param.constraint for param in subject.type_params]
    return INVALID in seen_types


def has_invalid_declaration(t: Type) -> bool:
    """Return whether `t`, or a type that it embeds, failed to resolve, so that it may lack members."""
    underlying = (t.elem if isinstance(t, model.Pointer) else t).underlying
    if isinstance(underlying, TypeParam):
        underlying = underlying.constraint.underlying
    if isinstance(underlying, model.Struct):
        return any(member.embedded and member.type.underlying is INVALID for member in underlying.fields)
    if isinstance(underlying, model.Interface | model.Union):
        elements = underlying.embedded if type(underlying) is model.Interface else get_child_types(underlying)
        return any(has_invalid_declaration(each) for each in elements if not isinstance(each, model.Pointer))
    return underlying is INVALID
