"""Declaring and resolving identifiers. Spec: "Declarations and scope"."""

from ..syntax import nodes
from ..types.model import Object, Scope, Type, Var
from ..types.universe import INVALID
from .context import Checker
from .messages import Message


def resolve_name(c: Checker, name: nodes.Name) -> Object | None:
    """Return the object that `name` denotes and record the use, or report that it is undefined."""
    text = name.name
    scope: Scope | None = c.scope
    while scope is not None:  # `Scope.lookup_name`, inlined for speed
        obj = scope.objects.get(text)
        if obj is not None or (scope.load is not None and (obj := scope.load(text)) is not None):
            break
        scope = scope.parent
    else:
        if text == "_":
            c.report_error(name, "cannot use _ as value or type")
            return None
        if (obj := c.state.resolve_undefined(text)) is None:
            c.report_error(name, t"undefined: {text}")
            return None
    c.info.uses[name] = obj
    if type(obj) is Var:
        c.state.used.add(obj)
    return obj


def peek_name(c: Checker, name: str) -> Object | None:
    """Return the object that `name` denotes, without recording a use or reporting an error."""
    return c.scope.lookup_name(name) or c.state.resolve_undefined(name)


def declare_object(c: Checker, obj: Object, scope: Scope | None = None) -> bool:
    """Add `obj` to `scope`, by default the current one. Return False if it is blank or a redeclaration."""
    if obj.name == "_":
        return False
    other = (scope or c.scope).objects.setdefault(obj.name, obj)
    if other is not obj:
        c.report_error(obj.pos, t"{obj.name} redeclared in this block{format_other_declaration(c, other)}")
    return other is obj


def format_other_declaration(c: Checker, other: Object) -> Message:
    """Return the extra line of an error that points at the declaration of `other`, if that has a position."""
    return (
        t"\n\t{c.format_position(other.pos, other.file)}: other declaration of {other.name}"
        if other.file
        else ""
    )


def create_variable(c: Checker, name: nodes.Name, t: Type = INVALID) -> Var:
    """Create the variable that `name` defines, without bringing it into scope."""
    variable = c.info.defs[name] = Var(name.name, t, c.state.package, c.file, name.pos)
    return variable


def declare_variable(c: Checker, variable: Var) -> None:
    """Bring `variable` into scope. At the top level of a cell it is global, and need not be used."""
    if declare_object(c, variable):
        if c.scope.objects is c.state.package.scope.objects:
            variable.is_global = True
        elif c.function:
            c.function.variables.append(variable)
